// The QR designer and the sheet to print.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PASSWORD, assertSound, logIn, openPage, startServer } from "./support.js";

for (const javaScriptEnabled of [true, false]) {
  test(`a code is designed and printed ${javaScriptEnabled ? "with" : "without"} JavaScript`, async (t) => {
    const server = await startServer(t);
    server.run(["user", "add", "admin"], PASSWORD);
    const ids = ["menu", "door"].map((slug) => JSON.parse(server.run(["shorten", "example.com", "--slug", slug, "--json"])).id);
    const page = await openPage(t, { javaScriptEnabled });
    await logIn(page, server, "admin");
    const choose = async (colour) => {
      await page.fill("#foreground", colour);
      if (!javaScriptEnabled) await page.getByRole("button", { name: "Show" }).click();
    };

    await page.goto(`${server.url}/-/links/${ids[0]}/qr/design`);
    await choose("#ffee00");
    await page.getByText("too alike to scan").waitFor();
    assert.equal(await page.locator(".qr-image").count(), 0);
    await choose("#0b7a5b");
    await page.locator(".qr-image path[fill='#0b7a5b']").waitFor();
    assert.equal(await page.getByText("too alike to scan").count(), 0);
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: "PNG" }).click()]);
    assert.equal(download.suggestedFilename(), "menu.png");
    if (javaScriptEnabled) await assertSound(page);

    await page.goto(`${server.url}/-/qr-sheet?link=${ids.join("&link=")}`);
    await choose("#1a56d6");
    await page.locator(".qr-image path[fill='#1a56d6']").nth(1).waitFor();
    if (javaScriptEnabled) await assertSound(page);
    await page.emulateMedia({ media: "print" });
    assert.match(await page.innerText("body"), /^\s*\S+\/menu\s+\S+\/door\s*$/);
  });
}
