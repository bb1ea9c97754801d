//! Reports that need no login.

use serde_json::{Value, json};
use snowlink::{
    clicks::Visit,
    model::{
        account::{Caller, Role, Scope},
        time::{HOUR, Time},
    },
};

use super::asking::{buy, token_in};
use crate::{
    clicks::visit_at,
    support::{Client, TestServer, path_of},
};

/// Shares a report, and returns the path of its page and that of its entry in the API.
async fn share(maker: &Client, new: Value) -> (String, String) {
    let share = maker.post("/api/v1/shares", new).await.expect(201).json();
    let url = share["url"].as_str().unwrap();
    (path_of(url).into(), format!("/api/v1/shares/{}", share["id"].as_str().unwrap()))
}

/// Makes a link with the tag `client`, and clicks it once.
async fn clicked_link(server: &TestServer, maker: &Client, slug: &str, shared: bool) {
    let url = "https://example.com/?utm_source=letter";
    maker.create(json!({ "url": url, "slug": slug, "tags": ["client"], "shared": shared })).await;
    server.anonymous.with("referer", "https://blog.example/private-page").visit(slug).await;
    server.flush().await;
}

#[tokio::test]
async fn a_report_needs_no_login_is_the_operators_and_ends_when_told() {
    let server = TestServer::start().await;
    server.admin.put("/api/v1/appearance", json!({ "name": "Acme Agency" })).await.expect(200);
    let ada = server.member("ada-owner").await;
    clicked_link(&server, &ada, "spring", false).await;
    let (path, entry) = share(&ada, json!({ "code": "spring", "tz": "Asia/Tokyo" })).await;
    let page = server.anonymous.get(&path).await.expect(200);
    assert_eq!([page.header("x-robots-tag"), page.header("set-cookie")], ["noindex, nofollow", ""]);
    for part in ["Acme Agency", "spring", "blog.example", "letter", "Asia/Tokyo"] {
        assert!(page.text.contains(part), "{part}");
    }
    for part in ["Snowlink", "private-page", "Recent clicks", "ada-owner", "/-/links/", "?browser="]
    {
        assert!(!page.text.contains(part), "{part}");
    }
    let german = server.anonymous.with("accept-language", "de").get(&path).await.text;
    assert!(german.contains("Wochentage") && !german.contains("Clicks"));

    server.member("bob").await.delete(&entry).await.expect(404);
    ada.delete(&entry).await.expect(204);
    assert!(server.anonymous.get(&path).await.expect(404).text.contains("no such report"));
    ada.delete(&entry).await.expect(404);
    server.anonymous.get(&format!("/-/shared/{}", "A".repeat(32))).await.expect(404);
}

#[tokio::test]
async fn a_report_shows_only_what_its_maker_may_still_see_whatever_its_query_says() {
    let server = TestServer::start().await;
    let (ada, bob) = (server.member("ada").await, server.member("bob").await);
    clicked_link(&server, &ada, "her-own", false).await;
    clicked_link(&server, &bob, "the-teams", true).await;
    clicked_link(&server, &bob, "his-own", false).await;
    ada.create(json!({ "url": "example.com", "slug": "untagged", "tags": ["other"] })).await;
    server.anonymous.visit("untagged").await;
    server.flush().await;
    let (of_tag, _) = share(&ada, json!({ "tag": "Client" })).await;
    let (of_link, _) = share(&ada, json!({ "code": "the-teams" })).await;
    ada.post("/api/v1/shares", json!({ "code": "his-own" })).await.expect(404);
    let shown = async |query: &str| {
        let page = server.anonymous.get(&format!("{of_tag}?{query}")).await.expect(200).text;
        assert!(!page.contains("bob"));
        Vec::from_iter(
            ["her-own", "the-teams", "his-own", "untagged"]
                .into_iter()
                .filter(|it| page.contains(it)),
        )
    };
    for query in [
        "",
        "tag=other&code=untagged",
        "tag=&domain=",
        "country=JP&range=x&from=0001-01-01",
        "format=csv",
    ] {
        assert_eq!(shown(query).await, ["her-own", "the-teams"], "{query}");
    }

    bob.edit("the-teams", json!({ "shared": false })).await;
    assert_eq!(shown("").await, ["her-own"]);
    server.anonymous.get(&of_link).await.expect(404);
    ada.edit("her-own", json!({ "owner": "bob" })).await;
    assert_eq!(shown("").await, [""; 0]);
    server.database.run(&["user", "disable", "ada"]).await.ok();
    server.anonymous.get(&of_tag).await.expect(404);
}

#[tokio::test]
async fn an_administrators_report_shrinks_with_their_role_and_their_lesser_key_never_learns_it() {
    let server = TestServer::start().await;
    clicked_link(&server, &server.admin, "unowned", false).await;
    server.user("other chief", Role::Admin).await;
    let chief = server.user("chief", Role::Admin).await;
    let (path, _) =
        share(&server.client(Scope::Admin, Some(&chief)).await, json!({ "tag": "client" })).await;
    assert!(server.anonymous.get(&path).await.text.contains("unowned"));
    let lesser = server.client(Scope::Read, Some(&chief)).await;
    assert_eq!(lesser.get("/api/v1/shares").await.json()["shares"], json!([]));
    server.database.sql("UPDATE users SET role = 'member' WHERE name = 'chief'").await;
    assert!(!server.anonymous.get(&path).await.expect(200).text.contains("unowned"));
}

