//! The blocklist, reports and bans.

use serde_json::{Value, json};
use snowlink::model::account::{Role, Scope};

use crate::support::{Client, TestServer, eventually};

#[tokio::test]
async fn the_blocklist_stops_old_and_new_links_on_every_node() {
    let server = TestServer::start().await;
    let other = server.sibling().await;
    let rule = json!([{ "when": { "language": "es" }, "url": "https://bad.example/" }]);
    let direct = server.admin.create(json!({ "url": "https://WWW.%62ad.example./x" })).await;
    let by_rule = server.admin.create(json!({ "url": "example.com", "rules": rule })).await;
    let innocent = server.admin.create(json!({ "url": "notbad.example/bad.example" })).await;
    other.anonymous.visit(&direct).await.expect(302);

    server.admin.put("/api/v1/blocklist/Bad.Example", json!(null)).await.expect(204);
    for path in [&direct, &by_rule, &format!("{direct}+")] {
        assert!(server.anonymous.visit(path).await.expect(410).text.contains("blocked"));
    }
    server.anonymous.visit(&innocent).await.expect(302);
    eventually("the other node blocks it", async || {
        other.anonymous.visit(&direct).await.status == 410
    })
    .await;
    server
        .admin
        .post("/api/v1/links", json!({ "url": "a.bad.example:81" }))
        .await
        .expect_problem(422, "url");

    server.admin.delete("/api/v1/blocklist/bad.example").await.expect(204);
    server.anonymous.visit(&direct).await.expect(302);
}

#[tokio::test]
async fn a_report_waits_in_the_queue_until_an_administrator_decides() {
    let server = TestServer::start().await;
    let chief = server.logged_in("chief", Role::Admin).await;
    let link = server.admin.post("/api/v1/links", json!({ "url": "bad.example" })).await.json();
    let (short_url, id) = (link["short_url"].as_str().unwrap(), link["id"].as_str().unwrap());
    let report = async |link| {
        server.anonymous.submit("/-/report", &[("link", link), ("reason", "<b>Phishing")]).await
    };
    report("nothing").await.expect(422);
    report(short_url).await.expect(303);
    assert!(chief.get("/-/admin/abuse").await.text.contains("&#60;b&#62;Phishing"));
    assert_eq!(
        server.admin.get("/api/v1/reports").await.json()["reports"][0]["reasons"],
        json!(["<b>Phishing"])
    );

    chief.submit(&format!("/-/admin/abuse/{id}"), &[("disable", "yes")]).await.expect(303);
    server.anonymous.visit(link["code"].as_str().unwrap()).await.expect(410);
    assert_eq!(server.admin.get("/api/v1/reports").await.json()["reports"], json!([]));
}

#[tokio::test]
async fn a_reported_link_shows_all_its_targets_and_its_owner_cannot_lift_its_ban() {
    let server = TestServer::start().await;
    let chief = server.logged_in("chief", Role::Admin).await;
    let owner = server.member("owner").await;
    let arm = json!({ "url": "bad.example", "weight": 1 });
    owner.create(json!({ "url": "decoy.example", "slug": "a", "splits": [arm, arm] })).await;
    let preview = server.anonymous.visit("a+").await.text;
    assert!(preview.contains("bad.example") && !preview.contains("decoy.example"));
    server
        .anonymous
        .post("/api/v1/reports", json!({ "link": "a", "reason": "spam" }))
        .await
        .expect(204);
    assert!(chief.get("/-/admin/abuse").await.text.contains("Block bad.example"));

    let path = format!("/-/admin/abuse/{}", owner.link("a").await["id"].as_str().unwrap());
    chief.submit(&path, &[("disable", "yes")]).await.expect(303);
    let set = async |client: &Client, disabled| {
        client.patch("/api/v1/links/a", json!({ "disabled": disabled })).await
    };
    set(&owner, false).await.expect_problem(403, "disabled");
    owner.post("/api/v1/bulk", json!({ "codes": ["a"], "action": "enable" })).await.expect(403);
    owner.delete("/api/v1/links/a").await.expect(403);
    for (client, disabled) in [(&server.admin, false), (&owner, true), (&owner, false)] {
        set(client, disabled).await.expect(200);
    }
}

/// An administrator's browser, and a member with the link `a`, which has been reported.
struct Case {
    server: TestServer,
    chief: Client,
    owner: Client,
    owners_browser: Client,
    id: String,
}

impl Case {
    async fn new() -> Self {
        let server = TestServer::start().await;
        let chief = server.logged_in("chief", Role::Admin).await;
        let user = server.user("owner", Role::Member).await;
        let (owner, owners_browser) =
            (server.client(Scope::Write, Some(&user)).await, server.browser(&user).await);
        owner.create(json!({ "url": "bad.example/phish", "slug": "first" })).await;
        let link = owner.patch("/api/v1/links/first", json!({ "slug": "a" })).await.json();
        server
            .anonymous
            .post("/api/v1/reports", json!({ "link": "a", "reason": "spam" }))
            .await
            .expect(204);
        Self { id: link["id"].as_str().unwrap().into(), server, chief, owner, owners_browser }
    }

