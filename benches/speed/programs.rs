//! What programs depend on: getting clicks out, and a database's growth while links are purged.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use serde_json::json;
use snowlink::model::{
    link::fields::LinkFields,
    time::{DAY, Time},
};
use tokio::io::AsyncReadExt;

use crate::{
    data::{self, Data},
    server::{Server, snowlink},
};

const STORED_CLICKS: &str = "SELECT CAST(coalesce(sum(size), 0) AS BIGINT) FROM click_blocks
    WHERE stage IN ('open', 'sealed')";

const EXPIRING: &str =
    "SELECT count(*) FROM url_mappings WHERE expires_at IS NOT NULL AND url IS NOT NULL";

const FEED_TIME: Duration = Duration::from_secs(3);

const PURGE_ROUNDS: usize = 8;
const LINKS_PER_ROUND: usize = 30_000;

fn lines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

fn report(what: &str, clicks: usize, started: Instant) {
    println!("| {what} | {clicks} | {:.0} |", clicks as f64 / started.elapsed().as_secs_f64());
}

/// Exports all clicks in each way, and follows the feed for a while. The reader shares both cores.
pub async fn click_export(data: &Data) {
    let (server, stored) =
        (Server::start(data, "0,1", &[]).await, data.integer(STORED_CLICKS).await as usize);
    let get = async |call: String| {
        let request = server.http.get(format!("{}/api/v1/{call}", server.origin));
        request.bearer_auth(&data.key).send().await.unwrap().error_for_status().unwrap()
    };
    println!("| Way | Clicks | Clicks/s |");
    for (format, header_lines) in [("csv", 1), ("jsonl", 0)] {
        let (started, mut count) = (Instant::now(), 0);
        let mut answer = get(format!("clicks/export?format={format}")).await;
        while let Some(chunk) = answer.chunk().await.unwrap() {
            count += lines(&chunk);
        }
        assert_eq!(count, stored + header_lines);
        report(&format!("API, {format}"), stored, started);

        let (started, mut count, mut chunk) = (Instant::now(), 0, vec![0; 1 << 16]);
        let mut command = snowlink(data, "0,1");
        command.args(["export", "--clicks", "--format", format]).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut output = child.stdout.take().unwrap();
        while let size @ 1.. = output.read(&mut chunk).await.unwrap() {
            count += lines(&chunk[..size]);
        }
        assert!(child.wait().await.unwrap().success() && count == stored + header_lines);
        report(&format!("command, {format}"), stored, started);
    }

    #[derive(serde::Deserialize)]
    struct Page {
        clicks: Vec<serde::de::IgnoredAny>,
        next_cursor: String,
    }
    let (started, mut count, mut cursor) = (Instant::now(), 0, String::new());
    while started.elapsed() < FEED_TIME && count < stored {
        let page: Page = get(format!("clicks?cursor={cursor}")).await.json().await.unwrap();
        (count, cursor) = (count + page.clicks.len(), page.next_cursor);
    }
    report("feed", count, started);
    println!("peak: {:.0} MB", server.megabytes("VmHWM"));
    server.stop().await;
}

/// Adds links that have expired, as a backend would have made them, and waits until they are purged.
pub async fn purge(data: &Data) {
    let server = Server::start(data, "0,1", &["--purge-after-days", "1"]).await;
    let mut before = data.bytes().await;
    println!("| Round | MB | Growth for each link, in bytes |");
    for round in 1..=PURGE_ROUNDS {
        let link = |number: usize| LinkFields {
            external_id: Some(Some(format!("order-{round}-{number}"))),
            metadata: Some(json!({ "customer": number }).to_string().parse().ok()),
            expires_at: Some(Some(Time::now().plus(-2 * DAY))),
            ..LinkFields::for_url(data::target(number))
        };
        data.add(LINKS_PER_ROUND, link).await;
        while data.integer(EXPIRING).await > 0 {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
        data.vacuum("VACUUM").await;
        let size = data.bytes().await;
        let growth = (size - std::mem::replace(&mut before, size)) / LINKS_PER_ROUND as i64;
        println!("| {round} | {:.1} | {growth} |", size as f64 / 1e6);
    }
    server.stop().await;
}
