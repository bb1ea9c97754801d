// Webhooks, managed in a browser and verified by the Standard Webhooks library.

import assert from "node:assert/strict";
import { EventEmitter, on } from "node:events";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";

import { Webhook } from "standardwebhooks";

import { CERTIFICATE, serveHttps } from "./https.js";
import { PASSWORD, USER_AGENT, assertSound, logIn, openPage, startServer } from "./support.js";

/** An HTTPS endpoint that answers with its `status`, and hands over its requests one by one. */
async function startReceiver(t) {
  const arrivals = new EventEmitter();
  const queue = on(arrivals, "request");
  const receiver = { status: 204, next: async () => (await queue.next()).value[0] };
  receiver.url = await serveHttps(t, async (request, response) => {
    const body = await buffer(request);
    response.writeHead(receiver.status).end();
    arrivals.emit("request", { body, headers: request.headers });
  });
  return receiver;
}

async function reloadUntil(page, selector) {
  while ((await page.locator(selector).count()) === 0) await page.reload();
}

test("an administrator adds a webhook, whose requests verify, and resends one", { timeout: 180_000 }, async (t) => {
  const server = await startServer(t, { SNOWLINK_WEBHOOK_ALLOW_PRIVATE: "true", SSL_CERT_FILE: CERTIFICATE });
  const receiver = await startReceiver(t);
  server.run(["user", "add", "owner"], PASSWORD);
  const page = await openPage(t);
  await logIn(page, server, "owner");
  await page.goto(`${server.url}/-/admin/webhooks`);
  await assertSound(page);

  const add = page.getByRole("button", { name: "Add a webhook" });
  await page.fill("#url", receiver.url);
  for (const box of await page.getByRole("checkbox").all()) await box.uncheck();
  await add.click();
  assert.equal(await page.getByRole("alert").textContent(), "Choose at least one event.");
  await page.getByLabel("A link is created").check();
  await page.getByLabel("Clicks, in batches").check();
  await add.click();
  const webhook = new Webhook(await page.locator(".reveal code").textContent());
  await assertSound(page);

  const link = server.run(["shorten", "https://example.com/", "--slug", "雪"]);
  const created = await receiver.next();
  const { type, data } = webhook.verify(created.body, created.headers);
  assert.deepEqual([type, data.code, data.short_url], ["link.created", "雪", link]);
  assert.throws(() => webhook.verify(`${created.body} `, created.headers), /No matching signature/);

  await fetch(link, { redirect: "manual", headers: { "user-agent": USER_AGENT } });
  const clicked = await receiver.next();
  const { clicks } = webhook.verify(clicked.body, clicked.headers).data;
  assert.deepEqual(clicks.map((click) => [click.code, click.bot]), [["雪", false]]);

  await page.getByRole("link", { name: receiver.url }).click();
  await page.getByRole("link", { name: "link.created" }).click();
  assert.equal(JSON.parse(await page.locator("pre").textContent()).data.code, "雪");
  await assertSound(page);

  receiver.status = 500;
  await page.getByRole("button", { name: "Resend" }).click();
  const resent = await receiver.next();
  assert.equal(resent.headers["webhook-id"], created.headers["webhook-id"]);
  assert.equal(webhook.verify(resent.body, resent.headers).type, "link.created");
  await reloadUntil(page, "td:has-text('HTTP 500')");
  await page.getByRole("link", { name: "Failed", exact: true }).click();
  await page.waitForURL(/state=failed/);
  assert.match(await page.innerText("tbody"), /link\.created\s+\S+\/雪[^]*will retry[^]*HTTP 500/);
  assert.equal(await page.locator("tbody tr").count(), 1);
  await page.getByText("Change or remove").click();
  await assertSound(page);

  await page.getByRole("button", { name: "Remove this webhook" }).click();
  await page.getByText("Its signing secret").waitFor();
  await page.getByRole("button", { name: "Remove webhook" }).click();
  await page.getByText("No webhooks yet").waitFor();
});
