//! A limited amount of something, of which each caller may hold only a share.

use std::{
    net::IpAddr,
    sync::{Arc, Weak},
    time::Duration,
};

use compact_str::CompactString;
use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout_at},
};

use crate::{Error, Kind, Result, model::account::UserId, msg};

/// How long a request waits for room before it is refused.
const PATIENCE: Duration = Duration::from_secs(5);

/// Whose share something is taken from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Spender {
    /// With all their keys and logins.
    User(UserId),
    /// A key without a user, by its name.
    Key(CompactString),
    Address(IpAddr),
    Nobody,
}

/// Callers queue for their own share first, so that the common queue holds little of any one's work.
pub struct Pool {
    whole: Arc<Semaphore>,
    share: usize,
    shares: Mutex<HashMap<Spender, Weak<Semaphore>>>,
}

/// An amount that is held until this is dropped.
pub struct Grant {
    of_share: OwnedSemaphorePermit,
    of_whole: OwnedSemaphorePermit,
}

impl Grant {
    pub fn amount(&self) -> usize {
        self.of_share.num_permits()
    }
}

impl Pool {
    pub fn new(capacity: usize, share: usize) -> Self {
        Self { whole: Arc::new(Semaphore::new(capacity)), share, shares: Mutex::default() }
    }

    /// Waits briefly for `amount`. Asking for more than a share takes the whole share.
    pub async fn take(&self, spender: &Spender, amount: usize) -> Result<Grant> {
        let (amount, deadline) = (self.within_share(amount), Instant::now() + PATIENCE);
        let wait = async |semaphore: Arc<Semaphore>| {
            timeout_at(deadline, semaphore.acquire_many_owned(amount)).await.ok()?.ok()
        };
        Ok(Grant {
            of_share: wait(self.share_of(spender)).await.ok_or_else(over_share)?,
            of_whole: wait(self.whole.clone()).await.ok_or_else(full)?,
        })
    }

    /// [`Pool::take`], without waiting.
    pub fn try_take(&self, spender: &Spender, amount: usize) -> Result<Grant> {
        let amount = self.within_share(amount);
        let take = |semaphore: Arc<Semaphore>| semaphore.try_acquire_many_owned(amount).ok();
        Ok(Grant {
            of_share: take(self.share_of(spender)).ok_or_else(over_share)?,
            of_whole: take(self.whole.clone()).ok_or_else(full)?,
        })
    }

    /// What is left of a share for whoever holds these grants. Asking for more would be waiting for oneself.
    pub fn left_beside(&self, grants: &[Grant]) -> usize {
        let own = grants.iter().filter(|it| Arc::ptr_eq(it.of_whole.semaphore(), &self.whole));
        self.share.saturating_sub(own.map(Grant::amount).sum())
    }

    fn within_share(&self, amount: usize) -> u32 {
        amount.min(self.share).try_into().unwrap_or(u32::MAX)
    }

    fn share_of(&self, spender: &Spender) -> Arc<Semaphore> {
        let mut shares = self.shares.lock();
        if let Some(share) = shares.get(spender).and_then(Weak::upgrade) {
            return share;
        }
        // Callers who hold nothing are forgotten whenever the map would otherwise grow.
        if shares.len() == shares.capacity() {
            shares.retain(|_, share| share.strong_count() > 0);
        }
        let share = Arc::new(Semaphore::new(self.share));
        shares.insert(spender.clone(), Arc::downgrade(&share));
        share
    }
}

fn over_share() -> Error {
    Error::new(Kind::RateLimited { retry_after_seconds: 1 }, msg!("too-much-at-once"))
}

fn full() -> Error {
    Error::unavailable(msg!("server-busy"))
}
