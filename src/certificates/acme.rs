//! Keeps a certificate for each name: follows the database, and orders what is due there.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use arc_swap::ArcSwap;
use instant_acme::ChallengeType;
use rustls::sign::CertifiedKey;
use tokio::sync::{Mutex, Semaphore};
use url::Url;

use super::{Cause, Failure, Status, pair::Pair, transport::Transport};
use crate::{
    Error, Result,
    config::HttpsSettings,
    model::time::{DAY, HOUR, MINUTE, SECOND, Time},
    store::{CertificateKey, CertificateRecord, FailedOrder, Store},
};

/// The waits after failures in a row. Let's Encrypt allows a name five in an hour.
const BACK_OFF: [i64; 7] = [5 * SECOND, MINUTE, 10 * MINUTE, HOUR, 4 * HOUR, 12 * HOUR, DAY];

/// The same limit, for those who ask to try again.
const LONGEST_FORCED_WAIT: i64 = 12 * MINUTE;

const ORDER_TIMEOUT: Duration = Duration::from_secs(120);

/// If a node has said nothing of its order by then, it has gone, and another takes over.
const CLAIM: i64 = 3 * MINUTE;

const ORDERS_AT_ONCE: usize = 4;

pub(super) struct Acme {
    pub store: Store,
    pub directory: Url,
    pub email: Option<String>,
    /// Orders that begin together must not each make an account.
    pub registering: Mutex<()>,
    /// Anybody can ask for a challenge, and all of them together get one connection.
    looking_up: Mutex<()>,
    known: ArcSwap<HashMap<String, Known>>,
    orders: Arc<Semaphore>,
}

struct Known {
    record: CertificateRecord,
    pair: Option<Pair>,
}

impl Acme {
    pub fn new(store: &Store, settings: &HttpsSettings) -> Result<Self> {
        if settings.acme_directory.scheme() != "https" {
            return Err(Error::operator("expected an https URL").at("SNOWLINK_ACME_DIRECTORY"));
        }
        if settings
            .acme_email
            .as_ref()
            .is_some_and(|it| !it.contains('@') || it.contains([' ', ',']))
        {
            return Err(Error::operator("expected one email address").at("SNOWLINK_ACME_EMAIL"));
        }
        Ok(Self {
            store: store.clone(),
            directory: settings.acme_directory.clone(),
            email: settings.acme_email.clone(),
            registering: Mutex::default(),
            looking_up: Mutex::default(),
            known: ArcSwap::default(),
            orders: Arc::new(Semaphore::new(ORDERS_AT_ONCE)),
        })
    }

    pub fn key<'a>(&'a self, name: &'a str) -> CertificateKey<'a> {
        CertificateKey { directory: self.directory.as_str(), name }
    }

    pub fn certificate(&self, name: &str) -> Option<Arc<CertifiedKey>> {
        Some(self.known.load().get(name)?.pair.as_ref()?.certified.clone())
    }

    pub async fn challenge(&self, name: &str) -> Result<Option<String>> {
        let _turn = self.looking_up.lock().await;
        self.store.challenge(self.key(name)).await
    }

    pub fn status(&self, name: String) -> Status {
        let known = self.known.load();
        let Some(Known { record, pair }) = known.get(&name) else {
            return Status { name, ..Status::default() };
        };
        let cause = record.failure.as_ref().map(|it| it.parse().unwrap_or(Cause::Authority));
        let failure =
            cause.map(|it| Failure::new(it, record.detail.as_deref().unwrap_or_default()));
        let expires_at = pair.as_ref().map(|pair| pair.expires_at);
        Status { name, expires_at, failure, due_at: Some(record.due_at) }
    }

    /// A domain that is removed keeps its certificate for a while, in case it is added again.
    pub async fn hasten(&self, names: &BTreeSet<String>) -> Result<()> {
        self.store.prune_certificates(Time::now().plus(-365 * DAY)).await?;
        self.store.hasten_orders().await?;
        self.follow(names).await
    }

    pub async fn refresh(self: &Arc<Self>, names: &BTreeSet<String>) -> Result<()> {
        self.follow(names).await?;
        let known = self.known.load_full();
        let due_at = |name: &String| known.get(name).map(|it| it.record.due_at);
        let mut due = Vec::from_iter(names.iter().filter(|it| due_at(it) <= Some(Time::now())));
        due.sort_by_key(|name| due_at(name));
        for name in due {
            let Ok(turn) = self.orders.clone().try_acquire_owned() else { break };
            let claim = self.store.claim_order(self.key(name), Time::now().plus(CLAIM)).await?;
            let Some(failures) = claim else { continue };
            let (acme, name) = (self.clone(), name.clone());
            tokio::spawn(async move {
                if let Err(error) = acme.renew(&name, failures as usize).await {
                    tracing::error!(name, %error, "cannot record an order for a certificate");
                }
                drop(turn);
            });
        }
        Ok(())
    }

    async fn follow(&self, names: &BTreeSet<String>) -> Result<()> {
        let (before, mut now) = (self.known.load_full(), HashMap::new());
        let records = self.store.certificates(self.directory.as_str()).await?;
        for record in records.into_iter().filter(|record| names.contains(&record.name)) {
            let pair = match before.get(&record.name) {
                Some(known) if known.record.stored_at == record.stored_at => known.pair.clone(),
                _ if record.stored_at.is_none() => None,
                _ => {
                    let pem = self.store.certificate_pem(self.key(&record.name)).await?;
                    Pair::parse(pem.as_bytes()).ok()
                }
            };
            now.insert(record.name.clone(), Known { record, pair });
        }
        self.known.store(Arc::new(now));
        Ok(())
    }

    async fn renew(&self, name: &str, failures: usize) -> Result<()> {
        // They take turns, because either of the two ports may be closed.
        let challenge = if failures.is_multiple_of(2) {
            ChallengeType::Http01
        } else {
            ChallengeType::TlsAlpn01
        };
        let mut barred_until = Time(0);
        let attempt = async {
            let transport = Transport::new(&self.directory)?;
            let order =
                tokio::time::timeout(ORDER_TIMEOUT, self.order(&transport, name, challenge));
            let outcome =
                order.await.map_err(|_| Failure::new(Cause::Authority, "no answer in time"));
            barred_until = transport.barred_until();
            let pem = outcome??;
            let pair = Pair::parse(pem.as_bytes())?;
            self.store.store_certificate(self.key(name), &pem, pair.renew_at()).await?;
            Ok::<_, Failure>(pair.expires_at)
        };
        let failure = match attempt.await {
            Ok(expires_at) => {
                tracing::info!(name, %expires_at, "got a certificate");
                return Ok(());
            }
            Err(failure) => failure,
        };
        let after = |wait: i64| Time::now().plus(wait).max(barred_until);
        let least = if failure.cause == Cause::RateLimit { LONGEST_FORCED_WAIT } else { 0 };
        let wait = BACK_OFF[failures.min(BACK_OFF.len() - 1)].max(least);
        let (due_at, retry_from) = (after(wait), after(wait.min(LONGEST_FORCED_WAIT)));
        let (cause, detail) = (failure.explanation(), &*failure.detail);
        tracing::warn!(name, %cause, detail, next_try = %due_at, "cannot get a certificate");
        let order = FailedOrder { failure: failure.cause.name(), detail, due_at, retry_from };
        self.store.fail_order(self.key(name), order).await
    }
}
