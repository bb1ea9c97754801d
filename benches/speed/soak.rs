//! Several kinds of work at once: how they slow each other, and whether anything grows.

use std::{
    cell::Cell,
    fs,
    time::{Duration, Instant},
};

use rand::distr::{Alphanumeric, SampleString};
use serde_json::json;

use crate::{
    data::{self, ACTIVE_LINKS, Data},
    load,
    server::{Server, snowlink},
    wrk::Requests,
};

const IMPORTED_ROWS: usize = 1_000_000;

/// The 99th percentiles of redirects and creates, while heavy work shares the server's core.
pub async fn beside(data: &Data, seconds: u64) {
    let server = Server::start(data, "0", &[]).await;
    let visits = load::visits(data, &data.links[..data.links.len().min(ACTIVE_LINKS)], false);
    let creates = Requests::creates(data);
    let measure = async |name: &str| {
        let (visits, creates) = tokio::join!(
            visits.send(&server.origin, 16, seconds),
            creates.send(&server.origin, 4, seconds)
        );
        assert_eq!((visits.refused, creates.refused), (0, 0));
        let [redirects, made] = [visits, creates].map(|it| it.requests as f64 / it.seconds);
        println!(
            "| {name} | {redirects:.0} | {:.1} | {made:.0} | {:.1} |",
            visits.p99_ms, creates.p99_ms
        );
    };
    println!("| Beside | Redirects/s | p99 ms | Creates/s | p99 ms |");
    measure("nothing").await;

    let statistics = async {
        loop {
            get(data, &server, "stats?device=mobile").await;
        }
    };
    tokio::select! { () = measure("statistics of everything") => {}, () = statistics => {} }

    let code = || Alphanumeric.sample_string(&mut rand::rng(), 9);
    let rows = (0..IMPORTED_ROWS).map(|it| format!("{},{},Title {it}\n", code(), data::target(it)));
    fs::write(data.path("import.csv"), format!("code,url,title\n{}", String::from_iter(rows)))
        .unwrap();
    let timed = async |name: &str, cores, arguments: &[&str]| {
        let started = Instant::now();
        let mut command = snowlink(data, cores);
        assert!(
            command.current_dir(data.path("")).args(arguments).status().await.unwrap().success()
        );
        println!("{name}: {:.1?}", started.elapsed());
    };
    tokio::join!(
        measure("an import"),
        timed("import of a million rows", "0,1", &["import", "import.csv"])
    );
    let all = data.integer("SELECT count(*) FROM url_mappings").await;
    timed(&format!("export of {all} links"), "0,1", &["export"]).await;
    server.stop().await;
}

/// Redirects, creates, edits, lists and statistics together, with the server's footprint over time.
pub async fn soak(data: &Data, seconds: u64) {
    let server = Server::start(data, "0", &["--trusted-proxies", "127.0.0.1"]).await;
    let links = &data.links[..data.links.len().min(ACTIVE_LINKS)];
    let (visits, creates) = (load::visits(data, links, true), Requests::creates(data));
    let others = Cell::new(0);
    let everything_else = async {
        for link in links.iter().cycle() {
            let edit = server.http.patch(format!("{}/api/v1/links/{}", server.origin, link.code));
            let edit =
                edit.bearer_auth(&data.key).json(&json!({ "title": others.get().to_string() }));
            edit.send().await.unwrap().error_for_status().unwrap();
            get(data, &server, &format!("links/{}/stats", link.code)).await;
            get(data, &server, "links?sort=clicks").await;
            others.set(others.get() + 3);
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    };
    let watch = async {
        println!("| Second | MB | Open files | Write-ahead log MB |");
        for tenth in 1.. {
            tokio::time::sleep(Duration::from_millis(seconds * 99)).await;
            let log =
                fs::metadata(data.path("bench.db-wal")).map_or(0, |file| file.len()) / 1_000_000;
            let (memory, files) = (server.megabytes("VmRSS"), server.open_files());
            println!("| {} | {memory:.0} | {files} | {log} |", tenth * seconds / 10);
        }
    };
    let load = async {
        tokio::join!(
            visits.send(&server.origin, 4, seconds),
            creates.send(&server.origin, 1, seconds)
        )
    };
    let (visits, creates) = tokio::select! {
        outcomes = load => outcomes,
        ((), ()) = async { tokio::join!(everything_else, watch) } => unreachable!("neither ends"),
    };
    assert_eq!((visits.refused, creates.refused), (0, 0));
    server.settle(0).await;
    println!(
        "{} redirects, {} creates, {} others; none failed",
        visits.requests,
        creates.requests,
        others.get()
    );
    server.stop().await;
}

async fn get(data: &Data, server: &Server, path: &str) {
    let request =
        server.http.get(format!("{}/api/v1/{path}", server.origin)).bearer_auth(&data.key);
    request.send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap();
}
