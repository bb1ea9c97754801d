//! What is accepted from a provider and a browser, and what is not.

use axum::http::StatusCode;
use serde_json::json;
use snowlink::model::time::Time;

use super::{
    BY_DOMAIN, Site, assert_refused, flags,
    provider::{CLIENT, Provider, new_key},
};
use crate::support::{TestServer, eventually};

const INVALID: &str = "could not be accepted";
const STALE: &str = "took too long";

#[tokio::test]
async fn a_login_ends_where_it_was_going_but_never_on_another_site() {
    let site = Site::start(BY_DOMAIN).await;
    for (next, landing) in [("/-/tools", "/-/tools"), ("//elsewhere.example", "/-/")] {
        let (browser, callback) = site.leave(next, &json!({})).await;
        assert_eq!(browser.get(&callback).await.expect(303).location(), landing);
    }
}

#[tokio::test]
async fn a_token_with_a_wrong_claim_is_refused() {
    let site = Site::start(BY_DOMAIN).await;
    for claims in [
        json!({"iss": format!("{}/", site.provider.issuer)}),
        json!({"aud": "another"}),
        json!({"aud": null}),
        json!({"aud": [CLIENT, "another"]}),
        json!({"azp": "another"}),
        json!({"nonce": "another"}),
        json!({"nonce": null}),
        json!({"exp": Time::now().0 / 1000 - 1}),
        json!({"sub": ""}),
        json!({"sub": "a\0"}),
        json!({"sub": "a".repeat(256)}),
    ] {
        println!("{claims}");
        assert_refused(site.attempt(claims).await, INVALID);
    }
    assert_eq!(site.server.database.count("users").await, 0);
    site.log_in(json!({"azp": CLIENT})).await;
}

#[tokio::test]
async fn another_audience_is_accepted_once_it_is_trusted() {
    let site = Site::start(&[BY_DOMAIN, &["--oidc-trusted-audiences", "project"]].concat()).await;
    site.log_in(json!({"aud": [CLIENT, "project"]})).await;
    assert_refused(site.attempt(json!({"aud": "project"})).await, INVALID);
}

#[tokio::test]
async fn a_token_that_the_published_keys_did_not_sign_is_refused() {
    let site = Site::start(BY_DOMAIN).await;
    for key in [Some(new_key("first")), Some(new_key("unknown")), None] {
        site.provider.script().signing_key = key;
        assert_refused(site.attempt(json!({})).await, INVALID);
    }
}

#[tokio::test]
async fn keys_are_fetched_again_only_when_they_have_changed() {
    let site = Site::start(BY_DOMAIN).await;
    site.log_in(json!({})).await;
    site.log_in(json!({})).await;
    assert_eq!(site.provider.script().discoveries, 1);
    let key = new_key("second");
    site.provider.script().published_key = key.clone();
    site.provider.script().signing_key = Some(key);
    site.log_in(json!({})).await;
}

#[tokio::test]
async fn metadata_fetched_for_a_new_key_serves_the_rest_of_that_login() {
    let site = Site::start(&["--oidc-allowed-groups", "staff"]).await;
    let issuer = &site.provider.issuer;
    site.provider.script().metadata["userinfo_endpoint"] = format!("{issuer}/gone").into();
    let (browser, callback) = site.leave("", &json!({})).await;
    {
        let mut script = site.provider.script();
        script.published_key = new_key("second");
        script.signing_key = Some(script.published_key.clone());
        script.metadata["userinfo_endpoint"] = format!("{issuer}/userinfo").into();
        script.userinfo = Some(json!({"sub": "1", "groups": ["staff"]}));
    }
    browser.get(&callback).await.expect(303);
}

#[tokio::test]
async fn a_callback_works_once_and_only_in_the_browser_that_left() {
    let site = Site::start(BY_DOMAIN).await;
    let (browser, callback) = site.leave("", &json!({})).await;
    let (other, others_callback) = site.leave("", &json!({})).await;
    let (code, _) = callback.split_once('&').unwrap();

    assert_refused(site.server.anonymous.get(&callback).await, STALE);
    assert_refused(other.get(&callback).await, STALE);
    assert_refused(browser.with("cookie", "snowlink_sso=AAAA").get(&callback).await, STALE);
    assert_refused(browser.get(&format!("{callback}x")).await, STALE);
    assert_refused(browser.get(code).await, STALE);
    assert_refused(browser.get(&format!("{callback}&iss=https://other.example")).await, INVALID);

    browser.get(&format!("{callback}&iss={}", site.provider.issuer)).await.expect(303);
    assert_refused(browser.get(&callback).await, INVALID);

    // With its own state but another's code, a browser lacks the PKCE verifier.
    let (third, thirds_callback) = site.leave("", &json!({})).await;
    let (code, _) = others_callback.split_once('&').unwrap();
    let (_, state) = thirds_callback.split_once('&').unwrap();
    assert_refused(third.get(&format!("{code}&{state}")).await, INVALID);
}

