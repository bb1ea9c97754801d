//! Finds links by their target, and on SQLite moves the hashes of new links into sorted order.

use std::{
    hash::Hasher,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use siphasher::sip::SipHasher13;

use super::{
    Store,
    engine::Tx,
    sql::{Sql, sql},
};
use crate::{Result, model::link::Link};

/// The tables behind the view `link_targets` on SQLite. PostgreSQL has an index instead.
pub(super) const SQLITE_TABLES: [&str; 2] = ["new_targets", "sorted_targets"];

/// Each step sorts the new hashes in the next of this many equal ranges, and so rewrites only that
/// part of the sorted table.
const RANGES: u64 = 16;
const LINKS_PER_STEP: u64 = 2048;

/// A search reads every hash that is not yet sorted, so it hastens the next step as much as this
/// many new links.
const LINKS_PER_SEARCH: u64 = 128;

/// When the next step is due, and which range it takes. Both start at random, so that short commands
/// do their share.
pub(super) struct Pace {
    links: AtomicU64,
    steps: AtomicU64,
}

impl Default for Pace {
    fn default() -> Self {
        let [links, steps] = [LINKS_PER_STEP, RANGES].map(|end| rand::random_range(0..end).into());
        Self { links, steps }
    }
}

/// Stands for a link's owner, domain and target; PostgreSQL cannot index a 32 KiB target itself.
pub fn target_hash(link: &Link) -> i64 {
    let mut hasher = SipHasher13::new();
    hasher.write(&link.owner.unwrap_or(0).to_le_bytes());
    hasher.write(link.domain.as_bytes());
    hasher.write(b" ");
    hasher.write(link.url.as_bytes());
    hasher.finish().cast_signed()
}

impl Store {
    /// A condition on `url_mappings m`: it has the [`target_hash`] of one of `links`.
    pub(super) fn has_target_of<'a>(&self, links: impl IntoIterator<Item = &'a Link>) -> Sql {
        self.pace.links.fetch_add(LINKS_PER_SEARCH, Relaxed);
        sql!("m.id IN (SELECT link_id FROM link_targets WHERE target_hash IN")
            .list(links.into_iter().map(target_hash))
            .then(")")
    }

    /// Takes note of new links, and takes a step if one is due. Searches find a hash in either table.
    pub(super) async fn sort_targets(&self, tx: &mut Tx, new_links: usize) -> Result<()> {
        let Pace { links, steps } = &*self.pace;
        links.fetch_add(new_links as u64, Relaxed);
        if !self.is_sqlite() || links.load(Relaxed) < LINKS_PER_STEP {
            return Ok(());
        }
        // At most one more step is owed, so that a flood of searches is not paid for long after.
        links.store((links.load(Relaxed) - LINKS_PER_STEP).min(LINKS_PER_STEP), Relaxed);
        let width = u64::MAX / RANGES;
        let first = (steps.fetch_add(1, Relaxed) % RANGES * (width + 1)).cast_signed();
        let due =
            sql!("FROM new_targets WHERE target_hash BETWEEN ? AND ?", first, first + width as i64);
        sql!("INSERT OR FAIL INTO sorted_targets SELECT target_hash, link_id")
            .then(due.clone())
            .then("ORDER BY 1, 2")
            .run(&mut *tx)
            .await?;
        sql!("DELETE").then(due).run(tx).await.map(drop)
    }
}
