//! Daily backups, restoring one, and the copy that is made before a migration.

use std::{collections::HashSet, fs, path::Path, sync::Arc};

use snowlink::model::{
    account::{Caller, Role},
    time::{DAY, Time},
};
use sqlx::{Connection, SqliteConnection};

use super::{administrator, metrics};
use crate::support::{Database, Process, TestServer, eventually};

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().flatten();
    let mut names = Vec::from_iter(entries.map(|it| it.file_name().into_string().unwrap()));
    names.sort();
    names
}

fn name_from(days_ago: i64) -> String {
    Time::now().plus(-days_ago * DAY).timestamp().strftime("snowlink-%Y%m%d-%H%M%S.db").to_string()
}

#[tokio::test]
async fn a_server_backs_up_once_a_day_and_keeps_the_latest() {
    let (database, store) = (Arc::new(Database::sqlite()), Database::sqlite());
    database.run(&["shorten", "example.com/kept"]).await.ok();
    let [oldest, old, ahead] = [3, 2, -400].map(name_from);
    for name in [&oldest, &old, &ahead, "snowlink-monday.db"] {
        store.write_file(name, "");
    }
    let unfinished = store.folder().join(".snowlink-backup-killed");
    fs::create_dir(&unfinished).and_then(|()| fs::write(unfinished.join("in-use"), "")).unwrap();
    let folder = store.folder().to_str().unwrap();
    let flags = ["--backup-folder", folder, "--backup-keep=2", "--metrics-listen=127.0.0.1:0"];
    let server = TestServer::on(database, &flags).await;
    eventually("the oldest goes", async || !names(store.folder()).contains(&oldest)).await;
    server.app.backups.as_ref().unwrap().back_up_if_due().await.unwrap();
    let kept = names(store.folder());
    assert_eq!(kept, [&old, &kept[1], &ahead, "snowlink-monday.db"]);

    assert!(administrator(&server).await.get("/-/admin/cluster").await.text.contains(", 0 h ago"));
    let text = metrics(&server).await;
    let age = text.lines().find(|it| it.starts_with("snowlink_backup_age_seconds")).unwrap();
    assert!(age.rsplit(' ').next().unwrap().parse::<f64>().unwrap() < 3600.0, "{age}");
    store.run(&["restore", &kept[1]]).await.ok();
    assert!(store.run(&["list"]).await.ok().contains("example.com/kept"));
}

#[tokio::test]
async fn a_backup_that_fails_removes_no_other_and_is_shown() {
    let (database, store) = (Arc::new(Database::sqlite()), Database::sqlite());
    database.run(&["list"]).await.ok();
    let damage = "CREATE TABLE a (b); INSERT INTO a VALUES (NULL); PRAGMA writable_schema = ON;
                  UPDATE sqlite_schema SET sql = 'CREATE TABLE a (b NOT NULL)' WHERE name = 'a'";
    database.sql(damage).await;
    let earlier = [4, 3].map(name_from);
    for name in &earlier {
        store.write_file(name, "");
    }
    let flags = ["--backup-folder", store.folder().to_str().unwrap(), "--backup-keep=1"];
    let server = TestServer::on(database, &flags).await;
    server.app.backups.as_ref().unwrap().back_up_if_due().await.unwrap_err();
    eventually("nothing is left of it", async || names(store.folder()) == earlier).await;
    let page = administrator(&server).await.get("/-/admin/users").await.text;
    assert!(page.contains("more than two days old"));
}

#[tokio::test]
async fn no_id_is_issued_again_after_a_restore_whatever_became_of_the_database() {
    let fates: [fn(&Path); 3] =
        [|_| {}, |file| fs::write(file, "damaged").unwrap(), |file| fs::remove_file(file).unwrap()];
    for fate in fates {
        let database = Database::sqlite();
        let shorten =
            async || database.run(&["shorten", "example.com", "--id-scheme=segment"]).await.ok();
        let mut links = HashSet::from([shorten().await]);
        database.run(&["backup", "monday.db"]).await.ok();
        links.extend([shorten().await, shorten().await]);
        fate(&database.folder().join("snowlink.db"));
        database.run(&["restore", "monday.db"]).await.ok();
        assert_eq!(database.count("url_mappings").await, 1);
        links.extend([shorten().await, shorten().await]);
        assert_eq!(links.len(), 5);
    }
}

