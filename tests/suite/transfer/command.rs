//! `snowlink import` and `snowlink export`.

use std::process::Stdio;

use snowlink::model::account::{Role, Scope};

use super::counts;
use crate::support::{Database, TestServer, eventually};

#[tokio::test]
async fn the_command_lists_each_row_not_taken_and_fails() {
    let database = Database::new().await;
    database.write_file(
        "in.csv",
        format!("code,url\nok,example.com\n{}", "x,\x1b[2Jbad\n".repeat(1100)),
    );
    let run = database.run(&["import", "in.csv"]).await;
    assert_eq!(run.code, Some(1));
    assert!(
        run.out.contains("line 1102 (x): not taken: ") && !run.out.contains('\x1b'),
        "{}",
        run.out
    );
    assert!(run.out.ends_with("1 added, 0 already here, 1100 not taken.\n"));
}

#[tokio::test]
async fn standard_input_is_imported_for_the_named_user_beside_a_server() {
    let server = TestServer::start().await;
    let member = server.user("member", Role::Member).await;
    let arguments = ["import", "-", "--user", "member", "--json"];
    for expected in [[1, 0, 0], [0, 1, 0]] {
        let report =
            server.database.run_with_input(&arguments, "code,url\nx,example.com").await.ok();
        assert_eq!(counts(&serde_json::from_str(&report).unwrap()), expected);
    }
    server.client(Scope::Read, Some(&member)).await.link("x").await;
    server.anonymous.visit("x").await.expect(302);
}

#[tokio::test]
async fn a_failure_names_the_flag_or_the_file() {
    let database = Database::new().await;
    database.write_file("dates.csv", "url,created\nexample.com,01/02/2024\n");
    database.write_file("latin.csv", b"url,title\nexample.com,\xe9\n");
    for (file, named) in
        [("dates.csv", "--date-order"), ("latin.csv", "--encoding"), ("no.csv", "no.csv")]
    {
        let error = database.run(&["import", file]).await.failure();
        assert!(error.contains(named), "{error}");
    }
}

#[tokio::test]
async fn an_import_that_was_killed_is_completed_by_running_it_again() {
    let database = Database::new().await;
    let row = |at| match at % 2 {
        0 => format!("c{at},a{at},example.com/{at}\n"),
        _ => format!(",,example.com/{at}\n"),
    };
    database.write_file(
        "in.csv",
        format!("code,aliases,url\n{}", String::from_iter((0..6000).map(row))),
    );
    database.run(&["list"]).await.ok();
    let mut child =
        database.command().args(["import", "in.csv"]).stdout(Stdio::null()).spawn().unwrap();
    eventually("a batch is stored", async || database.count("url_mappings").await > 0).await;
    child.kill().await.unwrap();

    database.run(&["import", "in.csv"]).await.ok();
    assert_eq!(database.count("url_mappings WHERE url IS NOT NULL").await, 6000);
    assert_eq!(database.count("url_mappings WHERE alias_of IS NOT NULL").await, 3000);
    assert_eq!(database.run(&["export"]).await.ok().lines().count(), 6001);
}

#[tokio::test]
async fn an_export_can_be_limited_to_a_tag() {
    let database = Database::new().await;
    database
        .run_with_input(&["import", "-"], "code,url,tags\na,example.com,x\nb,example.com,y")
        .await
        .ok();
    let export = database.run(&["export", "--tag", "y"]).await.ok();
    assert_eq!(Vec::from_iter(export.lines().map(|line| &line[..2])), ["co", "b,"]);
}

#[tokio::test]
async fn a_database_that_does_not_exist_is_neither_copied_nor_created() {
    let database = Database::sqlite();
    let copy = ["copy", "--to", "sqlite://other.db"];
    for command in [&["export"][..], &["backup", "backup.db"], &copy] {
        let error = database.run(command).await.failure();
        assert!(error.contains("cannot read") && error.contains("snowlink.db"), "{error}");
    }
    assert_eq!(database.folder().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_generated_code_does_not_take_a_later_rows() {
    let database = Database::new().await;
    let file = "code,aliases,url\n,,example.com/new\n100000,100001,example.com/own\n";
    database.write_file("in.csv", file);
    let mut command = database.command();
    command.env("SNOWLINK_ID_SCHEME", "segment").env("SNOWLINK_CODE_STYLE", "plain");
    let output = command.args(["import", "in.csv"]).output().await.unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(database.count("url_mappings WHERE code = '100002' AND url LIKE '%new'").await, 1);
}

#[tokio::test]
async fn two_commands_at_once_add_rows_without_a_code_once() {
    for (header, more) in [("url", ""), ("url,title", ",A title")] {
        let database = Database::new().await;
        let rows: String =
            (0..3000).map(|at| format!("https://example.com/{at}{more}\n")).collect();
        database.write_file("in.csv", format!("{header}\n{rows}"));
        let run = async || {
            let report = database.run(&["import", "in.csv", "--json"]).await.ok();
            counts(&serde_json::from_str(&report).unwrap())
        };
        let (first, second) = tokio::join!(run(), run());
        assert_eq!([first[0] + second[0], first[1] + second[1]], [3000, 3000], "{header}");
        assert_eq!(database.count("url_mappings").await, 3000);
    }
}
