// Shlink's own JavaScript client, unchanged, through all its operations.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ShlinkApiClient } from "@shlinkio/shlink-js-sdk";
import { FetchHttpClient } from "@shlinkio/shlink-js-sdk/fetch";

import { USER_AGENT, eventually, startServer } from "./support.js";

const problem = (kind) => ({ type: `https://shlink.io/api/error/${kind}` });

/** The client, noting in `called` the name of each operation that is used. */
function watchedClient(baseUrl, apiKey, called) {
  const client = new ShlinkApiClient(new FetchHttpClient(), { baseUrl, apiKey });
  const get = (_, name) => {
    called.add(name);
    return client[name].bind(client);
  };
  return new Proxy({}, { get });
}

test("Shlink's SDK works through all its operations", { timeout: 120_000 }, async (t) => {
  const server = await startServer(t);
  const called = new Set();
  const shlink = watchedClient(server.url, server.run(["key", "create", "--name", "sdk", "--scope", "admin"]), called);
  const visit = (path, headers = {}) => fetch(`${server.url}/${path}`, { redirect: "manual", headers: { "user-agent": USER_AGENT, ...headers } });
  const guide = { shortCode: "guide" };

  await t.test("the server and its keys", async () => {
    assert.equal((await shlink.health()).status, "pass");
    await assert.rejects(shlink.mercureInfo(), problem("mercure-not-configured"));
    await assert.rejects(watchedClient(server.url, "wrong", called).listTags(), problem("invalid-api-key"));
  });

  await t.test("domains", async () => {
    const redirects = { baseUrlRedirect: "https://example.com/home", regular404Redirect: null, invalidShortUrlRedirect: null };
    assert.deepEqual(await shlink.editDomainRedirects({ domain: "go.example", ...redirects }), redirects);
    const { data } = await shlink.listDomains();
    assert.deepEqual(data.map((it) => [it.domain, it.isDefault]), [[new URL(server.url).host, true], ["go.example", false]]);
  });

  await t.test("links", async () => {
    const fields = { longUrl: "https://example.com/guide", customSlug: "guide", tags: ["docs", "old"] };
    const created = await shlink.createShortUrl(fields);
    assert.equal(created.shortUrl, `${server.url}/guide`);
    assert.deepEqual(await shlink.getShortUrl(guide), created);
    assert.deepEqual(await shlink.createShortUrl({ ...fields, findIfExists: true }), created);
    await assert.rejects(shlink.createShortUrl(fields), { ...problem("non-unique-slug"), customSlug: "guide" });

    const elsewhere = { ...guide, domain: "go.example" };
    await shlink.createShortUrl({ ...fields, domain: elsewhere.domain, tags: [] });
    assert.equal((await shlink.updateShortUrl(elsewhere, { title: "指南" })).title, "指南");
    const byTitle = await shlink.listShortUrls({ orderBy: { field: "title", dir: "DESC" } });
    assert.deepEqual(byTitle.data.map((it) => it.domain), ["go.example", null]);
    assert.deepEqual((await shlink.listShortUrls({ tags: ["docs", "old"], tagsMode: "all" })).data, [created]);

    await shlink.deleteShortUrl(elsewhere);
    await assert.rejects(shlink.getShortUrl(elsewhere), { ...problem("short-url-not-found"), ...elsewhere });
  });

  await t.test("rules", async () => {
    const rule = { longUrl: "https://example.com/guia", conditions: [{ type: "language", matchKey: null, matchValue: "es" }] };
    const saved = await shlink.setShortUrlRedirectRules(guide, { redirectRules: [rule] });
    assert.deepEqual(saved, { defaultLongUrl: "https://example.com/guide", redirectRules: [{ ...rule, priority: 1 }] });
    assert.deepEqual(await shlink.getShortUrlRedirectRules(guide), saved);
    assert.equal((await visit("guide", { "accept-language": "es" })).headers.get("location"), rule.longUrl);
  });

  await t.test("visits", async () => {
    await visit("guide", { "user-agent": "curl/8" });
    await visit("missing");
    // Requests are stored in the order they came, within a second.
    await eventually("they are stored", async () => (await shlink.getOrphanVisits()).data.length > 0);
    assert.deepEqual(await shlink.getVisitsOverview(), {
      nonOrphanVisits: { total: 2, nonBots: 1, bots: 1 },
      orphanVisits: { total: 1, nonBots: 1, bots: 0 },
    });
    const all = await shlink.getShortUrlVisits(guide);
    assert.deepEqual(all.data.map((it) => it.userAgent).sort(), [USER_AGENT, "curl/8"]);
    assert.deepEqual(await shlink.getTagVisits("docs"), all);
    assert.deepEqual(await shlink.getDomainVisits("DEFAULT"), all);
    assert.deepEqual((await shlink.getNonOrphanVisits({ excludeBots: true })).data, all.data.filter((it) => !it.potentialBot));
  });

  await t.test("tags", async () => {
    await shlink.editTag({ oldName: "docs", newName: "manuals" });
    await shlink.deleteTags(["old"]);
    assert.deepEqual((await shlink.listTags()).data, ["manuals"]);
    assert.deepEqual((await shlink.tagsStats()).data, [{ tag: "manuals", shortUrlsCount: 1, visitsSummary: { total: 2, nonBots: 1, bots: 1 } }]);
  });

  await t.test("erasing visits", async () => {
    assert.deepEqual(await shlink.deleteShortUrlVisits(guide), { deletedVisits: 2 });
    assert.deepEqual(await shlink.deleteOrphanVisits(), { deletedVisits: 1 });
    assert.deepEqual((await shlink.getNonOrphanVisits()).data, []);
  });

  const operations = Object.getOwnPropertyNames(ShlinkApiClient.prototype).filter((name) => name !== "constructor");
  assert.deepEqual([...called].sort(), operations.sort());
});
