//! Rules through Shlink's API.

use serde_json::{Value, json};
use snowlink::model::{
    account::Scope,
    click::client::{Browser, Device, System},
};

use super::{invalid, read, shlink};
use crate::support::{Client, TestServer};

const RULES: &str = "/short-urls/a/redirect-rules";
const OTHER: &str = "https://example.com/other";

async fn server_with_link() -> (TestServer, Client) {
    let server = TestServer::start().await;
    server.admin.create(json!({"url": "https://example.com/", "slug": "a"})).await;
    let client = shlink(&server, Scope::Write, None).await;
    (server, client)
}

fn one_rule(conditions: &[(&str, Option<&str>, &str)]) -> Value {
    let condition = |it: &(_, _, _)| json!({"type": it.0, "matchKey": it.1, "matchValue": it.2});
    let conditions: Vec<_> = conditions.iter().map(condition).collect();
    json!({"redirectRules": [{"longUrl": OTHER, "conditions": conditions}]})
}

#[tokio::test]
async fn shlinks_conditions_steer_visitors() {
    let (server, client) = server_with_link().await;
    let rule = one_rule(&[
        ("device", None, "windows"),
        ("device", None, "desktop"),
        ("browser", None, "chrome"),
        ("language", None, "pt_BR"),
        ("ip-address", None, "127.0.*.*"),
        ("after-date", None, "2020-01-01T00:00:00+02:00"),
        ("valueless-query-param", Some("go"), ""),
    ]);
    let saved = client.post(RULES, rule).await.expect(200).json();
    assert_eq!(saved["defaultLongUrl"], "https://example.com/");
    assert_eq!(saved["redirectRules"][0]["priority"], 1);
    assert_eq!(read(&client, "/short-urls/a").await["hasRedirectRules"], true);

    let visitor = server.anonymous.with("accept-language", "pt-BR");
    assert_eq!(visitor.visit("a?go").await.location(), OTHER);
    assert_eq!(visitor.visit("a?go=1").await.location(), "https://example.com/");
    assert_eq!(server.anonymous.visit("a?go").await.location(), "https://example.com/");
}

#[tokio::test]
async fn saving_the_rules_as_they_were_read_changes_nothing() {
    let (server, client) = server_with_link().await;
    let mut conditions = vec![
        json!({"language": "es", "country": "MX", "network": "192.0.2.0/24", "query": "a=b=c"}),
        json!({"network": "2001:db8::1", "query": "a", "device": "other", "system": "Other"}),
        json!({"after": "2027-01-01T00:00:00.250Z", "before": "2028-01-01T00:00:00Z", "query": "a="}),
    ];
    conditions.extend(Device::ALL.iter().map(|it| json!({"device": it})));
    conditions.extend(System::ALL.iter().map(|it| json!({"system": it})));
    conditions.extend(Browser::ALL.iter().map(|it| json!({"browser": it})));
    let rules: Vec<_> = conditions.iter().map(|when| json!({"when": when, "url": OTHER})).collect();
    let before = server.admin.patch("/api/v1/links/a", json!({"rules": rules})).await.expect(200);

    client.post(RULES, read(&client, RULES).await).await.expect(200);
    assert_eq!(server.admin.link("a").await, before.json());
}

#[tokio::test]
async fn a_condition_that_cannot_be_expressed_is_refused_and_the_old_rules_stay() {
    let (_server, client) = server_with_link().await;
    let first = ("language", None, "es");
    let before = client.post(RULES, one_rule(&[first])).await.expect(200).json();
    for second in [
        ("geolocation-city-name", None, "Madrid"),
        ("browser", None, "android_browser"),
        ("device", None, "watch"),
        ("ip-address", None, "192.*.2.1"),
        ("query-param", Some("a=b"), "c"),
        ("any-value-query-param", None, ""),
        ("language", None, "fr"),
    ] {
        let reply = client.post(RULES, one_rule(&[first, second])).await;
        invalid(reply, "redirectRules[0].conditions[1]");
    }
    invalid(client.post(RULES, one_rule(&[])).await, "redirectRules[0].conditions");
    invalid(client.post(RULES, json!({"rules": []})).await, "redirectRules");
    assert_eq!(read(&client, RULES).await, before);
}
