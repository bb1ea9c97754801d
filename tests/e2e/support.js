// Starts the built program and a real browser, and checks what must hold on every page.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import axe from "axe-core";
import { chromium } from "playwright-core";

const BINARY = resolve(process.env.SNOWLINK_BINARY ?? "target/debug/snowlink");

export const PASSWORD = "correct horse";

/** Headless Chromium names itself, and would be taken for a bot. */
export const USER_AGENT =
  "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Safari/537.36";

/** Starts a server on a new SQLite database, for the length of test `t`. */
export async function startServer(t, variables = {}) {
  const folder = mkdtempSync(join(tmpdir(), "snowlink-"));
  const options = { cwd: folder, env: { SNOWLINK_LISTEN: "127.0.0.1:0", SNOWLINK_LOG_LEVEL: "error", ...variables } };
  const child = spawn(BINARY, [], { ...options, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  t.after(async () => {
    child.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true });
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const nextUrl = async () => (await lines.next()).value.match(/http\S+/)[0];
  const url = await nextUrl();
  const env = { ...options.env, SNOWLINK_BASE_URL: url };
  const run = (args, input = "") => execFileSync(BINARY, args, { cwd: folder, env, input, encoding: "utf8", stdio: "pipe" }).trim();
  return { url, folder, run, setupLink: nextUrl };
}

/** Makes a key with these flags, and returns a function that calls the API with it. Each call must succeed. */
export function apiOf(server, ...flags) {
  const headers = { authorization: `Bearer ${server.run(["key", "create", ...flags])}` };
  return async (method, path, body) => {
    const response = await fetch(`${server.url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
}

/** Waits until `check` holds. The limit is generous: it is there to end a test that has failed. */
export async function eventually(what, check) {
  const deadline = Date.now() + 120_000;
  while (!(await check())) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await sleep(100);
  }
}

export function untilClicks(server, count) {
  return eventually(`${count} clicks are stored`, () => JSON.parse(server.run(["stats", "--json"])).clicks >= count);
}

/** Serves `handler` on a free loopback port, for the length of test `t`, and returns its origin. */
export async function serve(t, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** For an address that must be known before its server starts. */
export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** The path of the first of these programs that is installed. */
export function onPath(...programs) {
  return execFileSync("sh", ["-c", programs.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();
}

/** Opens a page in the Chromium on PATH. It cannot reach any host but this machine. */
export async function openPage(t, contextOptions = {}) {
  const executablePath = process.env.CHROMIUM ?? onPath("chromium");
  const args = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"];
  const browser = await chromium.launch({ executablePath, args });
  t.after(() => browser.close());
  const context = await browser.newContext({ userAgent: USER_AGENT, timezoneId: "UTC", ...contextOptions });
  return context.newPage();
}

/** Presses a button or follows a link, and waits for the page that comes of it. */
export async function press(page, name, role = "button") {
  await Promise.all([page.waitForEvent("load"), page.getByRole(role, { name, exact: true }).first().click()]);
}

/**
 * Taps a button twice on a slow line, so that the browser hangs up before the first answer arrives.
 * Waits for the page that comes of it, and returns how many times the form was sent.
 */
export async function doubleTap(page, name) {
  const line = await page.context().newCDPSession(page);
  const delay = (latency) => line.send("Network.emulateNetworkConditions", { offline: false, latency, downloadThroughput: -1, uploadThroughput: -1 });
  await line.send("Network.enable");
  await delay(200);
  let sent = 0;
  const count = (request) => request.method() === "POST" && sent++;
  page.on("request", count);
  const tapTwice = (button) => {
    setTimeout(() => button.click(), 100);
    button.click();
  };
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name, exact: true }).first().evaluate(tapTwice)]);
  page.off("request", count);
  await delay(0);
  assert.ok(sent > 0, `${name} sends a form`);
  return sent;
}

export async function logIn(page, server, name) {
  await page.goto(`${server.url}/-/login`);
  await page.fill("#name", name);
  await page.fill("#password", PASSWORD);
  await page.press("#password", "Enter");
  await page.waitForURL(`${server.url}/-/`);
}

/** No axe violation in either theme, no sideways scroll on a phone, nothing from another host. */
export async function assertSound(page) {
  const where = page.url();
  const desktop = page.viewportSize();
  await page.evaluate(axe.source);
  for (const [colorScheme, size] of [["light", desktop], ["dark", { width: 320, height: 740 }]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
    assert.deepEqual(found, [], `${where} in the ${colorScheme} theme`);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= size.width, `${where} scrolls sideways`);
  }
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(desktop);
  const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map((entry) => entry.name));
  assert.deepEqual(loaded.filter((url) => new URL(url).origin !== new URL(where).origin), []);
}
