// Single sign-on in a real browser, against a real provider that speaks HTTPS.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { request as forward } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Provider } from "oidc-provider";

import { CERTIFICATE, serveHttps } from "./https.js";
import { PASSWORD, assertSound, eventually, freePort, logIn, openPage, startServer } from "./support.js";

const PEOPLE = {
  owner: { email: "owner@example.com", email_verified: true, groups: ["owners"] },
  member: { email: "member@example.com", email_verified: true, groups: [] },
  stranger: { email: "stranger@example.com", email_verified: false, groups: [] },
};

/** The provider's own login and consent pages load a font from another host, so these replace them. */
async function interact(provider, request, response) {
  if (request.method === "GET") {
    response.setHeader("content-type", "text/html");
    return response.end("<form method=post><input name=person><button>Continue</button></form>");
  }
  const accountId = new URLSearchParams(await text(request)).get("person");
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

/** Starts Snowlink and then its provider, which gives emails and groups only as userinfo. */
async function startBoth(t, secret, variables = {}) {
  let provider;
  const people = { ...PEOPLE };
  const origin = await serveHttps(t, (request, response) =>
    request.url.startsWith("/interaction/") ? interact(provider, request, response) : provider.callback()(request, response),
  );
  // Another host name makes the way back cross-site, as it is in real life.
  const issuer = origin.replace("127.0.0.1", "localhost");
  const server = await startServer(t, {
    SNOWLINK_OIDC_ISSUER: issuer,
    SNOWLINK_OIDC_CLIENT_ID: "snowlink",
    SNOWLINK_OIDC_CLIENT_SECRET: secret ?? "",
    SNOWLINK_OIDC_SCOPES: "email,groups",
    SNOWLINK_OIDC_ALLOWED_DOMAINS: "example.com",
    SNOWLINK_OIDC_ADMIN_GROUP: "owners",
    SNOWLINK_PASSWORD_LOGIN: "false",
    SSL_CERT_FILE: CERTIFICATE,
    ...variables,
  });
  const credentials = secret ? { client_secret: secret } : { token_endpoint_auth_method: "none" };
  const grant_types = ["authorization_code", "refresh_token"];
  provider = new Provider(issuer, {
    clients: [{ client_id: "snowlink", redirect_uris: [`${server.url}/-/sso/callback`], grant_types, ...credentials }],
    claims: { email: ["email", "email_verified"], groups: ["groups"] },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => people[sub] && { accountId: sub, claims: () => ({ sub, ...people[sub] }) },
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    pkce: { required: () => true },
    renderError: (context, error) => (context.body = error),
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
  });
  return { ...server, people };
}

const openBrowser = (t) => openPage(t, { ignoreHTTPSErrors: true });

async function signOn(page, person, button = "Log in with single sign-on") {
  await page.getByText(button).click();
  await page.fill("[name=person]", person);
  await page.getByRole("button", { name: "Continue" }).click();
}

const users = (server) => server.run(["user", "list", "--json"]);

test("a member of the administrator group logs in, and lands on the page that they asked for", async (t) => {
  const server = await startBoth(t, "a secret: with +/% in it");
  const page = await openBrowser(t);
  await page.goto(`${server.url}/-/admin/webhooks`);
  assert.equal(await page.locator("#password").count(), 0);
  await assertSound(page);
  await signOn(page, "owner");
  await page.getByText("No webhooks yet").waitFor();
  assert.equal(await page.locator(".account").textContent(), "owner@example.com");
});

test("a public client admits a verified address, and refuses an unverified one", async (t) => {
  const server = await startBoth(t);
  const page = await openBrowser(t);
  await page.goto(`${server.url}/-/login`);
  await signOn(page, "stranger");
  await page.getByText("Your account may not use this server").waitFor();
  await assertSound(page);
  assert.doesNotMatch(users(server), /stranger/);

  await page.context().clearCookies();
  await page.goto(`${server.url}/-/login`);
  await signOn(page, "member");
  await page.waitForURL(`${server.url}/-/`);
  assert.equal(await page.locator(".account").textContent(), "member@example.com");
  assert.match(users(server), /"role": ?"member"/);
});

test("a user connects their sign-on, and loses their login once the provider removes them", { timeout: 180_000 }, async (t) => {
  const server = await startBoth(t, "secret", { SNOWLINK_PASSWORD_LOGIN: "true" });
  server.run(["user", "add", "veteran", "--role", "member"], PASSWORD);
  const [leaver, stayer] = [await openBrowser(t), await openBrowser(t)];
  await logIn(leaver, server, "veteran");
  await leaver.goto(`${server.url}/-/account`);
  await assertSound(leaver);
  await signOn(leaver, "member", "Connect single sign-on");
  await leaver.getByText("Your sign-on is connected").waitFor();
  await stayer.goto(`${server.url}/-/login`);
  await signOn(stayer, "owner");
  await stayer.waitForURL(`${server.url}/-/`);

  delete server.people.member;
  const script = "import sqlite3, sys; print(sqlite3.connect('snowlink.db', isolation_level=None).execute(sys.argv[1]).fetchall())";
  const sql = (statement) => execFileSync("python3", ["-c", script, statement], { cwd: server.folder, encoding: "utf8" }).trim();
  sql("UPDATE identities SET check_at = 0");
  await eventually("both have been checked", () => sql(`SELECT 1 FROM identities WHERE check_at < ${Date.now() + 3_600_000}`) === "[]");
  await leaver.reload();
  await leaver.getByRole("heading", { name: "Log in" }).waitFor();
  await stayer.goto(`${server.url}/-/admin/users`);
  await stayer.getByRole("row", { name: "veteran refused by the login provider" }).waitFor();
  await assertSound(stayer);
});

test("behind a proxy, a second domain has its own links, and its login page signs people on", async (t) => {
  const port = await freePort();
  const base = await serveHttps(t, (request, response) => {
    const headers = { ...request.headers, "x-forwarded-for": "192.0.2.1" };
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    request.pipe(forward({ host: "127.0.0.1", port, method: request.method, path: request.url, headers }, relay));
  });
  const behind = { SNOWLINK_LISTEN: `127.0.0.1:${port}`, SNOWLINK_BASE_URL: base, SNOWLINK_TRUSTED_PROXIES: "127.0.0.1" };
  const server = await startBoth(t, "secret", behind);
  const second = base.replace("127.0.0.1", "localhost");
  const key = server.run(["key", "create", "--name", "test", "--scope", "admin"]);
  const page = await openBrowser(t);
  const headers = { authorization: `Bearer ${key}` };
  await page.request.put(`${base}/api/v1/domains/${new URL(second).host}`, { headers, data: {} });
  for (const origin of [base, second]) {
    const data = { url: `https://example.com/${new URL(origin).hostname}`, slug: "same", domain: new URL(origin).host };
    await page.request.post(`${base}/api/v1/links`, { headers, data });
    assert.equal((await page.request.get(`${origin}/same`, { maxRedirects: 0 })).headers().location, data.url);
  }

  await page.goto(`${second}/-/tools/keys`);
  await signOn(page, "member");
  await page.waitForURL(`${base}/-/tools/keys`);
  assert.equal(await page.locator(".account").textContent(), "member@example.com");
});
