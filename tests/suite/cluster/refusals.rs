//! What a node does when its coordinator refuses it, or one member of it is silent.

use std::{future::pending, net::TcpListener, sync::Arc};

use axum::{Json, Router, http::HeaderMap, routing::post};
use parking_lot::Mutex;
use serde_json::json;
use zookeeper_client::{Acls, CreateMode};

use super::{
    daemon::free_port,
    fleet::Node,
    servers::{self, ask_redis, redis_url},
};
use crate::support::{Database, eventually, serve};

async fn on_etcd(database: &Database, urls: &str) -> Node {
    Node::start(database, &[("SNOWLINK_WORKER_ID_STRATEGY", "etcd"), ("SNOWLINK_ETCD_URLS", urls)])
        .await
}

async fn on_zookeeper(database: &Database, hosts: &str, lease_seconds: &str) -> Node {
    let variables = [
        ("SNOWLINK_WORKER_ID_STRATEGY", "zookeeper"),
        ("SNOWLINK_ZOOKEEPER_HOSTS", hosts),
        ("SNOWLINK_LEASE_SECONDS", lease_seconds),
    ];
    Node::start(database, &variables).await
}

/// Waits until the database stands in, and the log gives `cause`.
async fn falls_back(node: &Node, cause: &str) {
    node.reaches("worker_lease_fallback", |fallback| fallback == 1.0).await;
    assert!(node.process.log().contains(cause));
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_redis_that_is_full_or_read_only_is_stood_in_for_until_it_recovers() {
    let (redis, other) = (servers::redis("").started().await, servers::redis("").started().await);
    let database = Database::sqlite();
    let node = Node::start(&database, &[("REDIS_URL", &redis_url(&redis))]).await;
    node.settles().await;

    // A full Redis still renews a lease, so this one has to be lost as well.
    ask_redis::<()>(&redis, "CONFIG SET maxmemory 1").await;
    ask_redis::<()>(&redis, "FLUSHALL").await;
    falls_back(&node, "maxmemory").await;
    ask_redis::<()>(&redis, "CONFIG SET maxmemory 0").await;
    node.settles().await;

    ask_redis::<()>(&redis, &format!("REPLICAOF 127.0.0.1 {}", other.port)).await;
    falls_back(&node, "read only replica").await;
    ask_redis::<()>(&redis, "REPLICAOF NO ONE").await;
    node.settles().await;
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_cluster_that_is_down_is_not_taken_for_silent() {
    let options = format!(
        "--cluster-enabled yes --cluster-port {} --cluster-announce-ip 127.0.0.1",
        free_port()
    );
    let (redis, database) = (servers::redis(&options).started().await, Database::sqlite());
    ask_redis::<()>(&redis, "CLUSTER ADDSLOTSRANGE 0 16383").await;
    redis.logs("Cluster state changed: ok").await;
    let variables = [("REDIS_URL", &*redis_url(&redis)), ("SNOWLINK_REDIS_CLUSTER", "true")];
    let node = Node::start(&database, &variables).await;
    node.settles().await;

    ask_redis::<()>(&redis, "CLUSTER DELSLOTS 0").await;
    falls_back(&node, "ClusterDown").await;
    ask_redis::<()>(&redis, "CLUSTER ADDSLOTS 0").await;
    node.settles().await;
}

#[tokio::test]
#[ignore = "needs etcd"]
async fn a_password_does_no_harm_where_etcd_asks_for_none() {
    let (etcd, database) = (servers::etcd().await, Database::sqlite());
    on_etcd(&database, &format!("http://links:secret@{}", etcd.address())).await.settles().await;
}

#[tokio::test]
async fn the_log_has_the_status_from_an_etcd_without_its_gateway() {
    let (origin, database) = (serve(Router::new()).await, Database::sqlite());
    let node = on_etcd(&database, &origin).await;
    falls_back(&node, "/v3/lease/grant answered 404").await;
}

#[tokio::test]
async fn no_time_goes_on_a_new_login_at_a_silent_etcd_member() {
    let tokens = Arc::new(Mutex::new(Vec::new()));
    let seen = tokens.clone();
    let log_in = async || Json(json!({"token": rand::random::<u64>().to_string()}));
    let stall = move |headers: HeaderMap| {
        seen.lock().push(headers["authorization"].clone());
        pending::<()>()
    };
    let member = Router::new().route("/v3/auth/authenticate", post(log_in)).fallback(stall);
    let (origin, database) = (serve(member).await, Database::sqlite());
    let _node = on_etcd(&database, &origin.replace("//", "//links:secret@")).await;
    eventually("the member is asked three times", async || tokens.lock().len() >= 3).await;
    let tokens = tokens.lock();
    assert_eq!(tokens[0], tokens[2]);
}

#[tokio::test]
async fn a_silent_zookeeper_server_leaves_time_to_ask_the_next() {
    let servers = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let hosts = servers.each_ref().map(|it| it.local_addr().unwrap().to_string()).join(",");
    let database = Database::sqlite();
    let _node = on_zookeeper(&database, &hosts, "30").await;
    for server in servers {
        server.set_nonblocking(true).unwrap();
        server.accept().expect("each was tried before the node began to serve");
    }
}

#[tokio::test]
#[ignore = "needs ZooKeeper"]
async fn zookeeper_needs_to_allow_writing_only_in_the_workers_folder() {
    let (zookeeper, database) = (servers::zookeeper().await, Database::sqlite());
    let operator = zookeeper_client::Client::connect(&zookeeper.address()).await.unwrap();
    let open = CreateMode::Persistent.with_acls(Acls::anyone_all());
    operator.mkdir("/snowlink/dc0/workers", &open).await.unwrap();
    operator.set_acl("/snowlink/dc0", &Acls::anyone_read(), None).await.unwrap();
    on_zookeeper(&database, &zookeeper.address(), "3").await.settles().await;
}
