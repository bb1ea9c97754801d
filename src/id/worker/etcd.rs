//! Worker ids leased from etcd, through its JSON gateway: a key each, tied to an etcd lease.
//!
//! The gateway writes bytes in Base64 and 64-bit numbers as strings, and may leave out a field that
//! is zero or false.

use std::{collections::VecDeque, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::BoxFuture;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;

use super::coordinator::{Coordinator, Terms};
use crate::{Error, Result, config::IdSettings, outbound};

/// Short enough that a silent member leaves time to ask the next.
const REQUEST_TIMEOUT: Duration = Duration::from_millis(1400);

const VARIABLE: &str = "SNOWLINK_ETCD_URLS";

pub(super) struct EtcdLeases {
    http: reqwest::Client,
    /// The one that last answered is first.
    members: VecDeque<Member>,
    terms: Terms,
    /// The etcd lease that the claimed key is tied to.
    lease: Option<Value>,
}

struct Member {
    origin: String,
    login: Option<Value>,
    token: Option<String>,
}

impl EtcdLeases {
    pub fn new(settings: &IdSettings, terms: &Terms) -> Result<Self> {
        let expected =
            || Error::operator("expected http://USER:PASSWORD@HOST:2379, or https://").at(VARIABLE);
        let urls = settings.etcd_urls.as_ref().ok_or_else(expected)?.expose().split(',');
        let members = urls.map(Member::parse).collect::<Option<_>>().ok_or_else(expected)?;
        let http = outbound::client(REQUEST_TIMEOUT).no_proxy().build().map_err(Error::internal)?;
        Ok(Self { http, members, terms: terms.clone(), lease: None })
    }

    fn key(&self, worker: u16) -> String {
        BASE64_STANDARD.encode(self.terms.path(worker))
    }

    /// Asks each member in turn, until one answers.
    async fn call(&mut self, path: &str, body: Value) -> Result<Value> {
        let mut untried = self.members.len();
        loop {
            // It goes to the back first, in case this call is dropped while it waits.
            self.members.rotate_left(1);
            let last = self.members.len() - 1;
            let answer = self.members[last].call(&self.http, path, &body).await;
            untried -= 1;
            if answer.is_ok() {
                self.members.rotate_right(1);
                return answer;
            }
            if untried == 0 {
                return answer;
            }
        }
    }

    /// False if the lease has lapsed, which etcd says with a time to live of zero.
    async fn keep_alive(&mut self, lease: &Value) -> Result<bool> {
        let answer = self.call("lease/keepalive", json!({ "ID": lease })).await?;
        Ok(answer["result"]["TTL"].as_str().is_some_and(|seconds| seconds != "0"))
    }
}

impl Coordinator for EtcdLeases {
    fn claim(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async move {
            // If a reply is lost, the lease is forgotten and takes any key it got with it.
            let lease = match self.lease.take() {
                Some(lease) if self.keep_alive(&lease).await? => lease,
                _ => {
                    let life = json!({ "TTL": self.terms.life.as_secs() });
                    self.call("lease/grant", life).await?["ID"].clone()
                }
            };
            let (key, holder) = (self.key(worker), BASE64_STANDARD.encode(self.terms.holder()));
            let claim = json!({
                "compare": [{"key": key, "target": "CREATE", "create_revision": 0}],
                "success": [{"request_put": {"key": key, "value": holder, "lease": lease}}],
                "failure": [{"request_range": {"key": key}}],
            });
            let answer = self.call("kv/txn", claim).await?;
            // The key is ours already if a member that was asked before took it and fell silent.
            let claimed = answer["succeeded"] == true
                || answer["responses"][0]["response_range"]["kvs"][0]["lease"] == lease;
            self.lease = Some(lease);
            Ok(claimed)
        })
    }

    fn renew(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async move {
            let Some(lease) = self.lease.clone() else { return Ok(false) };
            // A lease outlives a key that somebody deletes.
            let key = json!({ "key": self.key(worker) });
            Ok(self.keep_alive(&lease).await?
                && self.call("kv/range", key).await?["kvs"][0]["lease"] == lease)
        })
    }

    fn release(&mut self, _worker: u16) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let Some(lease) = self.lease.take() else { return Ok(()) };
            self.call("lease/revoke", json!({ "ID": lease })).await.map(drop)
        })
    }
}

impl Member {
    fn parse(url: &str) -> Option<Self> {
        let url =
            Url::parse(url.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https"))?;
        let decode = |text| percent_decode_str(text).decode_utf8_lossy();
        let login = url.password().map(
            |password| json!({ "name": decode(url.username()), "password": decode(password) }),
        );
        Some(Self { origin: url.origin().ascii_serialization(), login, token: None })
    }

    async fn call(&mut self, http: &reqwest::Client, path: &str, body: &Value) -> Result<Value> {
        // Tokens expire, and a restart or a change of permissions voids them.
        if self.token.is_some() {
            match self.post(http, path, body).await {
                Ok(answer) => return Ok(answer),
                Err(_) => self.token = None,
            }
        }
        if let Some(login) = &self.login {
            let answer = self.post(http, "auth/authenticate", login).await?;
            self.token = answer["token"].as_str().map(String::from);
        }
        self.post(http, path, body).await
    }

    async fn post(&self, http: &reqwest::Client, path: &str, body: &Value) -> Result<Value> {
        let mut request = http.post(format!("{}/v3/{path}", self.origin)).json(body);
        if let Some(token) = &self.token {
            request = request.header("authorization", token);
        }
        let response = request.send().await.map_err(Error::operator)?;
        let status = response.status();
        let answer: Value = response.json().await.map_err(Error::operator)?;
        // A streaming call, such as a keep-alive, can report its failure under a 200.
        if !status.is_success() || answer.get("error").is_some() {
            return Err(Error::operator(format!("{} answered {answer}", self.origin)));
        }
        Ok(answer)
    }
}
