//! Import, export, backup and copy.

mod access;
mod command;
mod database;
mod doubts;
mod files;
mod round_trip;
mod rows;
mod sources;

use reqwest::Method;
use serde_json::Value;

use crate::support::{Client, Reply};

async fn upload(client: &Client, query: &str, file: impl AsRef<[u8]>) -> Reply {
    let request = client.request(Method::POST, &format!("/api/v1/import?{query}"));
    Reply::to(request.body(file.as_ref().to_vec())).await
}

/// Imports a file, which must be readable, and returns the report.
async fn import(client: &Client, file: impl AsRef<[u8]>) -> Value {
    upload(client, "", file).await.expect(200).json()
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
