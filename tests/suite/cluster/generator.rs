//! The Snowflake generator, with threads, twins, restarts and clocks that step.

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
    time::Duration,
};

use futures_util::future::join_all;
use snowlink::{
    Kind,
    id::{EPOCH, Fence, Generator, IdLayout, MAX_LEAD, MemoryFence, Node},
    metrics::IdMetrics,
    model::time::{DAY, Time},
    store::Store,
};

use crate::support::Database;

/// A clock that moves only when it is told to.
#[derive(Clone)]
struct Clock(Arc<AtomicI64>);

impl Clock {
    fn new() -> Self {
        Self(Arc::new(EPOCH.plus(100 * DAY).0.into()))
    }

    fn step(&self, milliseconds: i64) {
        self.0.fetch_add(milliseconds, Ordering::SeqCst);
    }

    fn generator(&self, fence: Arc<dyn Fence>, metrics: IdMetrics) -> Generator {
        let clock = self.0.clone();
        let generator =
            Generator::without_node(fence, move || Time(clock.load(Ordering::SeqCst)), metrics);
        generator.set_node(node());
        generator
    }
}

fn node() -> Node {
    IdLayout::default().node(1, 7).unwrap()
}

async fn store(database: &Database) -> Arc<Store> {
    Arc::new(
        Store::open(&database.url.parse().unwrap(), snowlink::store::Opener::Command)
            .await
            .unwrap(),
    )
}

async fn draw(generator: Generator, count: usize) -> Vec<i64> {
    let mut ids = Vec::with_capacity(count);
    for _ in 0..count {
        ids.push(generator.next().await.unwrap());
    }
    assert!(ids.is_sorted_by(|a, b| a < b));
    ids
}

/// Each generator draws `count` IDs in a task of its own.
async fn assert_distinct(generators: Vec<Generator>, count: usize) {
    let total = generators.len() * count;
    let drawn = join_all(generators.into_iter().map(|it| tokio::spawn(draw(it, count)))).await;
    assert_eq!(drawn.into_iter().flat_map(Result::unwrap).collect::<HashSet<_>>().len(), total);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn a_million_ids_from_four_threads_are_distinct_and_rise_in_each() {
    let generator = Generator::new(Arc::new(MemoryFence::default()), node());
    assert_distinct(vec![generator; 4], 250_000).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn generators_that_share_a_worker_id_never_collide() {
    let database = Database::new().await;
    let stores = join_all([(); 3].map(|()| store(&database))).await;
    assert_distinct(stores.into_iter().map(|it| Generator::new(it, node())).collect(), 30_000)
        .await;
}

#[tokio::test]
async fn a_restart_with_the_clock_set_back_goes_on_from_the_fence() {
    let (database, clock) = (Database::new().await, Clock::new());
    let (store, mut ids) = (store(&database).await, Vec::new());
    for step in [0, 0, -1, -5000, -20_000] {
        clock.step(step);
        ids.extend(draw(clock.generator(store.clone(), IdMetrics::default()), 100).await);
    }
    assert!(ids.is_sorted_by(|a, b| a < b));

    clock.step(-MAX_LEAD);
    let refusal = clock.generator(store, IdMetrics::default()).next().await.unwrap_err();
    assert_eq!(refusal.kind, Kind::Unavailable);
}

#[tokio::test(start_paused = true)]
async fn a_step_back_is_waited_for_then_borrowed_then_refused() {
    let (clock, metrics) = (Clock::new(), IdMetrics::default());
    let generator = clock.generator(Arc::new(MemoryFence::default()), metrics.clone());
    let next = async || tokio::time::timeout(Duration::from_secs(1), generator.next()).await;
    let first = next().await.unwrap().unwrap();

    clock.step(-5);
    assert!(next().await.is_err(), "it waits");
    clock.step(-1);
    assert_eq!(next().await.unwrap().unwrap(), first + 1);
    clock.step(6 - MAX_LEAD);
    assert_eq!(next().await.unwrap().unwrap(), first + 2);

    clock.step(-1);
    assert_eq!(next().await.unwrap().unwrap_err().kind, Kind::Unavailable);
    assert!(metrics.clock_behind.get() == 1 && generator.stalled_for().is_some());
    clock.step(MAX_LEAD + 1);
    assert_eq!(next().await.unwrap().unwrap(), first + 3);
    assert!(metrics.clock_behind.get() == 0 && generator.stalled_for().is_none());
}

#[tokio::test]
async fn a_thousand_short_runs_in_one_second_do_not_use_up_the_lead() {
    let (fence, clock) = (Arc::new(MemoryFence::default()), Clock::new());
    let mut ids = Vec::new();
    for _ in 0..1000 {
        clock.step(1);
        ids.extend(draw(clock.generator(fence.clone(), IdMetrics::default()), 3).await);
    }
    assert!(ids.is_sorted_by(|a, b| a < b));
    let lead = IdLayout::default().parse(ids[2999]).time.0 - clock.0.load(Ordering::SeqCst);
    assert!(lead < MAX_LEAD / 5, "{lead}");
}

#[tokio::test]
async fn a_clock_that_an_id_cannot_hold_is_refused() {
    // Before the epoch, among the counters' IDs, and after 2093.
    for days in [-101, -100, 70 * 365] {
        let clock = Clock::new();
        clock.step(days * DAY);
        let generator = clock.generator(Arc::new(MemoryFence::default()), IdMetrics::default());
        assert_eq!(generator.next().await.unwrap_err().kind, Kind::Unavailable);
    }
}
