//! A start, while another process holds the lock that migrating needs or serves the old schema.

use std::{any::Any, process::Stdio};

use snowlink::model::time::Time;
use sqlx::{Connection, Executor, PgConnection, SqliteConnection, migrate::Migrate};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::{Database, Process};

/// Takes the lock as version 0.1 does, until the result is dropped.
async fn hold_the_lock(database: &Database) -> Box<dyn Any> {
    if database.is_sqlite() {
        let url = format!("{}?mode=rwc", database.url);
        let mut connection = SqliteConnection::connect(&url).await.unwrap();
        connection.execute("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE").await.unwrap();
        Box::new(connection)
    } else {
        let mut connection = PgConnection::connect(&database.url).await.unwrap();
        connection.lock().await.unwrap();
        Box::new(connection)
    }
}

#[tokio::test]
async fn a_start_says_what_it_waits_for_and_needs_no_lock_with_nothing_to_migrate() {
    let database = Database::new().await;
    let lock = hold_the_lock(&database).await;
    let mut start = database.command().arg("list").stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(start.stderr.take().unwrap()).lines();
    let line = log.next_line().await.unwrap().unwrap();
    assert!(line.contains("waiting up to 60 s to migrate") && line.contains("process"), "{line}");
    drop(lock);
    assert!(start.wait().await.unwrap().success());

    let _lock = hold_the_lock(&database).await;
    let again = database.run(&["list"]).await;
    assert!(again.code == Some(0) && !again.err.contains("waiting"), "{again:?}");
}

#[tokio::test]
#[ignore = "waits 60 seconds for the lock"]
async fn a_start_gives_up_in_the_end() {
    let gives_up = async |database: Database| {
        let _lock = hold_the_lock(&database).await;
        let refusal = database.run(&["list"]).await.failure();
        assert!(refusal.contains("held the lock for 60 s"), "{refusal}");
    };
    tokio::join!(gives_up(Database::sqlite()), gives_up(Database::new().await));
}

#[tokio::test]
async fn only_a_server_migrates_beside_an_older_one() {
    let database = Database::new().await;
    database.migrate_to(6).await;
    let now = Time::now().0;
    let old = format!(
        "INSERT INTO nodes VALUES ('old:80', '0.1.0', 'database', 0, 9, TRUE, TRUE, 0, {now})"
    );
    database.sql(&old).await;
    let refusal = database.run(&["list"]).await.failure();
    assert!(refusal.contains("the server old:80 of version 0.1.0 is using it"), "{refusal}");
    assert_eq!(database.count("_sqlx_migrations").await, 6);

    Process::serve(&database, &[]).await.terminate().await;
    database.run(&["list"]).await.ok();
}