#[tokio::test]
async fn a_tags_report_leaves_out_other_users_private_links_whoever_made_it() {
    let server = TestServer::start().await;
    let chief = server.client(Scope::Admin, Some(&server.user("chief", Role::Admin).await)).await;
    let ada = server.member("ada").await;
    let slugs = ["her-own", "the-teams", "the-chiefs", "unowned"];
    for (slug, maker) in slugs.into_iter().zip([&ada, &ada, &chief, &server.admin]) {
        clicked_link(&server, maker, slug, slug == "the-teams").await;
    }
    for (maker, named) in
        [(&chief, [false, true, true, true]), (&server.admin, [false, true, false, true])]
    {
        let (path, _) = share(maker, json!({ "tag": "client" })).await;
        let csv = server.anonymous.get(&format!("{path}?format=csv")).await.expect(200).text;
        assert_eq!(slugs.map(|slug| csv.contains(slug)), named);
        let count = named.iter().filter(|&&it| it).count();
        assert!(csv.contains(&format!("\ntotal,period,{count},")), "{csv}");
    }
}

#[tokio::test]
async fn a_report_never_tells_a_guarded_target() {
    let server = TestServer::start().await;
    for (slug, guard) in [
        ("locked", json!({ "password": "open sesame" })),
        ("limited", json!({ "max_clicks": 9 })),
        ("asking", json!({ "confirm": true })),
        ("off", json!({ "disabled": true })),
        ("later", json!({ "starts_at": Time::now().plus(HOUR) })),
    ] {
        let arms = ["a", "b"].map(|it| json!({ "url": format!("https://secret.example/{it}?utm_term=secret"), "weight": 1 }));
        let link = json!({ "url": "https://secret.example/", "title": "secret", "slug": slug, "tags": [slug], "splits": arms });
        server.admin.create(link).await;
        server.anonymous.visit(slug).await.expect(302);
        server.flush().await;
        for is_guarded in [false, true] {
            if is_guarded {
                server.admin.edit(slug, guard.clone()).await;
            }
            for (subject, query) in
                [("code", ""), ("tag", ""), ("code", "?format=csv"), ("tag", "?format=csv")]
            {
                let (path, _) = share(&server.admin, json!({ subject: slug })).await;
                let text = server.anonymous.get(&format!("{path}{query}")).await.expect(200).text;
                assert_eq!(text.contains("secret"), !is_guarded, "{slug} {subject} {query}");
            }
        }
    }
}

#[tokio::test]
async fn a_guarded_link_takes_nothing_from_the_rest_of_its_tags_report_which_still_adds_up() {
    let server = TestServer::start().await;
    for (slug, word, limit, amount) in [("a", "letter", None, 100), ("b", "secret", Some(9), 250)] {
        let link = json!({
            "url": format!("https://example.com/?utm_source={word}"), "title": format!("A {word}"),
            "slug": slug, "tags": ["client"], "max_clicks": limit, "track_conversions": true,
        });
        server.admin.create(link).await;
        buy(&server.admin, &token_in(&server.anonymous.visit(slug).await), amount)
            .await
            .expect(201);
    }
    server.flush().await;
    let (path, _) = share(&server.admin, json!({ "tag": "client" })).await;
    let page = server.anonymous.get(&path).await.text;
    assert!(page.contains("A letter") && !page.contains("secret"));
    let csv = server.anonymous.get(&format!("{path}?format=csv")).await.text;
    let rows = Vec::from_iter(csv.lines().filter(|row| row.starts_with("utm_")));
    assert_eq!(rows, ["utm_source,letter,1,,,1,,1.00", "utm_source,(others),1,,,1,,2.50"]);
    assert!(csv.contains("\ntotal,period,2,2,0,2,,3.50\n"), "{csv}");
}

#[tokio::test]
async fn a_report_that_is_shared_from_one_domains_figures_keeps_to_that_domain() {
    let server = TestServer::start().await;
    server.admin.add_domain("go.example").await;
    clicked_link(&server, &server.admin, "elsewhere", false).await;
    let browser = server.logged_in("chief", Role::Admin).await;
    let page =
        browser.get("/-/stats?tag=client&domain=go.example").await.text.replace("&#38;", "&");
    let address = "/-/stats/shares?tag=client&domain=go.example";
    assert!(page.contains(address));
    assert!(browser.get(address).await.text.contains("value=\"go.example\" selected"));
    let fields = [("tag", "client"), ("domain", "go.example")];
    browser.submit("/-/stats/shares", &fields).await.expect(303);
    let url = server.admin.get("/api/v1/shares").await.json()["shares"][0]["url"].take();
    let path = path_of(url.as_str().unwrap());
    assert!(!server.anonymous.get(path).await.expect(200).text.contains("elsewhere"));
}

