//! A database that version 0.1 wrote gives the answers that version 0.1 gave.

use std::{io::Read, sync::Arc, time::Duration};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use snowlink::{
    clicks::Visit,
    model::{account::Scope, time::Time},
};
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};

use super::{SMALL_BLOCKS, open_app, visit_at};
use crate::support::{Database, Receiver, TestServer, eventually};

const BASE_URL: &[&str] = &["--base-url", "https://sho.rt"];

fn unzip(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(bytes).read_to_end(&mut plain).unwrap();
    plain
}

/// The fixture, with its webhook deliveries made young enough not to be given up on.
async fn old_sqlite() -> Database {
    let database = Database::sqlite();
    database.write_file("snowlink.db", unzip(include_bytes!("../../fixtures/0.1.db.gz")));
    let now = Time::now().0;
    database.sql(&format!("UPDATE outbox SET at = {now}")).await;
    database.sql(&format!("UPDATE webhook_deliveries SET queued_at = {now}")).await;
    database
}

/// The fixture on the engine that this run is about, with the schema of version 0.1.
async fn old_database() -> Database {
    let (sqlite, database) = (old_sqlite().await, Database::new().await);
    if database.is_sqlite() {
        return sqlite;
    }
    let mut from = SqliteConnection::connect(&sqlite.url).await.unwrap();
    let mut to = PgConnection::connect(&database.url).await.unwrap();
    sqlx::migrate!("migrations/postgres").run_to(6, &mut to).await.unwrap();
    let mut texts = async |query: String| -> Vec<String> {
        sqlx::query_scalar(AssertSqlSafe(query)).fetch_all(&mut from).await.unwrap()
    };
    let tables = "SELECT name FROM sqlite_schema WHERE type = 'table'
        AND name NOT GLOB '*_targets' AND name NOT GLOB '*sql*' ORDER BY rowid";
    for table in texts(tables.into()).await {
        let names = texts(format!("SELECT name FROM pragma_table_info('{table}')")).await;
        let literal = |name: &String| {
            format!(
                r"quote(iif(typeof({name}) = 'blob', '\x' || hex({name}), CAST({name} AS TEXT)))"
            )
        };
        let literals = Vec::from_iter(names.iter().map(literal)).join(" || ',' || ");
        let rows = texts(format!("SELECT '(' || {literals} || ')' FROM {table}")).await;
        if !rows.is_empty() {
            let insert =
                format!("INSERT INTO {table} ({}) VALUES {}", names.join(","), rows.join(","));
            sqlx::raw_sql(AssertSqlSafe(insert)).execute(&mut to).await.unwrap();
        }
    }
    database
}

/// Version 0.1 ranked equal hosts and destinations in the order in which it had first met them.
fn in_one_order(mut answer: Value) -> Value {
    for breakdown in ["referrers", "destinations"] {
        if let Some(Value::Array(entries)) = answer.get_mut(breakdown) {
            entries.sort_by_key(|it| (-it["clicks"].as_i64().unwrap(), it["name"].to_string()));
        }
    }
    answer
}

/// A range without a start or any click starts today, which is no longer the day of the old answer.
fn without_today(mut answer: Value, path: &str) -> Value {
    if !path.contains("from=") && answer["clicks"] == 0 && answer["bot_clicks"] == 0 {
        let dated = ["from", "interval", "series"];
        answer.as_object_mut().unwrap().retain(|name, _| !dated.contains(&&**name));
    }
    answer
}

