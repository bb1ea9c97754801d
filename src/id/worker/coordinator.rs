//! What a service must do to lease worker ids, and how long it may take.

use std::time::Duration;

use futures_util::future::BoxFuture;

use crate::{Error, Result};

/// How long one call may take. A coordinator that is down holds up a start for no longer.
const CALL_TIMEOUT: Duration = Duration::from_secs(3);

/// How long one member of a service may take, so that a silent one leaves time to ask the next.
pub(super) const MEMBER_TIMEOUT: Duration = Duration::from_millis(1400);

/// Leases one worker id at a time to this process. Any call may be dropped half-way.
pub(super) trait Coordinator: Send {
    /// A number that differs from call to call, if the service keeps one. The search for a free
    /// worker id starts there, so that nodes starting together do not all try the same.
    fn allocate(&mut self) -> BoxFuture<'_, Result<u64>> {
        Box::pin(async { Ok(0) })
    }

    /// False if another process holds it.
    fn claim(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>>;

    /// False if the lease has been lost.
    fn renew(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>>;

    /// Leaves alone a lease that has passed to another process.
    fn release(&mut self, worker: u16) -> BoxFuture<'_, Result<()>>;
}

/// Who asks for a lease, and for how long.
#[derive(Clone)]
pub(super) struct Terms {
    pub datacenter: u16,
    pub name: String,
    /// Tells this process from every other, even one of the same name.
    pub token: String,
    pub life: Duration,
}

impl Terms {
    /// What a lease holds, for operators to read and for its holder to know it by.
    pub fn holder(&self) -> String {
        format!("{} {}", self.name, self.token)
    }

    /// Where a service with paths keeps this datacenter's leases.
    pub fn folder(&self) -> String {
        format!("/snowlink/dc{}/workers", self.datacenter)
    }

    pub fn path(&self, worker: u16) -> String {
        format!("{}/{worker}", self.folder())
    }
}

pub(super) async fn in_time<T>(call: impl Future<Output = Result<T>>) -> Result<T> {
    let silent = |_| Error::operator(format!("no answer within {} s", CALL_TIMEOUT.as_secs()));
    tokio::time::timeout(CALL_TIMEOUT, call).await.map_err(silent)?
}
