//! A database or a client that misbehaves gets a clear answer, loses nothing, and is recovered from.

mod budget;

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use serde_json::json;
use snowlink::model::account::{Role, Scope};
use sqlx::{Connection, Executor};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::support::{Client, Database, Process, Reply, TestServer, eventually};

async fn shorten(client: &Client) -> Reply {
    client.post("/api/v1/links", json!({ "url": "example.com" })).await
}

#[tokio::test]
async fn a_broken_schema_is_500_never_404_and_clicks_wait_for_its_repair() {
    let server = TestServer::start().await;
    for slug in ["cached", "uncached"] {
        server.admin.create(json!({ "url": "example.com", "slug": slug })).await;
    }
    server.anonymous.visit("cached").await.expect(302);
    server.flush().await;
    for table in ["url_mappings", "click_writers"] {
        server.database.sql(&format!("ALTER TABLE {table} RENAME TO away_{table}")).await;
    }
    server.anonymous.visit("cached").await.expect(302);
    for reply in [
        server.anonymous.visit("uncached").await,
        server.anonymous.visit("unknown").await,
        server.admin.get("/api/v1/links/cached").await,
        shorten(&server.admin).await,
    ] {
        assert!(!reply.expect(500).text.contains("url_mappings"));
    }
    assert!(server.app.clicks.flush().await.is_err());
    server.anonymous.get("/readyz").await.expect(200);

    for table in ["url_mappings", "click_writers"] {
        server.database.sql(&format!("ALTER TABLE away_{table} RENAME TO {table}")).await;
    }
    server.anonymous.visit("uncached").await.expect(302);
    eventually("the clicks are stored", async || server.admin.link("cached").await["clicks"] == 2)
        .await;
}

#[tokio::test]
async fn a_stored_value_that_cannot_be_read_is_500_with_its_cause_in_the_log() {
    let database = Database::new().await;
    let key = database.admin_key().await;
    database.run_with_input(&["user", "add", "chief"], "a long password").await.ok();
    let server = Process::serve(&database, &[]).await;
    database.sql("UPDATE users SET role = 'emperor'").await;
    server.anonymous.submit("/-/login", &[("name", "chief"), ("password", "x")]).await.expect(500);
    database.sql("ALTER TABLE link_tags RENAME TO away").await;
    let reply = server.anonymous.with_key(&key).get("/api/v1/tags").await.expect(500);
    assert_eq!((reply.header("retry-after"), &reply.json()["code"]), ("", &json!("internal")));
    assert!(
        server.log().contains("column role") && server.log().contains("link_tags"),
        "{}",
        server.log()
    );
}

#[tokio::test]
async fn a_bulk_action_that_fails_at_its_end_does_nothing_and_can_be_sent_again() {
    let server = TestServer::start().await;
    let codes: Vec<_> = (0..200).map(|number| format!("link{number}")).collect();
    let links =
        Vec::from_iter(codes.iter().map(|slug| json!({ "url": "example.com", "slug": slug })));
    server.admin.post("/api/v1/links/batch", json!({ "links": links })).await.expect(200);
    for (action, done) in [
        ("tag", "link_tags"),
        ("disable", "url_mappings WHERE disabled"),
        ("delete", "url_mappings WHERE url IS NULL"),
    ] {
        let send = || {
            server
                .admin
                .post("/api/v1/bulk", json!({ "codes": codes, "action": action, "tag": "t" }))
        };
        server.database.sql("ALTER TABLE changes RENAME TO away").await;
        send().await.expect(500);
        assert_eq!(server.database.count(done).await, 0);
        server.database.sql("ALTER TABLE away RENAME TO changes").await;
        send().await.expect(204);
        assert_eq!(server.database.count(done).await, 200);
    }
    assert_eq!(server.database.count("changes").await, 3);
}