#[tokio::test]
async fn a_restore_gives_no_access_back_or_says_that_it_cannot_know() {
    let server = TestServer::on(Arc::new(Database::sqlite()), &[]).await;
    let (live, database) = (&server.database, Database::sqlite());
    let back_up = async |name: &str| {
        live.run(&["backup", database.folder().join(name).to_str().unwrap()]).await.ok()
    };
    back_up("sunday.db").await;
    let ana = server.user("ana", Role::Member).await;
    server.user("ben", Role::Member).await;
    server.user("cem", Role::Member).await;
    server.browser(&ana).await;
    server.app.accounts.reset_link(&Caller::operator(), &ana).await.unwrap();
    server.app.accounts.invite(&Caller::operator(), Role::Admin, "").await.unwrap();
    live.run(&["key", "create", "--name=leaked"]).await.ok();
    for slug in ["ended", "deleted", "lasting"] {
        live.run(&["shorten", "example.com", "--slug", slug]).await.ok();
        live.run(&["share", "create", slug]).await.ok();
    }
    back_up("monday.db").await;
    for command in ["key revoke leaked", "user disable ana", "user role ben viewer", "share end 1"]
    {
        live.run(&Vec::from_iter(command.split(' '))).await.ok();
    }
    server.admin.delete("/api/v1/links/deleted").await.expect(204);
    live.sql("DELETE FROM shares WHERE code = 'deleted'").await;
    live.sql("UPDATE users SET refused = TRUE WHERE name = 'cem'").await;
    back_up("snowlink.db").await;

    let told = database.run(&["restore", "monday.db"]).await.err;
    assert!(!told.contains("work again"), "{told}");
    for note in [
        "revoked: leaked.",
        "disabled: ana.",
        "provider: cem.",
        "ended: ended, deleted.",
        "role again: ben.",
    ] {
        assert!(told.contains(note), "{told}");
    }
    let counts = async || {
        let mut counts = Vec::new();
        for rows in ["api_keys", "users WHERE NOT (disabled OR refused)", "shares"] {
            counts.push(database.count(rows).await);
        }
        for rows in ["sessions", "invitations", "password_resets"] {
            assert_eq!(database.count(rows).await, 0, "{rows}");
        }
        counts
    };
    assert_eq!(counts().await, [1, 1, 1]);

    // What an earlier backup lacks was not revoked, even if a new key has taken its ID.
    database.run(&["restore", "sunday.db"]).await.ok();
    database.run(&["key", "create", "--name=new"]).await.ok();
    assert!(database.run(&["restore", "monday.db"]).await.err.contains("itself been restored"));
    assert_eq!(counts().await, [2, 3, 3]);
    fs::remove_file(database.folder().join("snowlink.db")).unwrap();
    assert!(database.run(&["restore", "monday.db"]).await.err.contains("missing, damaged"));
    assert_eq!(counts().await, [2, 3, 3]);
}

#[tokio::test]
async fn the_feed_goes_on_after_a_restore_with_ids_that_it_has_not_used() {
    let database = Database::sqlite();
    database.run(&["shorten", "example.com", "--slug=a"]).await.ok();
    let key = database.run(&["key", "create", "--name=feed"]).await.ok();
    database.run(&["backup", "monday.db"]).await.ok();
    for id in ["0", "1"] {
        let mut server = Process::serve(&database, &[]).await;
        let reader = server.anonymous.with_key(&key);
        server.anonymous.visit("a").await.expect(302);
        let is_fed = async || reader.get("/api/v1/clicks").await.json()["clicks"][0]["id"] == id;
        eventually("the click is in the feed", is_fed).await;
        server.kill().await;
        database.run(&["restore", "monday.db"]).await.ok();
    }
}

