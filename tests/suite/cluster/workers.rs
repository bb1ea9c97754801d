//! Worker ids that need no other server: leased from the database, or fixed.

use snowlink::{
    id::EPOCH,
    model::time::{DAY, Time},
};

use super::fleet::{Node, Variables};
use crate::support::{Database, Reply, eventually};

const PUBLIC: (&str, &str) = ("SNOWLINK_PUBLIC", "true");

async fn create(node: &Node) -> Reply {
    node.process.anonymous.shorten().await
}

/// Why a server refuses to start.
async fn refusal(database: &Database, variables: &Variables<'_>) -> String {
    let mut command = database.command();
    command.env("SNOWLINK_LISTEN", "127.0.0.1:0").envs(variables.iter().copied());
    let ended = tokio::time::timeout(std::time::Duration::from_secs(60), command.output()).await;
    let output = ended.expect("the server started").unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

/// As if a clock had been a day ahead while it used this worker id.
async fn spoil(database: &Database, worker: i64) {
    let tomorrow = Time::now().0 - EPOCH.0 + DAY;
    database.sql(&format!("INSERT INTO id_fence VALUES ({worker}, {tomorrow})")).await;
}

#[tokio::test]
async fn nodes_get_different_worker_ids_and_prefer_their_previous_one() {
    let database = Database::new().await;
    let start = async |name| Node::start(&database, &[("SNOWLINK_NODE_NAME", name)]).await;
    let (mut one, mut two) = (start("one").await, start("two").await);
    assert_eq!([one.process.logged("worker"), two.process.logged("worker")], ["0", "1"]);
    assert_eq!(two.process.logged("source"), "database");

    one.process.terminate().await;
    two.process.terminate().await;
    assert_eq!(database.count("worker_leases").await, 0);
    assert_eq!(database.count("nodes WHERE running OR leased").await, 0);
    assert_eq!(start("two").await.worker().await, 1);
}

#[tokio::test]
async fn with_every_worker_id_taken_a_node_redirects_and_says_why_it_cannot_create() {
    let database = Database::new().await;
    database.run(&["shorten", "example.com", "--slug", "old"]).await.ok();
    let rows = (0..32).map(|node| format!("({node}, 'token', 'other', {})", i64::MAX));
    let rows = rows.collect::<Vec<_>>().join(",");
    database.sql(&format!("INSERT INTO worker_leases VALUES {rows}")).await;

    let node = Node::start(&database, &[PUBLIC]).await;
    node.process.anonymous.visit("old").await.expect(302);
    assert!(create(&node).await.expect(503).text.contains("every worker id is taken"));
    database.run(&["shorten", "example.com"]).await.ok();

    database.sql("DELETE FROM worker_leases WHERE node = 9").await;
    node.reaches("worker_id", |worker| worker == 9.0).await;
    create(&node).await.expect(201);
}

#[tokio::test]
async fn a_copied_worker_id_serves_safely_and_then_exits_naming_the_holder() {
    let database = Database::new().await;
    let start = async |name| {
        let variables = [
            PUBLIC,
            ("SNOWLINK_WORKER_ID", "7"),
            ("SNOWLINK_NODE_NAME", name),
            ("SNOWLINK_LEASE_SECONDS", "6"),
        ];
        Node::start(&database, &variables).await
    };
    let (original, mut copy) = (start("original").await, start("copy").await);
    for node in [&copy, &original] {
        create(node).await.expect(201);
    }
    let reason = "worker id 7 is held by original";
    eventually("the copy gives up", async || copy.process.log().contains(reason)).await;
    assert!(!copy.process.wait().await.success());
    assert!(original.metric("worker_second_holders_total").await > 0.0);
    assert_eq!(original.metric("id_conflicts_total").await, 0.0);
    create(&original).await.expect(201);
}

#[tokio::test]
async fn a_restart_after_a_crash_is_not_taken_for_a_copy() {
    let (database, variables) = (Database::new().await, [PUBLIC, ("SNOWLINK_WORKER_ID", "7")]);
    let mut crashed = Node::start(&database, &variables).await;
    crashed.process.kill().await;
    let node = Node::start(&database, &variables).await;
    create(&node).await.expect(201);
    node.settles().await;
    assert_eq!(node.metric("worker_second_holders_total").await, 0.0);
}

#[tokio::test]
async fn the_address_or_the_ordinal_gives_the_worker_id() {
    let database = Database::new().await;
    for (strategy, given, worker) in [
        ("ip", ("SNOWLINK_NODE_IP", "192.0.2.77"), "13"),
        ("ip", ("SNOWLINK_NODE_IP", "2001:db8::1:25"), "5"),
        ("ordinal", ("SNOWLINK_NODE_NAME", "short-links-12.pods.example-1"), "12"),
    ] {
        let node =
            Node::start(&database, &[("SNOWLINK_WORKER_ID_STRATEGY", strategy), given]).await;
        assert_eq!(
            [node.process.logged("source"), node.process.logged("worker")],
            [strategy, worker]
        );
    }
}

#[tokio::test]
async fn a_bad_setting_is_named_and_its_password_is_not() {
    let database = Database::new().await;
    database.run(&["list"]).await.ok();
    let strategy = |name| ("SNOWLINK_WORKER_ID_STRATEGY", name);
    let cases: [(&Variables, _); 14] = [
        (&[("REDIS_URL", "http://:hunter2@127.0.0.1")], "REDIS_URL"),
        (&[strategy("redis")], "REDIS_URL"),
        (&[("SNOWLINK_ID_SCHEME", "redis-counter")], "REDIS_URL"),
        (&[("REDIS_URL", "redis://name"), ("SNOWLINK_REDIS_SENTINELS", "hunter2")], "SENTINELS"),
        (&[strategy("etcd")], "SNOWLINK_ETCD_URLS"),
        (&[strategy("etcd"), ("SNOWLINK_ETCD_URLS", "root:hunter2@host")], "SNOWLINK_ETCD_URLS"),
        (&[strategy("zookeeper")], "SNOWLINK_ZOOKEEPER_HOSTS"),
        (&[("SNOWLINK_ZOOKEEPER_HOSTS", "host:port")], "SNOWLINK_ZOOKEEPER_HOSTS"),
        (&[strategy("static")], "SNOWLINK_WORKER_ID"),
        (&[("SNOWLINK_WORKER_ID", "32")], "SNOWLINK_WORKER_ID: the layout 5+5 allows 0 to 31"),
        (&[("SNOWLINK_DATACENTER_ID", "32")], "SNOWLINK_DATACENTER_ID"),
        (&[strategy("ordinal"), ("SNOWLINK_NODE_NAME", "links")], "SNOWLINK_NODE_NAME"),
        (&[strategy("ordinal"), ("SNOWLINK_NODE_NAME", "links-32")], "-0 to -31"),
        (&[("SNOWLINK_ID_LAYOUT", "3+7")], "SNOWLINK_ID_LAYOUT: this database's IDs are 5+5"),
    ];
    for (variables, named) in cases {
        let message = refusal(&database, variables).await;
        assert!(message.contains(named) && !message.contains("hunter2"), "{message}");
    }
}

#[tokio::test]
async fn a_silent_coordinator_does_not_keep_a_node_from_starting() {
    let database = Database::new().await;
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let (redis, etcd) = (format!("redis://{address}"), format!("http://{address}"));
    let start = async |strategy, place| {
        let node =
            Node::start(&database, &[PUBLIC, ("SNOWLINK_WORKER_ID_STRATEGY", strategy), place])
                .await;
        assert_eq!(node.process.logged("source"), "database");
        create(&node).await.expect(201);
    };
    start("redis", ("REDIS_URL", &*redis)).await;
    start("etcd", ("SNOWLINK_ETCD_URLS", &etcd)).await;
    start("zookeeper", ("SNOWLINK_ZOOKEEPER_HOSTS", &address)).await;
}

#[tokio::test]
async fn a_worker_id_spoiled_by_a_clock_far_ahead_is_left_for_another() {
    let database = Database::new().await;
    let node = Node::start(&database, &[PUBLIC]).await;
    spoil(&database, 0).await;
    spoil(&database, 1).await;
    assert!(create(&node).await.expect(503).text.contains("clock is behind"));
    node.reaches("worker_id", |worker| worker == 2.0).await;
    assert_eq!(node.metric("clock_behind").await, 0.0);
    create(&node).await.expect(201);
}

#[tokio::test]
async fn a_spoiled_fixed_worker_id_gets_advice_in_the_log() {
    let database = Database::new().await;
    let node = Node::start(&database, &[PUBLIC, ("SNOWLINK_WORKER_ID", "3")]).await;
    spoil(&database, 3).await;
    create(&node).await.expect(503);
    let advised = async || node.process.log().contains("restart with another SNOWLINK_WORKER_ID");
    eventually("the log says what to do", advised).await;
    assert_eq!((node.worker().await, node.metric("clock_behind").await), (3, 1.0));
}
