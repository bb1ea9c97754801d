// Importing and exporting in a browser.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { PASSWORD, assertSound, logIn, openPage, startServer } from "./support.js";

const CSV = `code;url;created;password;campaign
menu;https://example.com/menu;01/02/2024;;spring
secret;https://example.com/secret;;yes;
broken;javascript:alert(1);;;
`;

test("a file is checked, imported and downloaded again", async (t) => {
  const server = await startServer(t);
  server.run(["user", "add", "owner"], `${PASSWORD}\n`);
  const page = await openPage(t);
  await logIn(page, server, "owner");
  await page.goto(`${server.url}/-/tools/transfer`);
  await assertSound(page);

  const send = async (name) => {
    await page.setInputFiles("#file", { name: "links.csv", mimeType: "text/csv", buffer: Buffer.from(CSV) });
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name, exact: true }).click()]);
  };
  await send("Import");
  assert.match(await page.innerText("#date_order-note"), /01\/02\/2024/);
  await assertSound(page);

  await page.selectOption("#date_order", "dmy");
  await send("Check without importing");
  assert.match(await page.innerText("#report"), /2 to add/);
  assert.equal(server.run(["list", "--json"]), "[]");

  await send("Import");
  assert.match(await page.innerText("#report"), /2 added, 0 already here, 1 not taken[^]*campaign[^]*javascript[^]*protected/);
  await assertSound(page);

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Download CSV" }).click()]);
  assert.equal(download.suggestedFilename(), "snowlink-links.csv");
  assert.match(await text(await download.createReadStream()), /\nmenu,.*2024-02-01T00:00:00Z/);
});
