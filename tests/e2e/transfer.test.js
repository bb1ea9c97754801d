// Importing, exporting and moving links in a browser.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { PASSWORD, assertSound, logIn, openPage, press, startServer } from "./support.js";

const CSV = `Slashtag;url;created;password;campaign
menu;https://example.com/menu;01/02/2024 09:00;;spring
secret;https://example.com/secret;;yes;spring
broken;javascript:alert(1);;;
`;

/**
 * An administrator's browser in Berlin, on the import page of a new server.
 * @param {import("node:test").TestContext} t
 */
async function start(t) {
  const server = await startServer(t);
  server.run(["user", "add", "owner", "--role", "admin"], `${PASSWORD}\n`);
  const page = await openPage(t, { timezoneId: "Europe/Berlin" });
  await logIn(page, server, "owner");
  await page.goto(`${server.url}/-/tools/transfer`);
  return { server, page };
}

/**
 * @param {import("playwright-core").Page} page
 * @param {string} file
 */
async function check(page, file) {
  await page.setInputFiles("#file", { name: "links.csv", mimeType: "text/csv", buffer: Buffer.from(file) });
  await press(page, "Check the file");
}

test("a file is sent once, corrected and imported", async (t) => {
  const { server, page } = await start(t);
  await assertSound(page);
  await check(page, CSV);
  assert.match(await page.innerText("#check"), /“Slashtag” looks like a column of codes[^]*gets a new code/);
  await assertSound(page);

  assert.equal(await page.getByLabel("Slashtag").inputValue(), "code");
  await page.getByLabel("campaign").selectOption("tags");
  await press(page, "Check again");
  assert.match(await page.innerText("#date_order-note"), /01\/02\/2024/);
  await page.selectOption("#date_order", "dmy");
  await Promise.all([page.waitForEvent("load"), page.press("#tz", "Enter")]);
  assert.match(await page.innerText("#check"), /2 to add[^]*\/menu\s+https:\/\/example.com\/menu/);
  assert.equal(server.run(["list", "--json"]), "[]");
  await assertSound(page);

  await page.getByRole("button", { name: "Import", exact: true }).dblclick();
  assert.match(await page.innerText("#report"), /2 added, 0 already here, 1 not taken[^]*4\s+broken[^]*protected/);
  assert.match(server.run(["export"]), /\nmenu,.*spring,2024-02-01T08:00:00Z/);
  await assertSound(page);
});

test("an export follows the list's search", async (t) => {
  const { server, page } = await start(t);
  server.run(["import", "-"], "code,url\nmenu,example.com/menu\nmap,example.com/map\n");
  await page.goto(`${server.url}/-/?q=menu`);
  await press(page, "Export", "link");
  assert.match(await page.innerText("#export"), /Search: menu/);
  await assertSound(page);

  const button = page.locator("#export").getByRole("button", { name: "Download CSV" });
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  assert.equal(download.suggestedFilename(), "snowlink-links.csv");
  assert.match(await text(await download.createReadStream()), /code,.*\nmenu,.*\n$/);
});

test("links that came before their domain move to it", async (t) => {
  const { server, page } = await start(t);
  server.run(["import", "-"], "short url,url\ngo.example/menu,example.com/menu\nb.example/map,example.com/map\n");
  await page.goto(`${server.url}/-/admin/domains`);
  await page.fill("#name", "go.example");
  await Promise.all([page.waitForEvent("load"), page.press("#name", "Enter")]);
  await page.getByRole("row", { name: "go.example" }).getByRole("link", { name: "Move links here" }).click();
  assert.ok(await page.isChecked("#imported"));
  await assertSound(page);

  await press(page, "Review the move");
  assert.match(await page.innerText("main"), /1 to move[^]*→ go.example\/menu/);
  await press(page, "Move the links");
  assert.match(await page.innerText("#report"), /1 moved/);
  await press(page, "See the links", "link");
  assert.deepEqual(await page.locator("table.links .name b").allInnerTexts(), ["menu"]);
});
