//! What is recorded of a visit, and what is not.

mod erasure;
mod following;
mod outages;
mod totals;
mod upgrade;
mod upkeep;

use std::{net::Ipv4Addr, sync::Arc};

use reqwest::Method;
use serde_json::json;
use snowlink::{
    admission::Budget,
    app::App,
    clicks::{Visit, Visits},
    i18n::{Language, Message},
    model::{
        account::{Caller, Role},
        click::{Spoken, campaign::Campaign, dimension::DIMENSIONS},
        time::{DAY, Time},
    },
    statistics::Period,
    store::{BatchId, LinkSet},
};

use crate::{
    statistics::rows,
    support::{BROWSER, Database, Reply, TestServer, eventually},
};

/// With blocks this small, a few hundred clicks take the paths that millions do.
pub const SMALL_BLOCKS: &[&str] = &["--clicks-per-block", "16"];

/// A server with the link `a`, and that link's ID.
async fn with_link(flags: &[&str]) -> (TestServer, i64) {
    let server = TestServer::with(flags).await;
    let id = add_link(&server, "a").await;
    (server, id)
}

/// The services on a database, with nothing running in the background.
async fn open_app(database: &Database, flags: &[&str]) -> Arc<App> {
    let flags = ["--database-url", &database.url].into_iter().chain(flags.iter().copied());
    App::open(snowlink::cli::settings_from(flags).unwrap(), snowlink::store::Opener::Command)
        .await
        .unwrap()
}

async fn add_link(server: &TestServer, slug: &str) -> i64 {
    server.admin.create(json!({ "url": "example.com", "slug": slug })).await;
    server.admin.link(slug).await["id"].as_str().unwrap().parse().unwrap()
}

/// Whether any stored block or sums, or on SQLite any byte of the files, has this text.
async fn is_stored(database: &Database, text: &(impl AsRef<[u8]> + ?Sized)) -> bool {
    let text = text.as_ref();
    if database.is_sqlite() {
        let has_text = |file: std::io::Result<std::fs::DirEntry>| {
            let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
            bytes.windows(text.len()).any(|window| window == text)
        };
        return std::fs::read_dir(database.folder()).unwrap().any(has_text);
    }
    let hex = String::from_iter(text.iter().map(|byte| format!("{byte:02x}")));
    let holding = |bytes| format!("WHERE position(decode('{hex}', 'hex') IN {bytes}) > 0");
    database.count(&format!("click_block_parts {}", holding("counted || details"))).await
        + database.count(&format!("click_sum_parts {}", holding("breakdowns"))).await
        > 0
}

pub fn visit_at(at: Time) -> Visit<'static> {
    let (address, user_agent) = (Ipv4Addr::new(192, 0, 2, 1).into(), BROWSER.as_bytes());
    Visit { address, user_agent, ..Visit::at(at) }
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
        server.anonymous.with(name, value).visit("a").await;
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
    assert_eq!(rows(&stats(&server).await["referrers"]), [("blog.example", 1)]);
    assert!(is_stored(&server.database, "blog.example/post").await);
    for secret in [&b"203.0.113.77"[..], &[203, 0, 113, 77], b"hunter2"] {
        assert!(!is_stored(&server.database, secret).await);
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
    assert_eq!(server.database.count("click_block_parts WHERE visitors IS NOT NULL").await, 0);
    assert_eq!(server.database.count("click_blocks WHERE high_visitor <> 0").await, 0);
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
    let page = server.admin.get("/api/v1/links/a/clicks").await.json();
    let texts = page["clicks"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| [&it["user_agent"], &it["referrer"]]);
    assert_eq!(texts.filter_map(|text| text.as_str()).map(str::len).max(), Some(512));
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
    let mut visits = Visits::default();
    (0..5).for_each(|days| visits.push(id, "", &visit_at(Time::now().plus(-days * 100 * DAY))));
    let visits = Arc::new(visits);
    for writer in [7, 7, 8] {
        server.app.clicks.append(BatchId { writer, number: 1 }, visits.clone()).await.unwrap();
    }
    assert_eq!(stats(&server).await["clicks"], 10);
    assert_eq!(server.admin.link("a").await["clicks"], 10);
}

