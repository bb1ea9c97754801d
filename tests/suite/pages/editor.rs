//! The editor, its box for trying, and the link's page that shows what came of an edit.

use serde_json::json;
use snowlink::model::account::{Role, Scope};

use super::with_link;
use crate::support::{Client, Reply, between};

#[tokio::test]
async fn the_editor_reads_times_in_the_users_zone_and_keeps_a_password_left_blank() {
    let link = json!({ "url": "example.com", "slug": "a", "password": "x", "starts_at": "2020-01-01T00:00:00.5Z" });
    let (_server, browser, api, path) = with_link(&[], link).await;
    let fields = [
        ("url", "example.com/new"),
        ("slug", "a"),
        ("tz", "Asia/Kolkata"),
        ("starts_at", "2020-01-01T05:30"),
        ("expires_at", "2999-06-01T12:00"),
        ("rules[0].url", ""),
        ("rules[3].when.language", "es"),
        ("rules[3].url", "example.com/es"),
    ];
    browser.submit(&format!("{path}/edit"), &fields).await.expect(303);
    let link = api.link("a").await;
    assert_eq!(
        [&link["starts_at"], &link["expires_at"]],
        ["2020-01-01T00:00:00.5Z", "2999-06-01T06:30:00Z"]
    );
    assert_eq!(
        link["rules"],
        json!([{ "when": { "language": "es" }, "url": "https://example.com/es" }])
    );
    assert_eq!(link["has_password"], true);
}

#[tokio::test]
async fn the_editor_tries_and_reorders_rules_without_saving_them() {
    let (_server, browser, api, path) =
        with_link(&[], json!({ "url": "example.com", "slug": "a" })).await;
    let form = [
        ("url", "example.com"),
        ("rules[0].when.device", "mobile"),
        ("rules[0].url", "example.com/mobile"),
        ("rules[1].when.language", "es"),
        ("rules[1].url", "example.com/es"),
        ("try.language", "es-MX"),
    ];
    let press = async |button| {
        browser
            .submit(&format!("{path}/edit"), &[&form[..], &[button]].concat())
            .await
            .expect(200)
            .text
    };
    let tried = press(("try", "yes")).await;
    assert!(tried.contains("Rule 2 matches") && tried.contains("<b>https://example.com/es</b>"));
    assert!(press(("raise", "rules[1].")).await.contains("<b>1. Language: es</b>"));
    assert!(!press(("remove", "rules[0].")).await.contains("example.com/mobile"));
    assert_eq!(api.link("a").await["rules"], json!([]));
}

/// Sends the form on an editor's `page`, with some fields changed.
async fn save(browser: &Client, path: &str, page: &str, changes: &[(&str, &str)]) -> Reply {
    let fields = fields_of(page);
    let kept = fields.iter().map(|(name, value)| (&**name, &**value));
    let kept = kept.filter(|(name, _)| *name != "once" && changes.iter().all(|it| it.0 != *name));
    browser
        .submit(&format!("{path}/edit"), &Vec::from_iter(kept.chain(changes.iter().copied())))
        .await
}

#[tokio::test]
async fn a_stale_editor_keeps_what_others_changed_in_other_fields() {
    let rules = json!([{ "when": { "language": "es" }, "url": "example.com/es" }]);
    let link = json!({ "url": "example.com?utm_source=mail", "slug": "a", "rules": rules, "expires_at": "2099-01-01T00:00:00Z" });
    let (server, browser, api, path) = with_link(&[], link).await;
    let arm = |url| json!({ "url": url, "weight": 1 });
    for (title, edit) in [
        ("One", json!({ "url": "example.org", "disabled": true, "expires_at": null, "rules": [] })),
        ("Two", json!({ "splits": [arm("example.org/a"), arm("example.org/b")], "slug": "b" })),
        ("Three", json!({ "splits": [], "card": { "title": "A card" }, "password": "x" })),
    ] {
        let opened = browser.get(&format!("{path}/edit")).await.text;
        let mut expected = server.admin.edit("a", edit).await.json();
        save(&browser, &path, &opened, &[("title", title)]).await.expect(303);
        expected["title"] = title.into();
        assert_eq!(api.link("a").await, expected);
    }
}

