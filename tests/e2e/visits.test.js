// What a real browser does to a short link: it prefetches, and people tap twice.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { PASSWORD, apiOf, eventually, freePort, logIn, openPage, serve, startServer } from "./support.js";

/** A server with the link `a`, and a function that waits for that link's click. */
async function withLink(t, fields, variables) {
  const server = await startServer(t, variables);
  const api = apiOf(server, "--name", "test");
  await api("POST", "links", { slug: "a", ...fields });
  const untilOneClick = () => eventually("it has one click", async () => (await api("GET", "links/a")).clicks === 1);
  return { server, untilOneClick };
}

const HINTS = {
  "speculation rules": (url) => `<script type="speculationrules">{"prefetch": [{"urls": ["${url}"]}]}</script>`,
  "a link element": (url) => `<link rel="prefetch" href="${url}">`,
};

for (const [name, hint] of Object.entries(HINTS)) {
  test(`a click after a prefetch by ${name} is counted`, async (t) => {
    const target = await serve(t, (request, response) => response.end("arrived"));
    const metrics = `127.0.0.1:${await freePort()}`;
    const { server, untilOneClick } = await withLink(t, { url: `${target}/` }, { SNOWLINK_METRICS_LISTEN: metrics });
    const link = `${server.url}/a`;
    const site = await serve(t, (request, response) => {
      response.setHeader("content-type", "text/html");
      response.end(`${hint(link)}<a href="${link}">Go</a>`);
    });
    const page = await openPage(t);
    await page.goto(site);
    const declined = async () => /prefetches_declined_total [1-9]/.test(await (await fetch(`http://${metrics}/metrics`)).text());
    await eventually("the prefetch is declined", declined);
    await page.getByRole("link").click();
    await page.waitForURL(`${target}/`);
    await untilOneClick();
  });
}

for (const javaScriptEnabled of [true, false]) {
  test(`tapping Continue twice spends one click and arrives, ${javaScriptEnabled ? "with" : "without"} JavaScript`, async (t) => {
    // The target is slow, so that the second tap cuts the first one's navigation off.
    const target = await serve(t, (request, response) => setTimeout(() => response.end("arrived"), 1500));
    const { server, untilOneClick } = await withLink(t, { url: `${target}/`, password: "secret", max_clicks: 1 });
    const page = await openPage(t, { javaScriptEnabled });
    await page.goto(`${server.url}/a`);
    await page.getByLabel("Password").fill("secret");
    const { x, y } = await page.getByRole("button", { name: "Continue" }).boundingBox();
    await page.mouse.click(x + 5, y + 5);
    await sleep(200);
    await page.mouse.click(x + 5, y + 5);
    await eventually("the visitor arrives", () => page.url() === `${target}/`);
    await untilOneClick();
    assert.equal((await page.goto(`${server.url}/a`)).status(), 410);
  });
}

test("a limit of 1 ticks the box that asks first, and the user has the last word", async (t) => {
  const server = await startServer(t);
  server.run(["user", "add", "admin"], PASSWORD);
  const page = await openPage(t);
  await logIn(page, server, "admin");
  await page.fill("#url", "https://example.com/");
  await page.getByText("More options").click();
  for (const [limit, ticked] of [["1", true], ["10", false], ["1", true]]) {
    await page.fill("#max_clicks", limit);
    assert.equal(await page.isChecked("#confirm"), ticked);
  }
  await page.uncheck("#confirm");
  await Promise.all([page.waitForEvent("load"), page.press("#url", "Enter")]);
  assert.equal(JSON.parse(server.run(["list", "--json"]))[0].confirm, false);
});