#[tokio::test]
async fn a_restore_waits_for_the_server_to_end_and_keeps_what_it_replaces() {
    let database = Database::sqlite();
    let mut server = Process::serve(&database, &[]).await;
    database.run(&["backup", "monday.db"]).await.ok();
    server.anonymous.create(serde_json::json!({ "url": "example.com/later" })).await;
    assert!(database.run(&["restore", "monday.db"]).await.failure().contains("stop it first"));
    server.kill().await;

    database.write_file("notes.txt", "These are not the links that you are looking for.");
    database.write_file("empty.db", "");
    for (file, cause) in
        [("notes.txt", "not a database"), ("empty.db", "not a Snowlink"), ("a", "No such")]
    {
        let refusal = database.run(&["restore", file]).await.failure();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let restored = database.run(&["restore", "monday.db"]).await;
    assert_eq!((database.count("url_mappings").await, database.count("id_fence").await), (0, 1));
    let former = restored.err.rsplit_once(' ').unwrap().1.trim_end_matches(['.', '\n']);
    let listed = database.run(&["list", "--database-url", &format!("sqlite://{former}")]).await;
    assert!(listed.ok().contains("example.com/later"));
}

#[tokio::test]
async fn a_file_is_copied_aside_before_it_is_migrated() {
    let (database, fresh) = (Database::sqlite(), Database::sqlite());
    let mut old = SqliteConnection::connect(&format!("{}?mode=rwc", database.url)).await.unwrap();
    sqlx::migrate!("migrations/sqlite").run_direct(Some(1), &mut old, false).await.unwrap();
    old.close().await.unwrap();
    database.sql("INSERT INTO users VALUES (1, 'veteran', 'veteran', 'admin', 0, NULL, 0)").await;
    database.run(&["backup", "first.db"]).await.ok();
    assert_eq!(database.count("_sqlx_migrations").await, 1, "a backup migrates nothing");
    assert!(database.run(&["user", "list"]).await.ok().contains("veteran"));

    let mut aside = Database::sqlite();
    aside.url = format!("{}.before-migration-2", database.url);
    assert_eq!((aside.count("_sqlx_migrations").await, aside.count("users").await), (1, 1));
    fresh.run(&["list"]).await.ok();
    assert!(names(fresh.folder()).iter().all(|name| !name.contains("before")));
}

#[tokio::test]
async fn the_copy_from_before_a_migration_can_be_restored() {
    let database = Database::sqlite();
    let mut old = SqliteConnection::connect(&format!("{}?mode=rwc", database.url)).await.unwrap();
    sqlx::migrate!("migrations/sqlite").run_direct(Some(5), &mut old, false).await.unwrap();
    old.close().await.unwrap();
    database
        .sql(&format!("INSERT INTO constants VALUES ('code_key', '{}=')", "A".repeat(43)))
        .await;
    database.sql("INSERT INTO users VALUES (1, 'veteran', 'veteran', 'member', 0, NULL, 0)").await;
    database.run(&["user", "disable", "veteran"]).await.ok();
    let told = database.run(&["restore", "snowlink.db.before-migration-6"]).await.err;
    assert!(told.contains("disabled: veteran."), "{told}");
    assert_eq!(database.count("_sqlx_migrations").await, 5);
}

#[tokio::test]
#[ignore = "needs PostgreSQL, at TEST_POSTGRES_URL"]
async fn nobody_is_left_to_think_that_postgresql_is_backed_up() {
    let database = Database::postgres(&std::env::var("TEST_POSTGRES_URL").unwrap()).await;
    assert!(database.run(&["list", "--backup-folder=a"]).await.failure().contains("pg_dump"));
    assert!(database.run(&["restore", "a"]).await.failure().contains("pg_restore"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_restore_replaces_what_a_symbolic_link_points_to() {
    let database = Database::sqlite();
    let real = format!("sqlite://{}", database.folder().join("real.db").display());
    database.run(&["shorten", "example.com", "--slug=kept", "--database-url", &real]).await.ok();
    database.run(&["backup", "copy.db", "--database-url", &real]).await.ok();
    database.run(&["shorten", "example.com", "--slug=later", "--database-url", &real]).await.ok();
    std::os::unix::fs::symlink("real.db", database.folder().join("link.db")).unwrap();
    database.run(&["restore", "copy.db", "--database-url", "sqlite://link.db"]).await.ok();
    let links = database.run(&["list", "--database-url", &real]).await.ok();
    assert!(links.contains("kept") && !links.contains("later"), "{links}");
}