#[tokio::test]
async fn a_locked_sqlite_file_stops_writes_with_a_503_and_no_redirect() {
    let server = TestServer::on(Arc::new(Database::sqlite()), &[]).await;
    let code = server.admin.create(json!({ "url": "example.com" })).await;
    let mut other_program = sqlx::SqliteConnection::connect(&server.database.url).await.unwrap();
    other_program.execute("BEGIN EXCLUSIVE").await.unwrap();
    server.anonymous.visit(&code).await.expect(302);
    assert_eq!(shorten(&server.admin).await.expect(503).header("retry-after"), "1");
    other_program.execute("ROLLBACK").await.unwrap();
    eventually("it creates again", async || shorten(&server.admin).await.status == 201).await;
    eventually("the click is stored", async || server.admin.link(&code).await["clicks"] == 1).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, at TEST_POSTGRES_URL"]
async fn an_exhausted_pool_and_a_read_only_server_are_503_and_are_recovered_from() {
    let database = Arc::new(Database::postgres(&std::env::var("TEST_POSTGRES_URL").unwrap()).await);
    let server = TestServer::on(database, &[]).await;
    let code = server.admin.create(json!({ "url": "example.com" })).await;
    let uncached = server.admin.create(json!({ "url": "example.com" })).await;
    // One caller alone would only use up their own share.
    let mut callers = Vec::new();
    for number in 0..20 {
        let user = server.user(&format!("user{number}"), Role::Member).await;
        callers.push(server.client(Scope::Read, Some(&user)).await);
    }

    let mut other_program = sqlx::PgConnection::connect(&server.database.url).await.unwrap();
    other_program.execute("BEGIN; LOCK TABLE link_tags").await.unwrap();
    let mut lists: futures_util::stream::FuturesUnordered<_> =
        callers.iter().map(|caller| caller.get("/api/v1/tags")).collect();
    futures_util::StreamExt::next(&mut lists).await.unwrap().expect(503);
    for code in [code, uncached] {
        server.anonymous.visit(&code).await.expect(302);
    }
    other_program.execute("ROLLBACK").await.unwrap();
    eventually("it reads again", async || server.admin.get("/api/v1/tags").await.status == 200)
        .await;

    // As after a failover, when the address still leads to a standby.
    let name = server.database.url.rsplit_once('/').unwrap().1;
    let mut set_read_only = async |on: bool, end_sessions: &str| {
        let statement = format!(
            "ALTER DATABASE {name} SET default_transaction_read_only = {on}; {end_sessions}"
        );
        other_program.execute(sqlx::AssertSqlSafe(statement)).await.unwrap();
    };
    set_read_only(true, "").await;
    set_read_only(true, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()").await;
    for _ in 0..6 {
        shorten(&server.admin).await.expect(503);
    }
    set_read_only(false, "").await;
    eventually("it creates again", async || shorten(&server.admin).await.status == 201).await;
    eventually("the clicks are stored", async || server.database.clicks().await == 2).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, at TEST_POSTGRES_URL"]
async fn a_postgresql_server_s_own_defaults_do_not_apply() {
    let database = Database::postgres(&std::env::var("TEST_POSTGRES_URL").unwrap()).await;
    let name = database.url.rsplit_once('/').unwrap().1;
    let strict = format!("ALTER DATABASE {name} SET default_transaction_isolation = serializable");
    database.sql(&strict).await;
    let server = TestServer::on(Arc::new(database), &[]).await;
    let path =
        format!("/api/v1/links/{}", server.admin.create(json!({ "url": "example.com" })).await);
    for round in 0..10 {
        let edit = |node| server.admin.patch(&path, json!({ "title": format!("{round} {node}") }));
        assert!(join_all((0..3).map(edit)).await.iter().all(|reply| reply.status == 200));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL, at TEST_POSTGRES_URL"]
async fn a_database_that_cannot_hold_every_text_is_refused() {
    let mut database = Database::postgres(&std::env::var("TEST_POSTGRES_URL").unwrap()).await;
    database.url.push_str("_latin");
    let (server, name) = database.url.rsplit_once('/').unwrap();
    let mut admin = sqlx::PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
    let create = format!("CREATE DATABASE {name} TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'");
    admin.execute(sqlx::AssertSqlSafe(create)).await.unwrap();
    assert!(database.run(&["list"]).await.failure().contains("its encoding is LATIN1"));
}

#[tokio::test]
async fn a_revoked_key_stops_working_while_the_blocklist_cannot_be_read() {
    let server = TestServer::start().await;
    server.admin.get("/api/v1/links").await.expect(200);
    for statement in [
        "ALTER TABLE blocked_hosts RENAME TO away",
        "DELETE FROM api_keys",
        r#"INSERT INTO changes SELECT coalesce(max(seq), 0) + 1, '"site"' FROM changes"#,
        r#"INSERT INTO changes SELECT max(seq) + 1, '"access"' FROM changes"#,
        "DELETE FROM counters WHERE name = 'changes'",
        "INSERT INTO counters SELECT 'changes', max(seq) FROM changes",
    ] {
        server.database.sql(statement).await;
    }
    eventually("the key is refused", async || {
        server.admin.get("/api/v1/links").await.status == 401
    })
    .await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
#[ignore = "needs prlimit"]
async fn a_disk_that_takes_no_more_is_503_and_loses_nothing() {
    let database = Database::sqlite();
    let key = database.admin_key().await;
    let mut server = Process::serve(&database, &[]).await;
    let (api, pid) = (server.anonymous.with_key(&key), server.id().to_string());
    let limit_files_to = async |bytes: &str| {
        let mut prlimit = tokio::process::Command::new("prlimit");
        assert!(
            prlimit
                .args(["--pid", &pid, &format!("--fsize={bytes}:")])
                .status()
                .await
                .unwrap()
                .success()
        );
    };
    limit_files_to("1000000").await;
    let mut codes = Vec::new();
    let refusal = loop {
        match shorten(&api).await {
            reply if reply.status == 201 && codes.len() < 1000 => {
                codes.push(reply.json()["code"].as_str().unwrap().to_owned())
            }
            reply => break reply,
        }
    };
    assert_eq!(refusal.expect(503).json()["code"], "unavailable");
    for code in &codes {
        api.visit(code).await.expect(302);
    }
    limit_files_to("unlimited").await;
    eventually("it creates again", async || shorten(&api).await.status == 201).await;
    server.terminate().await;
    assert_eq!(database.clicks().await, codes.len() as i64);
}

#[tokio::test]
async fn a_read_only_sqlite_file_is_read_but_not_served() {
    let mut database = Database::sqlite();
    database.run(&["shorten", "example.com"]).await.ok();
    // File modes would not bind a test that runs as root.
    database.url.push_str("?mode=ro");
    assert!(database.run(&["list"]).await.ok().contains("example.com"));
    let refusal = database.run(&["serve", "--listen", "127.0.0.1:0"]).await.failure();
    assert!(refusal.contains("read-only"), "{refusal}");
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused_untouched() {
    let database = Database::new().await;
    database.run(&["list"]).await.ok();
    database.sql("DELETE FROM constants").await;
    let copy = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                SELECT 9999, description, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    database.sql(copy).await;
    if database.is_sqlite() {
        database.sql("PRAGMA wal_checkpoint(TRUNCATE)").await;
    }
    let file = || std::fs::read(database.folder().join("snowlink.db")).ok();
    let before = file();
    assert!(database.run(&["shorten", "example.com"]).await.failure().contains("newer version"));
    assert!(database.count("constants").await == 0 && file() == before);
}

#[tokio::test]
#[ignore = "needs a limit of more than 5,000 open files"]
async fn five_thousand_idle_connections_keep_nobody_out_and_delay_no_shutdown() {
    let database = Database::new().await;
    let mut server = Process::serve(&database, &[]).await;
    let (address, mut idle) = (server.logged("listen"), Vec::new());
    for _ in 0..50 {
        idle.extend(
            join_all((0..100).map(|_| TcpStream::connect(&address)))
                .await
                .into_iter()
                .map(Result::unwrap),
        );
    }
    shorten(&server.anonymous).await.expect(201);
    server.terminate().await;
    assert!(!server.log().contains("gave up"));
}

#[tokio::test]
#[ignore = "waits 75 seconds for the time-outs"]
async fn a_stalled_client_is_cut_off() {
    let server = TestServer::start().await;
    let stall = async |sent: &str| {
        let mut socket = TcpStream::connect(server.app.settings.listen).await.unwrap();
        socket.write_all(sent.as_bytes()).await.unwrap();
        let mut answer = String::new();
        tokio::time::timeout(Duration::from_secs(200), socket.read_to_string(&mut answer))
            .await
            .unwrap()
            .unwrap();
        answer
    };
    let half_a_body =
        "POST /api/v1/links HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{";
    let answers = join_all(["", "GET /a HTTP/1.1\r\nHost: l", half_a_body].map(stall)).await;
    assert!(answers[2].starts_with("HTTP/1.1 400") && answers[2].contains("did not arrive whole"));
}

#[tokio::test]
async fn a_request_past_a_limit_is_refused_before_it_has_arrived() {
    let server = TestServer::start().await;
    let huge_head = format!("GET /a HTTP/1.1\r\nCookie: {}", "x".repeat(128 * 1024));
    let huge_body = |path| {
        format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n")
    };
    for (sent, status) in [
        (huge_head, "431"),
        (huge_body("/api/v1/links"), "413"),
        (huge_body("/api/v1/links/batch"), "413"),
        (huge_body("/"), "413"),
    ] {
        let mut socket = TcpStream::connect(server.app.settings.listen).await.unwrap();
        socket.write_all(sent.as_bytes()).await.unwrap();
        let mut start = [0; 12];
        socket.read_exact(&mut start).await.unwrap();
        assert_eq!(&start[9..], status.as_bytes(), "{}", &sent[..25]);
    }
}
