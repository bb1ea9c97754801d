//! Imports from running servers, which these tests play on loopback.

mod kutt;
mod shlink;

use std::{collections::HashMap, sync::Arc};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use serde_json::Value;

use crate::support::{Database, serve};

const KEY: &str = "the old server's key";

struct Call {
    host: String,
    path: String,
    query: HashMap<String, String>,
}

impl Call {
    fn number(&self, name: &str) -> Option<usize> {
        self.query.get(name).map(|text| text.parse().unwrap())
    }
}

/// Another shortener, whose data is `T`.
struct OldServer<T> {
    url: String,
    data: Arc<Mutex<T>>,
}

impl<T: Send + 'static> OldServer<T> {
    async fn start(data: T, answer: fn(&mut T, &Call) -> Result<Value, StatusCode>) -> Self {
        let data = Arc::new(Mutex::new(data));
        let served = data.clone();
        let handle = move |uri: Uri, headers: HeaderMap| {
            let query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
            let host = headers["host"].to_str().unwrap().into();
            let call = Call { host, path: uri.path().into(), query: query.into_owned().collect() };
            let outcome = match headers.get("x-api-key").is_some_and(|key| key == KEY) {
                true => answer(&mut served.lock(), &call),
                false => Err(StatusCode::UNAUTHORIZED),
            };
            async { respond(outcome) }
        };
        Self { url: serve(Router::new().fallback(handle)).await, data }
    }

    /// Runs the command, and returns its report. The exit status must agree with that.
    async fn import(&self, program: &str, database: &Database, flags: &[&str]) -> Value {
        let mut command = database.command();
        command.args(["import", "--json", "--from", program, &self.url]).args(flags);
        let output = command.env("SNOWLINK_IMPORT_KEY", KEY).output().await.unwrap();
        let report: Value =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(report["complete"], output.status.success(), "{report}");
        report
    }
}

fn respond(outcome: Result<Value, StatusCode>) -> Response {
    match outcome {
        Ok(answer) => Json(answer).into_response(),
        Err(status) => (status, [("retry-after", "0"), ("location", "/moved")]).into_response(),
    }
}

#[tokio::test]
async fn a_server_that_cannot_be_read_is_named_with_the_cause_and_without_the_key() {
    let database = Database::new().await;
    let old = OldServer::start(StatusCode::OK, |status, call| {
        assert_ne!(call.path, "/moved");
        if status.is_success() { Ok("a web page".into()) } else { Err(*status) }
    })
    .await;
    for (key, status, cause) in [
        ("", StatusCode::OK, "SNOWLINK_IMPORT_KEY: set this"),
        ("another key", StatusCode::OK, "refused the key"),
        (KEY, StatusCode::OK, "not the expected answer"),
        (KEY, StatusCode::FOUND, "redirects to /moved"),
        (KEY, StatusCode::BAD_GATEWAY, "502 Bad Gateway, 7 times"),
    ] {
        *old.data.lock() = status;
        for program in ["shlink", "kutt"] {
            let mut command = database.command();
            command.args(["import", "--from", program, &old.url]).env("SNOWLINK_IMPORT_KEY", key);
            let output = command.output().await.unwrap();
            let error = String::from_utf8(output.stderr).unwrap();
            assert!(!output.status.success() && error.contains(cause), "{error}");
            assert!(!error.contains(KEY));
        }
    }
    assert!(database.run(&["import", &old.url]).await.failure().contains("--from shlink"));
}