#[tokio::test]
async fn a_field_that_two_people_change_is_named_before_it_is_replaced() {
    let (server, browser, api, path) =
        with_link(&[], json!({ "url": "example.com", "slug": "a" })).await;
    let opened = browser.get(&format!("{path}/edit")).await.text;
    let theirs = json!({ "url": "example.org", "title": "Theirs" });
    server.admin.edit("a", theirs).await;
    let warned = save(&browser, &path, &opened, &[("title", "Mine")]).await.expect(409).text;
    assert!(warned.contains("opened the form: Title."));
    assert_eq!(api.link("a").await["title"], "Theirs");
    save(&browser, &path, &warned, &[]).await.expect(303);
    let link = api.link("a").await;
    assert_eq!([&link["url"], &link["title"]], ["https://example.org", "Mine"]);
}

#[tokio::test]
async fn going_back_to_undo_ones_own_edit_is_not_taken_for_no_change() {
    let (_server, browser, api, path) =
        with_link(&[], json!({ "url": "example.com", "slug": "a", "title": "Old" })).await;
    let opened = browser.get(&format!("{path}/edit")).await.text;
    save(&browser, &path, &opened, &[("title", "New")]).await.expect(303);
    let warned = save(&browser, &path, &opened, &[]).await.expect(409).text;
    save(&browser, &path, &warned, &[]).await.expect(303);
    assert_eq!(api.link("a").await["title"], "Old");
}

#[tokio::test]
async fn enter_saves_no_draft_rule_and_nothing_while_a_visitor_is_described() {
    let (_server, browser, api, path) =
        with_link(&[], json!({ "url": "example.com", "slug": "a" })).await;
    let enter = async |more: &[(&str, &str)]| {
        let fields = [&[("url", "example.com/new"), ("enter", "yes")], more].concat();
        browser.submit(&format!("{path}/edit"), &fields).await
    };
    let rule = [("rules[0].when.language", "es"), ("rules[0].url", "example.com/es")];
    for more in [&rule[..], &[("try.language", "es")]] {
        assert!(enter(more).await.expect(200).text.contains("Nothing has been saved"));
        assert_eq!(api.link("a").await["url"], "https://example.com");
    }
    enter(&[]).await.expect(303);
    assert_eq!(api.link("a").await["url"], "https://example.com/new");
}

#[tokio::test]
async fn a_trial_gives_what_the_redirect_gives() {
    let (server, _, api, _) = with_link(&[], json!({ "url": "example.com" })).await;
    let past = "2020-01-01T00:00:00Z";
    for (slug, state, mut link) in [
        ("plain", "active", json!({})),
        ("once", "active", json!({ "max_clicks": 1 })),
        ("off", "disabled", json!({ "disabled": true, "fallback_url": "example.com/late" })),
        ("over", "ended", json!({ "expires_at": past })),
        ("late", "ended", json!({ "expires_at": past, "fallback_url": "example.com/late" })),
        ("soon", "scheduled", json!({ "starts_at": "2999-01-01T00:00:00Z" })),
        ("bad", "blocked", json!({ "fallback_url": "bad.example" })),
    ] {
        (link["slug"], link["url"]) = (json!(slug), json!("example.com"));
        api.create(link).await;
        if state == "blocked" {
            api.put("/api/v1/blocklist/bad.example", json!({})).await.expect(204);
        }
        let tried = api.get(&format!("/api/v1/links/{slug}/landing")).await.expect(200).json();
        let visit = server.anonymous.visit(slug).await;
        let reached = Vec::from_iter((visit.status == 302).then(|| visit.location()));
        assert_eq!((&tried["state"], &tried["urls"]), (&json!(state), &json!(reached)), "{slug}");
    }
    api.create(json!({ "url": "example.com", "slug": "locked", "password": "x" })).await;
    assert_eq!(api.get("/api/v1/links/locked/landing").await.json()["gate"], "password");
}

