//! Fetching links' targets. Every target here is a site that the test itself serves.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicU16, Ordering},
    },
};

use axum::{
    Router,
    body::Body,
    extract::State,
    http::{StatusCode, Uri},
    response::{Html, IntoResponse, Redirect, Response},
};
use futures_util::stream;
use parking_lot::Mutex;
use serde_json::{Value, json};
use snowlink::{checks::Finding, model::account::Caller};
use tokio::net::TcpListener;

use crate::support::{Receiver, TestServer, eventually};

const PRIVATE: [&str; 2] = ["--webhook-allow-private", "true"];
const ON: [&str; 2] = ["--check-targets", "true"];

struct Site {
    port: u16,
    /// Of every ordinary page.
    status: AtomicU16,
    /// The paths that were asked for.
    requests: Mutex<Vec<String>>,
}

impl Site {
    async fn start() -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let site = Arc::new(Self { port, status: 200.into(), requests: Mutex::default() });
        let router = Router::new().fallback(serve).with_state(site.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        site
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The same site under another host name.
    fn named_url(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    fn answer(&self, status: u16) {
        self.status.store(status, Ordering::Relaxed);
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().clone()
    }
}

async fn serve(State(site): State<Arc<Site>>, uri: Uri) -> Response {
    site.requests.lock().push(uri.path().into());
    let status = StatusCode::from_u16(site.status.load(Ordering::Relaxed)).unwrap();
    match uri.path() {
        "/to" => Redirect::to(uri.query().unwrap()).into_response(),
        "/cookie" => ([("set-cookie", "seen=1")], Redirect::to("/cookie")).into_response(),
        "/gone" => StatusCode::GONE.into_response(),
        "/stall" => std::future::pending().await,
        "/endless" => {
            let chunks = stream::repeat(Ok::<_, Infallible>("<title>Endless</title>".repeat(1000)));
            Html(Body::from_stream(chunks)).into_response()
        }
        path => (status, Html(format!("<title>Page {path}</title>"))).into_response(),
    }
}

/// Checks a link now, as the daily check would.
async fn check(server: &TestServer, code: &str) -> Finding {
    let link = server.app.links.get(&Caller::operator(), None, code).await.unwrap();
    server.app.checks.check(&link).await.unwrap()
}

async fn until_titled(server: &TestServer, code: &str, title: &str) {
    eventually("it has its title", async || server.admin.link(code).await["title"] == title).await;
}

#[tokio::test]
async fn only_with_the_setting_are_missing_titles_filled_in_and_never_of_links_that_a_fetch_could_harm()
 {
    let (site, off) = (Site::start().await, TestServer::with(&PRIVATE).await);
    off.anonymous.create(json!({ "url": site.url("/anonymous") })).await;
    for (field, value) in [
        ("title", json!("Mine")),
        ("password", json!("word")),
        ("max_clicks", json!(1)),
        ("confirm", json!(true)),
        ("disabled", json!(true)),
        ("starts_at", json!("2099-01-01T00:00:00Z")),
    ] {
        off.admin.create(json!({ "url": site.url(&format!("/{field}")), field: value })).await;
    }
    let older = off.admin.create(json!({ "url": site.url("/older") })).await;
    off.database.sql("UPDATE url_mappings SET created_at = 1").await;
    assert_eq!(off.database.count("target_checks").await, 0);

    let on = TestServer::on(off.database.clone(), &[PRIVATE, ON].concat()).await;
    until_titled(&on, &older, "Page /older").await;
    let new = off.admin.create(json!({ "url": site.url("/to?/new") })).await;
    until_titled(&on, &new, "Page /new").await;
    assert_eq!(site.requests(), ["/older", "/to", "/new"]);
    let history = on.admin.get(&format!("/api/v1/links/{new}/history")).await.json();
    assert_eq!(history["edits"][0]["editor"], "target check");
}

#[tokio::test]
async fn two_failures_in_a_row_mark_a_link_and_announce_it_once_and_it_still_redirects() {
    let (site, server) = (Site::start().await, TestServer::with(&PRIVATE).await);
    let receiver = Receiver::start().await;
    let hook = json!({ "url": receiver.url, "events": ["link.broken", "link.deleted"] });
    server.admin.post("/api/v1/webhooks", hook).await.expect(201);
    let metadata = json!({ "customer": 77 });
    let link =
        json!({ "url": site.url("/a"), "title": "A", "external_id": "a-1", "metadata": metadata });
    let code = server.admin.create(link).await;
    let other = server.admin.create(json!({ "url": site.url("/b") })).await;
    for (status, is_broken) in [(404, false), (429, false), (503, false), (404, true), (410, true)]
    {
        site.answer(status);
        check(&server, &code).await;
        assert_eq!(server.admin.link(&code).await["broken"], is_broken, "{status}");
    }
    assert_eq!(server.admin.link(&code).await["broken_reason"], site.url("/a: 410 Gone"));
    assert_eq!(server.anonymous.visit(&code).await.location(), site.url("/a"));
    assert_eq!(server.admin.codes("broken=true").await, [code.as_str()]);
    assert_eq!(server.admin.codes("broken=false").await, [other.as_str()]);
    let event = receiver.wait_for(1).await.remove(0).body;
    assert_eq!(
        [&event["type"], &event["data"]["code"], &event["data"]["broken"]],
        [&json!("link.broken"), &json!(code), &json!(true)]
    );
    assert_eq!(
        [&event["data"]["external_id"], &event["data"]["metadata"]],
        [&json!("a-1"), &metadata]
    );

    site.answer(200);
    assert_eq!(check(&server, &code).await, Finding::Working);
    assert!(server.admin.codes("broken=true").await.is_empty());
    assert_eq!(receiver.requests().len(), 1);
}

#[tokio::test]
async fn a_site_that_turns_programs_away_is_not_broken() {
    let (site, server) = (Site::start().await, TestServer::with(&PRIVATE).await);
    let code = server.admin.create(json!({ "url": site.url("/a") })).await;
    for status in [401, 403, 429, 999] {
        site.answer(status);
        assert!(matches!(check(&server, &code).await, Finding::Unknown(_)));
    }
    let link = server.admin.link(&code).await;
    assert_eq!([&link["broken"], &link["title"]], [&json!(false), &Value::Null]);
}

#[tokio::test]
async fn a_site_that_redirects_until_its_cookie_comes_back_is_not_broken() {
    let (site, server) = (Site::start().await, TestServer::with(&PRIVATE).await);
    let code = server.admin.create(json!({ "url": site.url("/cookie") })).await;
    let cause = site.url("/cookie: it needs cookies");
    assert_eq!(check(&server, &code).await, Finding::Unknown(cause));
}

#[tokio::test]
async fn the_arms_of_a_split_count_and_mending_the_target_clears_the_mark() {
    let (site, server) = (Site::start().await, TestServer::with(&PRIVATE).await);
    let splits = ["/a", "/gone"].map(|path| json!({ "url": site.url(path), "weight": 1 }));
    let code =
        server.admin.create(json!({ "url": site.url("/unreached"), "splits": splits })).await;
    let read = server.app.links.get(&Caller::operator(), None, &code).await.unwrap();
    check(&server, &code).await;
    let run = server.database.run(&["check", &code, PRIVATE[0], PRIVATE[1]]).await;
    assert!(run.out.contains("/gone: 410 Gone"), "{}", run.out);
    assert_eq!(site.requests(), ["/a", "/gone", "/a", "/gone"]);

    let edit =
        async |fields| server.admin.patch(&format!("/api/v1/links/{code}"), fields).await.json();
    assert_eq!(edit(json!({ "tags": ["a"] })).await["broken"], true);
    assert_eq!(edit(json!({ "splits": [] })).await["broken"], false);
    // A check that began before the edit counts for nothing.
    server.app.checks.check(&read).await.unwrap();
    assert_eq!(server.database.count("target_checks").await, 0);
}

#[tokio::test]
async fn a_private_address_is_never_asked_whether_it_is_named_or_spelled_out() {
    let (site, server) = (Site::start().await, TestServer::start().await);
    for url in [site.url("/a"), site.named_url("/a")] {
        let code = server.admin.create(json!({ "url": url })).await;
        let finding = check(&server, &code).await;
        assert!(
            matches!(&finding, Finding::Unknown(cause) if cause.contains("not a public address")),
            "{finding:?}"
        );
    }
    assert!(site.requests().is_empty());
}

#[tokio::test]
async fn each_hop_is_vetted_and_a_page_is_read_only_so_far() {
    let (site, server) = (Site::start().await, TestServer::with(&PRIVATE).await);
    server.admin.put("/api/v1/blocklist/localhost", json!({})).await.expect(204);
    server.admin.create(json!({ "url": site.url("/once"), "slug": "own" })).await;
    for onward in [site.named_url("/blocked"), format!("{}/own", server.admin.origin)] {
        let code = server.admin.create(json!({ "url": site.url(&format!("/to?{onward}")) })).await;
        assert!(matches!(check(&server, &code).await, Finding::Unknown(_)), "{onward}");
    }
    assert_eq!(site.requests(), ["/to", "/to"]);

    let code = server.admin.create(json!({ "url": site.url("/endless") })).await;
    assert_eq!(check(&server, &code).await, Finding::Working);
    assert_eq!(server.admin.link(&code).await["title"], "Endless");
}

#[tokio::test]
async fn a_sweep_queues_links_clicked_lately_once_a_day_and_spaces_out_each_host() {
    let (site, server) = (Site::start().await, TestServer::with(&PRIVATE).await);
    let (checks, database) = (&server.app.checks, &server.database);
    for slug in ["a", "b", "c", "unclicked", "long-ago"] {
        server
            .admin
            .create(json!({ "url": site.url(&format!("/{slug}")), "slug": slug, "title": "T" }))
            .await;
    }
    for slug in ["a", "b", "c"] {
        server.anonymous.visit(slug).await.expect(302);
    }
    server.flush().await;
    let old_clicks = "INSERT INTO link_counts (link_id, clicks) SELECT id, 5 FROM url_mappings WHERE code = 'long-ago'";
    database.sql(old_clicks).await;

    checks.sweep_if_due().await.unwrap();
    let due = database.sql("SELECT due_at FROM target_checks ORDER BY due_at").await;
    assert_eq!(Vec::from_iter(due.iter().map(|at| at - due[0])), [0, 2000, 4000]);
    database.sql("UPDATE target_checks SET due_at = due_at - 60000").await;
    let other = TestServer::on(database.clone(), &PRIVATE).await;
    let (here, there) = tokio::join!(checks.check_due(), other.app.checks.check_due());
    here.and(there).unwrap();
    let mut requests = site.requests();
    requests.sort();
    assert_eq!(requests, ["/a", "/b", "/c"]);

    for (hours_ago, queued) in [(18, 0), (6, 3)] {
        database
            .sql(&format!(
                "UPDATE target_checks SET checked_at = checked_at - {hours_ago} * 3600000"
            ))
            .await;
        checks.sweep_if_due().await.unwrap();
        assert_eq!(database.count("target_checks WHERE due_at IS NOT NULL").await, 0);
        database.sql("UPDATE counters SET value = 0 WHERE name = 'target sweep'").await;
        checks.sweep_if_due().await.unwrap();
        assert_eq!(database.count("target_checks WHERE due_at IS NOT NULL").await, queued);
    }
}

#[tokio::test]
async fn a_host_that_stalls_gets_one_request_at_a_time_and_holds_up_no_other() {
    let (site, server) = (Site::start().await, TestServer::with(&[PRIVATE, ON].concat()).await);
    let links = vec![json!({ "url": site.url("/stall") }); 50];
    server.admin.post("/api/v1/links/batch", json!({ "links": links })).await.expect(200);
    eventually("it is asked", async || !site.requests().is_empty()).await;
    let code = server.admin.create(json!({ "url": site.named_url("/quick") })).await;
    until_titled(&server, &code, "Page /quick").await;
    let finished = server.database.count("target_checks WHERE failures > 0").await as usize;
    assert!(site.requests().iter().filter(|path| *path == "/stall").count() <= finished + 1);
}
