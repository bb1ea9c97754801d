//! One budget for the memory and the concurrency of requests, shared fairly among callers.
//!
//! A request runs within a [`Tab`]. Whatever is about to take memory for it, at any depth, first calls
//! [`reserve`], and the tab holds that until the answer is sent. Work that no request waits for, such
//! as a command's, has no tab and is not limited.

mod pool;

use std::{net::IpAddr, sync::Arc};

use parking_lot::Mutex;

pub use self::pool::{Grant, Pool, Spender};
use crate::{Result, limiter::subscriber, model::account::Caller};

const KIB: usize = 1 << 10;

/// A request may take this much without asking, because its connection is counted as taking it.
const FREE_BYTES: usize = 16 * KIB;

/// Needs up to this size have memory of their own, so that large ones cannot keep them waiting.
const SMALL_BYTES: usize = 512 * KIB;

const REQUESTS_PER_CALLER: usize = 256;

/// A search can occupy one of the database's few connections for seconds.
const SEARCHES: usize = 8;
const SEARCHES_PER_CALLER: usize = 3;

tokio::task_local! {
    static TAB: Arc<Tab>;
}

pub struct Budget {
    /// Only each caller's are limited here. The limit on connections bounds the whole.
    requests: Pool,
    searches: Pool,
    /// In KiB.
    small: Pool,
    large: Pool,
}

impl Budget {
    pub fn new(megabytes: u16) -> Self {
        let all = usize::from(megabytes) * KIB;
        Self {
            requests: Pool::new(usize::from(u16::MAX), REQUESTS_PER_CALLER),
            searches: Pool::new(SEARCHES, SEARCHES_PER_CALLER),
            small: Pool::new(all / 8, all / 32),
            large: Pool::new(all - all / 8, all / 2),
        }
    }

    /// A tab for a request from `address`, which stands for the caller until [`admit`] names one.
    pub fn open_tab(self: &Arc<Self>, address: IpAddr) -> Arc<Tab> {
        let account =
            Account { spender: Spender::Address(subscriber(address)), grants: Vec::new() };
        Arc::new(Tab { budget: self.clone(), account: Mutex::new(account) })
    }
}

/// What one request holds of the budget. Dropping it gives everything back.
pub struct Tab {
    budget: Arc<Budget>,
    account: Mutex<Account>,
}

struct Account {
    spender: Spender,
    grants: Vec<Grant>,
}

impl Tab {
    /// Runs the request's work, so that what it reserves goes on this tab.
    pub fn run<T>(self: &Arc<Self>, work: impl Future<Output = T>) -> impl Future<Output = T> {
        TAB.scope(self.clone(), work)
    }

    /// Exchanges all that is held for just the `bytes` of a finished answer, without waiting. It fails
    /// if there is no room for them and none was reserved.
    pub fn settle(&self, bytes: usize) -> Result<()> {
        let grant = self.memory_for(bytes).map(|(pool, spender, kib)| pool.try_take(&spender, kib));
        let grants = &mut self.account.lock().grants;
        match grant.transpose() {
            Ok(grant) => *grants = Vec::from_iter(grant),
            Err(_) if grants.iter().map(Grant::amount).sum::<usize>() * KIB >= bytes => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn spender(&self) -> Spender {
        self.account.lock().spender.clone()
    }

    /// Where `bytes` come from, at whose expense, and how many KiB they are. `None` if they are free.
    fn memory_for(&self, bytes: usize) -> Option<(&Pool, Spender, usize)> {
        let (pool, spender) = match self.spender() {
            _ if bytes <= FREE_BYTES => return None,
            spender if bytes <= SMALL_BYTES => (&self.budget.small, spender),
            // Addresses are cheap to come by, so together they get no more than one user does.
            Spender::Address(_) => (&self.budget.large, Spender::Nobody),
            spender => (&self.budget.large, spender),
        };
        Some((pool, spender, bytes.div_ceil(KIB)))
    }
}

fn current() -> Option<Arc<Tab>> {
    TAB.try_with(Arc::clone).ok()
}

/// Whom the current request's work is for.
pub fn spender() -> Spender {
    current().map_or(Spender::Nobody, |tab| tab.spender())
}

/// Names the current request's caller, and waits until they have few enough requests under way.
pub async fn admit(caller: &Caller) -> Result<()> {
    let Some(tab) = current() else { return Ok(()) };
    let spender = match (caller.user, caller.anonymous) {
        (Some(user), _) => Spender::User(user),
        (None, Some(address)) => Spender::Address(subscriber(address)),
        (None, None) => Spender::Key(caller.name.as_str().into()),
    };
    let grant = tab.budget.requests.take(&spender, 1).await?;
    let mut account = tab.account.lock();
    account.spender = spender;
    account.grants.push(grant);
    Ok(())
}

/// Waits for `bytes` of memory, which are held until the current request has been answered.
pub async fn reserve(bytes: usize) -> Result<()> {
    let Some(tab) = current() else { return Ok(()) };
    if let Some((pool, spender, kib)) = tab.memory_for(bytes) {
        let left = pool.left_beside(&tab.account.lock().grants);
        let grant = pool.take(&spender, kib.min(left)).await?;
        tab.account.lock().grants.push(grant);
    }
    Ok(())
}

/// Keeps what the current request holds for as long as the result lives, for work that may outlast it.
pub fn keep_reserved() -> impl Send + Sync + 'static {
    current()
}

/// Does the current request's work to the end, even if its client stops waiting.
pub async fn detach<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> Result<T> {
    Ok(match current() {
        Some(tab) => tokio::spawn(TAB.scope(tab, work)).await?,
        None => tokio::spawn(work).await?,
    })
}

/// Does work that may read much of the database, once it is the current request's turn.
pub async fn search<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let Some(tab) = current() else { return work.await };
    let _turn = tab.budget.searches.take(&tab.spender(), 1).await?;
    work.await
}
