// An administrator gives the visitors' pages their own look.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PASSWORD, assertSound, logIn, openPage, startServer } from "./support.js";

test("a name, a pale accent and a logo reach visitors, whose pages stay readable", async (t) => {
  const server = await startServer(t);
  server.run(["user", "add", "admin"], PASSWORD);
  server.run(["shorten", "example.com", "--slug", "ask", "--confirm"]);
  await fetch(`${server.url}/api/v1/links`, { method: "POST", body: JSON.stringify({ url: "example.com", slug: "locked", password: "secret" }) });
  const page = await openPage(t);
  await logIn(page, server, "admin");
  await page.goto(`${server.url}/-/admin/appearance`);
  await page.fill("#name", "Example Ltd");
  await page.fill("#accent", "#ffd400");
  await page.press("#name", "Enter");
  await page.getByText("Saved.").waitFor();
  const buffer = await page.locator(".brand").screenshot();
  await page.setInputFiles("#logo", { name: "logo.png", mimeType: "image/png", buffer });
  await page.getByRole("button", { name: "Upload logo" }).click();
  await page.locator("img[src*='logo.png']").waitFor();
  await assertSound(page);

  const visitor = await openPage(t, { locale: "de" });
  for (const [path, heading] of [["/ask", "Diesen Link öffnen?"], ["/nothing", "Diesen Link gibt es nicht"]]) {
    await visitor.goto(server.url + path);
    assert.equal(await visitor.title(), `${heading} · Example Ltd`);
    assert.ok(await visitor.locator("img.logo").evaluate((logo) => logo.naturalWidth));
    assert.doesNotMatch(await visitor.innerText("body"), /Snowlink|404/);
    await assertSound(visitor);
  }
  await visitor.goto(`${server.url}/locked`);
  await visitor.getByRole("button", { name: "Anzeigen" }).click();
  assert.equal(await visitor.getAttribute("#password", "type"), "text");
});
