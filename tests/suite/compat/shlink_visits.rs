//! Visits through Shlink's API.

use serde_json::{Value, json};
use snowlink::{
    clicks::Visit,
    model::{
        account::{Caller, Scope},
        time::{DAY, HOUR, Time},
    },
};

use super::{column, invalid, read, refused, shlink};
use crate::support::{BROWSER, Client, TestServer};

/// Records people's clicks on the link `a`, at these times.
async fn clicks_at(server: &TestServer, times: impl Iterator<Item = (Time, String)>) {
    let link = server.app.links.get(&Caller::operator(), None, "a").await.unwrap();
    for (at, destination) in times {
        let visit = Visit {
            address: [192, 0, 2, 1].into(),
            user_agent: BROWSER.as_bytes(),
            country: "DE".parse().ok(),
            ..Visit::at(at)
        };
        server.app.clicks.record(link.id, &destination, &visit);
    }
    server.flush().await;
}

async fn visits(client: &Client, path: &str) -> Value {
    read(client, path).await["visits"].take()
}

async fn total(client: &Client, path: &str) -> usize {
    let visits = visits(client, path).await;
    let listed = visits["data"].as_array().unwrap().len();
    assert_eq!(visits["pagination"]["totalItems"], listed, "{path}");
    listed
}

#[tokio::test]
async fn visits_are_listed_by_link_tag_and_domain_and_can_be_erased() {
    let server = TestServer::start().await;
    let client = shlink(&server, Scope::Admin, None).await;
    client.patch("/domains/redirects", json!({"domain": "go.example"})).await.expect(200);
    server.admin.create(json!({"url": "example.com", "slug": "a", "tags": ["x"]})).await;
    server.admin.create(json!({"url": "example.com", "slug": "a", "domain": "go.example"})).await;
    server.anonymous.with("referer", "https://news.example/item").visit("a").await.expect(302);
    server.anonymous.with("user-agent", "curl/8").visit("a").await.expect(302);
    server.anonymous.with("host", "go.example").visit("a").await.expect(302);
    server.flush().await;

    for (path, expected) in [
        ("/short-urls/a/visits", 2),
        ("/short-urls/a/visits?domain=go.example", 1),
        ("/short-urls/a/visits?startDate=2090-01-01", 0),
        ("/tags/x/visits", 2),
        ("/tags/x/visits?domain=go.example", 0),
        ("/domains/go.example/visits", 1),
        ("/domains/DEFAULT/visits?excludeBots=true", 1),
        ("/visits/non-orphan", 3),
    ] {
        assert_eq!(total(&client, path).await, expected, "{path}");
    }
    refused(client.get("/domains/unknown.example/visits").await, 404, "domain-not-found");
    let mut visit = visits(&client, "/tags/x/visits?excludeBots=true").await["data"][0].take();
    visit["date"].take().as_str().unwrap().parse::<Time>().unwrap();
    let expected = json!({
        "referer": "https://news.example/item", "date": null, "userAgent": BROWSER,
        "visitLocation": null, "potentialBot": false, "redirectUrl": null,
        "visitedUrl": format!("{}/a", server.anonymous.origin),
    });
    assert_eq!(visit, expected);
    let listed = read(&client, "/short-urls?tags[]=x").await["shortUrls"]["data"][0].take();
    assert_eq!(listed["visitsSummary"], json!({"total": 2, "nonBots": 1, "bots": 1}));

    let erased = client.delete("/short-urls/a/visits").await.expect(200);
    assert_eq!(erased.json(), json!({"deletedVisits": 2}));
    assert_eq!(total(&client, "/visits/non-orphan").await, 1);
}

