//! Inserts many links in one transaction. Nothing is ever overwritten; the indexes decide conflicts.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{
    Reuse,
    codes::{announce_longer_codes, free_deleted_code},
    external_ids::holders,
    loops::{self, Newcomer},
    receipts::{insert_receipts, refuse_repeats},
    reuse::target,
    rows::{OnConflict, folded, insert_rows, insert_tags},
};
use crate::{
    Error, Result,
    model::{
        account::Reach,
        link::{Link, external_id, idempotency::Receipt},
        site::Site,
    },
    store::{
        Counter, Event, Provenance, Store,
        engine::{Tx, is_duplicate},
        sql::{row, sql},
        transfer::insert_provenances,
    },
};

/// A link to insert, with its ID and code already drawn.
#[derive(Clone, Debug, Default)]
pub struct NewLink {
    /// Its `clicks` are stored as a total without detail. Its `aliases` are not stored.
    pub link: Link,
    pub reuse: Reuse,
    /// Whose deleted code this link may take over.
    pub may_retake: Option<Reach>,
    /// What [`Link::leads_to`] said, which is too slow to ask while others wait for the commit.
    pub leads_here: bool,
    /// Is stored with the link, if its request has an `Idempotency-Key`.
    pub receipt: Option<Receipt>,
    /// Is stored with the link, if it is imported.
    pub provenance: Option<Provenance>,
}

#[derive(Clone, Debug)]
pub enum Insertion {
    Inserted,
    Reused(Arc<Link>),
    Refused(Error),
    /// Another row has the code.
    CodeTaken,
    /// Another row has the ID. The fence is there so that this never happens.
    IdTaken,
    /// It was to reuse a link of this batch, which was not inserted. Send it again.
    Postponed,
}

impl Store {
    /// Returns, once the commit is durable, what became of each link.
    pub async fn insert_links(&self, site: &Site, new: &[&NewLink]) -> Result<Vec<Insertion>> {
        // SQLite is slow to say which rows went in. Generated codes hardly ever collide, so a
        // transaction of those is first tried without asking.
        let has_chosen_code = |it: &&NewLink| it.link.typed || it.provenance.is_some();
        if self.is_sqlite() && !new.iter().any(has_chosen_code) {
            match self.commit_links(site, new, OnConflict::Fail).await {
                Err(error) if is_duplicate(&error) => {}
                outcome => return outcome,
            }
        }
        self.commit_links(site, new, OnConflict::SkipTheRow).await
    }

