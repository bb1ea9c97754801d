//! A light, steady stream of creates and visits, with a record of every answer.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::json;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::support::{Client, Reply, eventually};

const PAUSE: Duration = Duration::from_millis(40);
const LONGEST_RUN: Duration = Duration::from_secs(600);

pub struct Load {
    record: Arc<Mutex<Record>>,
    stop: CancellationToken,
    tasks: JoinSet<()>,
}

#[derive(Default)]
pub struct Record {
    links: Vec<Link>,
    /// How many links each client has created.
    created: Vec<usize>,
    pub redirects: i64,
    /// Requests that got a 503 or no answer, which an outage excuses.
    pub failures: Vec<String>,
    /// Answers that nothing excuses.
    wrong: Vec<String>,
}

#[derive(Clone)]
struct Link {
    id: String,
    code: String,
    url: String,
}

impl Load {
    /// Returns once every client has created some links.
    pub async fn start(clients: Vec<Client>) -> Self {
        let record = Record { created: vec![0; clients.len()], ..Record::default() };
        let (record, stop) = (Arc::new(Mutex::new(record)), CancellationToken::new());
        let mut tasks = JoinSet::new();
        for (at, client) in clients.into_iter().enumerate() {
            let (record, stop, started) = (record.clone(), stop.clone(), Instant::now());
            tasks.spawn(async move {
                while !stop.is_cancelled() && started.elapsed() < LONGEST_RUN {
                    create(&client, at, &record).await;
                    visit(&client, &record).await;
                    tokio::time::sleep(PAUSE).await;
                }
            });
        }
        let load = Self { record, stop, tasks };
        load.progresses().await;
        load
    }

    /// Waits until every client has created a few more links.
    pub async fn progresses(&self) {
        let before = self.record.lock().created.clone();
        let progressed = async || {
            self.record.lock().created.iter().zip(&before).all(|(now, before)| *now >= before + 5)
        };
        eventually("every node creates links", progressed).await;
    }

    pub async fn finish(self) -> Record {
        self.stop.cancel();
        self.tasks.join_all().await;
        std::mem::take(&mut self.record.lock())
    }
}

impl Record {
    /// No answer was wrong, and every acknowledged link has its own ID and still redirects.
    pub async fn assert_kept(&self, clients: &[Client]) {
        assert_eq!(self.wrong, [""; 0]);
        let ids: HashSet<_> = self.links.iter().map(|link| &link.id).collect();
        assert_eq!(ids.len(), self.links.len(), "an ID was acknowledged twice");
        for (link, client) in self.links.iter().zip(clients.iter().cycle()) {
            eventually("the link redirects", async || {
                let reply = client.visit(&link.code).await;
                assert!(reply.status == 503 || reply.location() == link.url, "{reply:?}");
                reply.status == 302
            })
            .await;
        }
    }

    fn expect(&mut self, status: u16, reply: reqwest::Result<Reply>) -> Option<Reply> {
        match reply {
            Ok(reply) if reply.status == status => return Some(reply),
            Ok(reply) if reply.status == 503 => self.failures.push(reply.text),
            Ok(reply) => self.wrong.push(format!("{} {}", reply.status, reply.text)),
            Err(error) => self.failures.push(format!("{error:?}")),
        }
        None
    }
}

async fn create(client: &Client, at: usize, record: &Mutex<Record>) {
    let url = format!("https://example.com/{:x}", rand::random::<u64>());
    let request = client.request(Method::POST, "/api/v1/links").json(&json!({ "url": url }));
    let reply = Reply::try_to(request).await;
    let mut record = record.lock();
    if let Some(link) = record.expect(201, reply).map(|reply| reply.json()) {
        let [id, code] = ["id", "code"].map(|field| link[field].as_str().unwrap().to_owned());
        record.links.push(Link { id, code, url });
        record.created[at] += 1;
    }
}

/// Follows one of the latest links, whichever node made it.
async fn visit(client: &Client, record: &Mutex<Record>) {
    let link = record.lock().links.iter().nth_back(rand::random_range(0..6)).cloned();
    let Some(link) = link else { return };
    let reply = Reply::try_to(client.request(Method::GET, &format!("/{}", link.code))).await;
    let mut record = record.lock();
    if let Some(reply) = record.expect(302, reply) {
        record.redirects += 1;
        if reply.location() != link.url {
            record.wrong.push(format!("{} led to {}", link.code, reply.location()));
        }
    }
}