#[tokio::test]
async fn pages_give_every_visit_once_however_deep_they_lie() {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "example.com", "slug": "a"})).await;
    // A burst within one quarter hour, and before it a trickle over many.
    let (burst, count, start) = (15_500, 16_000, Time((Time::now().day() - 1) * DAY + HOUR / 8));
    let age = |number: i64| number + (number - burst).max(0) * HOUR / 10;
    clicks_at(&server, (0..count).map(|it| (start.plus(-age(it)), it.to_string()))).await;

    let client = shlink(&server, Scope::Read, None).await;
    let mut numbers = Vec::<i64>::new();
    for page in 1..=5 {
        let found =
            visits(&client, &format!("/short-urls/a/visits?itemsPerPage=3900&page={page}")).await;
        assert_eq!(found["pagination"]["pagesCount"], 5);
        numbers.extend(column(&found, "redirectUrl").iter().map(|it| it.parse::<i64>().unwrap()));
    }
    assert!(numbers.into_iter().eq(0..count));

    let all = visits(&client, "/short-urls/a/visits?itemsPerPage=-1").await;
    let expected = json!({
        "currentPage": 1, "pagesCount": 4, "itemsPerPage": 5000, "itemsInCurrentPage": 5000,
        "totalItems": count,
    });
    assert_eq!(all["pagination"], expected);
    assert_eq!(all["data"][0]["visitLocation"]["countryCode"], "DE");
}

#[tokio::test]
async fn dates_include_both_ends_and_retention_bounds_the_total() {
    let server = TestServer::with(&["--retention-days", "10"]).await;
    server.admin.create(json!({"url": "example.com", "slug": "a"})).await;
    let day = Time((Time::now().day() - 2) * DAY);
    let offsets = [-20 * DAY, -1, 0, 5999, 6000].into_iter();
    clicks_at(&server, offsets.map(|it| (day.plus(it), String::new()))).await;
    let client = shlink(&server, Scope::Read, None).await;
    let between = format!("/visits/non-orphan?startDate={day}&endDate={}", day.plus(5000));
    assert_eq!(total(&client, &between).await, 2);
    assert_eq!(total(&client, "/visits/non-orphan").await, 4);
}

#[tokio::test]
async fn requests_for_unknown_codes_are_the_orphans() {
    let server = TestServer::start().await;
    for _ in 0..2 {
        server.anonymous.visit("lost").await.expect(404);
    }
    server.anonymous.with("user-agent", "curl/8").visit("probe").await.expect(404);
    server.flush().await;
    let client = shlink(&server, Scope::Admin, None).await;
    let summary = json!({"total": 3, "nonBots": 2, "bots": 1});
    assert_eq!(visits(&client, "/visits").await["orphanVisits"], summary);
    for (query, expected) in
        [("type=invalid_short_url", 3), ("type=base_url", 0), ("endDate=2020-01-01", 0)]
    {
        assert_eq!(total(&client, &format!("/visits/orphan?{query}")).await, expected, "{query}");
    }
    invalid(client.get("/visits/orphan?type=other").await, "type");
    let second = visits(&client, "/visits/orphan?excludeBots=true&itemsPerPage=1&page=2").await;
    assert_eq!(column(&second, "visitedUrl"), [format!("{}/lost", server.anonymous.origin)]);
    assert_eq!(column(&second, "type"), ["invalid_short_url"]);

    assert_eq!(client.delete("/visits/orphan").await.json(), json!({"deletedVisits": 3}));
    assert_eq!(total(&client, "/visits/orphan").await, 0);
}

#[tokio::test]
async fn the_pixel_counts_where_a_visit_would_have_and_hides_no_link() {
    let server = TestServer::start().await;
    for link in [
        json!({"url": "example.com", "slug": "open"}),
        json!({"url": "example.com", "slug": "off", "disabled": true}),
        json!({"url": "example.com", "slug": "locked", "password": "open sesame"}),
        json!({"url": "https://example.com/parcel", "slug": "parcel/track"}),
    ] {
        server.admin.create(link).await;
    }
    for code in ["open", "off", "locked", "unknown"] {
        let reply = server.anonymous.get(&format!("/{code}/track")).await.expect(200);
        assert!(reply.header("content-type") == "image/gif" && reply.bytes.starts_with(b"GIF89a"));
        assert!(reply.header("cache-control").contains("no-store"));
    }
    server.flush().await;
    assert_eq!(server.database.clicks().await, 1);
    assert_eq!(server.admin.link("open").await["clicks"], 1);
    let reply = server.anonymous.get("/parcel/track").await;
    assert_eq!(reply.location(), "https://example.com/parcel");
}
