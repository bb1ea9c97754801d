//! Who is admitted, to which account, and in which role.

use futures_util::future::join_all;
use serde_json::json;
use snowlink::model::account::{Caller, Role, Scope};

use super::{BY_DOMAIN, BY_GROUP, Site, assert_refused};
use crate::support::PASSWORD;

const NOT_ADMITTED: &str = "may not use this server";

#[tokio::test]
async fn an_account_follows_the_subject_and_not_the_email() {
    let site = Site::start(BY_DOMAIN).await;
    let first = site.log_in(json!({})).await;
    assert_eq!((&*first.name, first.role), ("member@example.com", Role::Member));
    assert_eq!(site.log_in(json!({"email": "renamed@example.com"})).await.id, first.id);
    assert_ne!(site.log_in(json!({"sub": "2"})).await.id, first.id);
}

#[tokio::test]
async fn an_existing_account_is_never_taken_over_by_its_name() {
    let site = Site::start(BY_DOMAIN).await;
    let owner = site.server.user("Member@example.com", Role::Admin).await;
    let newcomer = site.log_in(json!({})).await;
    assert_ne!(newcomer.id, owner.id);
    assert_eq!(newcomer.role, Role::Member);
    assert!(newcomer.name.starts_with("member@example.com-"), "{}", newcomer.name);
}

#[tokio::test]
async fn first_logins_at_once_make_one_account() {
    let site = Site::start(BY_DOMAIN).await;
    join_all((0..6).map(|_| site.log_in(json!({})))).await;
    assert_eq!(site.server.database.count("users").await, 1);
}

#[tokio::test]
async fn only_a_verified_address_at_exactly_an_allowed_domain_admits() {
    let site = Site::start(BY_DOMAIN).await;
    // Its flag must not vouch for the token's address.
    site.provider.script().userinfo =
        Some(json!({"sub": "1", "email": "member@outside.example", "email_verified": true}));
    for claims in [
        json!({"email_verified": false}),
        json!({"email_verified": "false"}),
        json!({"email_verified": null}),
        json!({"email": null}),
        json!({"email": "example.com"}),
        json!({"email": "member@notexample.com"}),
        json!({"email": "member@sub.example.com"}),
        json!({"email": "member@example.com.outside.example"}),
        json!({"email": "\"member@example.com\"@outside.example"}),
    ] {
        println!("{claims}");
        assert_refused(site.attempt(claims).await, NOT_ADMITTED);
    }
    assert_eq!(site.server.database.count("users").await, 0);
    site.log_in(json!({"email": "Member@EXAMPLE.COM", "email_verified": "true"})).await;
}

#[tokio::test]
async fn groups_are_checked_again_at_each_login() {
    let site = Site::start(BY_GROUP).await;
    let owner = site.log_in(json!({"groups": ["owners"]})).await;
    assert_eq!(owner.role, Role::Admin);
    let key = site.server.client(Scope::Admin, Some(&owner)).await;
    key.get("/api/v1/webhooks").await.expect(200);

    assert_eq!(site.log_in(json!({"groups": "staff"})).await.role, Role::Member);
    key.get("/api/v1/webhooks").await.expect(403);

    let login = site.attempt(json!({"groups": ["staff", "owners"]})).await;
    assert_eq!(site.user_of(&login).await.unwrap().role, Role::Admin);
    assert_refused(site.attempt(json!({"groups": ["Staff"]})).await, NOT_ADMITTED);
    assert!(site.user_of(&login).await.is_none());
    key.get("/api/v1/links").await.expect(401);
}

#[tokio::test]
async fn without_an_administrator_group_roles_are_left_as_they_were_set() {
    let site = Site::start(&[BY_DOMAIN, &["--oidc-role", "viewer"]].concat()).await;
    let user = site.log_in(json!({})).await;
    assert_eq!(user.role, Role::Viewer);
    site.server.app.accounts.set_role(&Caller::operator(), user.id, Role::Admin).await.unwrap();
    assert_eq!(site.log_in(json!({})).await.role, Role::Admin);
}

#[tokio::test]
async fn groups_may_come_from_userinfo_about_the_same_subject() {
    let site = Site::start(BY_GROUP).await;
    site.provider.script().userinfo = Some(json!({"sub": "1", "groups": ["owners"]}));
    let login = site.attempt(json!({})).await;
    assert_refused(site.attempt(json!({"sub": "2"})).await, "could not be accepted");

    site.provider.script().userinfo = None;
    site.attempt(json!({})).await.expect(503);
    assert_eq!(site.user_of(&login).await.unwrap().role, Role::Admin);
}

#[tokio::test]
async fn the_groups_claim_may_be_nested_or_a_url() {
    for (name, claims) in [
        ("realm.roles", json!({"realm": {"roles": ["staff"]}})),
        ("https://example.com/roles", json!({"https://example.com/roles": ["staff"]})),
    ] {
        let site = Site::start(&[BY_GROUP, &["--oidc-groups-claim", name]].concat()).await;
        site.log_in(claims).await;
        assert_refused(site.attempt(json!({"groups": ["staff"]})).await, NOT_ADMITTED);
    }
}

