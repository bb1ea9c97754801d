//! What the statistics pages say.

use serde_json::json;
use snowlink::{
    clicks::Visit,
    model::{
        account::{Role, Scope},
        time::{DAY, Time},
    },
};

use super::asking::{buy, token_in, tracked_link};
use crate::{
    clicks::visit_at,
    support::{Client, TestServer, between, import},
};

/// A server, an administrator's browser, and the ID of the link `a`.
async fn with_link() -> (TestServer, Client, i64) {
    let server = TestServer::start().await;
    let id = tracked_link(&server.admin, "a").await;
    let browser = server.logged_in("chief", Role::Admin).await;
    (server, browser, id)
}

/// The HTML of the headline figure with this title.
fn tile<'a>(page: &'a str, title: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("<span class=\"title\">{title}</span>")).expect(title);
    rest.split("</a>").next().unwrap()
}

#[tokio::test]
async fn rows_show_their_share_and_countries_their_flag_and_name() {
    let (server, browser, id) = with_link().await;
    for country in ["DE", "DE", "DE", "JP"] {
        server.app.clicks.record(
            id,
            "",
            &Visit { country: country.parse().ok(), ..visit_at(Time::now()) },
        );
    }
    server.flush().await;
    let page = browser.get("/-/stats").await.text;
    let row = between(&page, "href=\"?country=DE\"", "</li>");
    assert!(["🇩🇪", ">Germany<", ">75%<"].iter().all(|part| row.contains(part)), "{row}");
    assert!(!page.contains("UTM source") && !page.contains(">City<"));

    let filtered = browser.get("/-/stats?country=jp").await.text;
    assert!(between(&filtered, "class=\"badge filter\"", "</a>").contains(">Japan<"));
    assert!(
        tile(&filtered, "Visitors").contains("<b>0</b>")
            && filtered.contains("clicks but no visitors")
    );
}

#[tokio::test]
async fn top_links_go_past_eight_and_name_their_domain_and_owner() {
    let (server, browser, _) = with_link().await;
    server.admin.add_domain("go.example").await;
    let ada = server.member("ada").await;
    for number in 0..12 {
        let code = ada.create(json!({ "url": "example.com", "slug": format!("l{number}"), "domain": "go.example" })).await;
        server.anonymous.with("host", "go.example").visit(&code).await;
    }
    server.flush().await;
    let page = browser.get("/-/stats").await.text;
    for number in 0..12 {
        assert!(
            page.contains(&format!(">go.example/l{number}<span class=\"detail clip\">ada<")),
            "{number}"
        );
    }
}

#[tokio::test]
async fn imported_clicks_stand_in_the_headline() {
    let (server, browser, _) = with_link().await;
    let file = "keyword,url,clicks\nold,https://example.com/,1234\n";
    import(&server.admin, file).await;
    let path = format!("/-/links/{}/stats", server.admin.link("old").await["id"].as_str().unwrap());
    let page = browser.get(&path).await.text;
    assert!(tile(&page, "Clicks").contains("<b>1,234</b>") && !page.contains("No clicks"));
    let week = browser.get(&format!("{path}?range=week")).await.text;
    assert!(tile(&week, "Clicks").contains("and 1,234 without a date"));
}

#[tokio::test]
async fn more_people_are_good_news_and_more_bots_are_not() {
    let (server, browser, id) = with_link().await;
    for days in [0, 0, 40] {
        let person = visit_at(Time::now().plus(-days * DAY));
        server.app.clicks.record(id, "", &person);
        server.app.clicks.record(id, "", &Visit { user_agent: b"curl/8", ..person });
    }
    server.flush().await;
    let page = browser.get("/-/stats").await.text;
    for (title, is_good) in [("Clicks", true), ("Bots", false)] {
        assert!(
            tile(&page, title).contains("+100%")
                && tile(&page, title).contains("better") == is_good
        );
    }
}

#[tokio::test]
async fn a_bad_question_is_named_on_the_page_and_gives_no_figures_or_file() {
    let (_server, browser, _) = with_link().await;
    for (query, complaint) in [
        ("from=2026-02-01&to=2026-01-01", "id=\"to-note\" role=\"alert\">The end must"),
        ("from=0001-01-01", "id=\"from-note\" role=\"alert\">This range is too long"),
        ("to=9000-01-01", "id=\"to-note\" role=\"alert\">This range is too long"),
        ("from=2999-01-01", "id=\"from-note\" role=\"alert\">The start must not"),
        ("from=yesterday", "id=\"from-note\" role=\"alert\""),
        ("range=decade", "role=\"alert\">Range: "),
        ("country=Germany", "role=\"alert\">Country: "),
    ] {
        for path in ["/-/stats?", "/-/stats?format=csv&", "/-/stats/compare?code=a&format=csv&"] {
            let page = browser.get(&format!("{path}{query}")).await.expect(422).text;
            assert!(
                page.contains(complaint) && !page.contains("CSV") && !page.contains("class=\"tile"),
                "{path}{query}"
            );
        }
    }
    let file = browser.get("/-/stats?from=2026-01-01&to=2026-01-31&device=mobile&format=csv").await;
    assert!(
        file.header("content-disposition")
            .contains("\"all-links-device-mobile-2026-01-01-to-2026-01-31.csv\"")
    );
}

#[tokio::test]
async fn conversions_and_revenue_have_tiles_charts_and_columns() {
    let (server, browser, _) = with_link().await;
    buy(&server.admin, &token_in(&server.anonymous.visit("a").await), 123_456).await.expect(201);
    server.flush().await;
    let page = browser.get("/-/stats?metric=revenue").await.text;
    assert!(tile(&page, "Revenue").contains("1,234.56 <small>EUR<"));
    assert!(tile(&page, "Conversions").contains("100% of clicks"));
    for place in ["<td class=\"number\">", "<span class=\"revenue\">"] {
        assert!(page.contains(&format!("{place}1,234.56\u{a0}EUR<")), "{place}");
    }
}

#[tokio::test]
async fn erasing_is_offered_only_to_who_may_do_it() {
    let server = TestServer::start().await;
    let (ada, bob) =
        (server.user("ada", Role::Member).await, server.user("bob", Role::Member).await);
    let owner = server.client(Scope::Write, Some(&ada)).await;
    let code = owner.create(json!({ "url": "example.com", "team_edit": true })).await;
    let path = format!("/-/links/{}/stats", owner.link(&code).await["id"].as_str().unwrap());
    for (user, is_offered) in [(ada, true), (bob, false)] {
        let page = server.browser(&user).await.get(&path).await.expect(200).text;
        assert_eq!(page.contains("Erase clicks"), is_offered);
    }
}
