// The editor's UTM presets and its preview of a card.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PASSWORD, apiOf, logIn, openPage, serve, startServer } from "./support.js";

test("a campaign's link in the editor", async (t) => {
  const asked = [];
  const pictures = await serve(t, (request, response) => {
    asked.push([request.url, request.headers.referer]);
    if (request.url !== "/sale.svg") return response.writeHead(404).end();
    response.writeHead(200, { "content-type": "image/svg+xml" }).end('<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="630"/>');
  });
  const server = await startServer(t);
  server.run(["user", "add", "ada"], PASSWORD);
  const api = apiOf(server, "--name", "test", "--user", "ada");
  await api("PUT", "utm-presets/Banner", { utm_source: "ads", utm_content: "top" });
  await api("PUT", "utm-presets/Mail", { utm_source: "news", utm_medium: "email" });
  const link = await api("POST", "links", { url: "https://example.com/?utm_source=own", card: { image: `${pictures}/sale.svg` } });

  const page = await openPage(t);
  await logIn(page, server, "ada");
  await page.goto(`${server.url}/-/links/${link.id}/edit`);
  await page.locator("details").evaluateAll((sections) => sections.forEach((section) => section.setAttribute("open", "")));

  await t.test("a preset that was chosen by mistake leaves nothing behind", async () => {
    const values = () => Promise.all(["source", "medium", "content", "term"].map((name) => page.inputValue(`#utm_${name}`)));
    await page.getByLabel("Preset").selectOption("Banner");
    await page.fill("#utm_term", "typed");
    await page.getByLabel("Preset").selectOption("Mail");
    assert.deepEqual(await values(), ["news", "email", "", "typed"]);
    await page.getByLabel("Preset").selectOption("");
    assert.deepEqual(await values(), ["own", "", "", "typed"]);
  });

  await t.test("the card's picture is fetched only once it is asked for or typed", async () => {
    assert.deepEqual(asked, []);
    await page.getByRole("link", { name: "Show the picture" }).click();
    await page.locator(".chat-card img").waitFor();
    assert.deepEqual(asked, [["/sale.svg", undefined]]);
    await page.getByLabel("Picture", { exact: true }).fill(`${pictures}/typo.svg`);
    await page.keyboard.press("Tab");
    await page.getByText("No picture could be loaded").waitFor();
  });
});
