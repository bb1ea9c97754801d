// Servers that speak only HTTPS, with a certificate that no system trusts by itself.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "snowlink-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const make = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key.pem -out cert.pem
  -addext subjectAltName=IP:127.0.0.1,DNS:localhost -addext basicConstraints=CA:FALSE`;
execFileSync("openssl", make.split(/\s+/), { cwd: folder, stdio: "pipe" });

/** The file to give Snowlink as `SSL_CERT_FILE`. */
export const CERTIFICATE = join(folder, "cert.pem");

/** Serves `handler` on a free loopback port, for the length of test `t`, and returns its origin. */
export async function serveHttps(t, handler) {
  const server = createServer({ cert: readFileSync(CERTIFICATE), key: readFileSync(join(folder, "key.pem")) }, handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `https://127.0.0.1:${server.address().port}`;
}
