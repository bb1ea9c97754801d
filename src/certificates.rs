//! The certificates for HTTPS: from an authority by ACME, or the operator's own.

mod acme;
mod failure;
mod order;
mod own;
mod pair;
mod transport;

use std::{collections::BTreeSet, sync::Arc};

use rustls::sign::CertifiedKey;

pub use self::failure::{Cause, Failure};
use self::{acme::Acme, own::Own};
use crate::{
    Error, Result,
    cache::Cache,
    config::Settings,
    model::{target::split_port, time::Time},
    store::Store,
};

pub struct Certificates {
    cache: Arc<Cache>,
    source: Source,
}

enum Source {
    Acme(Arc<Acme>),
    Own(Own),
}

/// How HTTPS stands for one host name.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub name: String,
    /// `None` while there is no certificate for the name.
    pub expires_at: Option<Time>,
    pub failure: Option<Failure>,
    /// When the next order is placed.
    pub due_at: Option<Time>,
}

impl Status {
    /// `valid`, `pending`, `failed`, or `expiring` for one that works but could not be renewed.
    pub fn state(&self) -> &'static str {
        match (self.expires_at.is_some_and(|end| Time::now() < end), &self.failure) {
            (true, None) => "valid",
            (true, Some(_)) => "expiring",
            (false, None) => "pending",
            (false, Some(_)) => "failed",
        }
    }
}

impl Certificates {
    /// Checks the settings, and reads nothing yet. `None` if they ask for no HTTPS.
    pub fn new(store: &Store, cache: &Arc<Cache>, settings: &Settings) -> Result<Option<Self>> {
        let (https, base_url) = (&settings.https, settings.base_url()?);
        let refuse = |setting, cause| Err(Error::operator(cause).at(setting));
        let source = match (https.https_listen, &https.tls_cert, &https.tls_key) {
            (None, None, None) => return Ok(None),
            (None, ..) => {
                return refuse(
                    "SNOWLINK_HTTPS_LISTEN",
                    "a certificate needs an address to serve on",
                );
            }
            _ if !base_url.is_https() => {
                return refuse(
                    "SNOWLINK_BASE_URL",
                    "HTTPS needs an address such as https://sho.rt",
                );
            }
            (_, Some(chain), Some(key)) => Source::Own(Own::new(chain, key)),
            (_, Some(_), None) => return refuse("SNOWLINK_TLS_KEY", "a certificate needs its key"),
            (_, None, Some(_)) => {
                return refuse("SNOWLINK_TLS_CERT", "a key needs its certificate");
            }
            _ if is_address(split_port(base_url.authority()).0) => {
                let cause = "an authority needs a host name; for an address, set SNOWLINK_TLS_CERT";
                return refuse("SNOWLINK_BASE_URL", cause);
            }
            _ => Source::Acme(Arc::new(Acme::new(store, https)?)),
        };
        Ok(Some(Self { cache: cache.clone(), source }))
    }

    /// Reads what there is, and has orders that failed tried again as soon as the authority allows.
    /// That is for a start too, since whoever restarts a server has often mended something.
    pub async fn load(&self) -> Result<()> {
        match &self.source {
            Source::Acme(acme) => acme.hasten(&self.names()).await,
            Source::Own(own) => own.reload().await,
        }
    }

    /// Takes up what has changed, and starts the orders that are due.
    pub async fn refresh(&self) -> Result<()> {
        match &self.source {
            Source::Acme(acme) => acme.refresh(&self.names()).await,
            Source::Own(own) => own.reload().await,
        }
    }

    /// What to show a client that asks for `name`.
    pub fn choose(&self, name: Option<&str>) -> Option<Arc<CertifiedKey>> {
        match &self.source {
            Source::Acme(acme) => acme.certificate(name?),
            Source::Own(own) => own.certificate(),
        }
    }

    /// What the authority expects to hear for `name`, whichever node has placed the order.
    pub async fn challenge(&self, name: &str) -> Result<Option<String>> {
        match &self.source {
            Source::Acme(acme) => acme.challenge(&name.to_ascii_lowercase()).await,
            Source::Own(_) => Ok(None),
        }
    }

    /// The same answer as a certificate, for an authority that asks in a TLS handshake.
    pub async fn challenge_certificate(&self, name: &str) -> Result<Option<CertifiedKey>> {
        self.challenge(name).await?.map(|answer| pair::for_challenge(name, &answer)).transpose()
    }

    pub fn statuses(&self) -> Vec<Status> {
        let status = |name| match &self.source {
            Source::Acme(acme) => acme.status(name),
            Source::Own(own) => own.status(name),
        };
        self.names().into_iter().map(status).collect()
    }

    /// The base URL's host, and each registered domain's.
    fn names(&self) -> BTreeSet<String> {
        let site = self.cache.site();
        let hosts = site.domains.keys().map(|name| split_port(site.domain_label(name)).0);
        hosts.map(|host| host.trim_matches(['[', ']', '.']).to_owned()).collect()
    }
}

fn is_address(host: &str) -> bool {
    !matches!(url::Host::parse(host), Ok(url::Host::Domain(_)))
}
