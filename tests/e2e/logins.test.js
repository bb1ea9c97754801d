// Two-step login, reset links and the Users page, as people use them: with double taps on a slow line.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { test } from "node:test";

import { PASSWORD, assertSound, doubleTap, logIn, openPage, startServer } from "./support.js";

/**
 * What an authenticator app shows, by RFC 6238.
 * @param {string} key in Base32
 * @param {number} ahead half minutes from now
 * @returns {string}
 */
function appCode(key, ahead = 0) {
  const bits = [...key].map((letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0")).join("");
  const step = Buffer.alloc(8);
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000) + ahead));
  const mac = createHmac("sha1", Buffer.from(bits.match(/.{8}/g).map((byte) => parseInt(byte, 2)))).update(step).digest();
  return String((mac.readUInt32BE(mac[19] & 15) & 0x7fffffff) % 1_000_000).padStart(6, "0");
}

test("two-step login is set up, used, and reset by an administrator", async (t) => {
  const server = await startServer(t);
  for (const name of ["admin", "member"]) server.run(["user", "add", name], PASSWORD);
  const page = await openPage(t);
  await logIn(page, server, "member");
  await page.goto(`${server.url}/-/account`);
  await page.getByRole("link", { name: "Set up two-step login" }).click();
  await assertSound(page);
  const key = await page.textContent("code.secret");
  await page.fill("#code", appCode(key));
  await page.fill("#current", PASSWORD);
  await doubleTap(page, "Turn on");
  const codes = await page.textContent("pre.secret");
  await assertSound(page);
  await page.getByRole("link", { name: "I have saved them" }).click();
  await page.goBack();
  assert.equal(await page.textContent("pre.secret"), codes);
  await page.goto(`${server.url}/-/account/two-step`);
  await assertSound(page);
  await page.fill("#code", codes.split("\n")[0]);
  await page.press("#code", "Enter");
  await page.getByText("Recovery codes left: 10.").waitFor();
  await page.getByLabel("Make new recovery codes").check();
  await doubleTap(page, "Continue");
  assert.notEqual(await page.textContent("pre.secret"), codes);

  await page.context().clearCookies();
  await page.goto(`${server.url}/-/stats`);
  await page.fill("#name", "member");
  await page.fill("#password", PASSWORD);
  await page.press("#password", "Enter");
  await page.fill("#code", appCode(key, 1));
  await assertSound(page);
  await doubleTap(page, "Log in");
  await page.waitForURL(`${server.url}/-/stats`);

  await page.context().clearCookies();
  await logIn(page, server, "admin");
  await page.goto(`${server.url}/-/admin/users`);
  await page.getByRole("link", { name: "Manage member" }).click();
  await assertSound(page);
  await page.getByRole("button", { name: "Reset two-step login" }).click();
  await page.getByRole("heading", { name: "Reset this user’s two-step login?" }).waitFor();
  await doubleTap(page, "Reset two-step login");
  await page.getByText("Their two-step login is reset.").waitFor();
});

test("a reset link and an invitation each work once, however often they are tapped", async (t) => {
  const server = await startServer(t);
  for (const name of ["admin", "member"]) server.run(["user", "add", name], PASSWORD);
  const page = await openPage(t);
  await logIn(page, server, "admin");
  await page.goto(`${server.url}/-/admin/users`);
  await page.fill("#note", "For the agency");
  await doubleTap(page, "Make an invitation");
  const invitation = await page.textContent(".reveal code");
  assert.equal(await page.getByRole("row", { name: "For the agency" }).count(), 1);
  await page.getByRole("link", { name: "Manage member" }).click();
  await doubleTap(page, "Make a reset link");
  const reset = await page.textContent(".reveal code");

  await page.context().clearCookies();
  await page.goto(reset);
  await assertSound(page);
  await page.fill("#password", "a new password");
  await page.getByRole("button", { name: "Show" }).click();
  assert.equal(await page.getAttribute("#password", "type"), "text");
  await doubleTap(page, "Set password");
  await page.getByText("Your password is changed").waitFor();

  await page.context().clearCookies();
  await page.goto(invitation);
  await page.fill("#name", "agency");
  await page.fill("#password", PASSWORD);
  await doubleTap(page, "Create account");
  await page.getByRole("link", { name: "agency" }).waitFor();
});

test("giving up your own role asks first, without JavaScript", async (t) => {
  const server = await startServer(t);
  for (const name of ["admin", "deputy"]) server.run(["user", "add", name, "--role", "admin"], PASSWORD);
  const page = await openPage(t, { javaScriptEnabled: false });
  await logIn(page, server, "admin");
  await page.goto(`${server.url}/-/admin/users`);
  await page.getByRole("link", { name: "Manage admin" }).click();
  const demote = async () => {
    await page.selectOption("#role", "member");
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByRole("heading", { name: "Give up being an administrator?" }).waitFor();
  };
  await demote();
  await page.getByRole("link", { name: "Cancel" }).click();
  await demote();
  await page.getByRole("button", { name: "Change my role" }).click();
  await page.getByText("Saved.").waitFor();
  assert.match(server.run(["user", "list"]), /admin +member/);
});
