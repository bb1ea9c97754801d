//! Inserts many links in one transaction. Nothing is ever overwritten; the indexes decide conflicts.

use foldhash::{HashMap, HashSet};

use super::{
    edits::free_deleted_code,
    rows::{INSERT_COLUMNS, folded, insert_tags, links_where, values},
};
use crate::{
    Result,
    model::{account::Reach, link::Link},
    store::{
        Counter, Event, Store,
        engine::Tx,
        sql::{row, sql},
        target_hash,
    },
};

/// A link to insert, with its ID and code already drawn.
#[derive(Clone, Debug)]
pub struct NewLink {
    /// Its `clicks` are stored as a total without detail. Its `aliases` are not stored.
    pub link: Link,
    /// Prefer an existing reusable link with the same owner, domain and target.
    pub reuse: bool,
    /// Whose deleted code this link may take over.
    pub may_retake: Option<Reach>,
}

#[derive(Clone, Debug)]
pub enum Insertion {
    Inserted,
    Reused(Box<Link>),
    /// Another row has the code.
    CodeTaken,
    /// Another row has the ID. The fence is there so that this never happens.
    IdTaken,
    /// It was to reuse a link of this batch, which was not inserted. Send it again.
    Postponed,
}

impl Store {
    /// Returns, once the commit is durable, what became of each link.
    pub async fn insert_links(&self, new: &[&NewLink]) -> Result<Vec<Insertion>> {
        let mut tx = self.writer.begin().await?;
        let existing = self.reusable_links(&mut tx, new).await?;

        // Of several links that may be reused for each other, only the first is inserted.
        let mut outcomes = vec![Insertion::CodeTaken; new.len()];
        let mut first_by_target = HashMap::default();
        let mut followers = Vec::new();
        let mut fresh = Vec::with_capacity(new.len());
        for (position, NewLink { link, reuse, .. }) in new.iter().enumerate() {
            let target = (link.owner, &link.domain, &link.url);
            if !reuse {
                fresh.push(position);
            } else if let Some(found) =
                existing.get(&target_hash(link)).filter(|it| it.url == link.url)
            {
                outcomes[position] = Insertion::Reused(Box::new(found.clone()));
            } else if let Some(&first) = first_by_target.get(&target) {
                followers.push((position, first));
            } else {
                first_by_target.insert(target, position);
                fresh.push(position);
            }
        }

        // Nodes that insert the same codes in the same order cannot deadlock.
        fresh.sort_by_cached_key(|&at| {
            folded(&new[at].link).map(|code| (&new[at].link.domain, code))
        });
        let links: Vec<_> = fresh.iter().map(|&at| &new[at].link).collect();
        let mut inserted = insert_rows(&mut tx, &links).await?;
        fresh.retain(|&at| {
            let done = inserted.remove(&(new[at].link.id, new[at].link.code.clone()));
            if done {
                outcomes[at] = Insertion::Inserted;
            }
            !done
        });
        settle_conflicts(&mut tx, new, &fresh, &mut outcomes).await?;
        for (position, first) in followers {
            outcomes[position] = match outcomes[first] {
                Insertion::Inserted => Insertion::Reused(Box::new(new[first].link.clone())),
                _ => Insertion::Postponed,
            };
        }

        let stored = new.iter().zip(&outcomes).filter(|(_, it)| matches!(it, Insertion::Inserted));
        let stored: Vec<_> = stored.map(|(new, _)| &new.link).collect();
        insert_tags(&mut tx, &stored).await?;
        let clicked = stored.iter().filter(|link| link.clicks > 0);
        let totals: Vec<_> = clicked.map(|link| row![link.id, link.clicks, link.clicks]).collect();
        tx.insert("link_counts (link_id, clicks, undetailed)", totals, "").await?;
        self.sort_targets(&mut tx, stored.len()).await?;
        self.announce_links(&mut tx, Event::LinkCreated, &stored).await?;
        tx.commit().await?;
        Ok(outcomes)
    }

    /// The links that those of `new` with `reuse` could be, by target hash.
    async fn reusable_links(&self, tx: &mut Tx, new: &[&NewLink]) -> Result<HashMap<i64, Link>> {
        let wanted: Vec<_> = new.iter().filter(|it| it.reuse).map(|it| &it.link).collect();
        if wanted.is_empty() {
            return Ok(HashMap::default());
        }
        // No index can refuse a second link to one target, so nodes take turns to look and insert.
        Counter::Reuse.lock(tx).await?;
        let oldest = sql!("m.id IN (SELECT min(id) FROM url_mappings m WHERE")
            .then(self.has_target_of(wanted))
            .then("AND folded IS NULL AND NOT special GROUP BY target_hash)");
        let links = links_where(tx, oldest).await?;
        Ok(links.into_iter().map(|link| (target_hash(&link), link)).collect())
    }
}

/// Returns the ID and code of each row that went in.
async fn insert_rows(tx: &mut Tx, links: &[&Link]) -> Result<HashSet<(i64, String)>> {
    let rows: Vec<_> = links.iter().map(|link| values(link)).collect();
    let tail = "ON CONFLICT DO NOTHING RETURNING id, code";
    Ok(tx.insert_returning(INSERT_COLUMNS, rows, tail).await?.into_iter().collect())
}

/// Finds out why rows did not go in, and inserts those that only a deleted code was in the way of.
async fn settle_conflicts(
    tx: &mut Tx,
    new: &[&NewLink],
    refused: &[usize],
    outcomes: &mut [Insertion],
) -> Result<()> {
    if refused.is_empty() {
        return Ok(());
    }
    let ids = refused.iter().map(|&at| new[at].link.id);
    let taken = sql!("SELECT id FROM url_mappings WHERE id IN").list(ids).column(&mut *tx).await?;
    let taken: HashSet<i64> = taken.into_iter().collect();
    for &at in refused {
        let NewLink { link, may_retake, .. } = new[at];
        if taken.contains(&link.id) {
            outcomes[at] = Insertion::IdTaken;
        } else if let Some(reach) = *may_retake
            && free_deleted_code(tx, link, reach).await?
            && !insert_rows(tx, &[link]).await?.is_empty()
        {
            outcomes[at] = Insertion::Inserted;
        }
    }
    Ok(())
}
