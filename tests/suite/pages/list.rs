//! The list of links, its filters and its bulk bar.

use serde_json::json;
use snowlink::model::account::Role;

use super::with_link;
use crate::support::between;

fn id_in(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

#[tokio::test]
async fn a_filter_shows_as_a_chip_that_removes_only_itself() {
    let (_server, browser, ..) =
        with_link(&[], json!({ "url": "example.com", "slug": "报告", "tags": ["news"] })).await;
    let page = browser.get("/-/?tag=news&owner=chief&sort=oldest").await.expect(200).text;
    assert!(page.contains("<b>报告</b>"));
    assert!(page.contains(
        "href=\"/-/?owner=chief&#38;sort=oldest\" aria-label=\"Remove the filter Tag: news\""
    ));
    for (query, field) in [("tag=a,b", "tag"), ("in=other.example", "in"), ("state=odd", "state")] {
        let page = browser.get(&format!("/-/?{query}")).await.text;
        assert!(page.contains(&format!("id=\"{field}-note\" role=\"alert\"")), "{query}");
    }
}

#[tokio::test]
async fn a_bulk_action_and_its_cancel_lead_back_to_the_same_place() {
    let (_server, browser, _, path) =
        with_link(&[], json!({ "url": "example.com", "tags": ["news"] })).await;
    let press = async |action| {
        let fields = [("link", id_in(&path)), ("action", action), ("list", "tag=news&sort=oldest")];
        browser.submit("/-/bulk", &fields).await
    };
    assert_eq!(press("disable").await.location(), "/-/?tag=news&sort=oldest&done=bulk-disable");
    assert!(press("delete").await.text.contains("href=\"/-/?tag=news&#38;sort=oldest\">Cancel"));
}

#[tokio::test]
async fn a_refused_bulk_action_names_its_cause_and_keeps_the_filter_and_the_ticks() {
    let (_server, browser, api, path) =
        with_link(&[], json!({ "url": "example.com", "slug": "a", "tags": ["news"] })).await;
    let id = id_in(&path);
    for (links, tag, status, cause) in [
        (&[id, "1"][..], "new", 404, "1 had been deleted"),
        (&[id], "a\nb", 422, "line break"),
        (&[id], " ", 422, "type the tag first"),
        (&[], "new", 422, "tick one or more links"),
    ] {
        let mut fields = vec![("action", "tag"), ("tag", tag), ("list", "tag=news")];
        fields.extend(links.iter().map(|id| ("link", *id)));
        let page = browser.submit("/-/bulk", &fields).await.expect(status).text;
        let banner = between(&page, "banner bad", "</p>");
        assert!(banner.contains(cause), "{banner}");
        assert!(page.contains("Tag: news"));
        assert_eq!(page.contains("delete\" checked>"), !links.is_empty());
    }
    assert_eq!(api.link("a").await["tags"], json!(["news"]));
}

#[tokio::test]
async fn each_role_is_offered_only_what_it_may_do() {
    let (server, chief, ..) =
        with_link(&[], json!({ "url": "example.com", "team_edit": true })).await;
    let member = server.logged_in("member", Role::Member).await;
    let viewer = server.logged_in("viewer", Role::Viewer).await;
    for (browser, expected) in
        [(chief, [true; 4]), (member, [true, true, false, false]), (viewer, [false; 4])]
    {
        let page = browser.get("/-/").await.text;
        let offers = [
            "/edit\"",
            "<option value=\"disable\"",
            "<option value=\"transfer\"",
            "<option value=\"delete\"",
        ];
        assert_eq!(offers.map(|offer| page.contains(offer)), expected);
        let tools = browser.get("/-/tools").await.text;
        assert_eq!(tools.contains(">Import and export<"), expected[0]);
    }
}

#[tokio::test]
async fn a_member_is_asked_before_handing_a_link_over() {
    let (server, _, api, _) = with_link(&[], json!({ "url": "example.com" })).await;
    let member = server.logged_in("member", Role::Member).await;
    let made = member.submit("/-/", &[("url", "example.com"), ("slug", "mine")]).await.expect(303);
    let id = made.location().rsplit('=').next().unwrap();
    let fields = [("link", id), ("action", "transfer"), ("owner", "chief"), ("confirmed", "yes")];
    let question = member.submit("/-/bulk", &fields[..3]).await.expect(200).text;
    assert!(question.contains("Hand over?") && question.contains("New owner: chief"));
    assert_eq!(api.link("mine").await["owner"], "member");
    member.submit("/-/bulk", &fields).await.expect(303);
    assert_eq!(api.link("mine").await["owner"], "chief");
    assert!(!member.get(made.location()).await.expect(200).text.contains("/mine"));
}

#[tokio::test]
async fn the_bulk_bar_takes_several_tags_with_the_commas_of_any_keyboard() {
    let (_server, browser, api, path) =
        with_link(&[], json!({ "url": "example.com", "slug": "a" })).await;
    for (action, typed, tags) in
        [("tag", "x，Y, z", json!(["x", "y", "z"])), ("untag", "x、z", json!(["y"]))]
    {
        let fields = [("link", id_in(&path)), ("action", action), ("tag", typed)];
        browser.submit("/-/bulk", &fields).await.expect(303);
        assert_eq!(api.link("a").await["tags"], tags);
    }
}

#[tokio::test]
async fn an_administrator_is_told_when_disabling_binds_the_owner() {
    let (_server, browser, _, path) =
        with_link(&[], json!({ "url": "example.com", "owner": null })).await;
    let done = browser.submit("/-/bulk", &[("link", id_in(&path)), ("action", "disable")]).await;
    assert!(browser.get(done.location()).await.text.contains("only an administrator can enable"));
}
