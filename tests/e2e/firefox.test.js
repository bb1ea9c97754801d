// A new user's journey in Firefox, with Back on the way. Playwright drives only its own build of Firefox,
// so Puppeteer drives this one.

import assert from "node:assert/strict";
import { test } from "node:test";

import puppeteer from "puppeteer-core";

import { PASSWORD, onPath, serve, startServer, untilClicks } from "./support.js";

test("a new user's journey in Firefox", { timeout: 180_000 }, async (t) => {
  const server = await startServer(t);
  const site = await serve(t, (request, response) => response.setHeader("content-type", "text/html").end(`<p id="arrived">${request.url}`));
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
    // Every name is this machine's, so that it reaches no other.
    extraPrefsFirefox: { "network.dns.forceResolve": "127.0.0.1" },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(20_000);
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));

  const fill = (name, text) => page.type(`[name="${name}"]`, text);
  const textOf = async (selector) => (await page.waitForSelector(selector)).evaluate((node) => node.innerText);
  const go = (action) => Promise.all([page.waitForNavigation(), action()]);
  const press = (selector) => go(() => page.click(selector));
  const enter = () => go(() => page.keyboard.press("Enter"));
  const links = () => JSON.parse(server.run(["list", "--json"]));

  await page.goto(await server.setupLink());
  await fill("name", "admin");
  await fill("password", PASSWORD);
  await enter();
  assert.match(await textOf(".empty"), /No links yet/);

  for (const slug of ["other", "report"]) {
    await fill("url", `${site}/${slug}`);
    await fill("slug", slug);
    await page.click(".extras summary");
    await fill("utm_source", "mail");
    await press(".shorten button");
  }
  await press("#short-url");
  assert.equal(await textOf("#arrived"), "/report?utm_source=mail");
  await page.evaluate(() => history.back());
  assert.deepEqual([await textOf("#short-url"), links().length], [`${server.url}/report`, 2]);

  await press(".made a[href$='/edit']");
  await page.click("#rules > summary");
  await fill("rules[0].when.language", "es");
  await fill("rules[0].url", `${site}/informe`);
  await page.click("#try > summary");
  await fill("try.language", "es-MX");
  await enter();
  assert.match(await textOf("#try [role=status]"), /Rule 1 matches/);
  assert.deepEqual(links()[0].rules, []);
  await press(".savebar button");
  assert.match(await textOf(".history"), /Added the rule Language: es/);

  await untilClicks(server, 1);
  await page.goto(`${server.url}/-/stats`);
  assert.equal(await textOf(".tile b"), "1");

  await page.goto(`${server.url}/-/`);
  await page.click("[aria-label='Choose report']");
  assert.equal(await textOf(".chosen b"), "1");
  await page.select("[name=action]", "delete");
  await press("[data-apply]");
  await press("[name=confirmed]");
  await page.evaluate(() => history.go(-2));
  await page.waitForFunction(() => location.search === "" && document.querySelector(".chosen b")?.textContent === "0");
  assert.equal(await page.$("[name=link]:checked"), null);
  assert.deepEqual(links().map((link) => link.code), ["other"]);
  assert.deepEqual(complaints, []);
});
