//! What is recorded of a visit, and what is not.

use std::net::Ipv4Addr;

use reqwest::Method;
use serde_json::json;
use snowlink::{
    clicks::Visit,
    model::time::{DAY, Time},
};

use crate::support::{BROWSER, Reply, TestServer, eventually};

async fn with_link(flags: &[&str]) -> (TestServer, i64) {
    let server = TestServer::with(flags).await;
    server.admin.create(json!({ "url": "example.com", "slug": "a" })).await;
    let id = server.admin.link("a").await["id"].as_str().unwrap().parse().unwrap();
    (server, id)
}

pub fn visit_at(at: Time) -> Visit<'static> {
    let (address, user_agent) = (Ipv4Addr::new(192, 0, 2, 1).into(), BROWSER.as_bytes());
    Visit { at, address, user_agent, referrer: b"", country: None, qr: false, confirmed: false }
}

async fn stats(server: &TestServer) -> serde_json::Value {
    server.admin.get("/api/v1/links/a/stats").await.expect(200).json()
}

#[tokio::test]
async fn a_click_shows_by_itself_but_head_and_prefetch_requests_are_none() {
    let (server, _) = with_link(&[]).await;
    Reply::to(server.anonymous.request(Method::HEAD, "/a")).await.expect(302);
    for (name, value) in [
        ("sec-purpose", "prefetch"),
        ("purpose", "prefetch"),
        ("x-purpose", "preview"),
        ("x-moz", "prefetch"),
    ] {
        server.anonymous.with(name, value).visit("a").await.expect(302);
    }
    server.anonymous.with("user-agent", "curl/8.5.0").visit("a").await.expect(302);
    server.anonymous.visit("a?qr=1").await.expect(302);
    eventually("the click is counted", async || server.admin.link("a").await["clicks"] == 1).await;
    let stats = stats(&server).await;
    assert_eq!(["clicks", "bot_clicks", "qr_clicks"].map(|name| &stats[name]), [1, 1, 1]);
    assert_eq!(server.database.clicks().await, 2);
}

#[tokio::test]
async fn neither_an_address_nor_a_referrers_query_is_stored() {
    let (server, _) = with_link(&["--trusted-proxies", "127.0.0.1"]).await;
    let visitor = server.anonymous.with("x-forwarded-for", "203.0.113.77");
    let visitor =
        visitor.with("referer", "https://user:hunter2@www.Blog.example/post?token=hunter2#hunter2");
    visitor.visit("a").await.expect(302);
    visitor.visit("nothing").await.expect(404);
    server.flush().await;
    let click = &server.admin.get("/api/v1/links/a/clicks").await.json()["clicks"][0];
    assert_eq!(
        [&click["referrer"], &click["user_agent"]],
        ["https://www.blog.example/post", BROWSER]
    );
    assert_eq!(stats(&server).await["referrers"], json!([{ "name": "blog.example", "clicks": 1 }]));
    for file in std::fs::read_dir(server.database.folder()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        for secret in [&b"203.0.113.77"[..], &[203, 0, 113, 77], b"hunter2"] {
            assert!(!bytes.windows(secret.len()).any(|window| window == secret));
        }
    }
}

#[tokio::test]
async fn nodes_share_a_days_salt_and_it_is_deleted_with_the_visitor_hashes() {
    let (server, id) = with_link(&[]).await;
    let (other, now) = (server.sibling().await, Time::now());
    for node in [&server, &other] {
        node.app.clicks.record(id, "", &visit_at(now));
        node.flush().await;
    }
    assert_eq!(stats(&server).await["visitors"], 1);
    assert_eq!(server.database.count("visitor_salts").await, 1);

    server.app.clicks.compact(now.plus(2 * DAY)).await.unwrap();
    server.app.clicks.expire(now.plus(2 * DAY)).await.unwrap();
    assert_eq!(server.database.count("visitor_salts").await, 0);
    assert_eq!(server.database.count("click_rollups WHERE visitors IS NOT NULL").await, 0);
    assert_eq!(stats(&server).await["visitors"], 1);
}

#[tokio::test]
async fn odd_and_huge_headers_fail_no_redirect_and_are_cut_short() {
    let (server, _) = with_link(&[]).await;
    let huge = format!("https://a.example/{}", "x".repeat(20_000));
    for header in [huge.as_bytes(), b"\xff\xfe\t%00", b"", b"http://", b"=cmd|' /C calc'!A0"] {
        server
            .anonymous
            .with("user-agent", header)
            .with("referer", header)
            .visit("a")
            .await
            .expect(302);
    }
    server.flush().await;
    assert_eq!(server.database.clicks().await, 5);
    assert_eq!(server.database.count("labels WHERE length(text) > 512").await, 0);
}

#[tokio::test]
async fn a_full_buffer_drops_details_but_no_count() {
    let (server, id) = with_link(&[]).await;
    // On this runtime's one thread, nothing is written until the loop ends.
    let mut recorded = 0;
    while server.app.metrics.clicks.undetailed.get() < 10 {
        let never_repeated = format!("x{recorded:0>511}");
        let visit = Visit { referrer: never_repeated.as_bytes(), ..visit_at(Time::now()) };
        server.app.clicks.record(id, "", &visit);
        recorded += 1;
    }
    server.flush().await;
    let stats = stats(&server).await;
    assert_eq!([&stats["clicks"], &stats["undetailed_clicks"]], [recorded - 10, 10]);
    assert_eq!(server.admin.link("a").await["clicks"], recorded);
}