#[tokio::test]
async fn a_report_ends_with_its_expiry_its_link_or_the_key_without_a_user_that_made_it() {
    let server = TestServer::start().await;
    server.admin.create(json!({ "url": "example.com", "slug": "a" })).await;
    let (expiring, _) =
        share(&server.admin, json!({ "tag": "t", "expires_at": Time::now().plus(HOUR) })).await;
    let (of_link, _) = share(&server.admin, json!({ "code": "a" })).await;
    let (of_key, _) = share(&server.client(Scope::Write, None).await, json!({ "tag": "t" })).await;
    for path in [&expiring, &of_link, &of_key] {
        server.anonymous.get(path).await.expect(200);
    }
    server.database.sql("UPDATE shares SET expires_at = 1 WHERE expires_at IS NOT NULL").await;
    server.admin.delete("/api/v1/links/a").await.expect(204);
    let (accounts, operator) = (&server.app.accounts, &Caller::operator());
    let newest = accounts.keys(operator).await.unwrap().iter().map(|key| key.id).max().unwrap();
    accounts.revoke_key(operator, newest).await.unwrap();
    for path in [&expiring, &of_link, &of_key] {
        server.anonymous.get(path).await.expect(404);
    }
    assert_eq!(server.admin.get("/api/v1/shares").await.json()["shares"], json!([]));
}

#[tokio::test]
async fn a_bad_request_for_a_report_is_refused_by_its_field() {
    let server = TestServer::start().await;
    for (field, new) in [
        ("code", json!({})),
        ("code", json!({ "code": "a", "tag": "t" })),
        ("tag", json!({ "tag": " " })),
        ("tz", json!({ "tag": "t", "tz": "Mars" })),
        ("expires_at", json!({ "tag": "t", "expires_at": "2020-01-01T00:00:00Z" })),
    ] {
        server.admin.post("/api/v1/shares", new).await.expect_problem(422, field);
    }
}

#[tokio::test]
async fn a_report_names_few_rows_and_one_address_may_read_only_so_often() {
    let server = TestServer::with(&["--trusted-proxies", "127.0.0.1"]).await;
    let id = super::asking::tracked_link(&server.admin, "a").await;
    for number in 0..300 {
        let referrer = format!("https://site{number}.example/");
        server.app.clicks.record(
            id,
            "",
            &Visit { referrer: referrer.as_bytes(), ..visit_at(Time::now()) },
        );
    }
    server.flush().await;
    let (path, _) = share(&server.admin, json!({ "code": "a" })).await;
    let csv = server.anonymous.get(&format!("{path}?format=csv")).await.text;
    assert!(
        csv.matches("\nreferrer,").count() == 11 && csv.contains("\nreferrer,(others),290,"),
        "{csv}"
    );

    let (eager, mut statuses) = (server.anonymous.with("x-forwarded-for", "192.0.2.1"), Vec::new());
    while statuses.len() < 1000 && statuses.last() != Some(&429) {
        statuses.push(eager.get("/-/shared/guess").await.status);
    }
    assert!((121..1000).contains(&statuses.len()));
    server.anonymous.get(&path).await.expect(200);
}

#[tokio::test]
async fn the_page_and_the_command_make_list_and_end_reports() {
    let server = TestServer::start().await;
    let user = server.user("ada", Role::Member).await;
    clicked_link(&server, &server.client(Scope::Write, Some(&user)).await, "spring", true).await;
    let browser = server.browser(&user).await;
    let slip = browser.submit("/-/stats/shares", &[("code", "sprnig")]).await.expect(404).text;
    assert!(slip.contains("value=\"sprnig\"") && slip.contains("id=\"code-note\" role=\"alert\""));
    let made = browser
        .submit("/-/stats/shares", &[("code", "spring"), ("expires_at", "2099-01-31")])
        .await;
    let listed: Value =
        serde_json::from_str(&server.database.run(&["share", "list", "--json"]).await.ok())
            .unwrap();
    assert!(listed[0]["expires_at"].as_str().unwrap().starts_with("2099-02-01T00:00:00"));
    assert!(browser.get(made.location()).await.text.contains("Here is the report"));

    assert!(
        browser
            .submit("/-/stats/shares/1/end", &[])
            .await
            .expect(200)
            .text
            .contains("End this report?")
    );
    browser.submit("/-/stats/shares/1/end", &[("confirmed", "yes")]).await.expect(303);
    let url = server.database.run(&["share", "create", "--tag", "client"]).await.ok();
    let path = path_of(&url);
    assert!(server.anonymous.get(path).await.expect(200).text.contains("spring"));
    assert_eq!(server.database.run(&["share", "list"]).await.ok().lines().count(), 2);
    server.database.run(&["share", "end", "2"]).await.ok();
    server.anonymous.get(path).await.expect(404);
}
