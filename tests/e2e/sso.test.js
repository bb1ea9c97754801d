// Single sign-on in a real browser, against a real provider.

import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Provider } from "oidc-provider";

import { assertSound, openPage, serve, startServer } from "./support.js";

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
async function startBoth(t, secret) {
  let provider;
  const origin = await serve(t, (request, response) =>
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
  });
  const credentials = secret ? { client_secret: secret } : { token_endpoint_auth_method: "none" };
  provider = new Provider(issuer, {
    clients: [{ client_id: "snowlink", redirect_uris: [`${server.url}/-/sso/callback`], ...credentials }],
    claims: { email: ["email", "email_verified"], groups: ["groups"] },
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...PEOPLE[sub] }) }),
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    pkce: { required: () => true },
    renderError: (context, error) => (context.body = error),
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  });
  return server;
}

async function signOn(page, person) {
  await page.getByRole("link", { name: "Log in with single sign-on" }).click();
  await page.fill("[name=person]", person);
  await page.getByRole("button", { name: "Continue" }).click();
}

const users = (server) => server.run(["user", "list", "--json"]);

test("a member of the administrator group logs in, and lands on the page that they asked for", async (t) => {
  const server = await startBoth(t, "a secret: with +/% in it");
  const page = await openPage(t);
  await page.goto(`${server.url}/-/admin/webhooks`);
  assert.equal(await page.locator("#password").count(), 0);
  await assertSound(page);
  await signOn(page, "owner");
  await page.getByText("No webhooks yet").waitFor();
  assert.equal(await page.locator(".account").textContent(), "owner@example.com");
});

test("a public client admits a verified address, and refuses an unverified one", async (t) => {
  const server = await startBoth(t);
  const page = await openPage(t);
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
