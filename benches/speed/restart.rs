//! How soon a restarted server is as fast as it was, when a few links get most visits.

use std::time::Instant;

use tokio::process::Command;

use crate::{
    data::Data,
    load::{self, CONNECTIONS},
    server::Server,
};

const WARM_UP_SECONDS: u64 = 15;
const STEP_SECONDS: u64 = 2;
const STEPS: usize = 6;

pub async fn run(data: &Data) {
    let visits = load::skewed_visits(data);
    let rate = async |server: &Server, seconds| {
        let outcome = visits.send(&server.origin, CONNECTIONS, seconds).await;
        assert_eq!(outcome.refused, 0);
        outcome.requests as f64 / outcome.seconds
    };
    let server = Server::start(data, "0", &[]).await;
    rate(&server, WARM_UP_SECONDS).await;
    let warm = rate(&server, 2 * STEP_SECONDS).await;
    server.stop().await;

    // PostgreSQL goes on running, as it does when a node restarts.
    if data.is_sqlite() {
        let file = format!("if={}", data.path("bench.db").display());
        let mut forget = Command::new("dd");
        forget.args([&file, "iflag=nocache", "count=0", "status=none"]);
        assert!(forget.status().await.unwrap().success());
    }
    let started = Instant::now();
    let server = Server::start(data, "0", &[]).await;
    println!("| Seconds since the start | Redirects/s | Share of {warm:.0} before |");
    for _ in 0..STEPS {
        let rate = rate(&server, STEP_SECONDS).await;
        println!("| {:.1} | {rate:.0} | {:.2} |", started.elapsed().as_secs_f64(), rate / warm);
    }
    server.stop().await;
}