    async fn press(&self, button: &str) {
        let (id, chief) = (&*self.id, &self.chief);
        let (report, editor) = (format!("/-/admin/abuse/{id}"), format!("/-/links/{id}/edit"));
        let reply = match button {
            "page" => chief.submit("/-/bulk", &[("link", id), ("action", "disable")]).await,
            "editor" => {
                chief
                    .submit(&editor, &[("url", "https://bad.example/phish"), ("disabled", "on")])
                    .await
            }
            "report" => chief.submit(&report, &[("disable", "yes")]).await,
            "ban" => self.server.admin.post("/api/v1/reports/a/ban", json!(null)).await,
            "block" => {
                chief.submit(&report, &[("block", "bad.example"), ("confirmed", "yes")]).await
            }
            _ => self.server.admin.patch("/api/v1/links/a", json!({ "disabled": true })).await,
        };
        assert!(reply.status < 400, "{button}: {}", reply.text);
    }

    async fn reports(&self) -> Value {
        self.server.admin.get("/api/v1/reports").await.json()["reports"].clone()
    }

    async fn remake(&self, slug: &str) -> u16 {
        self.owner
            .post("/api/v1/links", json!({ "url": "good.example", "slug": slug }))
            .await
            .status
    }
}

#[tokio::test]
async fn an_administrator_binds_the_owner_wherever_and_in_whichever_order_they_press() {
    let buttons: [&[&str]; 7] = [
        &["page"],
        &["editor"],
        &["api"],
        &["block"],
        &["block", "editor"],
        &["block", "report"],
        &["report", "block"],
    ];
    for buttons in buttons {
        let case = Case::new().await;
        for button in buttons {
            case.press(button).await;
        }
        let Case { server, owner, owners_browser, id, .. } = &case;
        owner.edit("a", json!({ "url": "worse.example" })).await;
        owner.patch("/api/v1/links/a", json!({ "disabled": false })).await.expect(403);
        owner.delete("/api/v1/links/a").await.expect(403);
        server.anonymous.visit("a").await.expect(410);
        assert_eq!(owner.link("a").await["banned"], true);

        let page = owners_browser.get(&format!("/-/links/{id}")).await.text;
        assert!(page.contains("An administrator disabled"));
        assert!(!page.contains("value=\"enable\"") && !page.contains("value=\"delete\""));
        let editor = owners_browser.get(&format!("/-/links/{id}/edit")).await.text;
        assert!(!editor.contains("id=\"disabled\""));
    }
}

#[tokio::test]
async fn an_administrator_who_only_saves_a_disabled_link_does_not_ban_it() {
    let case = Case::new().await;
    case.owner.edit("a", json!({ "disabled": true })).await;
    case.press("editor").await;
    assert_eq!(case.owner.link("a").await["banned"], false);
    case.press("page").await;
    assert_eq!(case.owner.link("a").await["banned"], true);
}

#[tokio::test]
async fn a_ban_outlives_deletion_on_every_code() {
    let case = Case::new().await;
    case.press("page").await;
    case.server.admin.delete("/api/v1/links/a").await.expect(204);
    assert_eq!(
        [case.remake("a").await, case.remake("FIRST").await, case.remake("b").await],
        [409, 409, 201]
    );
    case.owner.patch("/api/v1/links/b", json!({ "slug": "a" })).await.expect(409);
    case.server.admin.create(json!({ "url": "good.example", "slug": "a" })).await;
}

#[tokio::test]
async fn reports_outlive_deletion_and_follow_the_code() {
    let case = Case::new().await;
    case.owner.delete("/api/v1/links/a").await.expect(204);
    let report = &case.reports().await[0];
    assert_eq!(
        [&report["deleted"], &report["link"]["url"]],
        [&json!(true), &json!("https://bad.example/phish")]
    );
    assert!(case.chief.get("/-/admin/abuse").await.text.contains("Block bad.example"));

    assert_eq!(case.remake("a").await, 201);
    let report = &case.reports().await[0];
    assert_eq!([&report["deleted"], &report["reasons"]], [&json!(false), &json!(["spam"])]);
    assert_eq!(report["former_targets"], json!(["https://bad.example/phish"]));

    case.owner.delete("/api/v1/links/a").await.expect(204);
    case.server.admin.delete("/api/v1/reports/a").await.expect(204);
    assert_eq!(case.reports().await, json!([]));
}

#[tokio::test]
async fn a_link_that_its_owner_deleted_can_still_be_banned() {
    for button in ["report", "ban"] {
        let case = Case::new().await;
        case.owner.delete("/api/v1/links/a").await.expect(204);
        case.press(button).await;
        assert_eq!([case.remake("a").await, case.remake("first").await], [409, 409]);
    }
}

#[tokio::test]
async fn reports_follow_every_code_that_the_owner_takes_again_in_either_order() {
    for codes in [["first", "a"], ["a", "first"]] {
        let case = Case::new().await;
        case.owner.delete("/api/v1/links/a").await.expect(204);
        for code in codes {
            assert_eq!(case.remake(code).await, 201);
        }
        let reports = case.reports().await;
        assert_eq!(reports.as_array().unwrap().len(), 2);
        assert_eq!([&reports[0]["deleted"], &reports[1]["deleted"]], [false, false]);
    }
}

