//! Each coordinator leases, renews, loses and releases worker ids, against its real server.

use futures_util::future::join_all;
use serde_json::json;

use super::{
    daemon::Daemon,
    fleet::{Fleet, Node, Variables},
    servers::{self, REDIS_USER, ask_redis, redis_url},
};
use crate::support::{Client, Database, eventually};

/// Takes a fleet through a pause beyond the lease, a restart, and a crash of the coordinator.
async fn exercise(server: &mut Daemon, variables: &Variables<'_>) {
    let mut fleet = Fleet::start(variables).await;
    let load = fleet.load().await;
    fleet.settles().await;
    assert_eq!(fleet.nodes[0].process.logged("source"), variables[0].1);

    // A node with an empty database of its own takes the lowest worker id that is free.
    let lowest_free = async || {
        let database = Database::sqlite();
        let mut probe = Node::start(&database, variables).await;
        probe.settles().await;
        let worker = probe.worker().await;
        probe.process.terminate().await;
        worker
    };
    let workers = join_all(fleet.nodes.iter().map(Node::worker)).await;
    let (worker, at) = workers.into_iter().zip(0..).min().unwrap();
    assert_ne!(lowest_free().await, worker);
    fleet.nodes[at].process.signal("STOP").await;
    eventually("the lease lapses", async || lowest_free().await == worker).await;
    fleet.nodes[at].process.signal("CONT").await;
    fleet.nodes[at].reaches("worker_lease_losses_total", |losses| losses > 0.0).await;
    fleet.settles().await;
    fleet.restart(at, &[]).await;
    assert_eq!(fleet.nodes[at].worker().await, worker, "it was released, and is preferred");

    server.crash();
    fleet.all_reach("worker_lease_fallback", |fallback| fallback == 1.0).await;
    load.progresses().await;
    server.start().await;
    fleet.assert_unharmed(load).await;
}

