// Go links, served files and API keys, in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PASSWORD, assertSound, doubleTap, logIn, openPage, press, serve, startServer } from "./support.js";

/** A server, and a page on which its administrator is logged in. */
async function loggedIn(t, contextOptions) {
  const server = await startServer(t, { SNOWLINK_DEFAULT_SHARING: "edit" });
  server.run(["user", "add", "ana", "--role", "admin"], PASSWORD);
  const page = await openPage(t, contextOptions);
  await logIn(page, server, "ana");
  return { server, page };
}

test("a double tap makes one key and revokes it once, after a question", async (t) => {
  const { server, page } = await loggedIn(t, { timezoneId: "Asia/Tokyo" });
  const keys = () => JSON.parse(server.run(["key", "list", "--json"]));
  await page.goto(`${server.url}/-/tools/keys`);
  await page.fill("#name", "sms");
  await page.fill("#expires_at", "2099-03-01");
  await page.getByText("Limits", { exact: true }).click();
  await page.fill("#rate", "600");
  await doubleTap(page, "Create key");
  const secret = await page.textContent(".reveal code");
  assert.deepEqual(keys().map((key) => [secret.startsWith(key.prefix), key.rate, key.expires_at]), [[true, 600, "2099-03-01T14:59:59.999Z"]]);
  await assertSound(page);

  await doubleTap(page, "Revoke");
  assert.equal(await page.textContent("h1"), "Revoke this key?");
  assert.equal(keys().length, 1);
  await assertSound(page);
  await doubleTap(page, "Revoke");
  assert.equal(await page.getByRole("status").textContent(), "The key is revoked.");
  assert.deepEqual(keys(), []);
});

test("a member who mistypes a go link finds it, and makes one that is missing", async (t) => {
  const { server, page } = await loggedIn(t);
  const target = await serve(t, (request, response) => response.end(request.url));
  server.run(["shorten", `${target}/people`, "--slug", "team/hr", "--title", "People and payroll"]);

  await page.goto(`${server.url}/taem/hr`);
  await assertSound(page);
  await page.getByRole("link", { name: "team/hr" }).click();
  await page.waitForURL(`${target}/people`);

  await page.goto(`${server.url}/-/go?q=lunch+🍕`);
  await page.fill("#url", `${target}/menu`);
  await doubleTap(page, "Create link");
  await page.goto(`${server.url}/lunch/🍕`);
  assert.equal(page.url(), `${target}/menu`);

  await page.goto(`${server.url}/pr`);
  await page.fill("#url", `${target}/pull/{1}`);
  await page.check("#template");
  await press(page, "Create link");
  await page.goto(`${server.url}/pr/12`);
  assert.equal(page.url(), `${target}/pull/12`);
});

test("a served page runs no script, and a script elsewhere can follow a short link", async (t) => {
  const { server, page } = await loggedIn(t);
  await page.goto(`${server.url}/-/admin/files`);
  await page.fill("#path", "/proof.html");
  await page.fill("#content", "<p>still</p><script>document.querySelector('p').textContent = 'ran'</script>");
  await doubleTap(page, "Add a file");
  await assertSound(page);
  await page.goto(`${server.url}/proof.html`);
  assert.equal(await page.textContent("p"), "still");

  const open = (_, response) => response.setHeader("access-control-allow-origin", "*").end("arrived");
  const [app, target] = [await serve(t, open), await serve(t, open)];
  const link = server.run(["shorten", target]);
  await page.goto(app);
  assert.equal(await page.evaluate(async (url) => (await fetch(url)).text(), link), "arrived");
});
