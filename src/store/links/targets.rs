//! Finds links by their target, and on SQLite moves the hashes of new links into sorted order.

use std::{
    hash::Hasher,
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use siphasher::sip::SipHasher13;

use crate::{
    Result,
    model::link::Link,
    store::{
        Store,
        engine::Tx,
        sql::{Sql, sql},
    },
};

/// The tables behind the view `link_targets` on SQLite. PostgreSQL has an index instead.
pub(in crate::store) const SQLITE_TABLES: [&str; 2] = ["new_targets", "sorted_targets"];

/// Each step sorts the new hashes in the next of this many equal ranges, and so rewrites only that
/// part of the sorted table.
const RANGES: u64 = 16;

/// Steps are cheaper per link when they are large, but creates wait for them. So one is due after
/// this many links, or after this long.
const LINKS_PER_STEP: usize = 2048;
const STEP_PERIOD: Duration = Duration::from_millis(50);

/// A search reads every hash that is not yet sorted, so it hastens the next step as much as this
/// many new links.
const LINKS_PER_SEARCH: usize = 128;

#[derive(Default)]
pub(in crate::store) struct Pace(Mutex<Progress>);

#[derive(Default)]
struct Progress {
    links: usize,
    /// When the last step was, and which range it took.
    last: Option<(Instant, u64)>,
}

impl Pace {
    /// The hashes to sort now, if a step is due. The first is due at once, and takes any range, so
    /// that short commands do their share.
    fn step(&self, new_links: usize) -> Option<RangeInclusive<i64>> {
        let mut progress = self.0.lock();
        progress.links += new_links;
        let range = match progress.last {
            None => rand::random_range(0..RANGES),
            Some((at, _)) if progress.links < LINKS_PER_STEP && at.elapsed() < STEP_PERIOD => {
                return None;
            }
            Some((_, range)) => (range + 1) % RANGES,
        };
        *progress = Progress { links: 0, last: Some((Instant::now(), range)) };
        let width = u64::MAX / RANGES + 1;
        Some((range * width).cast_signed()..=(range * width + (width - 1)).cast_signed())
    }
}

/// Stands for a link's owner, domain and target; PostgreSQL cannot index a 32 KiB target itself.
pub fn target_hash(link: &Link) -> i64 {
    target_hash_for(link.owner, link)
}

/// The [`target_hash`] that the link would have if it were `owner`'s.
pub fn target_hash_for(owner: Option<i64>, link: &Link) -> i64 {
    let mut hasher = SipHasher13::new();
    hasher.write(&owner.unwrap_or(0).to_le_bytes());
    hasher.write(link.domain.as_bytes());
    hasher.write(b" ");
    hasher.write(link.url.as_bytes());
    hasher.finish().cast_signed()
}

impl Store {
    /// A condition on `url_mappings m`: it has the [`target_hash`] of one of `links`.
    pub(in crate::store) fn has_target_of<'a>(
        &self,
        links: impl IntoIterator<Item = &'a Link>,
    ) -> Sql {
        self.pace.0.lock().links += LINKS_PER_SEARCH;
        sql!("m.id IN (SELECT link_id FROM link_targets WHERE target_hash IN")
            .list(links.into_iter().map(target_hash))
            .then(")")
    }

    /// Takes note of new links, and takes a step if one is due. Searches find a hash in either table.
    pub(super) async fn sort_targets(&self, tx: &mut Tx, new_links: usize) -> Result<()> {
        let Some(hashes) = self.pace.step(new_links).filter(|_| self.is_sqlite()) else {
            return Ok(());
        };
        let due = sql!(
            "FROM new_targets WHERE target_hash BETWEEN ? AND ?",
            *hashes.start(),
            *hashes.end()
        );
        sql!(
            "INSERT OR FAIL INTO sorted_targets (target_hash, link_id) SELECT target_hash, link_id"
        )
        .then(due.clone())
        .then("ORDER BY 1, 2")
        .run(&mut *tx)
        .await?;
        sql!("DELETE").then(due).run(tx).await.map(drop)
    }
}