#[tokio::test]
async fn a_trial_takes_only_visitors_who_can_exist() {
    let rules = json!([{ "when": { "device": "mobile" }, "url": "example.com/m" }]);
    let link = json!({ "url": "example.com", "slug": "a", "rules": rules, "forward_path": true });
    let (_server, browser, api, path) = with_link(&[], link).await;
    let tried = async |query: &str| api.get(&format!("/api/v1/links/a/landing?{query}")).await;
    assert_eq!(
        tried("system=iOS&path=x/y").await.json()["urls"],
        json!(["https://example.com/m/x/y"])
    );
    tried("system=iOS&device=desktop").await.expect_problem(422, "device");
    tried("language=Spanish").await.expect_problem(422, "language");
    tried("path=x/../y").await.expect_problem(422, "path");

    let fields = [("url", "example.com"), ("try.language", "Spanish"), ("try", "yes")];
    let page = browser.submit(&format!("{path}/edit"), &fields).await.expect(422).text;
    assert!(page.contains("id=\"try.language-note\" role=\"alert\">This is not a language tag"));
}

#[tokio::test]
async fn a_split_link_shows_only_its_arms_and_its_last_arm_becomes_the_destination() {
    let splits =
        json!([{ "url": "example.com/a", "weight": 3 }, { "url": "example.com/b", "weight": 1 }]);
    let link = json!({ "url": "example.com/unreached", "slug": "a", "splits": splits });
    let (_server, browser, api, path) = with_link(&[], link).await;
    let editor = format!("{path}/edit");
    for page in ["/", &path, &editor] {
        let page = browser.get(page).await.text;
        assert!(page.contains("example.com/b") && !page.contains("unreached"));
    }
    assert!(browser.get(&path).await.text.contains("75% of visitors"));

    let arms = [("splits[0].url", "no address"), ("splits[1].url", "example.com/b")];
    let refused = browser.submit(&editor, &arms).await.expect(422).text;
    assert!(refused.contains("id=\"splits[0].url-note\" role=\"alert\""));
    let removed = browser.submit(&editor, &[&arms[..], &[("remove", "splits[0].")]].concat()).await;
    assert!(
        removed
            .expect(200)
            .text
            .contains("name=\"url\" aria-describedby=\"url-note\" value=\"example.com/b\"")
    );
    browser.submit(&editor, &arms[1..]).await.expect(303);
    let link = api.link("a").await;
    assert_eq!((&link["url"], &link["splits"]), (&json!("https://example.com/b"), &json!([])));
}

#[tokio::test]
async fn remove_takes_the_row_beside_it_even_if_an_earlier_one_was_blanked() {
    let (_server, browser, _, path) = with_link(&[], json!({ "url": "example.com" })).await;
    let fields = [
        ("url", "example.com"),
        ("rules[0].url", ""),
        ("rules[1].url", "example.com/unwanted"),
        ("rules[2].url", "example.com/wanted"),
        ("remove", "rules[1]."),
    ];
    let page = browser.submit(&format!("{path}/edit"), &fields).await.expect(200).text;
    assert!(page.contains("/wanted") && !page.contains("/unwanted"));
}

#[tokio::test]
async fn what_would_end_a_link_at_once_is_said_first() {
    let (server, browser, api, path) =
        with_link(&[], json!({ "url": "example.com", "slug": "a" })).await;
    server.anonymous.visit("a").await;
    server.anonymous.visit("a").await;
    server.flush().await;
    let editor = format!("{path}/edit");
    for (form, field, value, warning) in [
        ("/", "expires_at", "2020-01-01T00:00", "This time has passed"),
        (&editor, "max_clicks", "2", "has had 2 clicks"),
    ] {
        let fields = [("url", "example.com"), (field, value)];
        let page = browser.submit(form, &fields).await.expect(422).text;
        assert!(page.contains(warning));
        assert_eq!(api.link("a").await["state"], "active");
        let name = format!("warned.{field}");
        let warned = between(&page, &format!("name=\"{name}\" value=\""), "\"");
        browser.submit(form, &[&fields[..], &[(&name, warned)]].concat()).await.expect(303);
    }
    assert_eq!(api.link("a").await["state"], "ended");
    browser.submit(&editor, &[("url", "example.com/new"), ("max_clicks", "2")]).await.expect(303);
}

