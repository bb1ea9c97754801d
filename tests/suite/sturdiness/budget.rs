//! Whatever callers do, they stay within one budget of memory, and others are served meanwhile.

use std::net::SocketAddr;

use futures_util::{StreamExt, future::join_all, stream::FuturesUnordered};
use serde_json::{Value, json};
use snowlink::model::account::{Role, Scope};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpSocket, TcpStream},
};

use crate::support::{Client, TestServer, import, upload};

/// Sends the start of a request, and reads nothing.
async fn stall(server: SocketAddr, start: &str) -> TcpStream {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(4096).unwrap();
    let mut stream = socket.connect(server).await.unwrap();
    // The server may have closed the connection already.
    let _ = stream.write_all(start.as_bytes()).await;
    stream
}

/// The status and headers of the answer.
async fn head(stream: &mut TcpStream) -> String {
    let mut start = vec![0; 400];
    let length = stream.read(&mut start).await.unwrap_or(0);
    String::from_utf8_lossy(&start[..length]).into()
}

fn start_of_batch(key: Option<&str>, bytes: usize) -> String {
    let key = key.map(|key| format!("Authorization: Bearer {key}\r\n")).unwrap_or_default();
    format!(
        "POST /api/v1/links/batch HTTP/1.1\r\nHost: localhost\r\n{key}Content-Length: {bytes}\r\n\r\n{{"
    )
}

fn long_links(count: usize) -> Value {
    let link = |number| json!({ "url": format!("https://example.com/{number:a<32000}") });
    json!({ "links": Vec::from_iter((0..count).map(link)) })
}

async fn assert_serves(client: &Client) {
    let code = client.shorten().await.expect(201).json()["code"].as_str().unwrap().to_owned();
    client.visit(&code).await.expect(302);
}

#[tokio::test]
async fn the_largest_batch_does_not_wait_for_the_memory_that_it_holds_itself() {
    let server = TestServer::start().await;
    let link = |number| json!({ "url": format!("https://example.com/{number:a<8300}") });
    let batch = json!({ "links": Vec::from_iter((0..1000).map(link)) });
    let keyed = server.admin.with("idempotency-key", "once");
    for client in [&server.admin, &keyed, &keyed] {
        client.post("/api/v1/links/batch", batch.clone()).await.expect(200);
    }
    assert_eq!(server.database.count("url_mappings").await, 2000);
}

