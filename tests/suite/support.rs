//! What the tests share.

mod client;
mod database;
mod process;
mod server;

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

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

/// The path and the text of every file below a folder of the project.
pub fn project_files(folder: impl AsRef<Path>) -> Vec<(PathBuf, String)> {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), folder.as_ref());
    let names = fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
    let read = |path: PathBuf| match root.join(&path) {
        whole if whole.is_dir() => project_files(path),
        whole => vec![(path, fs::read_to_string(whole).unwrap())],
    };
    names.flat_map(|name| read(folder.join(name))).collect()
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
