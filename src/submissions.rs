//! Remembers for an hour what became of each form that was sent, for every node to see.
//!
//! An answer can hold a secret that the database otherwise has only a hash of. So each is encrypted
//! with a [`Key`] that only the browser can give.

mod key;

use std::{num::NonZeroU32, time::Duration};

use serde::{Serialize, de::DeserializeOwned};

pub use self::key::Key;
use crate::{
    Error, Kind, Result,
    limiter::Limiter,
    model::{
        account::Caller,
        time::{HOUR, Time},
    },
    msg,
    store::Store,
};

pub const LIFE: i64 = HOUR;

/// Once compressed. The editor of a link with all the rules that it may have takes a quarter of this.
const MAX_CONTENT_BYTES: usize = 128 << 10;

/// How many forms a minute are remembered for one anonymous address.
const ANONYMOUS_RATE: NonZeroU32 = NonZeroU32::MIN.saturating_add(29);

/// A repeat looks this often, and this many times, for the answer to the first submission.
const LOOK_PERIOD: Duration = Duration::from_millis(50);
const LOOKS: usize = 400;

/// Where a submission stands among those with its key.
pub enum Turn<T> {
    First,
    /// With what was kept of the first.
    Repeat(T),
    /// The database does not answer, or an anonymous address has sent too many forms.
    Unrecorded,
}

pub struct Submissions {
    store: Store,
    limiter: Limiter,
}

impl Submissions {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), limiter: Limiter::per_minute(ANONYMOUS_RATE) }
    }

    /// Whoever is first must go on to [keep](Submissions::keep) or [forget](Submissions::forget).
    /// A repeat waits for that.
    pub async fn begin<T: DeserializeOwned>(&self, caller: &Caller, key: Key) -> Result<Turn<T>> {
        if caller.anonymous.is_some_and(|address| self.limiter.check(address).is_err()) {
            return Ok(Turn::Unrecorded);
        }
        let mut is_noted = false;
        for _ in 0..LOOKS {
            if !is_noted {
                match self.store.add_submission(&key.id(), Time::now().plus(LIFE)).await {
                    Ok(true) => return Ok(Turn::First),
                    Ok(false) => {}
                    Err(_) => return Ok(Turn::Unrecorded),
                }
            }
            let noted = self.store.submission(&key.id()).await?;
            is_noted = noted.is_some();
            if let Some(value) = noted.flatten().and_then(|content| key.open(content)) {
                return Ok(Turn::Repeat(value));
            }
            tokio::time::sleep(LOOK_PERIOD).await;
        }
        Err(Error::new(Kind::Conflict, msg!("form-outcome-unknown")))
    }

    /// Returns whether `value` could be kept.
    pub async fn keep(&self, key: Key, value: &impl Serialize) -> bool {
        match key.seal(value).filter(|content| content.len() <= MAX_CONTENT_BYTES) {
            Some(content) => self.store.fill_submission(&key.id(), content).await.is_ok(),
            None => false,
        }
    }

    /// Lets a repeat act.
    pub async fn forget(&self, key: Key) {
        if let Err(error) = self.store.remove_submission(&key.id()).await {
            tracing::debug!(%error, "cannot forget a form");
        }
    }

    pub async fn kept<T: DeserializeOwned>(&self, key: Key) -> Result<Option<T>> {
        Ok(self.store.submission(&key.id()).await?.flatten().and_then(|content| key.open(content)))
    }

    pub async fn prune(&self) -> Result<()> {
        self.limiter.prune();
        self.store.prune_submissions().await
    }
}
