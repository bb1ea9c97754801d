// From a click to a sale, a comparison and a report that a client opens.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PASSWORD, USER_AGENT, apiOf, assertSound, logIn, openPage, startServer, untilClicks } from "./support.js";

/** Makes a split link, and gives it clicks from two countries of which some buy. Redirects are not followed. */
async function runCampaign(server) {
  const api = apiOf(server, "--name", "shop", "--user", "ada");
  const splits = ["a", "b"].map((arm) => ({ url: `https://example.com/${arm}?utm_campaign=spring`, weight: 1 }));
  await api("POST", "links", { url: "https://example.com/", slug: "spring", tags: ["acme"], track_conversions: true, splits });
  await api("POST", "links", { url: "https://example.com/", slug: "autumn" });
  for (let visit = 0; visit < 12; visit += 1) {
    const visitor = { "user-agent": `${USER_AGENT} ${visit}`, "x-country": visit % 4 ? "DE" : "JP", "accept-language": "fr" };
    const redirect = await fetch(`${server.url}/spring`, { headers: visitor, redirect: "manual" });
    const click = new URL(redirect.headers.get("location")).searchParams.get("snl_click");
    if (visit < 3) await api("POST", "conversions", { click, name: "purchase", amount: 4900, currency: "EUR" });
  }
  await untilClicks(server, 12);
}

test("a campaign's figures, from the team's pages to the client's", async (t) => {
  const server = await startServer(t, { SNOWLINK_TRUSTED_PROXIES: "127.0.0.1", SNOWLINK_COUNTRY_HEADER: "x-country" });
  server.run(["user", "add", "ada"], PASSWORD);
  await runCampaign(server);
  const page = await openPage(t);
  await logIn(page, server, "ada");

  await t.test("tabs, filters and the chart", async () => {
    await page.goto(`${server.url}/-/stats`);
    await page.getByRole("link", { name: /\/spring/ }).click();
    await page.getByText("No winner yet.").waitFor();
    await assertSound(page);
    assert.equal(await page.getByRole("link", { name: "French" }).isVisible(), false);
    await page.locator("label", { hasText: "Language" }).click();
    await page.getByRole("link", { name: "French" }).click();
    await page.getByRole("link", { name: "Language: French" }).waitFor();
    assert.ok(await page.getByRole("radio", { name: "Language" }).isChecked());

    await page.emulateMedia({ media: "print" });
    assert.match(await page.locator(".controls").innerText(), /^\d{4}-\d\d-\d\d – \d{4}-\d\d-\d\d\s+Language: French/);
    await page.emulateMedia({ media: "screen" });

    await page.getByRole("link", { name: /^Revenue/ }).click();
    await page.waitForURL(/metric=revenue/);
    await page.locator(".points > div").last().hover();
    assert.match(await page.locator(".points p:visible").innerText(), /147\.00\sEUR/);
  });

  await t.test("comparing", async () => {
    await page.locator(".controls").getByRole("link", { name: "Compare" }).click();
    await page.getByLabel("Add a link").fill("autumn");
    await page.getByLabel("Add a tag").selectOption("acme");
    await page.getByLabel("Add a link").press("Enter");
    await page.waitForURL(/language=fr.*code=spring&code=autumn&tag=acme/);
    assert.equal(await page.locator(".chart g").count(), 3);
    await assertSound(page);
  });

  await t.test("a client reads the report in their language, and prints every list", async (t) => {
    await page.goto(`${server.url}/-/stats?tag=acme`);
    await page.getByRole("link", { name: "Share a report" }).click();
    await page.getByRole("button", { name: "Make the report" }).click();
    const address = await page.locator(".reveal code").innerText();
    await assertSound(page);

    const client = await openPage(t, { locale: "de-DE" });
    await client.goto(address);
    await client.getByText("Deutschland").waitFor();
    await assertSound(client);
    await client.emulateMedia({ media: "print" });
    assert.ok(await client.getByText("Französisch").isVisible());
    assert.equal(await client.getByRole("button", { name: "Drucken" }).isVisible(), false);
  });
});
