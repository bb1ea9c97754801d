//! Deletes the links that expired long ago.

use std::time::Duration;

use super::{Links, MAX_BULK, unknown};
use crate::{
    Kind, Result,
    model::{link::Link, time::Time},
    store::fitting,
};

/// The most text that the links of one step may hold.
const STEP_BYTES: usize = 1 << 20;

/// Between two steps, whoever waits to write gets their turn.
const PAUSE: Duration = Duration::from_millis(5);

impl Links {
    /// Deletes the links that expired before `cutoff`, as their owners would, and says how many.
    /// Several nodes may do this at once, and it may be cut off anywhere.
    pub async fn purge(&self, cutoff: Time) -> Result<usize> {
        let still_due = |link: &Link| link.has_expired(cutoff).then_some(()).ok_or_else(unknown);
        let mut purged = 0;
        while let mut ids = self.store.links_expired_by(cutoff, MAX_BULK).await?
            && !ids.is_empty()
        {
            ids.truncate(fitting(self.store.link_sizes(&ids).await?, STEP_BYTES));
            match self.store.delete_links(&ids, still_due).await {
                // Another node was first, or one of them was edited back to life.
                Err(error) if error.kind == Kind::NotFound => {}
                deleted => purged += deleted.map(|()| ids.len())?,
            }
            tokio::time::sleep(PAUSE).await;
        }
        Ok(purged)
    }
}
