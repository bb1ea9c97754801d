//! The daily question to the provider, about each person who has signed on.

use reqwest::StatusCode;
use serde_json::{Value, json};
use snowlink::model::{
    account::{Caller, Role, Scope},
    time::{DAY, Time},
};

use super::{BY_GROUP, Site, flags};
use crate::support::{Client, Reply, TestServer, eventually};

/// A site with an administrator who has signed on: their login, and a key of theirs.
async fn signed_on(scopes: &[&str]) -> (Site, Reply, Client) {
    let site = Site::start(BY_GROUP).await;
    site.provider.script().metadata["scopes_supported"] = json!(scopes);
    let login = site.attempt(json!({"groups": ["owners"]})).await.expect(303);
    let key = site.server.client(Scope::Admin, site.user_of(&login).await.as_ref()).await;
    (site, login, key)
}

impl Site {
    async fn a_day_passes(&self) {
        self.server
            .database
            .sql(&format!("UPDATE identities SET check_at = check_at - {DAY}"))
            .await;
    }

    async fn recheck_a_day_later(&self) -> snowlink::Result<()> {
        self.a_day_passes().await;
        self.server.app.sso.recheck().await
    }

    fn change_groups(&self, groups: Value) {
        self.provider.script().renewals.values_mut().for_each(|it| it["groups"] = groups.clone());
    }
}

#[tokio::test]
async fn somebody_who_is_removed_loses_their_logins_and_keys_until_they_are_back() {
    let (site, login, key) = signed_on(&["offline_access"]).await;
    for _ in 0..3 {
        site.recheck_a_day_later().await.unwrap();
        assert!(site.user_of(&login).await.is_some());
    }
    key.get("/api/v1/links").await.expect(200);

    site.provider.script().renewals.clear();
    site.recheck_a_day_later().await.unwrap();
    assert!(site.user_of(&login).await.is_none());
    key.get("/api/v1/links").await.expect(401);
    assert!(site.server.database.run(&["user", "list"]).await.ok().contains("refused"));

    site.log_in(json!({"groups": ["owners"]})).await;
    key.get("/api/v1/links").await.expect(200);
}

#[tokio::test]
async fn the_rules_are_applied_to_what_the_provider_says_now() {
    let (site, login, key) = signed_on(&["offline_access"]).await;
    site.change_groups(json!(["staff"]));
    site.recheck_a_day_later().await.unwrap();
    let user = site.user_of(&login).await.unwrap();
    assert_eq!(user.role, Role::Member);

    site.change_groups(json!([]));
    site.recheck_a_day_later().await.unwrap();
    assert!(site.user_of(&login).await.is_none());
    key.get("/api/v1/links").await.expect(401);
    site.server.app.accounts.set_disabled(&Caller::operator(), user.id, false).await.unwrap();
    key.get("/api/v1/links").await.expect(200);
}

#[tokio::test]
async fn a_provider_that_fails_or_a_lapsed_client_secret_takes_nothing_away() {
    let (site, login, key) = signed_on(&["offline_access"]).await;
    site.provider.script().token_failure = Some(StatusCode::BAD_GATEWAY);
    site.recheck_a_day_later().await.unwrap_err();
    site.provider.script().token_failure = None;
    site.provider.script().renewal_error = Some("invalid_client");
    site.recheck_a_day_later().await.unwrap_err();
    let soon = format!("identities WHERE check_at < {}", Time::now().plus(DAY / 24).0);
    assert_eq!(site.server.database.count(&soon).await, 1);

    site.provider.script().renewal_error = None;
    site.recheck_a_day_later().await.unwrap();
    assert!(site.user_of(&login).await.is_some());
    key.get("/api/v1/links").await.expect(200);
}

#[tokio::test]
async fn nodes_never_spend_one_refresh_token_twice() {
    let (site, login, _) = signed_on(&["offline_access"]).await;
    let other =
        TestServer::on(site.server.database.clone(), &flags(&site.provider, BY_GROUP)).await;
    for _ in 0..5 {
        site.a_day_passes().await;
        tokio::try_join!(site.server.app.sso.recheck(), other.app.sso.recheck()).unwrap();
        // The check that a node makes at its start may have been first, and still be under way.
        let claimed = format!("identities WHERE check_at < {}", Time::now().plus(DAY / 2).0);
        eventually("the check ends", async || site.server.database.count(&claimed).await == 0)
            .await;
    }
    assert!(site.user_of(&login).await.is_some());
}

#[tokio::test]
async fn without_offline_access_a_login_lasts_a_day() {
    let (site, login, key) = signed_on(&["openid"]).await;
    site.server.app.sso.recheck().await.unwrap();
    assert!(site.user_of(&login).await.is_some());
    site.recheck_a_day_later().await.unwrap();
    assert!(site.user_of(&login).await.is_none());
    key.get("/api/v1/links").await.expect(200);
}

#[tokio::test]
async fn a_client_that_may_not_have_offline_access_signs_on_without() {
    let (site, ..) = signed_on(&["offline_access"]).await;
    let (browser, callback) = site.leave("/-/keys", &json!({})).await;
    let again = browser.get(&format!("{callback}&error=invalid_scope")).await.expect(303);
    assert!(!again.location().contains("offline_access"));
    let callback = site.provider.authorize(again.location(), &json!({"groups": ["staff"]}));
    let browser = browser.with("cookie", again.cookie());
    browser.get(&format!("{callback}&error=invalid_scope")).await.expect(403);
    assert_eq!(browser.get(&callback).await.expect(303).location(), "/-/keys");
}