#[tokio::test]
async fn a_duplicate_starts_from_a_link_without_what_only_one_link_can_have() {
    let link = json!({ "url": "example.com/first", "slug": "first", "tags": ["news"], "external_id": "order-7", "password": "x" });
    let (_server, browser, api, path) = with_link(&[], link).await;
    let address = format!("{path}/duplicate");
    let page = browser.get(&address).await.expect(200).text;
    assert!(
        page.contains("value=\"https://example.com/first\"") && page.contains("value=\"news\"")
    );
    assert!(page.contains("The password is not copied") && !page.contains("order-7"));
    assert!(!page.contains("value=\"first\""));

    let made = browser.submit(&address, &[("url", "example.com/second"), ("slug", "second")]).await;
    assert!(browser.get(made.expect(303).location()).await.text.contains("id=\"short-url\""));
    assert_eq!(api.link("first").await["url"], "https://example.com/first");
    assert_eq!(api.link("second").await["url"], "https://example.com/second");
}

#[tokio::test]
async fn a_teammate_edits_a_link_without_being_offered_or_changing_its_sharing() {
    let link = json!({ "url": "example.com", "slug": "a", "team_edit": true });
    let (server, owner, api, path) = with_link(&[], link).await;
    let teammate = server.logged_in("member", Role::Member).await;
    let editor = format!("{path}/edit");
    assert!(!teammate.get(&editor).await.text.contains("name=\"shared\""));
    let page = teammate.get(&path).await.text;
    assert!(
        page.contains("value=\"disable\"")
            && !page.contains("value=\"delete\"")
            && !page.contains("value=\"transfer\"")
    );
    teammate.submit(&editor, &[("url", "example.com/new")]).await.expect(303);
    assert_eq!(api.link("a").await["team_edit"], true);

    owner.submit(&editor, &[("url", "example.com/new"), ("team_edit", "on")]).await.expect(303);
    let link = api.link("a").await;
    assert_eq!([&link["shared"], &link["team_edit"]], [false, false]);
}

#[tokio::test]
async fn a_teammate_keeps_a_links_external_id_and_learns_of_no_other() {
    let link =
        json!({ "url": "example.com", "slug": "a", "team_edit": true, "external_id": "own" });
    let (server, _, api, path) = with_link(&[], link).await;
    api.create(json!({ "url": "example.com", "external_id": "private" })).await;
    let member = server.user("member", Role::Member).await;
    let (key, browser) =
        (server.client(Scope::Write, Some(&member)).await, server.browser(&member).await);
    for id in [json!("private"), json!("free"), json!(null)] {
        let refused = key.patch("/api/v1/links/a", json!({ "external_id": id })).await;
        refused.expect_problem(403, "external_id");
    }
    let opened = browser.get(&format!("{path}/edit")).await.text;
    assert!(opened.contains("value=\"own\" readonly"));
    save(&browser, &path, &opened, &[("title", "New")]).await.expect(303);
    assert_eq!(api.link("a").await["external_id"], "own");
}

#[tokio::test]
async fn closed_sections_and_the_history_speak_in_words() {
    let (server, browser, api, path) =
        with_link(&[], json!({ "url": "example.com", "slug": "a", "tags": ["old"] })).await;
    server.user("heir", Role::Member).await;
    let rules =
        json!([{ "when": { "system": "iOS", "device": "tablet" }, "url": "example.com/i" }]);
    let edit = json!({ "tags": ["new"], "rules": rules, "password": "secret", "max_clicks": 5, "noindex": true, "owner": "heir" });
    api.edit("a", edit).await;
    let page = browser.get(&path).await.text;
    for sentence in [
        "Removed the tag old",
        "Added the tag new",
        "Added the rule Device: Tablet · Operating system: iOS → https://example.com/i",
        "Set a password",
        "Set “Click limit” to 5",
        "Turned on “Hide from search engines”",
        "Handed the link over from chief to heir",
    ] {
        assert!(page.contains(&format!("<p>{sentence}</p>")), "{sentence}");
    }
    assert!(
        browser
            .get(&format!("{path}/edit"))
            .await
            .text
            .contains(">Has a password · Click limit: 5</span>")
    );
}