/// Fields that have been added since do not matter.
fn assert_includes(found: &Value, expected: &Value, place: &str) {
    match (found, expected) {
        (_, Value::Object(fields)) => {
            fields.iter().for_each(|(name, it)| {
                assert_includes(&found[name], it, &format!("{place} {name}"))
            });
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            found.iter().zip(expected).for_each(|(found, it)| assert_includes(found, it, place));
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

async fn serve_and_compare(database: Database, flags: &[&str]) -> TestServer {
    let server = TestServer::on(Arc::new(database), &[BASE_URL, flags].concat()).await;
    server.app.clicks.upgrade().await.unwrap();
    let client = server.admin.with("x-api-key", server.key(Scope::Admin, None).await);
    let answers = unzip(include_bytes!("../../fixtures/0.1-answers.json.gz"));
    let answers: Vec<(String, Value)> = serde_json::from_slice(&answers).unwrap();
    assert!(answers.len() > 50);
    for _ in 0..2 {
        for (path, expected) in &answers {
            let found = client.get(path).await.expect(200).json();
            let expected = without_today(in_one_order(expected.clone()), path);
            assert_includes(&in_one_order(found), &expected, path);
        }
        server.app.clicks.expire(Time::now()).await.unwrap();
        server.app.clicks.compact(Time::now()).await.unwrap();
    }
    for table in ["old_clicks", "old_rollups", "old_labels", "click_erasures"] {
        assert_eq!(server.database.count(table).await, 0, "{table}");
    }
    server
}

#[tokio::test(flavor = "multi_thread")]
async fn the_api_gives_the_same_answers_and_an_open_day_keeps_its_visitors() {
    let server = serve_and_compare(old_database().await, &[]).await;
    let open_day = async || {
        let stats =
            server.admin.get("/api/v1/links/one/stats?from=2032-03-10&to=2032-03-10").await.json();
        ["clicks", "visitors"].map(|name| stats[name].as_i64().unwrap())
    };
    let [clicks, visitors] = open_day().await;
    let id = server.admin.link("one").await["id"].as_str().unwrap().parse().unwrap();
    let user_agent = b"Mozilla/5.0 (Android 15; Mobile; rv:146.0) Gecko/146.0 Firefox/146.0";
    for address in [[192, 0, 2, 1], [192, 0, 2, 99]] {
        let visit = visit_at("2032-03-10T23:59:59Z".parse().unwrap());
        server.app.clicks.record(id, "", &Visit { address: address.into(), user_agent, ..visit });
    }
    server.flush().await;
    assert_eq!(open_day().await, [clicks + 2, visitors + 1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_nodes_that_are_cut_off_again_and_again_convert_each_click_once() {
    let (database, mut random) = (old_database().await, StdRng::seed_from_u64(1));
    let nodes = [open_app(&database, SMALL_BLOCKS).await, open_app(&database, SMALL_BLOCKS).await];
    for longest in 2.. {
        let both = async { tokio::join!(nodes[0].clicks.upgrade(), nodes[1].clicks.upgrade()) };
        let patience = Duration::from_millis(random.random_range(1..longest));
        if let Ok((first, second)) = tokio::time::timeout(patience, both).await {
            first.and(second).unwrap();
            break;
        }
    }
    serve_and_compare(database, SMALL_BLOCKS).await;
}

/// A database of which some rollups are converted, and some are not.
async fn half_converted() -> Database {
    let database = old_sqlite().await;
    let app = open_app(&database, SMALL_BLOCKS).await;
    database
        .sql("CREATE TRIGGER stop BEFORE INSERT ON click_blocks WHEN new.id > 30 BEGIN SELECT raise(ABORT, 'stop'); END")
        .await;
    app.clicks.upgrade().await.unwrap_err();
    app.store.close().await;
    database.sql("DROP TRIGGER stop").await;
    assert!(database.count("click_blocks").await > 0 && database.count("old_rollups").await > 0);
    database
}

#[tokio::test(flavor = "multi_thread")]
async fn a_half_converted_database_can_be_backed_up() {
    let backup = Database::sqlite();
    let path = backup.folder().join("snowlink.db");
    half_converted().await.run(&["backup", path.to_str().unwrap()]).await.ok();
    serve_and_compare(backup, &[]).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, at TEST_POSTGRES_URL"]
async fn a_half_converted_database_can_be_copied_to_postgresql() {
    let copy = Database::postgres(&std::env::var("TEST_POSTGRES_URL").unwrap()).await;
    half_converted().await.run(&["copy", "--to", &copy.url]).await.ok();
    serve_and_compare(copy, &[]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn clicks_that_were_waiting_for_a_webhook_are_delivered() {
    let (database, receiver) = (old_database().await, Receiver::start().await);
    database.sql(&format!("UPDATE webhook_endpoints SET url = '{}'", receiver.url)).await;
    let server = TestServer::on(Arc::new(database), &["--webhook-allow-private", "true"]).await;
    server.admin.patch("/api/v1/webhooks/1", json!({})).await.expect(200);
    let waiting = async || server.admin.get("/api/v1/webhooks/1").await.json()["waiting"].clone();
    eventually("nothing is waiting", async || waiting().await == 0).await;
    let bodies = receiver.accepted().into_iter().map(|request| request.body);
    let clicks = bodies.flat_map(|body| body["data"]["clicks"].as_array().unwrap().clone());
    let on_the_open_day = |click: &Value| click["at"].as_str().unwrap().starts_with("2032-03-10");
    assert_eq!(clicks.filter(on_the_open_day).count(), 140);
}