#[tokio::test]
async fn a_login_that_the_provider_denies_says_so() {
    let site = Site::start(BY_DOMAIN).await;
    let (browser, callback) = site.leave("", &json!({})).await;
    let denied = callback.replace("code=", "error=access_denied&error_description=");
    assert_refused(browser.get(&denied).await, "cancelled");
}

#[tokio::test]
async fn an_overloaded_provider_is_an_outage_and_not_a_refusal() {
    let site = Site::start(BY_DOMAIN).await;
    for (error, status) in
        [("server_error", 503), ("temporarily_unavailable", 503), ("invalid_scope", 403)]
    {
        let (browser, callback) = site.leave("", &json!({})).await;
        let failed = callback.replace("code=", &format!("error={error}&error_description="));
        browser.get(&failed).await.expect(status);
    }
    site.provider.script().token_failure = Some(StatusCode::TOO_MANY_REQUESTS);
    site.attempt(json!({})).await.expect(503);
}

#[tokio::test]
async fn a_failed_login_spends_its_ticket_but_another_windows_callback_does_not() {
    let site = Site::start(BY_DOMAIN).await;
    let (_, earlier_callback) = site.leave("", &json!({})).await;
    let (browser, callback) = site.leave("", &json!({})).await;
    assert_eq!(browser.get(&earlier_callback).await.expect(403).header("set-cookie"), "");

    site.provider.script().token_failure = Some(StatusCode::BAD_GATEWAY);
    let failed = browser.get(&callback).await.expect(503);
    assert_eq!(failed.cookie(), "snowlink_sso=");
}

#[tokio::test]
async fn a_login_may_end_on_another_node() {
    let rules = [BY_DOMAIN, &["--base-url", "https://short.example/go"]].concat();
    let site = Site::start(&rules).await;
    let other = TestServer::on(site.server.database.clone(), &flags(&site.provider, &rules)).await;
    let (mut browser, callback) = site.leave("", &json!({})).await;
    assert!(callback.starts_with("/go/-/sso/callback?"), "{callback}");
    browser.origin = other.anonymous.origin.clone();
    assert_eq!(browser.get(&callback).await.expect(303).location(), "/go/-/");
}

#[tokio::test]
async fn the_secret_goes_in_the_body_if_the_provider_takes_it_only_there() {
    let site = Site::start(BY_DOMAIN).await;
    site.provider.script().metadata["token_endpoint_auth_methods_supported"] =
        json!(["client_secret_post"]);
    site.log_in(json!({})).await;
}

#[tokio::test]
async fn a_provider_that_is_down_stops_only_single_sign_on() {
    let provider = Provider::start().await;
    provider.script().is_down = true;
    let site = Site { server: TestServer::with(&flags(&provider, BY_DOMAIN)).await, provider };
    assert_eq!(site.provider.script().discoveries, 0);

    let visitor = &site.server.anonymous;
    assert!(visitor.get("/-/sso/start").await.expect(503).text.contains("login provider"));
    let code = site.server.admin.create(json!({"url": "https://example.com/"})).await;
    visitor.visit(&code).await.expect(302);

    site.provider.script().is_down = false;
    eventually("it is found", async || visitor.get("/-/sso/start").await.status == 303).await;
    site.log_in(json!({})).await;
}

#[tokio::test]
async fn metadata_that_cannot_be_trusted_is_not_used() {
    for (field, value) in [
        ("issuer", "https://other.example".to_owned()),
        ("authorization_endpoint", "http://other.example/authorize".to_owned()),
        ("padding", "a".repeat(2 << 20)),
    ] {
        let site = Site::start(BY_DOMAIN).await;
        site.provider.script().metadata[field] = value.into();
        site.server.anonymous.get("/-/sso/start").await.expect(503);
    }
}
