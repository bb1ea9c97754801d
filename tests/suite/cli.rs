//! The commands, run as the real program.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{Database, PASSWORD, Process, eventually};

async fn json_of(database: &Database, arguments: &[&str]) -> Value {
    serde_json::from_str(&database.run(&[arguments, &["--json"]].concat()).await.ok()).unwrap()
}

#[tokio::test]
async fn the_commands_work_beside_a_running_server() {
    let database = Database::new().await;
    let mut server = Process::serve(&database, &[]).await;
    let made = database
        .run(&["shorten", "example.com/a", "--slug", "News", "--tag", "x,y", "--title", "A\nB"])
        .await;
    assert_eq!(made.ok(), "http://127.0.0.1:8080/News");
    assert_eq!(server.anonymous.visit("news").await.location(), "https://example.com/a");
    assert!(
        database
            .run(&["shorten", "example.com", "--slug", "news"])
            .await
            .failure()
            .contains("slug: This slug is taken")
    );
    assert!(database.run(&["shorten", "word"]).await.failure().contains("url: "));

    eventually("the click shows", async || {
        json_of(&database, &["stats", "News"]).await["clicks"] == 1
    })
    .await;
    assert_eq!(
        database.run(&["list"]).await.ok(),
        "http://127.0.0.1:8080/News  1  https://example.com/a"
    );
    assert_eq!(json_of(&database, &["list", "--tag", "y"]).await[0]["title"], "A\nB");
    assert_eq!(json_of(&database, &["list", "nothing"]).await, json!([]));
    assert!(database.run(&["stats"]).await.ok().contains("Chrome"));
    assert!(database.run(&["stats", "--csv"]).await.ok().contains("browser,Chrome,1"));

    let check = ["healthcheck", "--listen", &server.logged("listen")];
    assert_eq!(database.run(&check).await.ok(), "ok");
    server.terminate().await;
    assert!(database.run(&check).await.failure().contains("not healthy"));
}

#[tokio::test]
async fn inspect_takes_apart_an_id_a_stored_code_and_a_plain_code() {
    let database = Database::new().await;
    let vector = json!({ "id": "27034072375234560", "time": "2024-03-15T14:23:45.123Z", "datacenter": 1, "worker": 1, "sequence": 0 });
    assert_eq!(json_of(&database, &["inspect", "27034072375234560"]).await, vector);
    assert_eq!(
        json_of(&database, &["inspect", "1zoc0Gqu12", "--code-style", "plain"]).await,
        vector
    );
    let link = json_of(
        &database,
        &["shorten", "example.com", "--code-length", "5", "--datacenter-id", "9"],
    )
    .await;
    let found = json_of(&database, &["inspect", link["short_url"].as_str().unwrap()]).await;
    assert_eq!(
        (&found["id"], &found["datacenter"], link["code"].as_str().unwrap().len()),
        (&link["id"], &json!(9), 5)
    );
    database.run(&["inspect", "no such"]).await.failure();
}

#[tokio::test]
async fn users_and_keys_are_managed_from_a_shell() {
    let database = Database::new().await;
    for name in ["chief", "member"] {
        database.run_with_input(&["user", "add", name], "first password\r\n").await.ok();
    }
    database.run_with_input(&["user", "passwd", "member"], PASSWORD).await.ok();
    assert!(
        database
            .run_with_input(&["user", "add", "third"], "short")
            .await
            .failure()
            .contains("password: ")
    );
    assert_eq!(database.run(&["user", "list"]).await.ok(), "chief   admin\nmember  member");

    let key = database.run(&["key", "create", "--name", "script", "--user", "member"]).await.ok();
    let server = Process::serve(&database, &[("SNOWLINK_LOG_LEVEL", "debug")]).await;
    let api = server.anonymous.with_key(&key);
    api.create(json!({ "url": "example.com", "password": "link secret" })).await;
    for (name, password) in [("member", PASSWORD), ("chief", "first password")] {
        server.anonymous.log_in(name, password).await.expect(303);
    }
    let listed = json_of(&database, &["key", "list"]).await;
    assert_eq!([&listed[0]["scopes"], &listed[0]["user"]], [&json!(["write"]), &json!("member")]);
    database.run(&["key", "revoke", "script"]).await.ok();
    eventually("the server refuses the key", async || api.get("/api/v1/links").await.status == 401)
        .await;

    let log = server.log() + &listed.to_string();
    assert!(log.contains("/api/v1/links") && !log.contains("/-/setup/"));
    assert!([&*key, PASSWORD, "link secret"].iter().all(|secret| !log.contains(secret)), "{log}");
}

