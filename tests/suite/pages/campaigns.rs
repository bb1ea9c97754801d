//! The UTM fields, their suggestions and their presets.

use serde_json::json;
use snowlink::model::account::Role;

use super::with_link;

#[tokio::test]
async fn the_fields_show_the_targets_values_and_only_a_changed_one_edits_it() {
    let url = "https://example.com/?utm_source=old&x=%2f&utm_medium=e+mail&utm_term=gone#top";
    let (_server, browser, api, path) = with_link(&[], json!({ "url": url, "slug": "a" })).await;
    let editor = format!("{path}/edit");
    assert!(browser.get(&editor).await.text.contains("Source: old · Medium: e mail · Term: gone"));
    let fields = [
        ("url", url),
        ("utm_source", "a&b"),
        ("shown.utm_source", "old"),
        ("utm_medium", "e mail"),
        ("shown.utm_medium", "e mail"),
        ("shown.utm_term", "gone"),
    ];
    browser.submit(&editor, &fields).await.expect(303);
    assert_eq!(
        api.link("a").await["url"],
        "https://example.com/?utm_source=a%26b&x=%2f&utm_medium=e+mail#top"
    );

    let arms = [
        ("splits[0].url", "example.com/a"),
        ("splits[1].url", "example.com/b"),
        ("utm_source", "ad"),
    ];
    browser.submit(&editor, &arms).await.expect(303);
    assert_eq!(api.link("a").await["splits"][1]["url"], "https://example.com/b?utm_source=ad");
}

#[tokio::test]
async fn a_preset_is_shared_by_the_team_and_fills_what_was_not_typed() {
    let (server, chief, api, _) = with_link(&[], json!({ "url": "example.com" })).await;
    let preset = [("name", "Newsletter"), ("utm_source", "news"), ("utm_medium", "email")];
    chief.submit("/-/tools", &preset).await.expect(303);
    chief.submit("/-/tools", &[("name", "NEWSLETTER"), ("utm_source", "other")]).await.expect(409);
    chief.submit("/-/tools", &[("name", "Empty")]).await.expect(422);

    let member = server.logged_in("member", Role::Member).await;
    assert!(member.get("/").await.text.contains("data-utm_medium=\"email\""));
    let fields = [
        ("url", "example.com"),
        ("slug", "a"),
        ("utm_preset", "Newsletter"),
        ("utm_source", "may"),
    ];
    member.submit("/", &fields).await.expect(303);
    assert_eq!(api.link("a").await["url"], "https://example.com?utm_source=may&utm_medium=email");

    api.put("/api/v1/utm-presets/newsletter", json!({ "utm_source": " letter " }))
        .await
        .expect(200);
    let presets = api.get("/api/v1/utm-presets").await.json();
    assert_eq!(presets["presets"].as_array().unwrap().len(), 1);
    assert_eq!(presets["presets"][0]["values"]["utm_source"], "letter");
    api.delete("/api/v1/utm-presets/Newsletter").await.expect(204);
    let refused = member.submit("/", &fields).await.text;
    assert!(refused.contains("id=\"utm_preset-note\" role=\"alert\""));
}

#[tokio::test]
async fn suggestions_come_only_from_links_that_the_user_may_see() {
    let link = json!({ "url": "example.com?utm_campaign=merger", "tags": ["hush"] });
    let (server, chief, api, _) = with_link(&[], link).await;
    api.create(json!({ "url": "example.com?utm_campaign=spring", "shared": true })).await;
    let member = server.logged_in("member", Role::Member).await;
    for (browser, expected) in
        [(&chief, [true; 3]), (&member, [false, false, true]), (&server.anonymous, [false; 3])]
    {
        let page = browser.get("/").await.text;
        assert_eq!(
            ["merger", "hush", "spring"]
                .map(|it| page.contains(&format!("<option value=\"{it}\">"))),
            expected
        );
    }
}
