//! PostgreSQL as hosts offer it: behind a pooler, far away, over TLS, and on a network that fails.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use snowlink::store::DatabaseUrl;
use sqlx::{Connection, Executor, PgConnection};

use super::{fleet::Node, relay::Relay, servers};
use crate::support::{Client, Database, Process, TestServer, eventually};

const SESSIONS: &str = "pg_stat_activity WHERE application_name = 'snowlink'";

/// The URL of the same database by another way.
pub(super) fn via(database: &Database, address: &str) -> String {
    let url: url::Url = database.url.parse().unwrap();
    database.url.replace(&format!("127.0.0.1:{}", url.port().unwrap()), address)
}

/// Creates, follows and edits a link, and waits for its click to be counted.
async fn use_a_link(writer: &Client, reader: &Client) {
    let code = writer.create(json!({ "url": "example.com", "tags": ["a"] })).await;
    reader.visit(&code).await.expect(302);
    writer.edit(&code, json!({ "title": "b" })).await;
    assert!(reader.get("/api/v1/links").await.expect(200).text.contains(&code));
    eventually("the click is stored", async || reader.link(&code).await["clicks"] == 1).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn nodes_work_behind_a_pooler_and_leave_nothing_in_its_sessions() {
    let (postgres, first) = servers::postgres().await;
    for settings in [
        "pool_mode = session\ndefault_pool_size = 30",
        "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1",
        "pool_mode = transaction\ndefault_pool_size = 1\nignore_startup_parameters = options",
    ] {
        let (database, pooler) =
            (Database::postgres(&first.url).await, servers::pgbouncer(&postgres, settings).await);
        let url = via(&database, &pooler.address());
        let variables = [("DATABASE_URL", &*url)];
        let mut nodes = join_all([(); 2].map(|()| Process::serve(&database, &variables))).await;
        let key = database.admin_key().await;
        let [one, two] = [0, 1].map(|at| nodes[at].anonymous.with_key(&key));
        join_all((0..4).map(|_| use_a_link(&one, &two))).await;
        for node in &mut nodes {
            node.terminate().await;
            assert!(!node.log().contains("ERROR"), "{settings}: {}", node.log());
        }

        let left_behind = "SELECT name FROM pg_settings WHERE source = 'session' AND name NOT IN
                           ('application_name', 'client_encoding', 'DateStyle', 'TimeZone')
                           UNION ALL SELECT name FROM pg_prepared_statements
                           UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory'";
        let options: sqlx::postgres::PgConnectOptions = url.parse().unwrap();
        let mut next_client =
            PgConnection::connect_with(&options.extra_float_digits(None)).await.unwrap();
        for _ in 0..3 {
            let rows = next_client.fetch_all(left_behind).await.unwrap();
            assert!(rows.is_empty(), "{settings}: {rows:?}");
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn a_pooler_that_allows_no_transactions_is_refused_with_its_reason() {
    let (postgres, database) = servers::postgres().await;
    let pooler = servers::pgbouncer(&postgres, "pool_mode = statement").await;
    let url = via(&database, &pooler.address());
    let refusal = database.run(&["list", "--database-url", &url]).await.failure();
    assert!(refusal.contains("not allowed in statement pooling mode"), "{refusal}");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn a_server_that_is_far_away_works_with_tls_and_the_system_s_roots() {
    let (postgres, database) = servers::hosted_postgres().await;
    let key = database.admin_key().await;
    let relay = Relay::to(postgres.address(), Duration::from_millis(160)).await;
    let url = format!("{}?sslrootcert=system", via(&database, &relay.address));
    let roots = postgres.folder().join("cert.pem");
    let variables = [("DATABASE_URL", &*url), ("SSL_CERT_FILE", roots.to_str().unwrap())];
    let server = Process::serve(&database, &variables).await;
    let admin = server.anonymous.with_key(&key);
    use_a_link(&admin, &admin).await;

    let stranger = servers::certificate(database.folder());
    let other_authority = format!("sslmode=require&sslrootcert={}", stranger.display());
    for untrusted in ["sslrootcert=system", &other_authority] {
        let url = format!("{}?{untrusted}", database.url);
        let refusal = database.run(&["list", "--database-url", &url]).await.failure();
        assert!(refusal.contains("invalid peer certificate"), "{refusal}");
    }
}

#[test]
fn a_parameter_is_honoured_or_refused() {
    let parse = |query| format!("postgres://u:p@db.example/d?{query}").parse::<DatabaseUrl>();
    for (query, remedy) in [
        ("sslmode=require&channel_binding=require", "sslmode=verify-full"),
        ("sslmode=require&sslrootcert=system", "sslmode=verify-full"),
        ("sslmod=verify-full", "sslmod is not supported"),
        ("target_session_attrs=read-write", "target_session_attrs is not supported"),
        ("sslpassword=hunter2", "sslpassword is not supported"),
    ] {
        let refusal = parse(query).unwrap_err().to_string();
        assert!(refusal.contains(remedy) && !refusal.contains("hunter2"), "{refusal}");
    }
    parse("channel_binding=prefer&connect_timeout=15&pgbouncer=true&options=-c%20a%3Db").unwrap();
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn connections_that_go_silent_are_replaced() {
    let (postgres, database) = servers::postgres().await;
    let (key, relay) = (database.admin_key().await, Relay::to(postgres.address(), Duration::ZERO));
    let relay = relay.await;
    let node = Node::start(&database, &[("DATABASE_URL", &via(&database, &relay.address))]).await;
    let admin = node.process.anonymous.with_key(&key);
    join_all((0..8).map(|_| use_a_link(&admin, &admin))).await;

    relay.go_silent();
    let works = async || {
        let created = admin.shorten().await.status;
        let unknown = admin.visit("unknown").await.status;
        assert!([201, 503].contains(&created) && [404, 503].contains(&unknown));
        (created, unknown, admin.get("/api/v1/tags").await.status) == (201, 404, 200)
    };
    eventually("every pool works again", works).await;
    node.reaches("database_up", |up| up == 1.0).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn a_query_ends_once_its_caller_has_gone() {
    let (postgres, database) = servers::postgres().await;
    let key = database.admin_key().await;
    let pooler = servers::pgbouncer(&postgres, "pool_mode = transaction").await;
    for address in [postgres.address(), pooler.address()] {
        let server =
            Process::serve(&database, &[("DATABASE_URL", &via(&database, &address))]).await;
        let admin = server.anonymous.with_key(&key);
        let mut other_program = PgConnection::connect(&database.url).await.unwrap();
        other_program.execute("BEGIN; LOCK TABLE link_tags").await.unwrap();
        let blocked =
            async || database.count(&format!("{SESSIONS} AND wait_event_type = 'Lock'")).await;
        tokio::select! {
            reply = admin.get("/api/v1/tags") => panic!("{reply:?}"),
            () = eventually("the query waits", async || blocked().await == 1) => {}
        }
        eventually("the query has ended", async || blocked().await == 0).await;
        assert!(!postgres.log().contains("statement timeout"));
        other_program.execute("ROLLBACK").await.unwrap();
        admin.get("/api/v1/tags").await.expect(200);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL"]
async fn closing_does_not_wait_for_a_query_that_gets_no_answer() {
    let (_postgres, database) = servers::postgres().await;
    let server = TestServer::on(database.into(), &[]).await;
    let mut other_program = PgConnection::connect(&server.database.url).await.unwrap();
    other_program.execute("BEGIN; LOCK TABLE link_tags").await.unwrap();
    let is_blocked = async || {
        server.database.count(&format!("{SESSIONS} AND wait_event_type = 'Lock'")).await > 0
    };
    let close = async {
        eventually("the query waits", is_blocked).await;
        server.app.store.close().await;
        assert!(is_blocked().await);
    };
    tokio::select! {
        reply = server.admin.get("/api/v1/tags") => panic!("{reply:?}"),
        () = close => {}
    }
}
