//! The counting schemes, and switching between schemes.

use std::collections::HashSet;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{Database, TestServer, eventually};

async fn mark(database: &Database) -> i64 {
    database.sql("SELECT value FROM counters WHERE name = 'ids'").await[0]
}

#[tokio::test]
async fn segments_give_six_characters_and_ids_without_parts() {
    for style in ["scrambled", "plain"] {
        let server = TestServer::with(&["--id-scheme", "segment", "--code-style", style]).await;
        let code = server.admin.create(json!({"url": "example.com"})).await;
        assert_eq!(code.len(), 6);
        let fields = server.database.run(&["inspect", &code, "--json"]).await.ok();
        let fields: Value = serde_json::from_str(&fields).unwrap();
        assert_eq!(fields, json!({"id": server.admin.link(&code).await["id"]}));
    }
}

#[tokio::test]
async fn the_next_segment_is_reserved_before_this_one_runs_out() {
    let server = TestServer::with(&["--id-scheme", "segment"]).await;
    let ids = &server.app.ids;
    for _ in 0..100 {
        ids.next().await.unwrap();
    }
    let end = mark(&server.database).await;
    while ids.next().await.unwrap() < end - 10 {}
    eventually("the mark is raised", async || mark(&server.database).await > end).await;
}

#[tokio::test]
async fn nodes_with_different_schemes_share_a_database() {
    let snowflake = TestServer::start().await;
    let sibling =
        async || TestServer::on(snowflake.database.clone(), &["--id-scheme", "segment"]).await;
    let servers = [&snowflake, &sibling().await, &sibling().await];
    let draw = async |server: &TestServer| {
        join_all((0..3000).map(|_| async { server.app.ids.next().await.unwrap() })).await
    };
    let ids = join_all(servers.map(draw)).await.concat();
    assert_eq!(HashSet::<_>::from_iter(ids).len(), 9000);
}

#[tokio::test]
async fn commands_never_call_redis_under_any_scheme() {
    let database = Database::new().await;
    let redis = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://{}", redis.local_addr().unwrap());
    for scheme in ["redis-counter", "snowflake", "segment", "redis-counter"] {
        let shorten = ["shorten", "example.com", "--id-scheme", scheme, "--redis-url", &url];
        database.run(&shorten).await.ok();
    }
    assert_eq!(database.count("url_mappings").await, 4);
    redis.set_nonblocking(true).unwrap();
    assert!(redis.accept().is_err());
}
