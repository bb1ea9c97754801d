//! An endpoint on loopback that keeps what it is sent.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::{net::TcpListener, sync::watch};

use super::eventually;

#[derive(Clone, Debug)]
pub struct Received {
    /// The `webhook-id` header.
    pub id: String,
    pub text: String,
    pub body: Value,
}

type Answer = Box<dyn Fn(&Value) -> Response + Send>;

pub struct Receiver {
    pub url: String,
    /// While this is true, requests get no answer.
    pub stalls: watch::Sender<bool>,
    answer: Mutex<Answer>,
    received: Mutex<Vec<(Received, StatusCode)>>,
}

impl Receiver {
    pub async fn start() -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver = Arc::new(Self {
            url: format!("http://{}/hook", listener.local_addr().unwrap()),
            stalls: watch::Sender::new(false),
            answer: Mutex::new(Box::new(|_| StatusCode::NO_CONTENT.into_response())),
            received: Mutex::default(),
        });
        let router = Router::new().fallback(receive).with_state(receiver.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        receiver
    }

    pub fn answer<T: IntoResponse>(&self, answer: impl Fn(&Value) -> T + Send + 'static) {
        *self.answer.lock() = Box::new(move |body| answer(body).into_response());
    }

    pub fn requests(&self) -> Vec<Received> {
        self.received.lock().iter().map(|(request, _)| request.clone()).collect()
    }

    /// The requests that it answered with success.
    pub fn accepted(&self) -> Vec<Received> {
        let all = self.received.lock();
        all.iter().filter(|it| it.1.is_success()).map(|it| it.0.clone()).collect()
    }

    /// Waits for `count` requests, however they were answered.
    pub async fn wait_for(&self, count: usize) -> Vec<Received> {
        eventually("the requests arrive", async || self.received.lock().len() >= count).await;
        self.requests()
    }
}

async fn receive(State(this): State<Arc<Receiver>>, headers: HeaderMap, text: String) -> Response {
    let id = headers.get("webhook-id").map_or("", |id| id.to_str().unwrap()).to_owned();
    let body = serde_json::from_str(&text).unwrap_or_default();
    let answer = this.answer.lock()(&body);
    this.received.lock().push((Received { id, text, body }, answer.status()));
    this.stalls.subscribe().wait_for(|stalls| !stalls).await.unwrap();
    answer
}
