//! A few links or tags on one chart.

use serde_json::{Value, json};
use snowlink::model::account::{Role, Scope};

use super::asking::{buy, euros, token_in, tracked_link};
use crate::support::{Client, TestServer};

/// The link `a` has one click and a sale. `b` and `c` have the tag `both`, and three clicks together.
async fn with_clicks() -> TestServer {
    let server = TestServer::start().await;
    tracked_link(&server.admin, "a").await;
    for slug in ["b", "c"] {
        server.admin.create(json!({ "url": "example.com", "slug": slug, "tags": ["both"] })).await;
    }
    buy(&server.admin, &token_in(&server.anonymous.visit("a").await), 250).await.expect(201);
    for path in ["b", "c", "c?qr=1"] {
        server.anonymous.visit(path).await;
    }
    server.flush().await;
    server
}

#[tokio::test]
async fn each_link_and_tag_is_a_line_with_the_same_points() {
    let server = with_clicks().await;
    let compare = async |query| server.admin.get(&format!("/api/v1/stats/compare?{query}")).await;
    let lines =
        compare("tag=both&code=a&code=b&interval=hour").await.expect(200).json()["lines"].take();
    for (line, (code, clicks)) in
        lines.as_array().unwrap().iter().zip([(Some("a"), 1), (Some("b"), 1), (None, 3)])
    {
        let series = line["series"].as_array().unwrap();
        let sum: i64 = series.iter().map(|point| point["clicks"].as_i64().unwrap()).sum();
        assert_eq!((line["code"].as_str(), sum, &line["clicks"]), (code, clicks, &json!(clicks)));
        assert_eq!(series.len(), lines[0]["series"].as_array().unwrap().len());
    }
    assert_eq!([&lines[0]["revenue"], &lines[2]["name"]], [&euros(250), &json!("both")]);
    assert_eq!(compare("tag=both&channel=qr").await.json()["lines"][0]["clicks"], 1);

    let file = compare("code=a&tag=both&format=csv").await.expect(200);
    assert!(file.text.starts_with("name,day,clicks,visitors,bot_clicks,conversions,revenue_EUR\n"));
    assert!(
        file.text.contains(",1,1,0,1,2.50\n")
            && file.header("content-disposition").contains("a-vs-both")
    );
    let printed = server.database.run(&["compare", "a", "--tag", "both"]).await.ok();
    assert!(printed.contains("2.50 EUR") && printed.lines().count() == 3, "{printed}");

    for query in ["", "code=a&code=b&code=c&tag=x&tag=y&tag=z"] {
        compare(query).await.expect_problem(422, "code");
    }
    let member = server.client(Scope::Read, Some(&server.user("ada", Role::Member).await)).await;
    member.get("/api/v1/stats/compare?code=a").await.expect_problem(404, "code");
    assert_eq!(member.get("/api/v1/stats/compare?tag=both").await.json()["lines"][0]["clicks"], 0);
}

#[tokio::test]
async fn the_page_adds_each_subject_once_and_keeps_its_chart_after_a_slip() {
    let server = with_clicks().await;
    let browser = server.logged_in("chief", Role::Admin).await;
    let short = server.admin.link("b").await["short_url"].as_str().unwrap().to_owned();
    let added =
        browser.get(&format!("/-/stats/compare?code=a&add_code={short}&add_tag=Both")).await;
    assert_eq!(added.location(), "/-/stats/compare?code=a&code=b&tag=both");
    let again = browser.get("/-/stats/compare?code=a&add_code=A").await;
    assert_eq!(again.location(), "/-/stats/compare?code=a");
    assert_eq!(
        browser.get(added.location()).await.expect(200).text.matches("<g class=\"line-").count(),
        3
    );

    let slip = browser.get("/-/stats/compare?code=a&add_code=typo").await.expect(404).text;
    for part in ["id=\"add_code-note\" role=\"alert\"", "value=\"typo\"", "<g class=\"line-1\""] {
        assert!(slip.contains(part), "{part}");
    }
}

#[tokio::test]
async fn imported_clicks_are_named_wherever_a_link_would_seem_to_have_none() {
    let server = TestServer::start().await;
    let id = tracked_link(&server.admin, "old").await;
    let import = "INSERT INTO link_counts (link_id, clicks, bots, undetailed) VALUES";
    server.database.sql(&format!("{import} ({id}, 700, 0, 700)")).await;
    let compare = async |query| server.admin.get(&format!("/api/v1/stats/compare?{query}")).await;
    assert_eq!(compare("code=old").await.json()["lines"][0]["undetailed_clicks"], 700);
    assert_eq!(compare("code=old&country=DE").await.json()["lines"][0]["undetailed_clicks"], 0);
    assert!(compare("code=old&format=csv").await.text.ends_with("/old,undetailed,700,,,\n"));

    let browser = server.logged_in("chief", Role::Admin).await;
    for text in [
        browser.get("/-/stats/compare?code=old").await.text,
        browser.get(&format!("/-/links/{id}")).await.text,
        server.database.run(&["compare", "old"]).await.ok(),
    ] {
        assert!(text.contains("and 700 without a date"), "{text}");
    }
}

#[tokio::test]
async fn the_top_links_of_all_time_include_imported_totals() {
    let server = TestServer::start().await;
    let owner = server.member("ada").await;
    for (client, slug, total) in [(&server.admin, "old", 700), (&owner, "mixed", 2)] {
        let id = tracked_link(client, slug).await;
        let import = "INSERT INTO link_counts (link_id, clicks, bots, undetailed) VALUES";
        server.database.sql(&format!("{import} ({id}, {total}, 0, {total})")).await;
    }
    let browser = server.logged_in("chief", Role::Admin).await;
    let page = browser.get("/-/stats").await.text;
    assert!(page.contains("Top links") && page.contains("<span class=\"count\">700</span>"));

    tracked_link(&server.admin, "new").await;
    for slug in ["new", "new", "mixed"] {
        server.anonymous.visit(slug).await.expect(302);
    }
    server.flush().await;
    let top = async |client: &Client, query: &str| {
        let stats = client.get(&format!("/api/v1/stats?{query}")).await.expect(200).json();
        let links = stats["links"].as_array().unwrap().iter();
        Value::from_iter(links.map(|it| json!([it["code"], it["clicks"], it["undetailed_clicks"]])))
    };
    let all = json!([["old", 0, 700], ["mixed", 1, 2], ["new", 2, 0]]);
    assert_eq!(top(&server.admin, "").await, all);
    assert_eq!(top(&owner, "").await, json!([["mixed", 1, 2]]));
    for query in ["from=2020-01-01", "device=desktop"] {
        assert_eq!(top(&server.admin, query).await, json!([["new", 2, 0], ["mixed", 1, 0]]));
    }
    let file = server.admin.get("/api/v1/stats?format=csv").await.text;
    assert!(file.lines().any(|it| it.starts_with("link undetailed,") && it.contains("/old,700,")));
    let printed = server.database.run(&["stats"]).await.ok();
    assert!(printed.contains("and 700 without a date"), "{printed}");
}
