//! `snowlink backup` and `snowlink copy`.

use std::sync::Arc;

use serde_json::{Value, json};
use snowlink::{
    model::time::Time,
    store::{NodeRecord, Store},
};

use crate::support::{Client, Database, Process, TestServer};

async fn postgres() -> Database {
    Database::postgres(&std::env::var("TEST_POSTGRES_URL").expect("TEST_POSTGRES_URL")).await
}

/// Records that a server is running, as it does every few seconds.
async fn report_a_server(database: &Database) {
    let store = Store::open(&database.url.parse().unwrap(), snowlink::store::Opener::Command)
        .await
        .unwrap();
    let node = NodeRecord {
        name: "node-a".into(),
        version: String::new(),
        source: "database".into(),
        datacenter: 0,
        worker: Some(0),
        leased: true,
        running: true,
        started_at: Time::now(),
        silent_for: 0,
    };
    store.report_node(&node).await.unwrap();
}

#[tokio::test]
async fn a_backup_of_a_live_database_is_private_whole_and_never_overwritten() {
    let server = TestServer::on(Arc::new(Database::sqlite()), &[]).await;
    let code = server.admin.create(json!({"url": "https://example.com/"})).await;
    let restored = Database::sqlite();
    let path = restored.folder().join("snowlink.db");
    let backup = ["backup", path.to_str().unwrap()];
    server.database.run(&backup).await.ok();
    assert_eq!(restored.folder().read_dir().unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);

    server.admin.create(json!({"url": "https://example.com/later"})).await;
    assert!(server.database.run(&backup).await.failure().contains("never overwritten"));
    assert_eq!(restored.count("url_mappings").await, 1);
    let restored = TestServer::on(Arc::new(restored), &[]).await;
    assert_eq!(restored.anonymous.visit(&code).await.location(), "https://example.com/");
}

#[tokio::test]
async fn copy_refuses_a_wrong_target_without_showing_its_password() {
    let source = Database::sqlite();
    source.run(&["list"]).await.ok();
    for url in ["sqlite://other.db", "mysql://user:hunter2@localhost/db"] {
        let error = source.run(&["copy", "--to", url]).await.failure();
        assert!(error.contains("--to") && !error.contains("hunter2"), "{error}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn on_postgres_backup_points_to_pg_dump() {
    assert!(postgres().await.run(&["backup", "file"]).await.failure().contains("pg_dump"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn copy_refuses_while_a_server_uses_either_database() {
    let (source, target) = (Database::sqlite(), postgres().await);
    source.run(&["list"]).await.ok();
    for (database, role) in [(&target, "target"), (&source, "source")] {
        report_a_server(database).await;
        let error = source.run(&["copy", "--to", &target.url]).await.failure();
        assert!(error.contains(&format!("node-a is using the {role}")), "{error}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn copy_moves_everything_to_an_empty_postgres_once() {
    let (source, target) = (Database::sqlite(), postgres().await);
    source.run_with_input(&["user", "add", "owner"], "correct horse\n").await.ok();
    let key = source.run(&["key", "create", "--name", "k", "--user", "owner"]).await.ok();
    let mut server = Process::serve(&source, &[]).await;
    let link = json!({"url": "example.com", "title": "\"a\",\n\\.\n\\N 中", "tags": ["t"], "shared": true});
    let code = server.anonymous.with_key(&key).create(link).await;
    server.anonymous.visit(&code).await.expect(302);
    server.terminate().await;
    source.sql("INSERT INTO outbox VALUES ('link.created', 41, 1, 0, '[]')").await;
    Process::serve(&target, &[]).await.terminate().await;

    let copy = ["copy", "--to", &target.url, "--json"];
    let tables: Vec<Value> = serde_json::from_str(&source.run(&copy).await.ok()).unwrap();
    let in_postgres = "information_schema.tables WHERE table_schema = 'public'
        AND table_type = 'BASE TABLE' AND table_name <> '_sqlx_migrations' AND table_name NOT LIKE 'word%'";
    assert_eq!(tables.len() as i64, target.count(in_postgres).await);
    for command in [&["export", "--json"][..], &["inspect", "0123456789a"], &["key", "list"]] {
        assert_eq!(source.run(command).await.out, target.run(command).await.out);
    }
    let fence = "SELECT hi FROM id_fence ORDER BY node";
    assert_eq!(source.sql(fence).await, target.sql(fence).await);
    assert_eq!(target.sql("SELECT number FROM outbox").await, [41]);
    assert!(source.run(&copy).await.failure().contains("not empty"));

    let server = Process::serve(&target, &[]).await;
    let owner = Client::with_key(&server.anonymous, &key);
    assert_eq!(
        owner.get(&format!("/api/v1/links/{code}/stats")).await.expect(200).json()["clicks"],
        1
    );
    owner.create(json!({"url": "example.org"})).await;
}
