//! The breakdowns by campaign, source, language and place, and the files that hold them.

use serde_json::json;
use snowlink::model::time::Time;

use super::asking::{buy, rows, stats, token_in, tracked_link};
use crate::{clicks::visit_at, support::TestServer};

#[tokio::test]
async fn campaigns_come_from_the_url_that_the_visitor_was_sent_to() {
    let server = TestServer::start().await;
    let url = "https://example.com/?utm_source=own&utm_campaign=Spring+sale%21";
    server.admin.create(json!({ "url": url, "slug": "plain" })).await;
    server.admin.create(json!({ "url": url, "slug": "open", "forward_query": true })).await;
    for path in ["plain?utm_source=ignored", "open", "open?utm_source=%E9%9B%AA&utm_term=a"] {
        server.anonymous.visit(path).await.expect(302);
    }
    let all = stats(&server, "").await;
    assert_eq!(rows(&all["utm_sources"]), [("own", 2), ("雪", 1)]);
    assert_eq!(rows(&all["utm_campaigns"]), [("Spring sale!", 3)]);
    assert_eq!(rows(&all["utm_terms"]), [("(none)", 2), ("a", 1)]);
    assert_eq!(stats(&server, "utm_source=雪").await["clicks"], 1);
    assert_eq!(stats(&server, "utm_term=(none)&utm_campaign=Spring+sale!").await["clicks"], 2);
}

#[tokio::test]
async fn invented_values_are_bounded_for_each_link_and_still_add_up() {
    let server = TestServer::start().await;
    for slug in ["flooded", "quiet"] {
        let url = "https://example.com/?utm_source=own";
        server.admin.create(json!({ "url": url, "slug": slug, "forward_query": true })).await;
    }
    for number in 0..520 {
        server.anonymous.visit(&format!("flooded?utm_source=v{number}")).await;
    }
    server.anonymous.visit("flooded").await;
    server.anonymous.visit("quiet?utm_source=late").await;
    for (value, clicks) in [("v499", 1), ("v500", 0), ("(others)", 20), ("own", 1), ("late", 1)] {
        assert_eq!(
            stats(&server, &format!("utm_source={value}")).await["clicks"],
            clicks,
            "{value}"
        );
    }
    let all = stats(&server, "").await;
    assert_eq!(rows(&all["utm_sources"]).iter().map(|row| row.1).sum::<i64>(), 522);
}

#[tokio::test]
async fn sources_group_referrers_and_languages_go_by_their_first_part() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": "example.com" })).await;
    for (referrer, languages) in [
        ("https://t.co/abc", "pt-BR,pt;q=0.9"),
        ("https://x.com/", "PT"),
        ("android-app://com.twitter.android/", "en;q=0.2, de-AT;q=0.8"),
        ("https://www.google.co.uk/", "*"),
        ("https://mail.google.com/", ""),
    ] {
        server
            .anonymous
            .with("referer", referrer)
            .with("accept-language", languages)
            .visit(&code)
            .await;
    }
    let all = stats(&server, "").await;
    assert_eq!(rows(&all["sources"]), [("X", 3), ("Gmail", 1), ("Google", 1)]);
    assert_eq!(rows(&all["referrers"]).len(), 5);
    assert_eq!(rows(&all["languages"]), [("unknown", 2), ("pt", 2), ("de", 1)]);
    assert_eq!(stats(&server, "source=x&language=pt-PT").await["clicks"], 2);
}

#[tokio::test]
async fn regions_and_cities_count_only_from_a_trusted_proxy() {
    for (proxy, city) in [("127.0.0.1", "München, Bavaria, DE"), ("192.0.2.1", "unknown")] {
        let flags =
            "--country-header country --region-header region --city-header city --trusted-proxies";
        let server = TestServer::with(&Vec::from_iter(flags.split(' ').chain([proxy]))).await;
        let code = server.admin.create(json!({ "url": "example.com" })).await;
        let visitor = server.anonymous.with("country", "DE").with("region", "Bavaria");
        visitor.with("city", "M%C3%BCnchen").visit(&code).await;
        assert_eq!(rows(&stats(&server, &format!("city={city}")).await["cities"]), [(city, 1)]);
    }
}

