//! Calls etcd's JSON gateway on whichever member answers, and logs in when it must.

use std::collections::VecDeque;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::Url;

use crate::{
    Error, Result, config::IdSettings, id::worker::coordinator::MEMBER_TIMEOUT,
    model::target::is_web, outbound,
};

const VARIABLE: &str = "SNOWLINK_ETCD_URLS";
const MAX_ANSWER_BYTES: usize = 1 << 20;

/// Its status code is shared with other refusals, so etcd's own client also goes by the words.
const NO_LOGIN_NEEDED: &str = "etcdserver: authentication is not enabled";

pub(super) struct Gateway {
    http: reqwest::Client,
    /// The one that last answered is first.
    members: VecDeque<Member>,
}

struct Member {
    origin: String,
    login: Option<Value>,
    token: Option<String>,
}

/// What a member sent back, or the words of its refusal.
type Answer = Result<Value, String>;

impl Gateway {
    pub fn new(settings: &IdSettings) -> Result<Self> {
        let expected =
            || Error::operator("expected http://USER:PASSWORD@HOST:2379, or https://").at(VARIABLE);
        let urls = settings.etcd_urls.as_ref().ok_or_else(expected)?.expose().split(',');
        let members = urls.map(Member::parse).collect::<Option<_>>().ok_or_else(expected)?;
        let http = outbound::client(MEMBER_TIMEOUT).no_proxy().build().map_err(Error::internal)?;
        Ok(Self { http, members })
    }

    /// Asks each member in turn, until one answers.
    pub async fn call(&mut self, path: &str, body: Value) -> Result<Value> {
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
}

impl Member {
    fn parse(url: &str) -> Option<Self> {
        let url = Url::parse(url.trim()).ok().filter(is_web)?;
        let decode = |text| percent_decode_str(text).decode_utf8_lossy();
        let login = url.password().map(
            |password| json!({ "name": decode(url.username()), "password": decode(password) }),
        );
        Some(Self { origin: url.origin().ascii_serialization(), login, token: None })
    }

    async fn call(&mut self, http: &reqwest::Client, path: &str, body: &Value) -> Result<Value> {
        // Tokens expire, and a restart or a change of permissions voids them. Versions differ in
        // how they say so, so any refusal will do. Silence says nothing about the token.
        if self.token.is_some() {
            match self.post(http, path, body).await? {
                Ok(answer) => return Ok(answer),
                Err(_) => self.token = None,
            }
        }
        if let Some(login) = &self.login {
            match self.post(http, "auth/authenticate", login).await? {
                Ok(answer) => self.token = answer["token"].as_str().map(String::from),
                Err(refusal) if refusal.contains(NO_LOGIN_NEEDED) => {}
                Err(refusal) => return Err(Error::operator(refusal)),
            }
        }
        self.post(http, path, body).await?.map_err(Error::operator)
    }

    /// Fails only if the member cannot be heard.
    async fn post(&self, http: &reqwest::Client, path: &str, body: &Value) -> Result<Answer> {
        let url = format!("{}/v3/{path}", self.origin);
        let mut request = http.post(&url).json(body);
        if let Some(token) = &self.token {
            request = request.header("authorization", token);
        }
        let sent = request.send().await;
        let mut response = sent.map_err(|cause| Error::operator(outbound::explain(&cause)))?;
        let status = response.status();
        let bytes = outbound::body(&mut response, MAX_ANSWER_BYTES).await?;
        // A streaming call, such as a keep-alive, can report its failure under a 200.
        let answer = serde_json::from_slice::<Value>(&bytes).ok();
        let answer = answer.filter(|it| status.is_success() && it.get("error").is_none());
        Ok(answer.ok_or_else(|| {
            let text = String::from_utf8_lossy(&bytes);
            format!("{url} answered {status}: {:.300}", text.lines().next().unwrap_or_default())
        }))
    }
}
