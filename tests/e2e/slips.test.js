// The slips that people make with any form: a double tap, Back, Enter, a lapsed login, a small screen.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PASSWORD, apiOf, doubleTap, logIn, openPage, press, serve, startServer } from "./support.js";

/** A server with a logged-in administrator, who owns a link for each slug. */
async function start(t, slugs = [], contextOptions = {}) {
  const server = await startServer(t, { SNOWLINK_WEBHOOK_ALLOW_PRIVATE: "true" });
  server.run(["user", "add", "admin"], PASSWORD);
  const api = apiOf(server, "--name", "test", "--scope", "admin", "--user", "admin");
  const ids = {};
  for (const slug of slugs) ids[slug] = (await api("POST", "links", { url: "example.com", slug, tags: ["news"] })).id;
  const page = await openPage(t, contextOptions);
  await logIn(page, server, "admin");
  const open = (path) => page.goto(server.url + path);
  const links = () => JSON.parse(server.run(["list", "--json"]));
  return { server, page, api, ids, open, links };
}

/** Both taps reach the server, and neither is refused. */
async function assertTwoTaps(page, name) {
  assert.equal(await doubleTap(page, name), 2, `${name} was sent twice`);
  assert.equal(await page.getByRole("alert").count(), 0, `${name} shows no error`);
}

test("a double tap acts once, and shows what one tap shows", async (t) => {
  const { server, page, api, open, links } = await start(t);
  for (const slug of ["", "typed"]) {
    await page.fill("#url", "example.com");
    await page.fill("#slug", slug);
    await assertTwoTaps(page, "Shorten");
    assert.equal(await page.getAttribute("#short-url", "href"), links()[0].short_url);
  }
  assert.equal(links().length, 2);

  await press(page, "Edit typed", "link");
  await page.fill("#title", "A title");
  await assertTwoTaps(page, "Save");
  assert.equal(await page.locator(".history li").count(), 1);
  await press(page, "Delete");
  await assertTwoTaps(page, "Delete");
  assert.equal(await page.innerText(".banner.good"), "Deleted.");

  await open("/-/admin/webhooks");
  await page.fill("#url", `${server.url}/healthz`);
  await assertTwoTaps(page, "Add a webhook");
  assert.match(await page.innerText(".reveal code"), /^whsec_/);
  assert.equal((await api("GET", "webhooks")).webhooks.length, 1);
});

test("a double tap on Create account logs the new user in", async (t) => {
  const server = await startServer(t);
  const page = await openPage(t);
  await page.goto(await server.setupLink());
  await page.fill("#name", "admin");
  await page.fill("#password", PASSWORD);
  await assertTwoTaps(page, "Create account");
  assert.match(await page.innerText("main"), /No links yet/);
});

for (const javaScriptEnabled of [true, false]) {
  const manner = `${javaScriptEnabled ? "with" : "without"} JavaScript`;

  test(`Back and Enter do no harm ${manner}`, async (t) => {
    const { server, page, api, ids, open, links } = await start(t, ["a", "b", "c", "d", "e", "f"], { javaScriptEnabled });
    const tick = (slug) => page.getByLabel(`Choose ${slug}`, { exact: true }).check();
    const apply = async (action) => {
      await page.getByLabel("What to do with the chosen links").selectOption(action);
      await press(page, "Apply");
    };

    await t.test("only what is ticked on purpose is changed", async () => {
      await open("/-/?state=active");
      for (const slug of ["f", "e", "d"]) await tick(slug);
      await apply("Disable");
      assert.match(page.url(), /state=active/);
      await page.goBack();
      assert.equal(await page.locator("[name=link]:checked").count(), 0);
      await tick("a");
      await apply("Disable");
      assert.deepEqual(links().filter((link) => !link.disabled).map((link) => link.code), ["c", "b"]);
    });

    await t.test("a refused action keeps the place and the ticks", async () => {
      await open("/-/?tag=news");
      await tick("a");
      await tick("b");
      await api("DELETE", "links/a");
      await apply("Enable");
      assert.match(await page.getByRole("alert").innerText(), /1 had been deleted/);
      assert.match(page.url(), /tag=news/);
      await apply("Delete");
      assert.match(await page.innerText(".quote"), /^\S+\/b$/);
      await press(page, "Cancel", "link");
      assert.match(await page.innerText(".chips"), /Tag: news/);
    });

    await t.test("Enter in the box for trying saves nothing, and Back shows the trial again", async () => {
      await open(`/-/links/${ids.b}/edit`);
      await page.click("#rules > summary");
      await page.fill('[name="rules[0].when.language"]', "es");
      await page.fill('[name="rules[0].url"]', "example.com/es");
      await page.click("#try > summary");
      await page.fill('[name="try.language"]', "es");
      await Promise.all([page.waitForEvent("load"), page.press('[name="try.language"]', "Enter")]);
      assert.deepEqual((await api("GET", "links/b")).rules, []);
      await press(page, "Overview", "link");
      await page.goBack();
      assert.match(await page.innerText("#try [role=status]"), /Rule 1 matches/);
    });

    await t.test("Back after Delete shows the question as it was", async () => {
      await open(`/-/links/${ids.c}`);
      await press(page, "Delete");
      await press(page, "Delete");
      await page.goBack();
      assert.equal(await page.innerText("h1"), "Delete for good?");
    });

    await t.test("Back from a new link shows it again, with a login and without", async () => {
      const site = await serve(t, (_, response) => response.end("arrived"));
      for (const expected of [5, 6]) {
        await open("/");
        await page.fill("#url", site);
        await press(page, "Shorten");
        const shortUrl = await page.innerText("#short-url");
        await press(page, shortUrl, "link");
        await page.goBack();
        assert.deepEqual([await page.innerText("#short-url"), links().length], [shortUrl, expected]);
        await page.context().clearCookies();
      }
      await logIn(page, server, "admin");
    });

    await t.test("a form outlasts its login", async () => {
      await page.fill("#url", "example.com/typed");
      await page.context().clearCookies({ name: "snowlink_session" });
      await press(page, "Shorten");
      await page.fill("#name", "admin");
      await page.fill("#password", PASSWORD);
      await page.press("#password", "Enter");
      if (!javaScriptEnabled) await page.getByRole("button", { name: "Continue" }).click();
      await page.locator("#short-url").waitFor();
      assert.deepEqual([links()[0].url, links()[0].owner], ["https://example.com/typed", "admin"]);
    });
  });
}