#[tokio::test]
async fn the_week_is_cut_in_the_time_zone_that_is_asked_for() {
    let server = TestServer::start().await;
    let code = server.admin.create(json!({ "url": "example.com" })).await;
    let id = server.admin.link(&code).await["id"].as_str().unwrap().parse().unwrap();
    let sunday_evening: Time = "2026-03-01T18:40:00Z".parse().unwrap();
    server.app.clicks.record(id, "", &visit_at(sunday_evening));
    assert_eq!(stats(&server, "").await["weekday_hours"][6][18], 1);
    assert_eq!(stats(&server, "tz=Asia/Kolkata").await["weekday_hours"][0][0], 1);
}

#[tokio::test]
async fn top_links_name_their_domain_and_owner_and_a_file_its_subject_and_days() {
    let server = TestServer::start().await;
    server.admin.add_domain("go.example").await;
    let ada = server.member("ada").await;
    ada.create(
        json!({ "url": "example.com", "slug": "a", "domain": "go.example", "tags": ["雪 \"x\""] }),
    )
    .await;
    server.anonymous.with("host", "go.example").visit("a").await.expect(302);
    let top = &stats(&server, "").await["links"][0];
    assert_eq!([&top["domain"], &top["owner"]], ["go.example", "ada"]);

    let range = "format=csv&from=2026-01-01&to=2030-01-31&interval=month";
    let file = ada.get(&format!("/api/v1/stats?{range}&tag=雪 \"x\"")).await.expect(200);
    assert!(file.text.contains("://go.example/a,1,,,0,ada\n"), "{}", file.text);
    let [plain, whole] =
        ["_", "%E9%9B%AA"].map(|it| format!("{it}-x-2026-01-01-to-2030-01-31.csv"));
    let expected = format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{whole}");
    assert_eq!(file.header("content-disposition"), expected);
}

#[tokio::test]
async fn the_command_sums_up_the_values_that_it_does_not_name_and_lists_every_top_link() {
    let server = TestServer::start().await;
    for number in 0..13 {
        let url = format!("https://example.com/?utm_term=term{number}");
        server.anonymous.visit(&server.admin.create(json!({ "url": url })).await).await;
    }
    server.flush().await;
    let printed = server.database.run(&["stats"]).await.ok();
    assert_eq!(["http://", "\nterm"].map(|it| printed.matches(it).count()), [13, 10], "{printed}");
    let last = Vec::from_iter(printed.trim_end().lines().last().unwrap().split_whitespace());
    assert_eq!(last, ["(others)", "3", "23%"]);
}

#[tokio::test]
async fn a_filter_takes_no_value_as_the_page_spells_it() {
    let server = TestServer::start().await;
    server.anonymous.visit(&server.admin.create(json!({ "url": "example.com" })).await).await;
    for query in ["source=Direct", "referrer=Direct", "country=Unknown", "city=Unknown"] {
        assert_eq!(stats(&server, query).await["clicks"], 1, "{query}");
    }
}

#[tokio::test]
async fn the_file_of_a_split_link_has_each_arms_rate_and_interval() {
    let server = TestServer::start().await;
    tracked_link(&server.admin, "a").await;
    let splits =
        ["a", "b"].map(|it| json!({ "url": format!("https://{it}.example/"), "weight": 1 }));
    server.admin.edit("a", json!({ "splits": splits })).await;
    buy(&server.admin, &token_in(&server.anonymous.visit("a").await), 100).await.expect(201);
    server.anonymous.visit("a").await;
    server.flush().await;
    let csv = server.admin.get("/api/v1/links/a/stats?format=csv").await.expect(200).text;
    assert!(csv.lines().next().unwrap().ends_with(",owner,rate,low,high,revenue_EUR"));
    assert!(csv.contains(".example/,2,,,,,0.5000,0.0945,0.9055,\n"), "{csv}");
}
