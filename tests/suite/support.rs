//! What the tests share.

mod client;
mod database;
mod process;
mod server;

use std::time::{Duration, Instant};

use proptest::{
    strategy::Strategy,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};

pub use self::{
    client::{BROWSER, Client, Reply},
    database::Database,
    process::Process,
    server::{PASSWORD, TestServer},
};

/// Waits until `check` holds. The limit is generous: it is there to end a test that has failed.
pub async fn eventually(what: &str, check: impl AsyncFn() -> bool) {
    let started = Instant::now();
    while !check().await {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// Runs a property on the same inputs every time.
pub fn for_all<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let passes = |input| {
        property(input);
        Ok(())
    };
    runner.run(&inputs, passes).unwrap();
}