#[tokio::test]
async fn a_key_is_checked_before_the_body_is_read() {
    let server = TestServer::with(&["--public=false"]).await;
    for key in [None, Some("snl_unknown")] {
        let mut stream = stall(server.app.settings.listen, &start_of_batch(key, 8_000_000)).await;
        assert!(head(&mut stream).await.starts_with("HTTP/1.1 401"));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn unfinished_uploads_take_one_share_and_the_rest_are_told_to_come_back() {
    let server = TestServer::start().await;
    let start = start_of_batch(None, 8_000_000);
    let mut streams = join_all((0..60).map(|_| stall(server.app.settings.listen, &start))).await;
    assert_serves(&server.anonymous).await;
    server.admin.post("/api/v1/links/batch", long_links(30)).await.expect(200);
    let answers: FuturesUnordered<_> = streams.iter_mut().map(head).collect();
    for answer in answers.take(59).collect::<Vec<_>>().await {
        assert!(
            answer.starts_with("HTTP/1.1 429") && answer.contains("retry-after: 1"),
            "{answer}"
        );
    }
    drop(streams);
    server.anonymous.post("/api/v1/links/batch", long_links(30)).await.expect(200);
}

#[tokio::test(flavor = "multi_thread")]
async fn when_several_callers_fill_the_budget_the_next_large_request_gets_503() {
    let server = TestServer::start().await;
    let mut streams = Vec::new();
    for name in ["one", "two"] {
        let key = server.key(Scope::Write, Some(&server.user(name, Role::Member).await)).await;
        // The server asks for the body once it has set the memory aside.
        let start = start_of_batch(Some(&key), 5_400_000)
            .replace("\r\n\r\n{", "\r\nExpect: 100-continue\r\n\r\n");
        streams.push(stall(server.app.settings.listen, &start).await);
        assert!(head(streams.last_mut().unwrap()).await.starts_with("HTTP/1.1 100"));
    }
    let refused = server.admin.post("/api/v1/links/batch", long_links(30)).await.expect(503);
    assert_eq!(refused.header("retry-after"), "1");
    assert_serves(&server.admin).await;
    server.admin.get("/api/v1/links").await.expect(200);
}

#[tokio::test(flavor = "multi_thread")]
async fn answers_that_nobody_reads_hold_their_memory_and_no_more_are_made() {
    let server = TestServer::start().await;
    let key = server.key(Scope::Admin, None).await;
    server.admin.post("/api/v1/links/batch", long_links(250)).await.expect(200);
    for (path, most) in [("links?limit=1000", 4), ("export", 5)] {
        let request = format!(
            "GET /api/v1/{path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n\r\n"
        );
        let mut streams =
            join_all((0..12).map(|_| stall(server.app.settings.listen, &request))).await;
        let answers = join_all(streams.iter_mut().map(head)).await;
        let count =
            |status| answers.iter().filter(|answer| answer[9..].starts_with(status)).count();
        assert!(
            (1..=most).contains(&count("200")) && count("200") + count("429") == 12,
            "{answers:?}"
        );
        assert_serves(&server.admin).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_quietest_connections_make_room_for_new_ones() {
    let server = TestServer::start().await;
    let start = format!("GET /a HTTP/1.1\r\nCookie: {}", "x".repeat(120_000));
    let mut streams = Vec::new();
    for _ in 0..200 {
        streams.push(stall(server.app.settings.listen, &start).await);
    }
    assert_serves(&server.admin).await;
    let closed = tokio::time::timeout(std::time::Duration::from_secs(30), head(&mut streams[0]));
    assert_eq!(closed.await.unwrap(), "");
}

#[tokio::test]
async fn a_dry_run_remembers_its_earlier_rows_however_many_come_between() {
    let server = TestServer::start().await;
    let between = (0..12_000).map(|number| format!("c{number},https://example.com/{number}\n"));
    let again = "c1,https://example.com/1\nc2,https://example.com/other\n,https://example.com/3\n";
    let file = format!("code,url\n{}{again}", String::from_iter(between));
    let report = upload(&server.admin, "dry_run=true", file).await.expect(200).json();
    assert_eq!(["added", "existing", "refused"].map(|count| &report[count]), [12_000, 2, 1]);
}

#[tokio::test]
async fn a_link_cannot_grow_without_bound() {
    let server = TestServer::start().await;
    let rule = json!({ "when": { "language": "es" }, "url": format!("https://example.com/{:a<32000}", "") });
    let line = |count| {
        json!({ "url": "https://example.com", "rules": vec![&rule; count] }).to_string() + "\n"
    };
    let report = import(&server.admin, line(40) + &line(30)).await;
    assert_eq!([&report["added"], &report["refusals"][0]["line"]], [1, 1]);
    assert!(report["refusals"][0]["reason"].as_str().unwrap().contains("1 MiB"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caller_s_second_import_waits_for_their_first_and_others_do_not() {
    let server = TestServer::start().await;
    let key = server.key(Scope::Write, None).await;
    let start = start_of_batch(Some(&key), 1000).replace("links/batch", "import");
    let mut streams = join_all((0..2).map(|_| stall(server.app.settings.listen, &start))).await;
    let mut answers: FuturesUnordered<_> = streams.iter_mut().map(head).collect();
    assert!(answers.next().await.unwrap().starts_with("HTTP/1.1 429"));
    let other = server.member("other").await;
    import(&other, "example.com\n").await;
}
