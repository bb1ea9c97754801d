//! The load: wrk on core 1.

use std::{fs, path::PathBuf, process::Stdio};

use crate::{
    data::{self, Data},
    server::on_core,
};

/// Request lines and header blocks, in the files that `requests.lua` reads.
pub struct Requests([PathBuf; 2]);

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub requests: u64,
    pub seconds: f64,
    pub p99_ms: f64,
    /// Answers with a status of 400 or more.
    pub refused: u64,
}

/// What a browser sends when it follows a link. `extra` holds further headers, each ending in `|`.
pub fn browser_headers(user_agent: &str, referrer: &str, extra: &str) -> String {
    let referrer =
        if referrer.is_empty() { String::new() } else { format!("Referer: {referrer}|") };
    format!(
        "Host: 127.0.0.1|User-Agent: {user_agent}|\
         Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8|\
         Accept-Language: en-US,en;q=0.9|Accept-Encoding: gzip, deflate, br, zstd|{referrer}\
         Upgrade-Insecure-Requests: 1|Sec-Fetch-Dest: document|Sec-Fetch-Mode: navigate|\
         Sec-Fetch-Site: cross-site|{extra}|"
    )
}

pub fn usual_headers(extra: &str) -> Vec<String> {
    vec![browser_headers(&data::user_agent(0), &data::referrer(1), extra)]
}

impl Requests {
    fn new(data: &Data, heads: Vec<String>, tails: Vec<String>) -> Self {
        Self([heads, tails].map(|lines| {
            let path = data.path(&format!("{:08x}.requests", rand::random::<u32>()));
            fs::write(&path, lines.join("\n")).unwrap();
            path
        }))
    }

    pub fn visits<'a>(
        data: &Data,
        codes: impl Iterator<Item = &'a str>,
        headers: Vec<String>,
    ) -> Self {
        Self::new(data, codes.map(|code| format!("GET /{code}")).collect(), headers)
    }

    /// Each makes a link to a new target.
    pub fn creates(data: &Data) -> Self {
        Self::posts(data, "", &format!(r#"{{"url":"{}"}}"#, data::target(0)))
    }

    /// [`Requests::creates`], each with an idempotency key and an external ID of its own.
    pub fn keyed_creates(data: &Data) -> Self {
        let body = format!(r#"{{"url":"{}","external_id":"order-{:012}"}}"#, data::target(0), 0);
        Self::posts(data, "Idempotency-Key: #|", &body)
    }

    /// Twelve zeros in the body stand for the request's number.
    fn posts(data: &Data, extra_headers: &str, body: &str) -> Self {
        let headers = format!(
            "Host: 127.0.0.1|Authorization: Bearer {}|Content-Type: application/json|{extra_headers}Content-Length: {}||{}",
            data.key,
            body.len(),
            body.replace("000000000000", "#")
        );
        Self::new(data, vec!["POST /api/v1/links".into()], vec![headers])
    }

    pub async fn send(&self, origin: &str, connections: u32, seconds: u64) -> Outcome {
        let mut wrk = on_core("1", "wrk");
        wrk.args([
            "-t1",
            &format!("-c{connections}"),
            &format!("-d{seconds}s"),
            "--timeout",
            "10s",
        ]);
        wrk.args([
            "-s",
            concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/requests.lua"),
            origin,
            "--",
        ]);
        wrk.args(&self.0).arg(rand::random_range(0..900_000_000_000_u64).to_string());
        let output = wrk.stdout(Stdio::piped()).output().await.unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let (_, figures) =
            text.split_once("figures ").unwrap_or_else(|| panic!("wrk failed: {text}"));
        let figures: Vec<u64> = figures.split_whitespace().map(|it| it.parse().unwrap()).collect();
        assert_eq!(figures[4], 0, "connections broke: {text}");
        let [seconds, p99_ms] = [figures[1] as f64 / 1e6, figures[2] as f64 / 1e3];
        Outcome { requests: figures[0], seconds, p99_ms, refused: figures[3] }
    }
}
