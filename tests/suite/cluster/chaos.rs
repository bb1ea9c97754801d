//! Three nodes under load, while what they depend on fails.

use std::{collections::HashSet, fs};

use serde_json::json;

use super::{
    fleet::Fleet,
    servers::{self, ask_redis, redis_url},
};
use crate::support::eventually;

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn a_hundred_restarts_wrap_the_counter_without_a_shared_worker_id() {
    let redis = servers::redis("").started().await;
    let mut fleet = Fleet::start(&[("REDIS_URL", &redis_url(&redis))]).await;
    let (load, mut seen) = (fleet.load().await, HashSet::new());
    for round in 0..100 {
        // The first node keeps its id throughout, so the counter passes it three times. A new name
        // has no previous id to prefer.
        let (at, name) = (1 + round % 2, format!("pod-{round}"));
        if round % 5 == 0 {
            fleet.nodes[at].process.kill().await;
            fleet.replace(at, &[("SNOWLINK_NODE_NAME", &name)]).await;
        } else {
            fleet.restart(at, &[("SNOWLINK_NODE_NAME", &name)]).await;
        }
        fleet.admins()[at].create(json!({"url": "example.com"})).await;
        let worker = fleet.nodes[at].worker().await;
        assert_ne!(worker, fleet.nodes[0].worker().await);
        seen.insert(worker);
    }
    assert!(seen.len() > 16, "{seen:?}");
    assert!(fleet.nodes[2].metric("worker_allocations").await > 96.0);
    fleet.assert_unharmed(load).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn leases_are_taken_again_after_flushall() {
    let redis = servers::redis("").started().await;
    let mut fleet = Fleet::start(&[("REDIS_URL", &redis_url(&redis))]).await;
    let load = fleet.load().await;
    fleet.settles().await;
    ask_redis::<()>(&redis, "FLUSHALL").await;
    fleet.restart(2, &[("SNOWLINK_NODE_NAME", "newcomer")]).await;
    for node in &fleet.nodes[..2] {
        node.reaches("worker_lease_losses_total", |losses| losses > 0.0).await;
    }
    let leases = async || ask_redis::<Vec<String>>(&redis, "KEYS snowlink:dc0:worker:*").await;
    eventually("Redis has three leases", async || leases().await.len() == 3).await;
    fleet.assert_unharmed(load).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn the_database_stands_in_while_redis_is_down_at_start_or_killed() {
    let mut redis = servers::redis("");
    let mut fleet = Fleet::start(&[("REDIS_URL", &redis_url(&redis))]).await;
    assert_eq!(fleet.nodes[0].process.logged("source"), "database");
    let load = fleet.load().await;
    redis.start().await;
    fleet.settles().await;
    assert_eq!(fleet.nodes[0].process.logged("source"), "redis");

    redis.crash();
    fleet.all_reach("worker_lease_fallback", |fallback| fallback == 1.0).await;
    fleet.restart(0, &[]).await;
    load.progresses().await;
    redis.start().await;
    let released = async || fleet.database.count("worker_leases").await == 0;
    eventually("the database's leases are given back", released).await;
    fleet.assert_unharmed(load).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn leases_follow_a_sentinel_failover() {
    let [mut master, _replica, sentinel] = servers::redis_with_sentinel().await;
    let sentinels = format!("redis://:watchword@{}", sentinel.address());
    let fleet = Fleet::start(&[
        ("REDIS_URL", "redis://:secret@Links"),
        ("SNOWLINK_REDIS_SENTINELS", &sentinels),
    ])
    .await;
    let load = fleet.load().await;
    fleet.settles().await;
    master.crash();
    fleet.all_reach("worker_lease_fallback", |fallback| fallback == 1.0).await;
    sentinel.logs("+switch-master").await;
    fleet.assert_unharmed(load).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn a_node_paused_beyond_its_lease_moves_to_another_worker_id() {
    let redis = servers::redis("").started().await;
    let mut fleet = Fleet::start(&[("REDIS_URL", &redis_url(&redis))]).await;
    let load = fleet.load().await;
    fleet.settles().await;
    let worker = fleet.nodes[0].worker().await;
    let key = format!("snowlink:dc0:worker:{worker}");
    fleet.nodes[0].process.signal("STOP").await;
    let lapsed = async || !ask_redis::<bool>(&redis, &format!("EXISTS {key}")).await;
    eventually("the lease lapses", lapsed).await;

    // A successor of the same name prefers the same worker id.
    let name =
        format!("{}:{}", gethostname::gethostname().display(), &fleet.nodes[0].address[10..]);
    fleet.restart(1, &[("SNOWLINK_NODE_NAME", &name)]).await;
    assert_eq!(fleet.nodes[1].worker().await, worker);
    fleet.nodes[0].process.signal("CONT").await;
    fleet.nodes[0].reaches("worker_lease_losses_total", |losses| losses > 0.0).await;
    fleet.assert_unharmed(load).await;
    assert_ne!(fleet.nodes[0].worker().await, worker);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and libfaketime"]
async fn a_clock_that_is_set_back_repeats_no_id() {
    let mut fleet = Fleet::start(&[]).await;
    let clock = fleet.database.write_file("clock", "+0");
    let draft = clock.with_extension("new");
    let set_clock = |offset: &str| {
        fs::write(&draft, offset).and_then(|()| fs::rename(&draft, &clock)).unwrap();
    };
    let library = servers::installed("/usr/lib", "faketime/libfaketimeMT.so.1");
    let faked = [
        ("LD_PRELOAD", library.to_str().unwrap()),
        ("FAKETIME_TIMESTAMP_FILE", clock.to_str().unwrap()),
        ("FAKETIME_NO_CACHE", "1"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    ];
    fleet.restart(0, &faked).await;
    let load = fleet.load().await;
    let worker = fleet.nodes[0].worker().await;

    set_clock("-10");
    fleet.nodes[0].reaches("clock_step_seconds_count", |steps| steps > 0.0).await;
    load.progresses().await;
    fleet.restart(0, &faked).await;
    load.progresses().await;
    assert_eq!(fleet.nodes[0].worker().await, worker, "a small step is borrowed");

    set_clock("-3600");
    fleet.nodes[0].reaches("worker_id", |now| now != worker as f64).await;
    assert!(fleet.nodes[0].process.log().contains("no links can be created"));
    fleet.assert_unharmed(load).await;
    assert_eq!(fleet.nodes[0].metric("clock_behind").await, 0.0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn nodes_outlast_a_crash_of_postgresql() {
    let redis = servers::redis("").started().await;
    let mut fleet = Fleet::start(&[("REDIS_URL", &redis_url(&redis))]).await;
    let load = fleet.load().await;
    for _ in 0..2 {
        fleet.postgres.crash();
        fleet.all_reach("database_up", |up| up == 0.0).await;
        fleet.postgres.start().await;
        load.progresses().await;
    }
    fleet.assert_unharmed(load).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Redis"]
async fn the_redis_counter_never_goes_back() {
    let mut redis = servers::redis("").started().await;
    let url = redis_url(&redis);
    let mut fleet =
        Fleet::start(&[("REDIS_URL", &url), ("SNOWLINK_ID_SCHEME", "redis-counter")]).await;
    let load = fleet.load().await;
    let early: i64 = ask_redis(&redis, "GET snowlink:counter").await;

    // As after a restart from an old snapshot, a loss of everything, and a slip of the hand.
    let stale = format!("SET snowlink:counter {}", early - 10);
    for damage in [&stale, "FLUSHALL", "SET snowlink:counter text"] {
        ask_redis::<()>(&redis, damage).await;
        fleet.restart(0, &[]).await;
        load.progresses().await;
        assert!(ask_redis::<i64>(&redis, "GET snowlink:counter").await > early);
    }
    redis.crash();
    fleet.restart(0, &[]).await;
    fleet.restart(1, &[("SNOWLINK_ID_SCHEME", "segment")]).await;
    load.progresses().await;
    redis.start().await;
    fleet.assert_unharmed(load).await;
}
