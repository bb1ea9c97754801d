//! Makes one signed request, and keeps it away from private addresses.

use std::time::Duration;

use reqwest::{Response, header::CONTENT_TYPE};
use url::Url;

use super::message;
use crate::{
    Error, Result,
    model::time::{SECOND, Time},
    outbound::{
        self,
        guarded::{GuardedClient, explain},
    },
    store::EndpointLease,
};

const TIMEOUT: Duration = Duration::from_secs(15);

/// An answer's body is read this far, only so that its connection can be used again.
const MAX_ANSWER_BYTES: usize = 16 * 1024;

pub(super) struct Sender(GuardedClient);

impl Sender {
    pub fn new(allow_private: bool) -> Self {
        Self(GuardedClient::new(allow_private, TIMEOUT))
    }

    pub async fn vet(&self, url: &Url) -> Result<()> {
        self.0.vet(url).await
    }

    /// The endpoint's answer, whatever its status, or why there was none.
    pub async fn post(&self, to: &EndpointLease, id: &str, body: String) -> Result<Response> {
        let url = Url::parse(&to.url).map_err(Error::internal)?;
        self.0.vet_literal(&url)?;
        let client = self.0.get().await?;
        let seconds = Time::now().0 / SECOND;
        let request = client
            .post(url)
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", message::signature(&to.secret, id, seconds, &body)?);
        let mut answer = request.body(body).send().await.map_err(explain)?;
        let _ = outbound::body(&mut answer, MAX_ANSWER_BYTES).await;
        Ok(answer)
    }
}
