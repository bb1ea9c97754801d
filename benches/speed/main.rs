//! The benchmarks. `docs/performance.md` has the method and the current figures.
//!
//! The server under test runs on core 0, and whatever loads it on core 1. With `TEST_POSTGRES_URL`
//! set, it uses a new database on that server instead of SQLite.

#![allow(clippy::unwrap_used, reason = "a benchmark that goes wrong should stop")]

mod data;
mod generator;
mod https;
mod latency;
mod load;
mod nginx;
mod programs;
mod restart;
mod server;
mod soak;
mod statistics;
mod wrk;

use std::path::PathBuf;

use clap::Parser;

#[derive(Debug, Parser)]
struct Options {
    /// What to measure
    #[arg(default_values = ["spread", "hot", "creates", "generator"], value_parser = parts())]
    parts: Vec<String>,
    /// Links in the database
    #[arg(long, default_value = "100000")]
    links: usize,
    /// Clicks in the database, spread over the last year
    #[arg(long, default_value = "0")]
    clicks: usize,
    /// The length of one run
    #[arg(long, default_value = "8")]
    seconds: u64,
    /// Runs of each program, taking turns; the median is reported
    #[arg(long, default_value = "3")]
    rounds: usize,
    /// Keep the data in this folder, for later runs with the same sizes. Runs add links and clicks
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Measure this build of `snowlink`
    #[arg(long, default_value = env!("CARGO_BIN_EXE_snowlink"))]
    program: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn parts() -> Vec<&'static str> {
    let loads = load::SCENARIOS.iter().map(|scenario| scenario.name);
    loads
        .chain([
            "generator",
            "latency",
            "statistics",
            "busy-day",
            "restart",
            "beside",
            "soak",
            "click-export",
            "purge",
        ])
        .collect()
}

#[tokio::main]
async fn main() {
    let options = Options::parse();
    let wanted = |name: &str| options.parts.iter().any(|part| part == name);
    if wanted("generator") {
        generator::run().await;
    }
    if options.parts.iter().all(|part| part == "generator") {
        return;
    }

    let scratch = tempfile::tempdir().unwrap();
    let folder = std::path::absolute(options.keep.as_deref().unwrap_or(scratch.path())).unwrap();
    let mut data = data::Data::open(folder, options.links, options.clicks).await;
    data.program = std::path::absolute(&options.program).unwrap();
    if wanted("statistics") {
        statistics::run(&data).await;
    }
    if wanted("busy-day") {
        statistics::busy_day(&data).await;
    }
    if wanted("latency") {
        latency::run(&data).await;
    }
    let scenarios: Vec<_> = load::SCENARIOS.iter().filter(|it| wanted(it.name)).collect();
    if !scenarios.is_empty() {
        load::run(&data, &scenarios, &options).await;
    }
    if wanted("restart") {
        restart::run(&data).await;
    }
    if wanted("click-export") {
        programs::click_export(&data).await;
    }
    if wanted("purge") {
        programs::purge(&data).await;
    }
    if wanted("beside") {
        soak::beside(&data, options.seconds).await;
    }
    if wanted("soak") {
        soak::soak(&data, options.seconds).await;
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