#[tokio::test]
async fn a_host_that_only_the_report_still_names_can_be_blocked_after_disabling() {
    let case = Case::new().await;
    case.owner.edit("a", json!({ "url": "good.example" })).await;
    case.press("report").await;
    assert!(case.chief.get("/-/admin/abuse").await.text.contains("Block bad.example"));
    case.press("block").await;
    assert_eq!(case.reports().await, json!([]));
}

#[tokio::test]
async fn blocking_says_first_what_it_will_stop_and_those_links_show_as_blocked() {
    let Case { server, chief, id, .. } = Case::new().await;
    let hidden = json!({ "url": "https://%62ad.example", "disabled": true });
    let harmless = |number| json!({ "url": format!("good.example/bad.example/{number}") });
    let links: Vec<_> = [hidden].into_iter().chain((0..5).map(harmless)).collect();
    server.admin.post("/api/v1/links/batch", json!({ "links": links })).await.expect(200);
    assert_eq!(server.admin.get("/api/v1/blocklist/bad.example").await.json()["links"], 2);
    let question = chief.submit("/-/admin/abuse", &[("host", "bad.example")]).await.expect(200);
    assert!(question.text.contains("stop working: 2."));
    server.anonymous.visit("a").await.expect(302);

    chief
        .submit("/-/admin/abuse", &[("host", "bad.example"), ("confirmed", "yes")])
        .await
        .expect(303);
    assert_eq!(server.admin.link("a").await["state"], "blocked");
    for page in ["/-/".into(), format!("/-/links/{id}")] {
        assert!(chief.get(&page).await.text.contains(">Blocked</span>"));
    }
    for (state, expected) in [("blocked", 2), ("active", 5), ("disabled", 0)] {
        let (mut count, mut cursor) = (0, Some(String::new()));
        while let Some(after) = cursor {
            let page = server
                .admin
                .get(&format!("/api/v1/links?state={state}&limit=1&cursor={after}"))
                .await
                .json();
            count += page["links"]
                .as_array()
                .unwrap()
                .iter()
                .inspect(|it| assert_eq!(it["state"], state))
                .count();
            cursor = page["next_cursor"].as_str().map(String::from);
        }
        assert_eq!(count, expected, "{state}");
    }
}

#[tokio::test]
async fn a_report_names_the_link_that_its_writer_would_have_reached() {
    let server = TestServer::with(&["--base-url", "https://sho.example"]).await;
    server.admin.add_domain("two.example").await;
    for domain in ["sho.example", "two.example"] {
        server.admin.create(json!({ "url": "bad.example", "slug": "fp", "forward_path": true, "domain": domain })).await;
    }
    let cases = [
        ("sho.example", "https://sho.example/fp/a/b?c", "sho"),
        ("sho.example", "www.two.example/FP。", "two"),
        ("sho.example", "<https://two.example/fp>", "two"),
        ("two.example", "fp", "two"),
        ("two.example", "/fp/a/b", "two"),
        ("two.example", "sho.example/fp", "sho"),
        ("old.example", "https://old.example/fp/a", "sho"),
    ];
    for (host, link, domain) in cases {
        server
            .anonymous
            .with("host", host)
            .submit("/-/report", &[("link", link), ("reason", "spam")])
            .await
            .expect(303);
        let reports = server.admin.get("/api/v1/reports").await.json();
        assert_eq!(
            reports["reports"][0]["link"]["short_url"],
            format!("https://{domain}.example/fp"),
            "{link}"
        );
        server.database.sql("DELETE FROM reports").await;
    }
}

#[tokio::test]
async fn a_ban_keeps_a_report_of_a_former_target_however_long_the_queue() {
    let case = Case::new().await;
    let others = Vec::from_iter((1..=100).map(|id| format!("({id}, -{id}, 0, 'spam', '')")));
    let insert = "INSERT INTO reports (link_id, id, at, reason, targets) VALUES";
    case.server.database.sql(&format!("{insert} {}", others.join(","))).await;
    case.owner.edit("a", json!({ "url": "good.example" })).await;
    case.press("report").await;
    assert_eq!(case.owner.link("a").await["banned"], true);
    assert_eq!(
        case.server.database.count(&format!("reports WHERE link_id = {}", case.id)).await,
        1
    );
}

#[tokio::test]
async fn a_bad_line_in_the_blocklist_box_is_named() {
    let server = TestServer::start().await;
    let browser = server.logged_in("chief", Role::Admin).await;
    for line in ["wor$e..example", "spam site", "example com"] {
        let hosts = format!("bad.example\r\n{line}");
        let reply = browser.submit("/-/admin/abuse", &[("host", &hosts)]).await.expect(422);
        assert!(reply.text.contains(&format!("“{line}” is not a host name")), "{line}");
    }
    assert_eq!(server.admin.get("/api/v1/blocklist").await.json()["hosts"], json!([]));
}
