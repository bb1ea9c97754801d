//! Webhooks, delivered to receivers that the tests start.

mod delivery;
mod endpoints;
mod outages;

use std::sync::Arc;

use serde_json::{Value, json};

use crate::support::{Client, Receiver, TestServer, eventually};

const PRIVATE: &[&str] = &["--webhook-allow-private", "true"];
const PRIVATE_VARIABLE: (&str, &str) = ("SNOWLINK_WEBHOOK_ALLOW_PRIVATE", "true");
const CREATED: &[&str] = &["link.created"];

/// An endpoint, as an administrator sees it, and what stands behind it.
struct Hook {
    admin: Client,
    path: String,
    receiver: Arc<Receiver>,
}

impl Hook {
    async fn add(admin: &Client, events: &[&str]) -> Self {
        let receiver = Receiver::start().await;
        let new = json!({"url": receiver.url, "events": events});
        let added = admin.post("/api/v1/webhooks", new).await.expect(201).json();
        let path = format!("/api/v1/webhooks/{}", added["id"].as_str().unwrap());
        Self { admin: admin.clone(), path, receiver }
    }

    async fn on_new_server(events: &[&str]) -> (TestServer, Self) {
        let server = TestServer::with(PRIVATE).await;
        let hook = Self::add(&server.admin, events).await;
        (server, hook)
    }

    async fn read(&self) -> Value {
        self.admin.get(&self.path).await.expect(200).json()
    }

    async fn deliveries(&self, query: &str) -> Vec<Value> {
        let page = self.admin.get(&format!("{}/deliveries?{query}", self.path)).await.expect(200);
        page.json()["deliveries"].as_array().unwrap().clone()
    }

    async fn resend(&self, delivery: &Value) {
        let path = format!("{}/deliveries/{}/resend", self.path, delivery["id"].as_str().unwrap());
        self.admin.post(&path, json!({})).await.expect(202);
    }

    /// Ends the wait after a failure.
    async fn wake(&self) {
        self.admin.patch(&self.path, json!({})).await.expect(200);
    }

    async fn until_failing(&self) {
        eventually("it fails", async || self.read().await["failing_since"].is_string()).await;
    }

    async fn until_done(&self) {
        eventually("nothing is waiting", async || self.read().await["waiting"] == 0).await;
    }
}

/// Creates links in one transaction, or a few.
async fn create_many(admin: &Client, count: usize) {
    let links = vec![json!({"url": "https://example.com/"}); count];
    admin.post("/api/v1/links/batch", json!({"links": links})).await.expect(200);
}
