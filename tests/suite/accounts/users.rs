//! The Users page, a user's page, and invitations.

use serde_json::json;
use snowlink::model::account::{Role, Scope, User};

use super::{CONFIRMED, is_logged_in, page_of};
use crate::support::{Client, PASSWORD, TestServer, between, path_of};

struct Team {
    server: TestServer,
    chief: User,
    /// The chief's.
    browser: Client,
    /// Has the links `a` and `b`.
    leaver: User,
}

impl Team {
    async fn new() -> Self {
        let server = TestServer::start().await;
        let chief = server.user("chief", Role::Admin).await;
        let leaver = server.user("leaver & co", Role::Member).await;
        let key = server.client(Scope::Write, Some(&leaver)).await;
        for slug in ["a", "b"] {
            key.create(json!({ "url": "example.com", "slug": slug })).await;
        }
        Self { browser: server.browser(&chief).await, server, chief, leaver }
    }

    async fn owner(&self) -> String {
        self.server.admin.link("b").await["owner"].as_str().unwrap().into()
    }

    async fn leavers_row(&self) -> String {
        let page = self.browser.get("/-/admin/users").await.expect(200).text;
        between(&page, ">leaver &#38; co</a>", "</tr>").into()
    }
}

#[tokio::test]
async fn the_list_shows_each_users_links_last_login_and_kind_of_login() {
    let team = Team::new().await;
    let row = team.leavers_row().await;
    for part in ["/-/?owner=leaver%20%26%20co\">2<", "None recorded", "Password"] {
        assert!(row.contains(part), "{part} in {row}");
    }
    team.server.anonymous.log_in("leaver & co", PASSWORD).await.expect(303);
    assert!(!team.leavers_row().await.contains("None recorded"));
}

#[tokio::test]
async fn handing_all_links_over_asks_first() {
    let team = Team::new().await;
    let (path, action) = (page_of(&team.leaver), ("action", "hand-over"));
    for heir in ["", "nobody", "leaver & co"] {
        let refused = team.browser.submit(&path, &[action, ("heir", heir), CONFIRMED]).await;
        assert!(refused.expect(422).text.contains("Choose another user"));
    }
    let question = team.browser.submit(&path, &[action, ("heir", "chief")]).await.expect(200);
    assert!(question.text.contains("All their links go to chief."));
    assert_eq!(team.owner().await, "leaver & co");
    team.browser.submit(&path, &[action, ("heir", "chief"), CONFIRMED]).await.expect(303);
    assert_eq!(team.owner().await, "chief");
    assert!(!team.browser.get(&path).await.text.contains("hand-over"));
}

#[tokio::test]
async fn disabling_offers_to_hand_over_and_does_nothing_if_that_cannot_be() {
    let team = Team::new().await;
    let (path, action) = (page_of(&team.leaver), ("action", "disable"));
    let leaver = team.server.browser(&team.leaver).await;
    assert!(team.browser.get(&path).await.text.contains("name=\"successor\""));
    team.browser.submit(&path, &[action, ("successor", "nobody"), CONFIRMED]).await.expect(422);
    team.browser.submit(&path, &[action, ("successor", "chief")]).await.expect(200);
    assert!(is_logged_in(&leaver).await);
    team.browser.submit(&path, &[action, ("successor", "chief"), CONFIRMED]).await.expect(303);
    assert!(!is_logged_in(&leaver).await);
    assert_eq!(team.owner().await, "chief");
    team.browser.submit(&path, &[("action", "enable")]).await.expect(303);
    team.server.anonymous.log_in("leaver & co", PASSWORD).await.expect(303);
}

#[tokio::test]
async fn a_hand_over_that_is_refused_after_disabling_says_which_half_was_done() {
    let team = Team::new().await;
    for owner in ["chief", "leaver & co"] {
        let link = json!({ "url": "example.com", "owner": owner, "external_id": "order-7" });
        team.server.admin.create(link).await;
    }
    let fields = [("action", "disable"), ("successor", "chief"), CONFIRMED];
    let page = team.browser.submit(&page_of(&team.leaver), &fields).await.expect(409).text;
    assert!(page.contains("is disabled, but still has links") && page.contains("order-7"));
}

#[tokio::test]
async fn disabling_or_demoting_yourself_asks_first_and_the_only_administrator_is_offered_neither() {
    let team = Team::new().await;
    let path = page_of(&team.chief);
    let page = team.browser.get(&path).await.text;
    assert!(!page.contains("value=\"disable\"") && !page.contains("name=\"role\""));
    team.server.user("deputy", Role::Admin).await;
    for (change, loss) in [
        (("role", "viewer"), "You lose the Admin pages"),
        (("action", "disable"), "logged out at once"),
    ] {
        assert!(team.browser.submit(&path, &[change]).await.expect(200).text.contains(loss));
        team.browser.get(&path).await.expect(200);
    }
    let done = team.browser.submit(&path, &[("action", "disable"), CONFIRMED]).await;
    assert_eq!(done.location(), "/-/login");
    assert!(!is_logged_in(&team.browser).await);
}

#[tokio::test]
async fn an_invitation_carries_its_note_names_its_role_and_is_revoked_after_a_question() {
    let Team { server, browser, .. } = Team::new().await;
    let invite =
        async |note| browser.submit("/-/admin/users", &[("role", "viewer"), ("note", note)]).await;
    let long = "x".repeat(201);
    assert!(invite(&long).await.expect(422).text.contains(&long));
    let page = invite("For the <agency>").await.expect(200).text;
    assert!(page.contains("makes them a viewer") && page.contains("For the &#60;agency&#62;"));
    let link = path_of(between(&page, "data-copy=\"", "\""));
    let welcome = server.anonymous.get(link).await.expect(200).text;
    assert!(welcome.contains("For the &#60;agency&#62;") && welcome.contains("Viewer"));

    let revoke = format!("/-/admin/invitations/{}", between(&page, "/-/admin/invitations/", "\""));
    assert!(browser.submit(&revoke, &[]).await.expect(200).text.contains("agency"));
    server.anonymous.get(link).await.expect(200);
    browser.submit(&revoke, &[CONFIRMED]).await.expect(303);
    server.anonymous.get(link).await.expect(410);
}

#[tokio::test]
async fn the_abuse_page_names_a_reported_links_owner() {
    let Team { server, browser, .. } = Team::new().await;
    server.anonymous.submit("/-/report", &[("link", "a"), ("reason", "spam")]).await;
    assert!(browser.get("/-/admin/abuse").await.text.contains("Owner</span> leaver &#38; co"));
}