/// With a database each, only the coordinator can keep two nodes apart.
async fn assert_exclusive(variables: &Variables<'_>) {
    let databases = [Database::sqlite(), Database::sqlite()];
    let variables = [variables, &[("SNOWLINK_LEASE_SECONDS", "5")]].concat();
    let first = Node::start(&databases[0], &variables).await;
    first.settles().await;
    let second = Node::start(&databases[1], &variables).await;
    second.settles().await;
    assert_ne!(first.worker().await, second.worker().await);
    assert!(!first.process.log().contains("secret"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL and etcd"]
async fn etcd_leases_worker_ids() {
    let mut etcd = servers::etcd().await;
    let url = format!("http://{}", etcd.address());
    let variables = [("SNOWLINK_WORKER_ID_STRATEGY", "etcd"), ("SNOWLINK_ETCD_URLS", &*url)];
    exercise(&mut etcd, &variables).await;
}

#[tokio::test]
#[ignore = "needs etcd"]
async fn etcd_is_reached_with_a_password_and_past_a_silent_member() {
    let mut etcd = servers::etcd().await;
    let gateway = Client::new(&format!("http://{}/v3/auth/", etcd.address()));
    gateway.post("user/add", json!({"name": "root", "password": "secret@1"})).await.expect(200);
    gateway.post("role/add", json!({"name": "root"})).await.expect(200);
    gateway.post("user/grant", json!({"user": "root", "role": "root"})).await.expect(200);
    gateway.post("enable", json!({})).await.expect(200);

    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let urls = format!(
        "http://{},http://root:secret%401@{}",
        silent.local_addr().unwrap(),
        etcd.address()
    );
    let variables = [("SNOWLINK_WORKER_ID_STRATEGY", "etcd"), ("SNOWLINK_ETCD_URLS", &*urls)];
    assert_exclusive(&variables).await;

    // A restart voids the token.
    let database = Database::sqlite();
    let node = Node::start(&database, &variables).await;
    node.settles().await;
    etcd.crash();
    node.reaches("worker_lease_fallback", |fallback| fallback == 1.0).await;
    etcd.start().await;
    node.settles().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and ZooKeeper"]
async fn zookeeper_leases_worker_ids() {
    let mut zookeeper = servers::zookeeper().await;
    let hosts = zookeeper.address();
    let variables =
        [("SNOWLINK_WORKER_ID_STRATEGY", "zookeeper"), ("SNOWLINK_ZOOKEEPER_HOSTS", &*hosts)];
    exercise(&mut zookeeper, &variables).await;
    let login = [("SNOWLINK_ZOOKEEPER_LOGIN", "links:secret"), ("SNOWLINK_DATACENTER_ID", "1")];
    assert_exclusive(&[variables, login].concat()).await;
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn redis_is_reached_as_a_cluster() {
    let nodes = servers::redis_cluster().await;
    for node in &nodes {
        let user = format!("ACL SETUSER {REDIS_USER} +cluster|slots +ping +asking");
        ask_redis::<()>(node, &user).await;
    }
    let urls = [0, 1].map(|at| format!("redis://links:secret@{}", nodes[at].address())).join(",");
    assert_exclusive(&[("REDIS_URL", &urls), ("SNOWLINK_REDIS_CLUSTER", "true")]).await;
}

#[tokio::test]
#[ignore = "needs Redis and openssl"]
async fn redis_is_reached_over_tls_only_if_its_certificate_is_trusted() {
    let database = Database::sqlite();
    let (redis, certificate) = servers::redis_with_tls(database.folder()).await;
    let url = format!("rediss://:secret@{}", redis.address());
    assert_exclusive(&[("REDIS_URL", &url), ("SSL_CERT_FILE", certificate.to_str().unwrap())])
        .await;

    let wary = Node::start(&database, &[("REDIS_URL", &url)]).await;
    assert_eq!(wary.process.logged("source"), "database");
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn redis_leases_are_per_datacenter_and_released_only_by_their_holder() {
    let (redis, database) = (servers::redis("").started().await, Database::new().await);
    let url = redis_url(&redis);
    let start = async |datacenter| {
        let variables = [
            ("REDIS_URL", &*url),
            ("SNOWLINK_DATACENTER_ID", datacenter),
            ("SNOWLINK_LEASE_SECONDS", "600"),
        ];
        let node = Node::start(&database, &variables).await;
        node.settles().await;
        node
    };
    let (mut east, mut west) = (start("1").await, start("2").await);
    assert_eq!((east.worker().await, west.worker().await), (0, 0));

    ask_redis::<()>(&redis, "SET snowlink:dc2:worker:0 another").await;
    east.process.terminate().await;
    west.process.terminate().await;
    assert_eq!(
        ask_redis::<Vec<String>>(&redis, "KEYS *:worker:*").await,
        ["snowlink:dc2:worker:0"]
    );
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_connection_that_redis_closed_costs_no_renewal() {
    let (redis, database) = (servers::redis("").started().await, Database::new().await);
    let node = Node::start(&database, &[("REDIS_URL", &redis_url(&redis))]).await;
    node.settles().await;
    ask_redis::<()>(&redis, "CLIENT KILL TYPE normal").await;
    let renewed = async || ask_redis::<String>(&redis, "CLIENT LIST").await.contains("cmd=eval");
    eventually("the node renews its lease", renewed).await;
    assert_eq!(node.process.logged("source"), "redis");
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_master_is_found_past_silent_sentinels() {
    let [_master, _replica, sentinel] = servers::redis_with_sentinel().await;
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let first = format!("redis://{},", silent.local_addr().unwrap()).repeat(4);
    let sentinels = format!("{first}redis://:watchword@{}", sentinel.address());
    let variables =
        [("REDIS_URL", "redis://:secret@Links"), ("SNOWLINK_REDIS_SENTINELS", &*sentinels)];
    Node::start(&Database::new().await, &variables).await.settles().await;
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_master_is_found_with_only_the_documented_permissions() {
    let [_master, _replica, sentinel] = servers::redis_with_sentinel().await;
    let sentinels = format!("redis://links:watchword@{}", sentinel.address());
    let variables =
        [("REDIS_URL", "redis://links:secret@Links"), ("SNOWLINK_REDIS_SENTINELS", &*sentinels)];
    Node::start(&Database::new().await, &variables).await.settles().await;
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn redis_needs_only_the_documented_permissions() {
    let (redis, database) = (servers::redis("").started().await, Database::new().await);
    ask_redis::<()>(&redis, &format!("ACL SETUSER {REDIS_USER}")).await;
    let url = format!("redis://links:secret@{}", redis.address());
    let variables = [("REDIS_URL", &*url), ("SNOWLINK_ID_SCHEME", "redis-counter")];
    let mut node = Node::start(&database, &variables).await;
    node.settles().await;
    node.process.anonymous.shorten().await.expect(201);
    node.process.terminate().await;
    let mut keys: Vec<String> = ask_redis(&redis, "KEYS *").await;
    keys.sort();
    assert_eq!(keys, ["snowlink:counter", "snowlink:dc0:allocations"]);
}