#[tokio::test]
async fn retention_drops_single_clicks_and_keeps_the_totals() {
    for (flags, kept) in [(&[][..], 3), (&["--retention-days", "30"], 1)] {
        let ((server, id), now) = (with_link(flags).await, Time::now());
        for days_ago in [100, 40, 1] {
            let page = format!("https://a.example/{days_ago}-days-ago");
            let visit = Visit { referrer: page.as_bytes(), ..visit_at(now.plus(-days_ago * DAY)) };
            server.app.clicks.record(id, "", &visit);
        }
        server.flush().await;
        let before = stats(&server).await;
        server.app.clicks.compact(now).await.unwrap();
        server.app.clicks.expire(now).await.unwrap();
        let listed = server.admin.get("/api/v1/links/a/clicks").await.json();
        assert_eq!(listed["clicks"].as_array().unwrap().len(), kept);
        assert_eq!(server.app.clicks.follow(0, 10).await.unwrap().clicks.len(), kept);
        if !server.database.is_sqlite() {
            assert_eq!(is_stored(&server.database, "40-days-ago").await, kept == 3);
        }
        assert_eq!((stats(&server).await, &before["clicks"]), (before.clone(), &json!(3)));
    }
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
        csv.starts_with(
            "section,name,clicks,visitors,bot_clicks,conversions,owner\ntotal,period,1,1,0,0,\n"
        ),
        "{csv}"
    );
    assert!(csv.contains("\nreferrer,'=1+1.example,1,,,0,\n"), "{csv}");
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
async fn made_up_referrers_on_one_link_cost_no_other_its_detail_and_still_add_up() {
    let (server, flooded) = with_link(&[]).await;
    let (other, now) = (add_link(&server, "other").await, Time::now());
    let click = |link, host: &str| {
        let page = format!("https://{host}/");
        server.app.clicks.record(link, "", &Visit { referrer: page.as_bytes(), ..visit_at(now) });
    };
    // More than a count can hold at once. The real host comes once early on, and is then forgotten.
    for round in 0..4 {
        (0..round * 5 + 1).for_each(|_| click(flooded, "zz-real.example"));
        (0..5000).for_each(|number| click(flooded, &format!("{round}-{number}.{:x<200}", "")));
        server.flush().await;
    }
    click(other, "newcomer.example");
    server.flush().await;

    let of_other = server.admin.get("/api/v1/links/other/stats").await.json();
    assert_eq!(rows(&of_other["referrers"]), [("newcomer.example", 1)]);
    let all = stats(&server).await;
    let referrers = rows(&all["referrers"]);
    assert_eq!(referrers[0], ("zz-real.example", 34));
    assert_eq!(referrers[200..], [("(others)", 20_000 - 199)]);
}

#[tokio::test]
async fn every_dimension_is_a_breakdown_a_filter_a_flag_and_a_part_of_the_page() {
    let (server, id) = with_link(&[]).await;
    let visit = Visit {
        referrer: b"https://a.example/",
        country: "DE".parse().ok(),
        region: b"Bavaria",
        city: b"Munich",
        language: Spoken::of_header(b"de"),
        campaign: Campaign([b"a", b"b", b"c", b"d", b"e"]),
        ..visit_at(Time::now())
    };
    server.app.clicks.record(id, "https://example.com/b", &visit);
    server.flush().await;
    let (stats, csv) =
        (stats(&server).await, server.admin.get("/api/v1/stats?format=csv").await.text);
    let browser = server.browser(&server.user("admin", Role::Admin).await).await;
    let page = browser.get("/-/stats").await.expect(200).text;
    for dimension in DIMENSIONS {
        let (name, value) = (dimension.name, stats[dimension.plural][0]["name"].as_str().unwrap());
        let cell = if value.contains(',') { format!("\"{value}\"") } else { value.into() };
        assert!(csv.contains(&format!("\n{name},{cell},1,")), "{name}: {csv}");
        assert!(page.contains(&format!("href=\"?{name}=")), "{name}");
        assert!(
            Message::new(name).try_translate(Language::English).is_some(),
            "{name} has no title"
        );
        let filtered = server.admin.get(&format!("/api/v1/stats?{name}={value}")).await;
        assert_eq!(filtered.expect(200).json()["clicks"], 1, "{name}");
        let flag = format!("--{}", name.replace('_', "-"));
        assert!(
            server.database.run(&["stats", "--csv", &flag, value]).await.ok().contains("period,1,")
        );
    }
}

#[tokio::test]
async fn the_list_of_links_has_its_sparklines_while_statistics_take_every_turn() {
    let (server, id) = with_link(&[]).await;
    server.anonymous.visit("a").await.expect(302);
    server.flush().await;
    let (budget, mut readers) = (Arc::new(Budget::new(16)), Vec::new());
    let links = LinkSet::One(id);
    for caller in 1..=2 {
        let tab = budget.open_tab([192, 0, 2, caller].into());
        readers.push(tab.run(server.app.clicks.reader(&links)).await.unwrap());
    }
    let link = server.app.links.get_by_id(&Caller::operator(), id).await.unwrap();
    let (now, zone) = (Time::now(), jiff::tz::TimeZone::UTC);
    let period = Period::new(Time((now.day() - 1) * DAY)..now.plus(1), zone, None).unwrap();
    eventually("the sparkline is drawn", async || {
        let lines = server.app.statistics.sparklines(std::slice::from_ref(&link), period.clone());
        lines.await.unwrap().get(&id).is_some_and(|line| line.iter().sum::<i64>() == 1)
    })
    .await;
    server.admin.get("/api/v1/stats").await.expect(503);
}
