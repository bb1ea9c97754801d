//! A user with a password connects their sign-on to their own account.

use serde_json::{Value, json};
use snowlink::model::account::{Caller, Role, User};

use super::{BY_DOMAIN, BY_GROUP, Site, assert_refused};
use crate::support::{PASSWORD, Reply};

impl Site {
    /// Begins in one user's login, and comes back in another's or in the same.
    async fn connect_across(&self, from: &User, to: &User, claims: Value) -> Reply {
        let accounts = &self.server.app.accounts;
        let mut cookie =
            format!("snowlink_session={}", accounts.start_session(from).await.unwrap());
        let start =
            self.server.anonymous.with("cookie", &cookie).submit("/-/account/sso", &[]).await;
        if to.id != from.id {
            cookie = format!("snowlink_session={}", accounts.start_session(to).await.unwrap());
        }
        let browser = self.server.anonymous.with("cookie", format!("{cookie}; {}", start.cookie()));
        browser.get(&self.provider.authorize(start.location(), &claims)).await
    }

    async fn connect(&self, user: &User, claims: Value) -> Reply {
        self.connect_across(user, user, claims).await
    }
}

#[tokio::test]
async fn a_connected_sign_on_leads_to_the_account_which_then_depends_on_the_provider() {
    let site = Site::start(BY_DOMAIN).await;
    let user = site.server.user("member", Role::Viewer).await;
    let page = async || site.server.browser(&user).await.get("/-/account").await.text;
    assert!(page().await.contains("Connect single sign-on"));
    for _ in 0..2 {
        let done = site.connect(&user, json!({})).await.expect(303);
        assert_eq!(done.location(), "/-/account?done=connected");
    }
    assert!(page().await.contains("Your sign-on leads to this account"));
    let same = site.log_in(json!({})).await;
    assert_eq!((same.id, &*same.name, same.role), (user.id, "member", Role::Viewer));
    site.connect(&user, json!({"sub": "2"})).await.expect(409);

    let fields = [("name", "member"), ("password", PASSWORD)];
    site.server.anonymous.submit("/-/login", &fields).await.expect(303);
    site.attempt(json!({"email": "member@outside.example"})).await.expect(403);
    site.server.anonymous.submit("/-/login", &fields).await.expect(403);
}

#[tokio::test]
async fn a_sign_on_is_taken_only_from_an_account_that_is_disabled() {
    let site = Site::start(BY_DOMAIN).await;
    let (user, second) =
        (site.server.user("member", Role::Member).await, site.log_in(json!({})).await);
    assert!(site.connect(&user, json!({})).await.expect(409).text.contains(&second.name));
    site.server.app.accounts.set_disabled(&Caller::operator(), second.id, true).await.unwrap();
    site.connect(&user, json!({})).await.expect(303);
    assert_eq!(site.log_in(json!({})).await.id, user.id);
}

#[tokio::test]
async fn nothing_is_connected_for_another_login_a_stranger_or_at_the_cost_of_the_role() {
    let site = Site::start(BY_GROUP).await;
    let owner = site.server.user("owner", Role::Admin).await;
    let member = site.server.user("member", Role::Member).await;
    let planted = site.connect_across(&member, &owner, json!({"groups": ["owners"]})).await;
    assert_refused(planted, "another window");
    assert_refused(site.connect(&member, json!({"groups": []})).await, "may not use");
    site.connect(&owner, json!({"groups": ["staff"]})).await.expect(409);
    let elsewhere = site.server.browser(&owner).await.with("sec-fetch-site", "cross-site");
    elsewhere.submit("/-/account/sso", &[]).await.expect(403);
    assert_eq!(site.server.database.count("identities").await, 0);
}
