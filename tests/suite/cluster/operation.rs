//! What the users of a cluster see: one service, through edits, restarts and outages.

use serde_json::json;

use super::{fleet::Fleet, load::Load, servers};
use crate::support::{Reply, eventually};

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn nodes_that_start_together_migrate_once() {
    let fleet = Fleet::start(&[]).await;
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations/postgres"));
    let applied = fleet.database.count("_sqlx_migrations WHERE success").await;
    assert_eq!(applied as usize, files.unwrap().count());
    fleet.settles().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn what_is_done_on_one_node_holds_on_the_others() {
    let fleet = Fleet::start(&[]).await;
    let admins = fleet.admins();
    let everywhere = async |what, path: &str, holds: &dyn Fn(Reply) -> bool| {
        for admin in &admins {
            eventually(what, async || holds(admin.get(path).await)).await;
        }
    };
    admins[1].visit("news").await.expect(404);
    admins[0].create(json!({"url": "https://example.com/old", "slug": "news"})).await;
    for admin in &admins {
        assert_eq!(admin.visit("news").await.location(), "https://example.com/old");
    }

    admins[1].edit("news", json!({"url": "example.com/new"})).await;
    everywhere("the edit holds", "/news", &|it| it.location() == "https://example.com/new").await;
    admins[2].delete("/api/v1/links/news").await.expect(204);
    everywhere("the link is gone", "/news", &|it| it.status == 410).await;

    let key = fleet.database.sql("SELECT id FROM api_keys").await[0].to_string();
    fleet.database.run(&["key", "revoke", &key]).await.ok();
    everywhere("the key is refused", "/api/v1/links", &|it| it.status == 401).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and HAProxy"]
async fn a_rolling_restart_behind_a_proxy_fails_no_request_and_loses_no_click() {
    let mut fleet = Fleet::start(&[]).await;
    let addresses: Vec<_> = fleet.nodes.iter().map(|node| node.address.clone()).collect();
    let proxy = servers::proxy(&addresses).await;
    let public = fleet.admin(&proxy.address());
    let listens = async || tokio::net::TcpStream::connect(proxy.address()).await.is_ok();
    eventually("the proxy listens", listens).await;

    let load = Load::start(vec![public.clone(); 4]).await;
    for at in [0, 1, 2, 0, 1, 2] {
        fleet.restart(at, &[]).await;
        fleet.nodes[at].reaches("links_created_total", |links| links > 0.0).await;
    }
    let record = load.finish().await;
    assert_eq!(record.failures, [""; 0]);
    for at in 0..3 {
        fleet.restart(at, &[]).await;
    }
    assert_eq!(fleet.database.clicks().await, record.redirects);
    record.assert_kept(&[public]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn without_the_database_cached_links_redirect_and_their_clicks_are_stored_later() {
    let mut fleet = Fleet::start(&[]).await;
    let admins = fleet.admins();
    let cached = admins[0].create(json!({"url": "example.com/cached"})).await;
    let cold = admins[0].create(json!({"url": "example.com/cold"})).await;
    for admin in &admins {
        admin.visit(&cached).await.expect(302);
    }

    fleet.postgres.crash();
    for admin in &admins {
        for _ in 0..10 {
            admin.visit(&cached).await.expect(302);
        }
        let create = admin.shorten();
        let replies = tokio::join!(admin.visit(&cold), admin.visit("unknown"), create);
        assert_eq!([replies.0.status, replies.1.status, replies.2.status], [503; 3]);
        admin.get("/healthz").await.expect(200);
        admin.get("/readyz").await.expect(200);
    }
    fleet.all_reach("click_write_failures_total", |failures| failures > 0.0).await;

    fleet.postgres.start().await;
    fleet.all_reach("database_up", |up| up == 1.0).await;
    for at in 0..3 {
        fleet.restart(at, &[]).await;
    }
    assert_eq!(fleet.database.clicks().await, 33);
    assert_eq!(fleet.admins()[0].link(&cached).await["clicks"], 33);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_node_stops_cleanly_though_it_cannot_release_its_lease() {
    let mut fleet = Fleet::start(&[]).await;
    fleet.postgres.crash();
    fleet.nodes[0].process.terminate().await;
    assert!(fleet.nodes[0].process.log().contains("cannot release the worker id"));
}
