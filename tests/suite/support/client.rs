//! An HTTP client that never follows a redirect.

use std::time::Duration;

use reqwest::{Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

pub const BROWSER: &str = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 \
    (KHTML, like Gecko) Chrome/150.0.0.0 Safari/537.36";

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    /// Scheme, host and port.
    pub origin: String,
    headers: HeaderMap,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub bytes: Vec<u8>,
}

impl Client {
    /// An anonymous person with a browser.
    pub fn new(origin: &str) -> Self {
        let http = snowlink::outbound::client(Duration::from_secs(60)).user_agent(BROWSER);
        let http = http.no_proxy().tls_certs_only([]).build().unwrap();
        Self { http, origin: origin.into(), headers: HeaderMap::new() }
    }

    /// The same client, sending one more header with every request.
    pub fn with(&self, name: &'static str, value: impl AsRef<[u8]>) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.as_ref().try_into().unwrap());
        client
    }

    pub fn with_key(&self, key: &str) -> Self {
        self.with("authorization", format!("Bearer {key}"))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.origin)).headers(self.headers.clone())
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, path).json(&body)).await
    }

    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        Reply::to(self.request(Method::POST, path).form(fields)).await
    }

    pub async fn log_in(&self, name: &str, password: &str) -> Reply {
        self.submit("/-/login", &[("name", name), ("password", password)]).await
    }

    /// Asks for a plain link, which may be refused.
    pub async fn shorten(&self) -> Reply {
        self.post("/api/v1/links", json!({ "url": "example.com" })).await
    }

    /// Creates a link, which must work, and returns its code.
    pub async fn create(&self, link: Value) -> String {
        let link = self.post("/api/v1/links", link).await.expect(201).json();
        link["code"].as_str().unwrap().to_owned()
    }

    /// Reads a link, which must exist.
    pub async fn link(&self, code: &str) -> Value {
        self.get(&format!("/api/v1/links/{code}")).await.expect(200).json()
    }

    /// Edits a link, which must work.
    pub async fn edit(&self, code: &str, fields: Value) -> Reply {
        self.patch(&format!("/api/v1/links/{code}"), fields).await.expect(200)
    }

    /// The codes on every page of a list of links.
    pub async fn codes(&self, query: &str) -> Vec<String> {
        let (mut codes, mut cursor) = (Vec::new(), Some(String::new()));
        while let Some(after) = cursor {
            let path = format!("/api/v1/links?{query}&cursor={after}");
            let page = self.get(&path).await.expect(200).json();
            let links = page["links"].as_array().unwrap().iter();
            codes.extend(links.map(|link| link["code"].as_str().unwrap().to_owned()));
            cursor = page["next_cursor"].as_str().map(String::from);
        }
        codes
    }

    /// Registers a domain without redirects, which must work.
    pub async fn add_domain(&self, name: &str) {
        self.put(&format!("/api/v1/domains/{name}"), json!({})).await.expect(200);
    }

    pub async fn visit(&self, code: &str) -> Reply {
        self.get(&format!("/{code}")).await
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        Self::try_to(request).await.unwrap()
    }

    pub async fn try_to(request: RequestBuilder) -> reqwest::Result<Self> {
        let response = request.send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = response.bytes().await?.to_vec();
        Ok(Self { status, headers, text: String::from_utf8_lossy(&bytes).into(), bytes })
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }

    /// Expects problem details that blame `field`, and returns their `detail`.
    #[track_caller]
    pub fn expect_problem(self, status: u16, field: &str) -> String {
        assert_eq!(self.header("content-type"), "application/problem+json", "{}", self.text);
        let problem = self.expect(status).json();
        assert_eq!(problem["field"], field, "{problem}");
        problem["detail"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {}", self.text))
    }

    /// A header's value; empty if it is missing.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn location(&self) -> &str {
        self.header("location")
    }

    /// The first cookie that the reply sets, as a `Cookie` header would send it back.
    pub fn cookie(&self) -> &str {
        self.header("set-cookie").split(';').next().unwrap()
    }
}

/// Sends a file to be imported.
pub async fn upload(client: &Client, query: &str, file: impl AsRef<[u8]>) -> Reply {
    let request = client.request(Method::POST, &format!("/api/v1/import?{query}"));
    Reply::to(request.body(file.as_ref().to_vec())).await
}

/// Imports a file, which must be readable, and returns the report.
pub async fn import(client: &Client, file: impl AsRef<[u8]>) -> Value {
    upload(client, "", file).await.expect(200).json()
}
