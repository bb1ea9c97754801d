// Calls the server through types that tests/e2e/clients.test.js has generated, and prints what it got.

import createClient from "openapi-fetch";

import type { paths } from "./snowlink.d.mts";

declare const process: { env: Record<string, string> };

const { SNOWLINK_URL: baseUrl, SNOWLINK_KEY: key } = process.env;
const client = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${key}` } });

const body = { url: "https://example.com/", slug: "team/hr", external_id: "order-1", metadata: { customer: 77 }, expires_in: 600 };
const create = () => client.POST("/api/v1/links", { body, params: { header: { "Idempotency-Key": "first" } } });
const [made, again] = [await create(), await create()];
const link = await client.GET("/api/v1/links/{code}", { params: { path: { code: body.slug } } });
const list = await client.GET("/api/v1/links", { params: { query: { external_id: "order-1" } } });
const { error } = await client.POST("/api/v1/links", { body: { url: body.url, external_id: "order-1" } });

await fetch(`${baseUrl}/team/hr`, { redirect: "manual" });
let feed;
do {
  feed = await client.GET("/api/v1/clicks");
} while (feed.data?.clicks.length === 0);

console.log(
  JSON.stringify({
    code: link.data?.code,
    repeated: made.response.status === 201 && made.data?.short_url === again.data?.short_url,
    listed: list.data?.links.map((link) => link.metadata),
    error: [error?.code, error?.field, error?.link?.code],
    clicks: feed.data?.clicks.map((click) => click.external_id),
  }),
);
