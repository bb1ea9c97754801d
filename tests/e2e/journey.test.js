// What a new user does, from set-up to deleting a link, with and without JavaScript.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PASSWORD, logIn, openPage, press, serve, startServer, untilClicks } from "./support.js";

/** What zbar, which shares no code with the server, reads in an image. */
function scan(server, png) {
  const file = join(server.folder, "qr.png");
  writeFileSync(file, png);
  return execFileSync("zbarimg", ["--quiet", "--raw", "--nodbus", file], { encoding: "utf8" }).trim();
}

for (const javaScriptEnabled of [true, false]) {
  test(`a new user's journey ${javaScriptEnabled ? "with" : "without"} JavaScript`, async (t) => {
    const server = await startServer(t);
    const site = await serve(t, (request, response) => response.end(`${request.method} ${request.url}`));
    const page = await openPage(t, { javaScriptEnabled, permissions: ["clipboard-read", "clipboard-write"] });
    const complaints = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security Policy") && complaints.push(message.text()));
    const names = () => page.locator(".links .name").allInnerTexts().then((all) => all.map((name) => name.split("/").pop()));

    await t.test("set-up, logging out and logging in", async () => {
      await page.goto(await server.setupLink());
      await page.getByLabel("Name or email").fill("admin");
      await page.getByLabel("Password").fill(PASSWORD);
      await press(page, "Create account");
      assert.match(await page.innerText("main"), /No links yet/);
      await press(page, "admin", "link");
      await press(page, "Log out");
      await logIn(page, server, "admin");
    });

    await t.test("creating, copying and scanning", async () => {
      await page.fill("#url", `${site}/other`);
      await press(page, "Shorten");
      await page.fill("#url", `${site}/report?year=2027`);
      await page.getByLabel("Slug", { exact: true }).fill("报告");
      await page.getByLabel("Tags", { exact: true }).fill("finance, Q1");
      await press(page, "Shorten");
      const shortUrl = `${server.url}/${encodeURIComponent("报告")}`;
      assert.equal(await page.getAttribute("#short-url", "href"), shortUrl);
      assert.equal(scan(server, await page.locator(".made .qr").screenshot()), `${shortUrl}?qr=1`);

      const copy = page.locator(".made [data-copy]");
      assert.equal(await copy.isVisible(), javaScriptEnabled);
      if (javaScriptEnabled) {
        await copy.click();
        await copy.getByText("Copied").waitFor();
        assert.equal(await page.evaluate(() => navigator.clipboard.readText()), shortUrl);
        await page.reload();
        assert.equal((await names()).length, 2, "reloading makes no further link");
      }
      await page.goto(`${shortUrl}?qr=1`);
      assert.equal(await page.innerText("body"), "GET /report?year=2027");
    });

    await t.test("searching and editing", async () => {
      await page.goto(server.url);
      await page.getByRole("searchbox").fill("REPORT");
      await press(page, "Search");
      assert.deepEqual(await names(), ["报告"]);
      await press(page, "Edit 报告", "link");
      await page.getByLabel("Slug", { exact: true }).fill("a b");
      await page.getByText("Times and limits").click();
      await page.getByLabel("Password", { exact: true }).fill("open sesame");
      await press(page, "Save");
      assert.match(await page.innerText("#slug-note"), /not allowed/);
      await page.getByLabel("Slug", { exact: true }).fill("report");
      await Promise.all([page.waitForEvent("load"), page.press("#slug", "Enter")]);
      assert.match(await page.innerText(".history"), /Changed “Slug” from 报告 to report/);

      const png = await page.request.get(server.url + (await page.getByRole("link", { name: "PNG" }).getAttribute("href")));
      assert.equal(scan(server, await png.body()), `${server.url}/report?qr=1`);
      assert.equal(scan(server, await page.locator("img.qr").screenshot()), `${server.url}/report?qr=1`);
    });

    await t.test("the password, on the old code", async () => {
      await page.goto(`${server.url}/报告`);
      await page.getByLabel("Password").fill("wrong");
      await press(page, "Continue");
      await page.getByLabel("Password").fill("open sesame");
      await press(page, "Continue");
      assert.equal(await page.innerText("body"), "GET /report?year=2027");
    });

    await t.test("adding a rule and trying it", async () => {
      await page.goto(server.url);
      await press(page, "Edit report", "link");
      await page.click("#rules > summary");
      await page.fill('[name="rules[0].when.language"]', "es");
      await page.fill('[name="rules[0].url"]', `${site}/informe`);
      await page.getByText("Try it").click();
      await page.fill('[name="try.language"]', "es-MX");
      await press(page, "Try");
      assert.match(await page.innerText("#try [role=status]"), /Rule 1 matches[^]*\/informe/);
      await press(page, "Save");
      assert.match(await page.innerText("main"), /Rules/);
    });

    await t.test("filtering the statistics with a click", async () => {
      await untilClicks(server, 2);
      await page.goto(`${server.url}/-/stats`);
      assert.equal(await page.locator(".tile b").first().innerText(), "2");
      await page.click("label[for^=list-channel]");
      await page.locator("label", { hasText: "Link or QR code" }).click();
      await press(page, "QR code", "link");
      assert.equal(await page.locator(".tile b").first().innerText(), "1");
    });

    await t.test("deleting", async () => {
      await page.goto(server.url);
      await page.getByLabel("Choose report").check();
      await page.getByLabel("What to do with the chosen links").selectOption("Delete");
      await press(page, "Apply");
      await press(page, "Delete");
      assert.equal((await names()).length, 1);
      assert.equal((await page.goto(`${server.url}/report`)).status(), 410);
    });
    assert.deepEqual(complaints, []);
  });
}

for (const isLoggedIn of [true, false]) {
  test(`times are typed in the browser's time zone, ${isLoggedIn ? "with" : "without"} a login`, async (t) => {
    const server = await startServer(t);
    const page = await openPage(t, { timezoneId: "Asia/Tokyo" });
    if (isLoggedIn) {
      server.run(["user", "add", "admin"], PASSWORD);
      await logIn(page, server, "admin");
      await page.locator("#tz[value='Asia/Tokyo']").waitFor({ state: "attached" });
    } else {
      await page.goto(server.url);
    }
    await page.fill("#url", "example.com");
    await page.getByText("More options").click();
    await page.getByLabel("Expires").fill("2099-01-01T09:00");
    await press(page, "Shorten");
    assert.equal(JSON.parse(server.run(["list", "--json"]))[0].expires_at, "2099-01-01T00:00:00Z");
  });
}

test("the bookmarklet opens the form with the page's address and title", async (t) => {
  const server = await startServer(t);
  server.run(["user", "add", "admin"], PASSWORD);
  const site = await serve(t, (_, response) => response.setHeader("content-type", "text/html; charset=utf-8").end(`<title>A & B${"😀".repeat(20_000)}</title>`));
  const page = await openPage(t);
  await logIn(page, server, "admin");
  await page.goto(`${server.url}/-/tools`);
  const bookmarklet = await page.getAttribute("#bookmarklet", "href");
  await page.goto(`${site}/page?a=1&b=2`);
  const [form] = await Promise.all([page.waitForEvent("popup"), page.evaluate(bookmarklet.replace("javascript:", ""))]);
  assert.deepEqual([await form.inputValue("#url"), await form.inputValue("#title")], [`${site}/page?a=1&b=2`, `A & B${"😀".repeat(195)}`]);
});
