//! Deletes the links that expired long ago.

use std::time::Duration;

use super::{Links, MAX_BULK, unknown};
use crate::{
    Kind, Result,
    clicks::LOG_LIFE,
    model::{link::Link, time::Time},
    store::fitting,
};

/// About how many expired links one query looks at.
const LINKS_PER_READ: usize = 5000;

/// The most text that the links of one step may hold.
const STEP_BYTES: usize = 1 << 20;

/// Between two steps, whoever waits to write gets their turn.
const WRITE_PAUSE: Duration = Duration::from_millis(5);

/// Links that must wait are looked at in every round, which is to take little of a core.
const READ_PAUSE: Duration = Duration::from_millis(250);

impl Links {
    /// Deletes the links that expired before `cutoff`, as their owners would, and says how many. One
    /// whose clicks may still be in the feed's log waits, since they would go with it.
    /// Several nodes may do this at once, and it may be cut off anywhere.
    pub async fn purge(&self, cutoff: Time) -> Result<usize> {
        let (quiet_since, mut after, mut purged) = (Time::now().plus(-LOG_LIFE), Time(i64::MIN), 0);
        while after < cutoff {
            let until = self.store.later_expiry(after, LINKS_PER_READ).await?;
            let (until, before) = (until.map_or(cutoff, |until| until.min(cutoff)), purged);
            while let ids =
                self.store.links_to_purge((after, until), quiet_since, LINKS_PER_READ).await?
                && !ids.is_empty()
            {
                purged += self.purge_in_steps(&ids, cutoff).await?;
            }
            if purged == before && until < cutoff {
                tokio::time::sleep(READ_PAUSE).await;
            }
            after = until;
        }
        Ok(purged)
    }

    /// Deletes links until the list turns out to be stale, and says how many.
    async fn purge_in_steps(&self, ids: &[i64], cutoff: Time) -> Result<usize> {
        let still_due = |link: &Link| link.has_expired(cutoff).then_some(()).ok_or_else(unknown);
        let mut purged = 0;
        while purged < ids.len() {
            let step = &ids[purged..ids.len().min(purged + MAX_BULK)];
            let step = &step[..fitting(self.store.link_sizes(step).await?, STEP_BYTES)];
            let deleted = self.store.delete_links(step, still_due).await;
            tokio::time::sleep(WRITE_PAUSE).await;
            match deleted {
                // Another node was first, or one of them was edited back to life.
                Err(error) if error.kind == Kind::NotFound => break,
                deleted => purged += deleted.map(|()| step.len())?,
            }
        }
        Ok(purged)
    }
}
