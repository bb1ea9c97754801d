//! Stopping a server whose clicks cannot be stored.

use std::{fs, path::PathBuf};

use serde_json::json;

use crate::support::{Database, Process, eventually};

/// A server that holds five clicks which the database refuses.
async fn holding_clicks(database: &Database, variables: &[(&str, &str)]) -> Process {
    let admin_key = database.admin_key().await;
    let process = Process::serve(database, variables).await;
    let code = process.anonymous.with_key(&admin_key).create(json!({ "url": "example.com" })).await;
    database.sql("ALTER TABLE click_writers RENAME TO away").await;
    for visits in [2, 3] {
        for _ in 0..visits {
            process.anonymous.visit(&code).await.expect(302);
        }
        eventually("a write has failed", async || process.log().contains("store clicks")).await;
    }
    process
}

fn spool_files(database: &Database) -> Vec<PathBuf> {
    let paths = fs::read_dir(database.folder()).unwrap().map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "spool")).collect()
}

#[tokio::test]
async fn clicks_are_put_aside_and_stored_once_at_the_next_start() {
    let database = Database::new().await;
    let mut process = holding_clicks(&database, &[]).await;
    process.terminate().await;
    assert_eq!(process.logged("clicks"), "5");
    let [file] = &spool_files(&database)[..] else { panic!("{}", process.log()) };
    let bytes = fs::read(file).unwrap();
    assert!(!bytes.windows(4).any(|window| window == [127, 0, 0, 1]));
    database.sql("ALTER TABLE away RENAME TO click_writers").await;

    let (stranger, folder) = (Database::new().await, database.folder().to_str().unwrap());
    Process::serve(&stranger, &[("SNOWLINK_SPOOL_DIR", folder)]).await.terminate().await;
    assert_eq!((stranger.clicks().await, file.exists()), (0, true));

    // The second time is as if the server had died before it could delete the file.
    for _ in 0..2 {
        fs::write(file, &bytes).unwrap();
        let mut process = Process::serve(&database, &[]).await;
        eventually("the file is taken in", async || spool_files(&database).is_empty()).await;
        process.terminate().await;
        assert_eq!(database.clicks().await, 5);
        assert_eq!(database.sql("SELECT clicks FROM link_counts").await, [5]);
    }
}

#[tokio::test]
async fn without_a_disk_the_log_and_the_exit_status_tell_of_the_loss() {
    let database = Database::new().await;
    let mut process = holding_clicks(&database, &[("SNOWLINK_SPOOL_DIR", "missing")]).await;
    process.signal("TERM").await;
    assert_eq!(process.wait().await.code(), Some(1));
    let log = process.log();
    assert!(log.contains("SNOWLINK_SPOOL_DIR") && log.contains("5 clicks were lost"), "{log}");
}
