// The usual generators make clients from the OpenAPI document, and those can use the server.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { startServer } from "./support.js";

/** Starts a server, and copies a program of `tests/clients` into its folder, where `run` runs commands. */
async function prepare(t, program) {
  const server = await startServer(t);
  copyFileSync(join("tests/clients", program), join(server.folder, program));
  const env = { ...process.env, SNOWLINK_URL: server.url, SNOWLINK_KEY: server.run(["key", "create", "--name", "test"]) };
  const options = { cwd: server.folder, env, encoding: "utf8", timeout: 120_000 };
  return { ...server, document: `${server.url}/api/openapi.json`, run: (command, ...args) => execFileSync(command, args, options) };
}

/** What each program prints: a create, its repeat, a list, an error and the feed. */
const EXPECTED = { code: "team/hr", repeated: true, listed: [{ customer: 77 }], error: ["conflict", "external_id", "team/hr"], clicks: ["order-1"] };

test("a client from openapi-typescript compiles and works", async (t) => {
  const { folder, document, run } = await prepare(t, "use_generated.mts");
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  run("node_modules/.bin/openapi-typescript", document, "--output", "snowlink.d.mts");
  run("node_modules/.bin/tsc", "--strict", "--skipLibCheck", "--target", "es2023", "--module", "nodenext", "use_generated.mts");
  assert.deepEqual(JSON.parse(run("node", "use_generated.mjs")), EXPECTED);
});

test("a client from openapi-python-client is complete and works", async (t) => {
  const { folder, document, run } = await prepare(t, "use_generated.py");
  // This generator knows no images, unless it is told that they are files like any other.
  const overrides = { "image/png": "application/octet-stream", "image/svg+xml": "application/octet-stream" };
  writeFileSync(join(folder, "generator.json"), JSON.stringify({ content_type_overrides: overrides }));
  run("openapi-python-client", "generate", "--url", document, "--config", "generator.json", "--meta", "none", "--fail-on-warning");
  assert.deepEqual(JSON.parse(run("python3", "use_generated.py")), EXPECTED);
});