#[tokio::test]
async fn a_batch_that_is_sent_again_counts_once() {
    let (server, id) = with_link(&[]).await;
    let batch =
        snowlink::store::ClickBatch { number: 1, undetailed: vec![(id, 5)], ..Default::default() };
    for writer in [7, 7, 8] {
        server.app.store.add_clicks(writer, &batch).await.unwrap();
    }
    assert_eq!(server.admin.link("a").await["clicks"], 10);
}

#[tokio::test]
async fn retention_drops_single_clicks_and_keeps_the_totals() {
    for (flags, kept) in [(&[][..], 3), (&["--retention-days", "30"], 1)] {
        let ((server, id), now) = (with_link(flags).await, Time::now());
        for days_ago in [100, 40, 1] {
            server.app.clicks.record(id, "", &visit_at(now.plus(-days_ago * DAY)));
        }
        server.flush().await;
        let before = stats(&server).await;
        server.app.clicks.compact(now).await.unwrap();
        server.app.clicks.expire(now).await.unwrap();
        assert_eq!(server.database.clicks().await, kept);
        assert_eq!((stats(&server).await, &before["clicks"]), (before.clone(), &json!(3)));
    }
}

#[tokio::test]
async fn erasing_or_deleting_a_link_takes_only_its_clicks() {
    let (server, _) = with_link(&[]).await;
    let others: Vec<_> = (0..40).map(|number| format!("other{number}")).collect();
    for slug in &others {
        server.admin.create(json!({ "url": "example.com", "slug": slug })).await;
        server.anonymous.visit(slug).await.expect(302);
    }
    server.anonymous.visit("a").await.expect(302);
    let total = async || server.admin.get("/api/v1/stats").await.json()["clicks"].clone();

    server.admin.delete("/api/v1/links/a/clicks").await.expect(204);
    assert_eq!(
        [&server.admin.link("a").await["clicks"], &stats(&server).await["clicks"], &total().await],
        [0, 0, 40]
    );
    server.admin.delete("/api/v1/links/other0").await.expect(204);
    assert_eq!(total().await, 39);
    server.app.clicks.expire(Time::now().plus(DAY)).await.unwrap();
    assert_eq!((total().await, server.database.clicks().await), (json!(39), 39));
}

#[tokio::test]
async fn unknown_codes_are_counted_exactly_and_kept_within_a_bound() {
    let (server, _) = with_link(&[]).await;
    for round in 0..60 {
        for number in 0..300 {
            server.app.clicks.record_miss(
                "",
                &format!("scan-{round}-{number}"),
                &visit_at(Time::now()),
            );
        }
        server.flush().await;
    }
    for _ in 0..3 {
        server.anonymous.visit("typo").await.expect(404);
    }
    server.flush().await;
    let unknown = server.admin.get("/api/v1/unknown-codes").await.json();
    assert_eq!([&unknown["requests"], &unknown["codes"][0]["requests"]], [18_003, 3]);
    assert_eq!(server.database.count("misses").await, 10_000);
}

#[tokio::test]
async fn the_csv_has_the_same_figures_and_no_formula() {
    let (server, _) = with_link(&[]).await;
    server.anonymous.with("referer", "https://=1+1.example/").visit("a").await.expect(302);
    server.flush().await;
    let csv = server.admin.get("/api/v1/stats?format=csv").await.expect(200).text;
    assert!(
        csv.starts_with("section,name,clicks,visitors,bot_clicks\ntotal,period,1,1,0\n"),
        "{csv}"
    );
    assert!(csv.contains("\nreferrer,'=1+1.example,1,,\n"), "{csv}");
}

#[tokio::test]
async fn a_bad_range_names_its_parameter() {
    let (server, _) = with_link(&[]).await;
    let bad = [
        ("tz=Mars/Olympus", "tz"),
        ("from=yesterday", "from"),
        ("from=2026-02-01&to=2026-01-01", "to"),
        ("to=9999-12-31", "to"),
        ("from=2000-01-01&interval=hour", "interval"),
        ("country=Germany", "country"),
        ("device=fridge", "device"),
    ];
    for (query, field) in bad {
        server.admin.get(&format!("/api/v1/stats?{query}")).await.expect_problem(422, field);
    }
}

#[tokio::test]
async fn the_default_range_starts_at_the_subjects_own_first_click() {
    let (server, id) = with_link(&[]).await;
    server.app.clicks.record(id, "", &visit_at(Time::now().plus(-500 * DAY)));
    let new = server.admin.create(json!({ "url": "example.com" })).await;
    server.flush().await;
    assert_eq!(stats(&server).await["interval"], "week");
    let by_hour = server.admin.get(&format!("/api/v1/links/{new}/stats?interval=hour")).await;
    assert_eq!(by_hour.expect(200).json()["series"].as_array().unwrap().len(), 24);
}

#[tokio::test]
async fn never_repeating_referring_hosts_are_bounded_and_still_add_up() {
    let (server, id) = with_link(&[]).await;
    for number in 0..10_500 {
        let referrer = format!("https://host{number}.example/");
        server.app.clicks.record(
            id,
            "",
            &Visit { referrer: referrer.as_bytes(), ..visit_at(Time::now()) },
        );
    }
    server.flush().await;
    assert_eq!(server.database.count("labels WHERE last_day IS NULL").await, 10_001);
    let referrers = stats(&server).await["referrers"].as_array().unwrap().clone();
    assert_eq!(referrers.iter().map(|it| it["clicks"].as_i64().unwrap()).sum::<i64>(), 10_500);
    assert_eq!(referrers.iter().filter(|it| it["name"] == "(others)").count(), 1);
}