test("the editor says what an edit will do", async (t) => {
  const { page, api, ids, open } = await start(t, ["a"]);
  await api("PUT", "utm-presets/Mail", { utm_source: "news", utm_medium: "email" });
  await open(`/-/links/${ids.a}/edit`);
  await page.click("#campaign > summary");
  await page.getByLabel("Preset").selectOption("Mail");
  await page.getByLabel("Medium").fill("");
  await page.click("#campaign > summary");
  assert.equal(await page.innerText("#campaign .gist"), "Source: news");

  await press(page, "Split visitors between several destinations");
  await page.fill('[name="splits[1].url"]', "example.com/b");
  await page.click("#limits > summary");
  await page.getByLabel("Expires").fill("2020-01-01T00:00");
  await press(page, "Save");
  assert.match(await page.getByRole("alert").innerText(), /would end at once/);
  assert.equal((await api("GET", "links/a")).state, "active");
  await press(page, "Save");
  assert.deepEqual(await page.locator(".routes a").allInnerTexts(), ["https://example.com?utm_source=news", "https://example.com/b?utm_source=news"]);

  await press(page, "Edit", "link");
  await press(page, "Remove destination 1");
  await page.click("#try > summary");
  await press(page, "Try");
  assert.match(await page.innerText("#try [role=status]"), /has ended/);
  await Promise.all([page.waitForEvent("load"), page.press("#title", "Enter")]);
  const { url, splits } = await api("GET", "links/a");
  assert.deepEqual([url, splits], ["https://example.com/b?utm_source=news", []]);
});

test("saving the editor keeps what a colleague changed meanwhile", async (t) => {
  const { page, api, ids, open } = await start(t, ["a"]);
  await api("PATCH", "links/a", { expires_at: "2099-01-01T00:00:00Z", card: { description: "Two\nlines" } });
  await open(`/-/links/${ids.a}/edit`);
  await api("PATCH", "links/a", { url: "example.org", expires_at: null, card: null });
  await page.fill("#title", "Mine");
  await press(page, "Save");
  const { url, title, expires_at, card } = await api("GET", "links/a");
  assert.deepEqual([url, title, expires_at, card], ["https://example.org", "Mine", null, null]);
});

test("Back from a link's target shows its gate again, also after a wrong password", async (t) => {
  const { page, api, open } = await start(t);
  await api("POST", "links", { url: await serve(t, (_, response) => response.end("arrived")), slug: "locked", password: "secret" });
  await open("/locked");
  for (const password of ["wrong", "secret"]) {
    await page.fill("#password", password);
    await press(page, "Continue");
  }
  assert.equal(await page.innerText("body"), "arrived");
  await page.goBack();
  assert.equal(await page.innerText("h1"), "This link needs a password");
});

test("a domain is not added twice, renamed by accident or removed unasked", async (t) => {
  const { page, api, open } = await start(t);
  await api("PUT", "domains/go.example", { root_url: "example.com/home" });
  await open("/-/admin/domains");
  await page.fill("#name", "go.example");
  await press(page, "Add domain");
  assert.match(await page.getByRole("alert").innerText(), /here already/);
  await open("/-/admin/domains?edit=go.example");
  assert.deepEqual([await page.locator("#name").count(), await page.inputValue("#root_url")], [0, "https://example.com/home"]);
  await press(page, "Remove");
  assert.equal((await api("GET", "domains")).domains.length, 2);
  await press(page, "Remove domain");
  assert.equal((await api("GET", "domains")).domains.length, 1);
});

test("on a small phone, the list's targets fit a thumb, do not overlap, and the bar counts in view", async (t) => {
  const { page, open } = await start(t, [..."abcdefghijklmnopqrst"]);
  for (const width of [320, 360]) {
    await page.setViewportSize({ width, height: 640 });
    await open("/-/");
    const row = page.locator(".links tbody tr").first();
    await row.locator(".clicks span").first().evaluate((count) => (count.textContent = "123,456,789"));
    const boxes = await Promise.all((await row.locator("label, .clicks, button, .button").all()).map((it) => it.boundingBox()));
    assert.equal(boxes.length, 4);
    for (const [position, one] of boxes.entries()) {
      assert.ok(one.width >= 44 && one.height >= 44, `target ${position} is ${one.width} by ${one.height}`);
      for (const other of boxes.slice(position + 1)) {
        const isApart = (start, size) => one[start] + one[size] <= other[start] || other[start] + other[size] <= one[start];
        assert.ok(isApart("x", "width") || isApart("y", "height"), `target ${position} overlaps another`);
      }
    }
    await page.getByLabel("Choose t", { exact: true }).check();
    await page.getByLabel("Choose s", { exact: true }).check();
    const bar = await page.locator(".bulk").boundingBox();
    assert.ok(bar.y + bar.height <= 640);
    assert.equal(await page.innerText(".chosen"), "Chosen: 2");
  }
});