#[tokio::test]
async fn a_user_is_never_named_after_an_unverified_address_or_unfit_text() {
    let site = Site::start(BY_GROUP).await;
    let person = |subject, name| json!({"sub": subject, "groups": ["staff"], "email_verified": false, "preferred_username": name});
    assert_eq!(site.log_in(person("1", "member")).await.name, "member");
    assert_eq!(site.log_in(person("2", "two\nlines")).await.name, "user");
}

#[tokio::test]
async fn a_disabled_user_stays_out() {
    let site = Site::start(BY_DOMAIN).await;
    let user = site.log_in(json!({})).await;
    site.server.app.accounts.set_disabled(&Caller::operator(), user.id, true).await.unwrap();
    assert_refused(site.attempt(json!({})).await, "disabled");
}

#[tokio::test]
async fn passwords_can_be_turned_off() {
    let site = Site::start(&[BY_DOMAIN, &["--password-login", "false"]].concat()).await;
    site.server.user("owner", Role::Admin).await;
    let visitor = &site.server.anonymous;
    let page = visitor.get("/-/login").await.expect(200).text;
    assert!(page.contains("/-/sso/start") && !page.contains("type=\"password\""), "{page}");
    let fields = [("name", "owner"), ("password", PASSWORD)];
    assert_refused(visitor.submit("/-/login", &fields).await, "turned off");
    site.log_in(json!({})).await;
}

#[tokio::test]
async fn entra_id_vouches_for_an_address_by_its_domain() {
    let site = Site::start(BY_DOMAIN).await;
    let claims = |flag| json!({"email_verified": null, "xms_edov": flag});
    assert_refused(site.attempt(claims(false)).await, NOT_ADMITTED);
    assert_eq!(site.log_in(claims(true)).await.name, "member@example.com");
}

#[tokio::test]
async fn too_many_groups_to_list_are_not_taken_for_none() {
    let site = Site::start(&[BY_DOMAIN, BY_GROUP].concat()).await;
    let login = site.attempt(json!({"groups": ["owners"]})).await;
    let source = json!({"src1": {"endpoint": format!("{}/groups", site.provider.issuer)}});
    let pointer = json!({"_claim_names": {"groups": "src1"}, "_claim_sources": source});
    for mut overage in [pointer, json!({"hasgroups": true})] {
        assert_eq!(site.log_in(overage.clone()).await.role, Role::Admin);
        overage["email_verified"] = false.into();
        assert_refused(site.attempt(overage.clone()).await, "did not list your groups");
        assert_eq!(site.user_of(&login).await.unwrap().role, Role::Admin);
    }
    site.provider.script().userinfo = Some(json!({"sub": "2"}));
    assert_eq!(site.log_in(json!({"sub": "2", "hasgroups": true})).await.role, Role::Member);
}

#[tokio::test]
async fn a_sign_on_from_a_second_domain_begins_at_the_base_url() {
    let site = Site::start(BY_DOMAIN).await;
    site.server.admin.add_domain("two.example").await;
    let start = format!("{}/-/sso/start?next=%2F-%2Fkeys", site.server.app.base_url);
    let second = site.server.anonymous.with("host", "two.example");
    assert!(second.get("/-/login?next=/-/keys").await.text.contains(&start));
    let moved = second.get("/-/sso/start?next=/-/keys").await.expect(303);
    assert_eq!((moved.location(), moved.cookie()), (&*start, ""));
}

#[tokio::test]
async fn the_users_page_says_who_signs_on_and_whose_role_the_provider_decides() {
    for (rules, decides) in [(BY_GROUP, true), (BY_DOMAIN, false)] {
        let site = Site::start(rules).await;
        let chief = site.server.logged_in("chief", Role::Admin).await;
        let user = site.log_in(json!({"groups": ["staff"]})).await;
        let page = chief.get(&format!("/-/admin/users/{}", user.id)).await.expect(200).text;
        assert!(page.contains("Single sign-on") && !page.contains("reset-password"));
        assert_eq!(page.contains("Set by the provider"), decides);
        assert_eq!(page.contains(r#"<option value="admin""#), !decides);
    }
}

#[tokio::test]
async fn a_sign_on_needs_a_second_step_if_the_user_has_one_or_everybody_must() {
    for (rule, has_one, needs_one) in
        [("true", false, true), ("passwords", false, false), ("false", true, true)]
    {
        let site = Site::start(&[BY_DOMAIN, &["--require-two-step", rule]].concat()).await;
        site.attempt(json!({})).await.expect(303);
        if has_one {
            site.server
                .database
                .sql("UPDATE users SET totp_secret = (SELECT key_hash FROM api_keys)")
                .await;
        }
        let reply = site.attempt(json!({})).await.expect(303);
        assert_eq!(reply.location().starts_with("/-/login/code"), needs_one, "{rule}");
        assert_eq!(reply.cookie().starts_with("snowlink_session="), !needs_one, "{rule}");
    }
}
