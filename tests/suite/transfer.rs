//! Import, export, backup and copy.

mod access;
mod columns;
mod command;
mod database;
mod domains;
mod doubts;
mod dumps;
mod exports;
mod files;
mod fuzz;
mod history;
mod live;
mod page;
mod round_trip;
mod rows;
mod sources;
mod spellings;
mod verify;
mod workbooks;

use serde_json::Value;

use crate::support::{TestServer, import, upload};

/// How many single clicks were added, were there already, and had no link.
fn click_counts(report: &Value) -> [u64; 3] {
    ["added", "existing", "without_link"].map(|name| report["clicks"][name].as_u64().unwrap())
}

/// Whether one of a report's notes has these words.
fn has_note(report: &Value, words: &str) -> bool {
    report["notes"].as_array().unwrap().iter().any(|it| it.as_str().unwrap().contains(words))
}

/// A link's single clicks, newest first.
async fn clicks_of(server: &TestServer, code: &str) -> Vec<Value> {
    let path = format!("/api/v1/links/{code}/clicks");
    server.admin.get(&path).await.expect(200).json()["clicks"].as_array().unwrap().clone()
}

/// How many rows were added, were there already, and were not taken.
fn counts(report: &Value) -> [u64; 3] {
    ["added", "existing", "refused"].map(|name| report[name].as_u64().unwrap())
}

/// Checks the line of each remark, and some words of its reason.
#[track_caller]
fn assert_remarks(remarks: &Value, expected: &[(u64, &str)]) {
    let all = remarks.as_array().unwrap();
    assert_eq!(all.len(), expected.len(), "{remarks:#}");
    for (remark, (line, words)) in all.iter().zip(expected) {
        assert_eq!(remark["line"], *line, "{remark}");
        assert!(remark["reason"].as_str().unwrap().contains(words), "{remark}");
    }
}

/// Checks the fields that `expected` has.
#[track_caller]
fn assert_fields(link: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&link[name], value, "{name} of {link}");
    }
}
