//! Makes one signed request, and keeps it away from private addresses.

use std::{
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use reqwest::{
    Client, Response,
    dns::{Addrs, Name, Resolve, Resolving},
    header::CONTENT_TYPE,
};
use tokio::{net::lookup_host, sync::OnceCell, time::timeout};
use url::{Host, Url};

use super::{address::is_public, message};
use crate::{
    Error, Kind, Result,
    model::time::{SECOND, Time},
    msg, outbound,
    store::EndpointLease,
};

const TIMEOUT: Duration = Duration::from_secs(15);

/// How long adding an endpoint waits for its name to resolve.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

/// An answer's body is read this far, only so that its connection can be used again.
const MAX_ANSWER_BYTES: usize = 16 * 1024;

pub(super) struct Sender {
    allow_private: bool,
    /// Made at the first delivery, because it reads the system's certificates.
    client: OnceCell<Client>,
}

impl Sender {
    pub fn new(allow_private: bool) -> Self {
        Self { allow_private, client: OnceCell::new() }
    }

    /// Refuses a URL that could not be sent to. A name that does not resolve may do so later.
    pub async fn vet(&self, url: &Url) -> Result<()> {
        if let (Some(name), false) = (url.domain(), self.allow_private)
            && let Ok(Ok(mut found)) = timeout(LOOKUP_TIMEOUT, lookup_host((name, 0))).await
        {
            found.try_for_each(|address| require_public(address.ip()))?;
        }
        self.vet_literal(url)
    }

    /// A host that is an address already never reaches the resolver.
    fn vet_literal(&self, url: &Url) -> Result<()> {
        match url.host() {
            Some(Host::Ipv4(address)) if !self.allow_private => require_public(address.into()),
            Some(Host::Ipv6(address)) if !self.allow_private => require_public(address.into()),
            _ => Ok(()),
        }
    }

    /// The endpoint's answer, whatever its status, or why there was none.
    pub async fn post(&self, to: &EndpointLease, id: &str, body: String) -> Result<Response> {
        let url = Url::parse(&to.url).map_err(Error::internal)?;
        self.vet_literal(&url)?;
        let client = self.client.get_or_try_init(async || self.build()).await?;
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

    fn build(&self) -> Result<Client> {
        // A proxy would resolve the name itself, unchecked.
        let builder = outbound::client(TIMEOUT).no_proxy();
        let builder = if self.allow_private { builder } else { builder.dns_resolver(PublicOnly) };
        builder.build().map_err(explain)
    }
}

/// Checks the very addresses that are then connected to, so a name cannot change in between.
struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<SocketAddr> = lookup_host((name.as_str(), 0)).await?.collect();
            found.iter().try_for_each(|address| require_public(address.ip()))?;
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

fn require_public(address: IpAddr) -> Result<()> {
    let refusal = || Error::new(Kind::Invalid, msg!("webhook-private", address = address));
    is_public(address).then_some(()).ok_or_else(refusal)
}

/// Only the deepest cause, which says what happened, and never the URL, which often holds a token.
fn explain(error: reqwest::Error) -> Error {
    let error: &dyn std::error::Error = &error.without_url();
    let deepest = std::iter::successors(Some(error), |error| error.source()).last();
    Error::operator(outbound::explain(deepest.unwrap_or(error)))
}
