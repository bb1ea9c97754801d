// Every page, full of awkwardly long text: no axe violation, no sideways scroll, no other host.

import { test } from "node:test";

import { PASSWORD, USER_AGENT, apiOf, assertSound, logIn, openPage, startServer, untilClicks } from "./support.js";

const LONG = "w".repeat(90);

/** Fills a server, and returns the ID of its busiest link. */
async function fill(server) {
  server.run(["user", "add", "admin"], PASSWORD);
  server.run(["user", "add", LONG], PASSWORD);
  const api = apiOf(server, "--name", LONG, "--scope", "admin");
  const url = `https://example.com/${LONG}`;
  const rules = [{ when: { language: "es" }, url }, { when: { query: LONG }, url }];
  await api("PUT", `domains/${LONG.slice(30)}.example`, { root_url: url });
  await api("PUT", "blocklist/bad.example");
  await api("POST", "links/batch", { links: Array(30).fill({ url }) });
  await api("POST", "links", { url, slug: "locked", password: "x" });
  await api("POST", "links", { url, slug: "limited", max_clicks: 1 });
  await api("POST", "links", { url, slug: "off", disabled: true });
  const { id } = await api("POST", "links", { url, slug: LONG, title: LONG, tags: [LONG], rules });
  await api("PATCH", `links/${LONG}`, { shared: true, splits: [{ url, weight: 1 }, { url: `${url}?utm_source=${LONG}`, weight: 2 }] });
  await api("PUT", `utm-presets/${LONG}`, { utm_source: LONG });
  await api("POST", "reports", { link: LONG, reason: LONG });
  for (let number = 0; number < 12; number++) {
    const visit = { redirect: "manual", headers: { "user-agent": USER_AGENT, referer: `https://${number}${LONG.slice(40)}.example/` } };
    await fetch(`${server.url}/${LONG}x`, visit);
    await fetch(`${server.url}/${LONG}`, visit);
  }
  await untilClicks(server, 12);
  return id;
}

async function check(page) {
  await page.evaluate(() => document.querySelectorAll("details").forEach((details) => (details.open = true)));
  await assertSound(page);
}

async function checkAll(page, server, paths) {
  for (const path of paths) {
    await page.goto(server.url + path);
    await check(page);
  }
}

async function checkAfter(page, action) {
  await Promise.all([page.waitForEvent("load"), action()]);
  await check(page);
}

test("the pages that need no login", async (t) => {
  const server = await startServer(t);
  const page = await openPage(t);
  await page.goto(await server.setupLink());
  await check(page);
  await fill(server);
  await checkAll(page, server, ["/-/login", "/-/report", "/-/nothing", "/api/docs", "/nothing", "/off", "/locked", "/locked+", `/${LONG}+`, "/"]);
  for (const url of ["no address", "example.com"]) {
    await page.fill("#url", url);
    await checkAfter(page, () => page.press("#url", "Enter"));
  }
  const once = [["user", "reset-link", LONG], ["share", "create", "--tag", LONG]].map((command) => server.run(command));
  await checkAll(page, server, once.map((printed) => printed.match(/\/-\/\S+/)[0]));
  await checkAll(await openPage(t, { userAgent: "curl/8.5.0" }), server, ["/limited"]);
  await checkAll(page, await startServer(t, { SNOWLINK_PUBLIC: "false" }), ["/"]);
});

for (const locale of ["en", "zh-CN"]) {
  test(`the pages of an administrator, in ${locale}`, async (t) => {
    const server = await startServer(t);
    const id = await fill(server);
    const link = `/-/links/${id}`;
    const page = await openPage(t, { locale });
    await logIn(page, server, "admin");
    await checkAll(page, server, ["/", `/?q=nothing&tag=${LONG}`, "/-/stats", "/-/stats?country=DE", `${link}/edit`, `${link}/duplicate`, `${link}/stats?device=desktop`]);
    await checkAll(page, server, ["/-/admin/users/2", "/-/admin/appearance", "/-/admin/files", "/-/admin/webhooks", "/-/account/two-step"]);
    await checkAll(page, server, ["/-/tools/transfer", "/-/tools/move", `${link}/qr/design`, `/-/qr-sheet?link=${id}`, `/${LONG}x`, `/-/?made=${id}`]);
    await checkAll(page, server, [`/-/stats/compare?code=${LONG}&tag=${LONG}`, `/-/stats/shares?code=${LONG}`]);
    await checkAll(page, server, ["/-/account", "/-/tools", "/-/admin/domains", "/-/admin/abuse", "/-/admin/cluster?code=off", link]);
    await checkAfter(page, () => page.click("button[value=delete]"));
    await page.goto(`${server.url}/-/tools/keys`);
    await page.fill("#name", "script");
    await checkAfter(page, () => page.press("#name", "Enter"));
    await page.goto(`${server.url}/-/admin/users`);
    await checkAfter(page, () => page.click("button.primary"));
  });
}
