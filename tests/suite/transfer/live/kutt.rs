//! A running Kutt.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{Call, OldServer};
use crate::{
    support::{TestServer, eventually},
    transfer::{assert_fields, counts, has_note},
};

struct Kutt {
    is_admin: bool,
    /// Newest first.
    links: Vec<Value>,
}

fn link(code: &str, more: Value) -> Value {
    let mut link = json!({
        "id": "0f3c", "address": code, "target": format!("https://example.com/{code}"),
        "link": format!("https://k.example/{code}"), "domain": null, "description": null,
        "created_at": "2023-04-15T06:07:08.000Z", "expire_in": null, "visit_count": 0,
        "password": false, "banned": false,
    });
    link.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    link
}

fn answer(kutt: &mut Kutt, call: &Call) -> Result<Value, StatusCode> {
    // A user's list names Kutt's own host for a domain without a home page.
    let none = if kutt.is_admin { json!(null) } else { json!(call.host) };
    let domains = [
        json!({"address": "bare.example", "homepage": "example.com/bare", "banned": false}),
        json!({"address": "none.example", "homepage": none, "banned": false}),
        json!({"address": "go.example", "homepage": "https://example.com/home", "banned": false}),
        json!({"address": "spam.example", "homepage": "k.example", "banned": true}),
    ];
    let page = |items: &[Value]| {
        let (skip, limit) = (call.number("skip").unwrap(), call.number("limit").unwrap().min(50));
        let data = Vec::from_iter(items.iter().skip(skip).take(limit));
        Ok(json!({"total": items.len(), "limit": limit, "skip": skip, "data": data}))
    };
    match &*call.path {
        path if path.ends_with("/admin") && !kutt.is_admin => Err(StatusCode::UNAUTHORIZED),
        "/api/v2/links" | "/api/v2/links/admin" => {
            if call.number("skip") > Some(0) {
                kutt.links.retain(|link| link["address"] != "deleted-meanwhile");
            }
            page(&kutt.links)
        }
        "/api/v2/domains/admin" => page(&domains),
        "/api/v2/users" => Ok(json!({"domains": domains[..3]})),
        _ => Err(StatusCode::NOT_FOUND),
    }
}

#[tokio::test]
async fn every_page_arrives_with_its_domains_for_either_kind_of_key() {
    for is_admin in [true, false] {
        let mut links = Vec::from_iter((0..120).map(|at| link(&format!("c{at}"), json!({}))));
        // The administrators' list has its counts as text.
        let count = if is_admin { json!("1,234") } else { json!(1234) };
        links.push(link("c0", json!({"domain": "go.example", "visit_count": count})));
        links.push(link("locked", json!({"password": true})));
        links.insert(0, link("deleted-meanwhile", json!({})));
        let old = OldServer::start(Kutt { is_admin, links }, answer).await;
        let server = TestServer::start().await;
        let report = old.import("kutt", &server.database, &[]).await;
        let domains = ["bare.example", "go.example", "none.example"];
        let expected = json!({"source": "kutt", "added": 123, "registered_domains": domains});
        assert_fields(&report, expected);
        assert_eq!(has_note(&report, "only its own user’s links"), !is_admin);

        let visitor = server.anonymous.with("host", "go.example");
        let is_known = async || visitor.get("/").await.location() == "https://example.com/home";
        eventually("the server hears of the domain", is_known).await;
        let bare = server.anonymous.with("host", "bare.example").get("/").await;
        assert_eq!(bare.location(), "https://example.com/bare");
        assert_eq!(server.database.count("domains WHERE root_url IS NOT NULL").await, 2);
        assert_eq!(server.admin.link("c0?domain=go.example").await["clicks"], 1234);
        assert_eq!(server.admin.link("locked").await["state"], "disabled");
    }
}

#[tokio::test]
async fn a_second_run_raises_totals_closes_a_link_that_has_got_a_password_and_names_a_deleted_one()
{
    let links =
        vec![link("a", json!({"visit_count": 3})), link("b", json!({})), link("gone", json!({}))];
    let old = OldServer::start(Kutt { is_admin: true, links }, answer).await;
    let server = TestServer::start().await;
    old.import("kutt", &server.database, &[]).await;
    old.data.lock().links = vec![
        link("new", json!({})),
        link("a", json!({"visit_count": 5})),
        link("b", json!({"password": true})),
    ];
    let report = old.import("kutt", &server.database, &[]).await;
    assert_eq!(counts(&report), [1, 2, 0]);
    assert!(has_note(&report, "no longer lists 1 of") && has_note(&report, "/gone."), "{report}");
    assert_eq!(server.admin.link("a").await["clicks"], 5);
    assert_eq!(server.admin.link("b").await["state"], "disabled");
}