#[tokio::test]
async fn a_new_link_has_the_default_sharing_unless_its_boxes_are_unticked() {
    let (_server, browser, api, _) =
        with_link(&["--default-sharing", "edit"], json!({ "url": "example.com" })).await;
    assert!(browser.get("/").await.text.contains("aria-describedby=\"team_edit-note\" checked"));
    for (slug, offered, expected) in [("unasked", "", true), ("unticked", "yes", false)] {
        browser
            .submit("/", &[("url", "example.com"), ("slug", slug), ("sharing_offered", offered)])
            .await
            .expect(303);
        assert_eq!(api.link(slug).await["team_edit"], expected);
    }
}

#[tokio::test]
async fn saving_the_editor_as_it_was_shown_changes_nothing() {
    let link = json!({
        "url": "example.com/{1}?utm_source=a+b", "slug": "team/hr", "title": "A title", "tags": ["a", "b"],
        "external_id": "order-7", "metadata": { "z": 1, "a": [] }, "team_edit": true, "disabled": true,
        "starts_at": "2020-01-01T00:00:00.5Z", "expires_at": "2021-01-01T00:00:00Z", "max_clicks": 1,
        "password": "x", "fallback_url": "example.com/late", "forward_query": true, "forward_path": true,
        "template": true, "noindex": true, "track_conversions": true, "redirect_status": 308,
        "card": { "title": "A card", "description": "Its text", "image": "https://example.com/a.png" },
        "rules": [{ "when": { "system": "iOS", "network": "192.0.2.0/24" }, "url": "example.com/i" }],
        "splits": [{ "url": "example.com/a", "weight": 3 }, { "url": "example.com/b", "weight": 1 }],
    });
    let (_server, browser, api, path) = with_link(&[], link).await;
    let before = api.link("team%2Fhr").await;
    let opened = browser.get(&format!("{path}/edit")).await.text;
    save(&browser, &path, &opened, &[]).await.expect(303);
    assert_eq!(api.link("team%2Fhr").await, before);
}

/// What a browser would send of a page's controls.
fn fields_of(page: &str) -> Vec<(String, String)> {
    let (mut fields, mut open) = (Vec::new(), (String::new(), false));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    for token in html5gum::Tokenizer::new(page).flatten() {
        match token {
            html5gum::Token::StartTag(tag) => {
                let attribute = |name: &str| tag.attributes.get(name.as_bytes()).map(|it| text(it));
                let (name, value) = (attribute("name").unwrap_or_default(), attribute("value"));
                match &*text(&tag.name) {
                    "input" => fields.extend(
                        value.or(attribute("checked").map(|_| "on".into())).map(|it| (name, it)),
                    ),
                    "option" if attribute("selected").is_some() => {
                        fields.push((open.0.clone(), value.unwrap()))
                    }
                    element @ ("select" | "textarea") => open = (name, element == "textarea"),
                    _ => {}
                }
            }
            html5gum::Token::String(content) if open.1 => {
                fields.push((open.0.clone(), text(&content)))
            }
            _ => open.1 = false,
        }
    }
    fields
}

#[tokio::test]
async fn a_password_that_somebody_else_has_changed_is_named_before_it_is_replaced() {
    for first in [json!(null), json!("first")] {
        let link = json!({ "url": "example.com", "slug": "a", "password": first });
        let (server, browser, _, path) = with_link(&[], link).await;
        let opens = async |password: &str| {
            server.anonymous.submit("/a", &[("password", password)]).await.status == 303
        };
        let opened = browser.get(&format!("{path}/edit")).await.text;
        server.admin.edit("a", json!({ "password": "theirs" })).await;
        save(&browser, &path, &opened, &[]).await.expect(303);
        save(&browser, &path, &opened, &[("remove_password", "on")]).await.expect(409);
        let warned = save(&browser, &path, &opened, &[("password", "mine")]).await.expect(409).text;
        assert!(warned.contains("opened the form: Password.") && opens("theirs").await);
        save(&browser, &path, &warned, &[]).await.expect(303);
        assert!(opens("mine").await);
    }
}
