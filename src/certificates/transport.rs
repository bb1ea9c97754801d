//! Carries the ACME library's requests through this program's own HTTP client.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
    time::Duration,
};

use axum::http::{Request, Response};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use instant_acme::{BodyWrapper, BytesResponse, HttpClient};
use url::Url;

use crate::{Error, Result, model::time::Time, outbound};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Transport {
    client: reqwest::Client,
    /// The time before which the authority has asked, with a refusal, not to be asked again.
    barred_until: Arc<AtomicI64>,
}

impl Transport {
    pub fn new(directory: &Url) -> Result<Self> {
        let client = outbound::client_for(directory, TIMEOUT).https_only(true).build();
        Ok(Self { client: client.map_err(explain)?, barred_until: Arc::default() })
    }

    pub fn barred_until(&self) -> Time {
        Time(self.barred_until.load(Ordering::Relaxed))
    }

    async fn send(self, request: Request<BodyWrapper<Bytes>>) -> Result<BytesResponse> {
        let (parts, body) = request.into_parts();
        let body = axum::body::to_bytes(axum::body::Body::new(body), usize::MAX).await;
        let request = Request::from_parts(parts, body.map_err(Error::internal)?);
        let request = request.try_into().map_err(explain)?;
        let mut answer = self.client.execute(request).await.map_err(explain)?;
        if let Some(wait) = outbound::retry_after(&answer).filter(|_| !answer.status().is_success())
        {
            self.barred_until.store(Time::now().plus(wait).0, Ordering::Relaxed);
        }
        let (mut parts, ()) = Response::new(()).into_parts();
        (parts.status, parts.headers) = (answer.status(), answer.headers().clone());
        let body = Bytes::from(outbound::body(&mut answer, MAX_ANSWER_BYTES).await?);
        Ok(BytesResponse { parts, body: Box::new(body) })
    }
}

impl HttpClient for Transport {
    fn request(
        &self,
        request: Request<BodyWrapper<Bytes>>,
    ) -> BoxFuture<'static, Result<BytesResponse, instant_acme::Error>> {
        let answer = self.clone().send(request);
        Box::pin(async { answer.await.map_err(|cause| instant_acme::Error::Other(cause.into())) })
    }
}

fn explain(error: reqwest::Error) -> Error {
    Error::operator(outbound::explain(&error))
}
