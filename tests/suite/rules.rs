//! Rules and A/B splits.

use serde_json::{Value, json};

use crate::statistics::rows;
use crate::support::TestServer;

const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 \
    (KHTML, like Gecko) Version/26.0 Mobile/15E148 Safari/604.1";
const FIREFOX: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:146.0) Gecko/20100101 Firefox/146.0";

fn rule(when: Value, name: &str) -> Value {
    json!({ "when": when, "url": format!("https://example.com/{name}") })
}

async fn behind_proxy() -> TestServer {
    TestServer::with(&["--trusted-proxies", "127.0.0.1", "--country-header", "cf-ipcountry"]).await
}

#[tokio::test]
async fn the_first_rule_whose_conditions_all_hold_wins() {
    let server = behind_proxy().await;
    let rules = [
        rule(json!({ "before": "2020-01-01T00:00:00Z" }), "past"),
        rule(json!({ "after": "2999-01-01T00:00:00Z" }), "future"),
        rule(json!({ "device": "mobile", "country": "de" }), "mobile-de"),
        rule(json!({ "os": "ios" }), "ios"),
        rule(json!({ "browser": "firefox" }), "firefox"),
        rule(json!({ "query": "ref=a b" }), "ref"),
        rule(json!({ "query": "debug" }), "debug"),
        rule(json!({ "network": "192.0.2.0/24" }), "office"),
        rule(json!({ "language": "en" }), "en"),
        rule(json!({ "language": "pt-BR" }), "pt-br"),
        rule(json!({ "language": "es", "after": "2020-01-01T00:00:00Z" }), "es"),
    ];
    let code = server
        .admin
        .create(json!({ "url": "example.com/default", "rules": rules, "redirect_status": 301 }))
        .await;
    let with = |name, value| server.anonymous.with(name, value);
    let visits = [
        (with("user-agent", IPHONE).with("cf-ipcountry", "DE"), "", "mobile-de"),
        (with("user-agent", IPHONE), "", "ios"),
        (with("user-agent", FIREFOX), "?debug", "firefox"),
        (with("cf-ipcountry", "DE"), "?x=1&ref=a+b", "ref"),
        (with("accept", "*/*"), "?ref=other&debug=0", "debug"),
        (with("x-forwarded-for", "192.0.2.77"), "", "office"),
        (with("accept-language", "es,en;q=0.7"), "", "es"),
        (with("accept-language", "en;q=0.7, ES-mx"), "", "es"),
        (with("accept-language", "es;q=0,en-GB;q=0.1"), "", "en"),
        (with("accept-language", "pt-br"), "", "pt-br"),
        (with("accept-language", "pt,en;q=0.5"), "", "default"),
        (with("accept-language", "est, *;q=x,;;"), "", "default"),
    ];
    for (client, query, landing) in visits {
        let reply = client.visit(&format!("{code}{query}")).await.expect(301);
        assert_eq!(reply.location(), format!("https://example.com/{landing}"));
        assert_eq!(reply.header("cache-control"), "no-store");
    }
    let tried = server
        .admin
        .get(&format!("/api/v1/links/{code}/landing?language=es-MX&device=desktop"))
        .await;
    assert_eq!(
        tried.json(),
        json!({ "state": "active", "gate": null, "rule": 10, "urls": ["https://example.com/es"] })
    );
}

#[tokio::test]
async fn an_invalid_rule_or_split_is_refused_by_name() {
    let server = TestServer::start().await;
    let good = rule(json!({ "language": "es" }), "es");
    let bad = [
        (rule(json!({}), "x"), "rules[1].when"),
        (rule(json!({ "colour": "red" }), "x"), "rules[1].when.colour"),
        (rule(json!({ "device": "fridge" }), "x"), "rules[1].when.device"),
        (rule(json!({ "language": "Spanish" }), "x"), "rules[1].when.language"),
        (rule(json!({ "country": "DEU" }), "x"), "rules[1].when.country"),
        (rule(json!({ "network": "192.0.2.0/33" }), "x"), "rules[1].when.network"),
        (json!({ "when": { "language": "es" } }), "rules[1].url"),
        (json!({ "when": { "language": "es" }, "url": "javascript:1" }), "rules[1].url"),
    ];
    let create = async |field: &str, value| {
        server.admin.post("/api/v1/links", json!({ "url": "example.com", field: value })).await
    };
    for (bad, field) in bad {
        create("rules", json!([good, bad])).await.expect_problem(422, field);
    }
    create("rules", json!(vec![&good; 101])).await.expect_problem(422, "rules");
    create("rules", json!(vec![&good; 100])).await.expect(201);
    let arm = |weight| json!({ "url": "example.com", "weight": weight });
    create("splits", json!([arm(1)])).await.expect_problem(422, "splits");
    create("splits", json!([arm(1), arm(0)])).await.expect_problem(422, "splits[1].weight");
}

#[tokio::test]
async fn a_split_follows_its_weights_keeps_each_visitor_and_shows_in_the_statistics() {
    let server = behind_proxy().await;
    let splits =
        json!([{ "url": "example.com/a", "weight": 3 }, { "url": "example.com/b", "weight": 1 }]);
    let code = server.admin.create(json!({ "url": "example.com", "splits": splits })).await;
    let mut to_a = 0;
    for number in 0..400 {
        let visitor = server.anonymous.with("x-forwarded-for", format!("2001:db8:{number:x}::1"));
        let (first, again) = (visitor.visit(&code).await, visitor.visit(&code).await);
        assert_eq!((first.location(), first.header("set-cookie")), (again.location(), ""));
        to_a += i64::from(first.location().ends_with("/a"));
    }
    // Six standard deviations either way.
    assert!((248..=352).contains(&to_a), "{to_a}");
    server.flush().await;
    let stats = server.admin.get(&format!("/api/v1/links/{code}/stats")).await.json();
    let arm = |name, visitors| json!({ "name": format!("https://example.com/{name}"), "clicks": 2 * visitors });
    assert_eq!(rows(&stats["destinations"]), rows(&json!([arm("a", to_a), arm("b", 400 - to_a)])));
}
