//! Calls another shortener's API, and tries again while it is busy or out of reach.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use reqwest::{
    StatusCode,
    header::{self, HeaderValue},
};
use serde::de::DeserializeOwned;
use url::Url;

use crate::{
    Error, Kind, Result, model::target::is_web, outbound, transfer::import::excerpts::excerpt,
};

const TIMEOUT: Duration = Duration::from_secs(120);
const MAX_ANSWER_BYTES: usize = 16 << 20;

/// The wait doubles after each attempt. A server that has never answered is given up on sooner.
const FIRST_WAIT: Duration = Duration::from_millis(250);
const MAX_WAIT: Duration = Duration::from_secs(120);
const ATTEMPTS: u32 = 7;
const FIRST_ATTEMPTS: u32 = 3;

pub(super) struct Api {
    client: reqwest::Client,
    pub base: Url,
    key: HeaderValue,
    has_answered: AtomicBool,
}

/// Why one attempt failed.
enum Failure {
    ForGood(Error),
    /// With how long the server asked us to wait.
    ForNow(String, Option<Duration>),
}

impl Api {
    /// `address` is the server's, and may go on into its API, whose path starts with `root`.
    pub fn new(address: &str, root: &str, key: &str) -> Result<Self> {
        let scheme = if address.contains("://") { "" } else { "https://" };
        let base = Url::parse(&[scheme, address].concat()).ok();
        let Some(mut base) = base.filter(is_web) else {
            return Err(Error::operator(
                "expected the server's address, such as https://s.example",
            ));
        };
        let path = format!("{}/", base.path());
        base.set_path(
            path.split(&format!("/{root}/")).next().unwrap_or_default().trim_end_matches('/'),
        );
        base.set_query(None);
        let mut key = HeaderValue::try_from(key.trim())
            .map_err(|_| Error::operator("this is no API key").at("SNOWLINK_IMPORT_KEY"))?;
        key.set_sensitive(true);
        let client = outbound::client_for(&base, TIMEOUT).build().map_err(Error::internal)?;
        Ok(Self { client, base, key, has_answered: AtomicBool::new(false) })
    }

    /// A failure is of the kind `NotFound` or `Forbidden` if the server says so, and otherwise
    /// `Unavailable`.
    pub async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T> {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        // Without the user's name and password, if the address has them.
        let shown = format!("{}{}", url.origin().ascii_serialization(), url.path());
        let mut attempt = 1;
        let body = loop {
            let (cause, asked) = match self.attempt(&url).await {
                Ok(body) => break body,
                Err(Failure::ForGood(error)) => return Err(error.at(&shown)),
                Err(Failure::ForNow(cause, asked)) => (cause, asked),
            };
            if attempt >= if self.has_answered.load(Relaxed) { ATTEMPTS } else { FIRST_ATTEMPTS } {
                return Err(
                    failure(Kind::Unavailable, format!("{cause}, {attempt} times")).at(&shown)
                );
            }
            tokio::time::sleep(asked.unwrap_or(FIRST_WAIT * (1 << (attempt - 1))).min(MAX_WAIT))
                .await;
            attempt += 1;
        };
        serde_json::from_slice(&body).map_err(|cause| {
            let cause = excerpt(&cause.to_string());
            failure(Kind::Unavailable, format!("this is not the expected answer ({cause})"))
                .at(&shown)
        })
    }

    async fn attempt(&self, url: &Url) -> Result<Vec<u8>, Failure> {
        let request = self.client.get(url.clone()).header(header::ACCEPT, "application/json");
        let answer = request.header("x-api-key", self.key.clone()).send().await;
        let mut answer =
            answer.map_err(|it| Failure::ForNow(outbound::explain(&it.without_url()), None))?;
        self.has_answered.store(true, Relaxed);
        let header = |name| answer.headers().get(name).and_then(|it| it.to_str().ok());
        let status = answer.status();
        let (kind, text) = match status {
            StatusCode::OK => {
                let body = outbound::body(&mut answer, MAX_ANSWER_BYTES).await;
                return body.map_err(|error| Failure::ForNow(error.to_string(), None));
            }
            _ if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
                let asked = outbound::retry_after(&answer).map(i64::unsigned_abs);
                let cause = format!("the server answered {status}");
                return Err(Failure::ForNow(cause, asked.map(Duration::from_millis)));
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => (
                Kind::Forbidden,
                format!("the server refused the key in SNOWLINK_IMPORT_KEY ({status})"),
            ),
            StatusCode::NOT_FOUND => (Kind::NotFound, format!("the server answered {status}")),
            // Following it would hand the key to whomever it names.
            _ if status.is_redirection() => {
                let location = excerpt(header(header::LOCATION).unwrap_or_default());
                (
                    Kind::Unavailable,
                    format!("the server redirects to {location}; check the address"),
                )
            }
            _ => (Kind::Unavailable, format!("the server answered {status}")),
        };
        Err(Failure::ForGood(failure(kind, text)))
    }
}

fn failure(kind: Kind, text: String) -> Error {
    let mut error = Error::operator(text);
    error.kind = kind;
    error
}
