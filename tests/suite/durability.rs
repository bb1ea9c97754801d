//! What was acknowledged survives the end of the process.

use std::cell::{Cell, RefCell};

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{Database, Process, Reply, eventually};

/// No client sends more than this many requests, even if the server never stops.
const MAX_REQUESTS: usize = 5000;

#[tokio::test]
async fn after_kill_9_under_load_every_acknowledged_link_is_there() {
    let database = Database::new().await;
    let (key, acknowledged) = (database.admin_key().await, RefCell::new(Vec::new()));
    for round in 1..=3 {
        let mut server = Process::serve(&database, &[]).await;
        let api = server.anonymous.with_key(&key);
        let create = async |client| {
            for number in 0..MAX_REQUESTS {
                let url = format!("https://example.com/{round}/{client}/{number}");
                let request =
                    api.request(Method::POST, "/api/v1/links").json(&json!({ "url": url }));
                let Ok(reply) = Reply::try_to(request).await else { return };
                acknowledged
                    .borrow_mut()
                    .push((reply.expect(201).json()["code"].as_str().unwrap().to_owned(), url));
            }
        };
        let kill = async {
            eventually("there is load", async || acknowledged.borrow().len() > 200 * round).await;
            server.kill().await;
        };
        tokio::join!(join_all((0..16).map(create)), kill);
    }
    let server = Process::serve(&database, &[]).await;
    for (code, url) in acknowledged.into_inner() {
        assert_eq!(server.anonymous.visit(&code).await.location(), url);
    }
}

#[tokio::test]
async fn after_sigterm_under_load_every_click_is_there_and_the_lease_is_free() {
    let database = Database::new().await;
    database.run(&["shorten", "example.com", "--slug", "a"]).await.ok();
    let (mut server, redirected) = (Process::serve(&database, &[]).await, Cell::new(0));
    let visitor = server.anonymous.clone();
    let visit = async |_| {
        for _ in 0..MAX_REQUESTS {
            let Ok(reply) = Reply::try_to(visitor.request(Method::GET, "/a")).await else { return };
            reply.expect(302);
            redirected.set(redirected.get() + 1);
        }
    };
    let stop = async {
        eventually("there is load", async || redirected.get() > 1000).await;
        server.terminate().await;
    };
    tokio::join!(join_all((0..16).map(visit)), stop);
    assert_eq!(database.clicks().await, redirected.get());
    assert_eq!(database.sql("SELECT clicks FROM link_counts").await, [redirected.get()]);
    assert_eq!(database.count("worker_leases").await, 0);
}

#[tokio::test]
async fn sigterm_lets_a_request_under_way_finish() {
    let database = Database::new().await;
    let mut server = Process::serve(&database, &[]).await;
    let mut socket = tokio::net::TcpStream::connect(server.logged("listen")).await.unwrap();
    let body = r#"{"url": "example.com"}"#;
    let head = format!(
        "POST /api/v1/links HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    socket.write_all(head.as_bytes()).await.unwrap();
    socket.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).await.unwrap();

    server.signal("TERM").await;
    eventually("it is stopping", async || server.log().contains("stopping")).await;
    socket.write_all(body.as_bytes()).await.unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).await.unwrap();
    assert!(answer.starts_with("HTTP/1.1 201") && server.wait().await.success(), "{answer}");
}