    async fn commit_links(
        &self,
        site: &Site,
        new: &[&NewLink],
        on_conflict: OnConflict,
    ) -> Result<Vec<Insertion>> {
        let mut tx = self.writer.begin().await?;
        let mut outcomes = vec![Insertion::CodeTaken; new.len()];
        refuse_repeats(&mut tx, new, &mut outcomes).await?;
        for (NewLink { link, .. }, outcome) in new.iter().zip(&mut outcomes) {
            if let Err(error) = site.refuse_code_of_file(&link.domain, &link.code) {
                *outcome = Insertion::Refused(error);
            }
        }
        let codes = Vec::from_iter(new.iter().map(|it| (&*it.link.domain, &*it.link.code)));
        announce_longer_codes(&mut tx, &codes).await?;
        refuse_own_links(&mut tx, site, new, &mut outcomes).await?;
        let (mut fresh, followers) = self.reuse_links(&mut tx, new, &mut outcomes).await?;

        // Nodes that insert the same codes in the same order cannot deadlock. External IDs would need
        // another order, so nodes take turns with those.
        if fresh.iter().any(|&at| new[at].link.external_id.is_some()) {
            Counter::Reuse.lock(&mut tx).await?;
        }
        fresh.sort_by_cached_key(|&at| {
            folded(&new[at].link).map(|code| (&new[at].link.domain, code))
        });
        let links: Vec<_> = fresh.iter().map(|&at| &new[at].link).collect();
        let mut inserted = insert_rows(&mut tx, &links, on_conflict).await?;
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
                Insertion::Inserted => Insertion::Reused(Arc::new(new[first].link.clone())),
                _ => Insertion::Postponed,
            };
        }

        let stored = new.iter().zip(&outcomes).filter(|(_, it)| matches!(it, Insertion::Inserted));
        let imported =
            stored.clone().filter_map(|(new, _)| Some((new.link.id, new.provenance.as_ref()?)));
        let imported = Vec::from_iter(imported);
        let stored: Vec<_> = stored.map(|(new, _)| &new.link).collect();
        insert_tags(&mut tx, &stored).await?;
        insert_provenances(&mut tx, imported).await?;
        let clicked = stored.iter().filter(|link| link.clicks > 0);
        let totals: Vec<_> = clicked.map(|link| row![link.id, link.clicks, link.clicks]).collect();
        tx.insert("link_counts (link_id, clicks, undetailed)", totals, "").await?;
        insert_receipts(&mut tx, new, &outcomes).await?;
        self.sort_targets(&mut tx, stored.len()).await?;
        self.announce_links(&mut tx, Event::LinkCreated, &stored).await?;
        tx.commit().await?;
        Ok(outcomes)
    }

    /// Settles the links that a stored one stands in for. Returns the positions of those to insert, and
    /// of each that an earlier one of the batch stands in for, with that one's.
    async fn reuse_links(
        &self,
        tx: &mut Tx,
        new: &[&NewLink],
        outcomes: &mut [Insertion],
    ) -> Result<(Vec<usize>, Vec<(usize, usize)>)> {
        let (mut fresh, mut reusing) = (Vec::with_capacity(new.len()), Vec::new());
        for position in (0..new.len()).filter(|&at| !matches!(outcomes[at], Insertion::Refused(_)))
        {
            match self.likeness(new[position]) {
                Some(likeness) => reusing.push((position, likeness)),
                None => fresh.push(position),
            }
        }
        let wanted: Vec<_> =
            reusing.iter().map(|(at, likeness)| (&new[*at].link, likeness)).collect();
        let (mut firsts, mut followers) = (HashMap::<_, Vec<(usize, _)>>::default(), Vec::new());
        for ((position, likeness), stored) in
            reusing.iter().zip(self.stored_like(tx, &wanted).await?)
        {
            let same_target = firsts.entry(target(&new[*position].link)).or_default();
            if let Some(link) = stored {
                outcomes[*position] = Insertion::Reused(link);
            } else if let Some(&(first, _)) = same_target.iter().find(|it| it.1 == likeness) {
                followers.push((*position, first));
            } else {
                same_target.push((*position, likeness));
                fresh.push(*position);
            }
        }
        Ok((fresh, followers))
    }
}

async fn refuse_own_links(
    tx: &mut Tx,
    site: &Site,
    new: &[&NewLink],
    outcomes: &mut [Insertion],
) -> Result<()> {
    let suspects = new.iter().enumerate().filter(|(_, new)| new.leads_here);
    let (positions, links): (Vec<_>, Vec<_>) = suspects.map(|(at, new)| (at, &new.link)).unzip();
    if links.is_empty() {
        return Ok(());
    }
    Counter::Changes.lock(tx).await?;
    let newcomers: Vec<_> = new.iter().map(|new| Newcomer::of(&new.link)).collect();
    for (position, refusal) in
        positions.into_iter().zip(loops::refusals(tx, site, &links, &newcomers).await?)
    {
        if let Some(error) = refusal {
            outcomes[position] = Insertion::Refused(error);
        }
    }
    Ok(())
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
    let holders = holders(tx, &Vec::from_iter(refused.iter().map(|&at| &new[at].link))).await?;
    for (&at, holder) in refused.iter().zip(holders) {
        let NewLink { link, may_retake, .. } = new[at];
        if taken.contains(&link.id) {
            outcomes[at] = Insertion::IdTaken;
        } else if holder.is_some() {
            outcomes[at] = Insertion::Refused(external_id::taken(holder));
        } else if let Some(reach) = *may_retake
            && free_deleted_code(tx, link, reach).await?
            && !insert_rows(tx, &[link], OnConflict::SkipTheRow).await?.is_empty()
        {
            outcomes[at] = Insertion::Inserted;
        }
    }
    Ok(())
}
