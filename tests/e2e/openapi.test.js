// schemathesis makes requests from the OpenAPI document: no answer may be a 5xx or outside the schema.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

import { USER_AGENT, startServer } from "./support.js";

const CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance";

test("the API keeps to its OpenAPI document", async (t) => {
  const server = await startServer(t);
  const key = server.run(["key", "create", "--name", "test", "--scope", "admin"]);
  // Codes that generated requests are likely to hit.
  for (const slug of ["0", "00", "a"]) {
    server.run(["shorten", "example.com", "--slug", slug, "--tag", "x"]);
    await fetch(`${server.url}/${slug}`, { redirect: "manual", headers: { "user-agent": USER_AGENT } });
  }
  const flags = {
    "--header": `Authorization: Bearer ${key}`,
    "--checks": CHECKS,
    "--max-examples": process.env.API_CASES ?? "10",
    "--max-redirects": "0",
    "--seed": "1",
    // Given a made-up endpoint, the server would look up its host and call it.
    "--exclude-operation-id": "add_webhook",
  };
  const options = { cwd: server.folder, stdio: ["ignore", "inherit", "inherit"] };
  const run = spawn("schemathesis", ["run", `${server.url}/api/openapi.json`, ...Object.entries(flags).flat()], options);
  assert.deepEqual(await once(run, "exit"), [0, null]);
});
