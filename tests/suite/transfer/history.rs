//! Logs of single clicks.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{assert_fields, assert_remarks, click_counts, clicks_of, counts, import, upload};
use crate::support::{BROWSER, Database, TestServer};

const HEADER: &str = "click_id,click_time,shorturl,referrer,user_agent,ip_address,country_code\n";

fn row(time: &str, code: &str, address: &str) -> String {
    format!("1,{time},{code},https://blog.example/a?who=1,\"{BROWSER}\",{address},FR\n")
}

async fn with_link(total: u32) -> TestServer {
    let server = TestServer::start().await;
    import(&server.admin, format!("keyword,url,clicks\nmenu,example.com,{total}\n")).await;
    server
}

#[tokio::test]
async fn a_log_gives_real_clicks_that_take_the_place_of_the_total() {
    let server = with_link(10).await;
    let rows =
        ["192.0.2.1", "192.0.2.1", "192.0.2.2"].map(|it| row("2021-03-04 05:06:07", "menu", it));
    let report = import(&server.admin, HEADER.to_owned() + &rows.concat()).await;
    assert_eq!((counts(&report), click_counts(&report)), ([0, 0, 0], [3, 0, 0]));
    assert_eq!(click_counts(&import(&server.admin, rows.concat()).await), [0, 3, 0]);

    let click = json!({"at": "2021-03-04T05:06:07Z", "referrer": "https://blog.example/a",
        "user_agent": BROWSER, "country": "FR", "bot": false});
    assert_fields(&clicks_of(&server, "menu").await[0], click);
    let figures = server.admin.get("/api/v1/links/menu/stats").await.expect(200).json();
    assert_fields(&figures, json!({"clicks": 3, "visitors": 2, "undetailed_clicks": 7}));
    assert_eq!(server.admin.link("menu").await["clicks"], 10);
}

#[tokio::test]
async fn a_total_that_comes_after_the_log_does_not_count_its_clicks_again() {
    let server = with_link(0).await;
    import(&server.admin, row("2021-03-04 05:06:07", "menu", "").repeat(3)).await;
    import(&server.admin, "keyword,url,clicks\nmenu,example.com,4\n").await;
    assert_eq!(server.admin.link("menu").await["clicks"], 4);
}

#[tokio::test]
async fn the_feed_passes_over_imported_clicks() {
    let server = with_link(0).await;
    import(&server.admin, row("2021-03-04 05:06:07", "menu", "").repeat(3)).await;
    server.anonymous.visit("menu").await.expect(302);
    server.flush().await;
    let feed = server.admin.get("/api/v1/clicks").await.expect(200).json();
    assert_eq!(feed["clicks"].as_array().unwrap().len(), 1, "{feed}");
    assert_eq!(clicks_of(&server, "menu").await.len(), 4);
}

#[tokio::test]
async fn our_own_export_of_clicks_is_a_log() {
    let first = with_link(0).await;
    first.anonymous.with("referer", "https://blog.example/a").visit("menu").await.expect(302);
    first.anonymous.with("user-agent", "curl/8").visit("menu").await.expect(302);
    first.flush().await;
    let second = TestServer::start().await;
    import(&second.admin, first.admin.get("/api/v1/export").await.bytes).await;
    for (format, expected) in [("csv", [2, 0, 0]), ("jsonl", [0, 2, 0])] {
        let file = first.admin.get(&format!("/api/v1/clicks/export?format={format}")).await.bytes;
        assert_eq!(click_counts(&import(&second.admin, file).await), expected);
    }
    assert_eq!(second.admin.link("menu").await["clicks"], 1);
    let told = async |server| {
        let fields = |click: &Value| ["at", "referrer", "user_agent"].map(|it| click[it].clone());
        HashSet::<_>::from_iter(clicks_of(server, "menu").await.iter().map(fields))
    };
    assert_eq!(told(&first).await, told(&second).await);
}

#[tokio::test]
async fn no_address_reaches_the_database() {
    let server = TestServer::on(Database::sqlite().into(), &[]).await;
    import(&server.admin, "code,url\nmenu,example.com\n").await;
    let log = row("2021-03-04 05:06:07", "menu", "198.51.100.77");
    assert_eq!(click_counts(&import(&server.admin, log).await), [1, 0, 0]);
    for file in server.database.folder().read_dir().unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        for address in [&b"198.51.100.77"[..], &[198, 51, 100, 77]] {
            assert!(!bytes.windows(address.len()).any(|it| it == address));
        }
    }
}

#[tokio::test]
async fn logs_that_overlap_count_each_click_once_in_any_order_and_at_once() {
    let server = with_link(0).await;
    let time = |at: i64| (1_600_000_000 + at * 7919 % 20_000 * 60).to_string();
    let log = |rows: std::ops::Range<i64>| {
        HEADER.to_owned() + &String::from_iter(rows.map(|at| row(&time(at), "menu", "")))
    };
    let sibling = server.sibling().await;
    let (first, second) = tokio::join!(
        import(&server.admin, log(0..12_000)),
        import(&sibling.admin, log(6000..20_000))
    );
    assert_eq!(click_counts(&first)[0] + click_counts(&second)[0], 20_000);
    assert_eq!(server.database.clicks().await, 20_000);
    assert_eq!(server.admin.link("menu").await["clicks"], 20_000);
}

#[tokio::test]
async fn clicks_that_look_the_same_on_two_domains_are_counted_apart() {
    let server = TestServer::start().await;
    let links = "short url,url\na.example/x,example.com\nb.example/x,example.org\n";
    upload(&server.admin, "register_domains=true", links).await.expect(200);
    let [a, b] = ["a.example/x", "b.example/x"].map(|it| row("2021-03-04 05:06:07", it, ""));
    assert_eq!(click_counts(&import(&server.admin, [&*a, &b].concat()).await), [2, 0, 0]);
    for log in [a, b] {
        assert_eq!(click_counts(&import(&server.admin, log).await), [0, 1, 0]);
    }
}

#[tokio::test]
async fn a_log_read_again_in_another_zone_adds_nothing() {
    let server = with_link(0).await;
    let log = row("2021-03-04 09:00:00", "menu", "");
    upload(&server.admin, "tz=Asia/Tokyo", &log).await.expect(200);
    assert_eq!(click_counts(&import(&server.admin, &log).await), [0, 1, 0]);
    assert_eq!(clicks_of(&server, "menu").await[0]["at"], "2021-03-04T00:00:00Z");
}

#[tokio::test]
async fn a_click_needs_a_link_of_the_callers_and_a_time_that_has_passed() {
    let server = with_link(0).await;
    let member = server.member("member").await;
    import(&member, "code,url\nmine,example.com\n").await;
    let rows = [
        row("2021-03-04 05:06:07", "menu", ""),
        row("2021-03-04 05:06:08", "unknown", ""),
        row("2999-01-01 00:00:00", "mine", ""),
        row("once", "mine", ""),
    ];
    let report = import(&member, HEADER.to_owned() + &rows.concat()).await;
    let expected = [(4, "future"), (5, "not a date"), (2, "no link"), (3, "no link")];
    assert_remarks(&report["refusals"], &expected);
    assert_eq!((counts(&report), server.database.clicks().await), ([0, 0, 4], 0));
    assert_eq!(server.database.count("url_mappings").await, 2);
}