#[tokio::test]
async fn a_first_start_prints_its_address_worker_id_and_setup_link() {
    let database = Database::new().await;
    let server = Process::serve(
        &database,
        &[("SNOWLINK_BASE_URL", ""), ("SNOWLINK_METRICS_LISTEN", "127.0.0.1:0")],
    )
    .await;
    let (log, origin) = (server.log(), &server.anonymous.origin);
    assert!(
        log.contains(&format!("Snowlink is running at {origin}\n"))
            && log.contains(&format!("{origin}/-/setup/")),
        "{log}"
    );
    assert_eq!(server.logged("source"), "database");
    for path in ["/healthz", "/readyz", "/robots.txt", "/favicon.ico"] {
        server.anonymous.get(path).await.expect(200);
    }
    server.anonymous.get("/metrics").await.expect(404);
    let metrics = crate::support::Client::new(&format!("http://{}", server.logged("metrics")))
        .get("/metrics")
        .await
        .text;
    assert!(
        metrics.contains("snowlink_http_requests_total{handler=\"redirect\",status=\"4xx\"} 1\n"),
        "{metrics}"
    );
}

#[tokio::test]
async fn a_bad_setting_is_named_and_no_password_is_repeated() {
    let database = Database::sqlite();
    let bad = [
        ("SNOWLINK_LISTEN", "8080"),
        ("SNOWLINK_BASE_URL", "sho.example"),
        ("SNOWLINK_PUBLIC", "perhaps"),
        ("SNOWLINK_TRUSTED_PROXIES", "10.0.0.0/99"),
        ("SNOWLINK_CODE_LENGTH", "3"),
        ("SNOWLINK_CODE_STYLE", "fancy"),
        ("SNOWLINK_DATACENTER_ID", "32"),
        ("SNOWLINK_GEO_DATABASE", "missing.mmdb"),
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/links"),
        ("DATABASE_URL", "postgres://user:hunter2@127.0.0.1:port/links"),
        ("DATABASE_URL", "sqlite://no/such/folder/links.db"),
        ("DATABASE_URL", "sqlite::memory:"),
    ];
    for (name, value) in bad {
        let output = database
            .command()
            .env("SNOWLINK_LISTEN", "127.0.0.1:0")
            .env(name, value)
            .output()
            .await
            .unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && error.contains(name) && !error.contains("hunter2"),
            "{name}: {error}"
        );
    }
}

#[tokio::test]
async fn processes_that_start_together_on_a_new_database_migrate_it_once() {
    let database = Database::new().await;
    for run in join_all((0..8).map(|_| database.run(&["shorten", "example.com"]))).await {
        run.ok();
    }
    assert_eq!(database.count("url_mappings").await, 8);
}

#[cfg(unix)]
#[tokio::test]
async fn the_default_database_is_a_private_file_in_the_current_folder() {
    let place = Database::sqlite();
    assert!(place.command().env_clear().arg("list").output().await.unwrap().status.success());
    let permissions = std::fs::metadata(place.folder().join("snowlink.db")).unwrap().permissions();
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o600);
}

#[tokio::test]
async fn completions_know_the_commands() {
    assert!(Database::sqlite().run(&["completions", "bash"]).await.ok().contains("shorten"));
}

#[tokio::test]
async fn presets_are_saved_used_and_removed_from_a_shell() {
    let database = Database::new().await;
    let save = ["preset", "save", "News", "--utm-source", "letter", "--utm-medium", "email"];
    database.run(&save).await.ok();
    database.run(&save[..3]).await.failure();
    let listed = database.run(&["preset", "list"]).await.ok();
    assert_eq!(listed, "News  utm_source=letter  utm_medium=email");
    let shorten = ["shorten", "example.com", "--utm-preset", "news", "--utm-source", "may"];
    let url = "https://example.com?utm_source=may&utm_medium=email";
    assert_eq!(json_of(&database, &shorten).await["url"], url);
    database.run(&["preset", "remove", "news"]).await.ok();
    assert_eq!(json_of(&database, &["preset", "list"]).await, json!([]));
}
