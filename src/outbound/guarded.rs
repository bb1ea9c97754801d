//! An HTTP client for addresses that users choose, which keeps away from private ones.

use std::{
    error::Error as Cause,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use reqwest::{
    Client,
    dns::{Addrs, Name, Resolve, Resolving},
};
use tokio::{net::lookup_host, sync::OnceCell, time::timeout};
use url::{Host, Url};

use super::address::is_public;
use crate::{Error, Kind, Result, msg};

/// How long [`GuardedClient::vet`] waits for a name to resolve.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

pub struct GuardedClient {
    allow_private: bool,
    timeout: Duration,
    /// How many are kept open to each host.
    idle_connections: usize,
    /// Made at the first request, because it reads the system's certificates.
    client: OnceCell<Client>,
}

impl GuardedClient {
    pub fn new(allow_private: bool, timeout: Duration) -> Self {
        Self { allow_private, timeout, idle_connections: usize::MAX, client: OnceCell::new() }
    }

    /// For asking very many hosts once each.
    pub fn without_idle_connections(self) -> Self {
        Self { idle_connections: 0, ..self }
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

    /// Call this before each request: a host that is an address already never reaches the resolver.
    pub fn vet_literal(&self, url: &Url) -> Result<()> {
        match url.host() {
            Some(Host::Ipv4(address)) if !self.allow_private => require_public(address.into()),
            Some(Host::Ipv6(address)) if !self.allow_private => require_public(address.into()),
            _ => Ok(()),
        }
    }

    pub async fn get(&self) -> Result<&Client> {
        self.client.get_or_try_init(async || self.build()).await
    }

    fn build(&self) -> Result<Client> {
        // A proxy would resolve the name itself, unchecked.
        let builder =
            super::client(self.timeout).no_proxy().pool_max_idle_per_host(self.idle_connections);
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

fn deepest_cause<'a>(error: &'a (dyn Cause + 'static)) -> &'a (dyn Cause + 'static) {
    error.source().map_or(error, deepest_cause)
}

/// Whether a request failed because its host resolved to a private address.
pub fn is_refusal(error: &reqwest::Error) -> bool {
    deepest_cause(error).is::<Error>()
}

/// Only the deepest cause, which says what happened, and never the URL, which often holds a token.
pub fn explain(error: reqwest::Error) -> Error {
    Error::operator(super::explain(deepest_cause(&error.without_url())))
}
