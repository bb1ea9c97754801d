//! The one writer of new links. It commits whatever is waiting in one transaction.

use std::sync::Arc;

use super::Draft;
use crate::{
    Error, Kind, Result,
    batcher::Batcher,
    cache::Cache,
    id::Ids,
    metrics::Metrics,
    model::{link::Link, slug::is_reserved},
    msg,
    store::{Insertion, Store, fitting},
};

/// How often a link is tried with a new ID before its creation fails.
const MAX_ATTEMPTS: usize = 12;

/// The most that one transaction holds. A link counts as at least a two-thousandth of it.
const TRANSACTION_BYTES: usize = 2 << 20;
const MIN_LINK_BYTES: usize = TRANSACTION_BYTES / 2000;

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every link is new, and a box would cost each one"
)]
pub(super) enum Stored {
    New(Link),
    /// Shared, because one large link may stand in for a whole batch.
    Before(Arc<Link>),
}

/// A request is a list of drafts; it fails as a whole only if nothing could be stored.
pub(super) type Writer = Batcher<Vec<Draft>, Result<Vec<Result<Stored>>>>;

pub(super) fn spawn(
    store: Store,
    cache: Arc<Cache>,
    ids: Arc<Ids>,
    metrics: Arc<Metrics>,
) -> Writer {
    let committer = Arc::new(Committer { store, cache, ids, metrics });
    Batcher::spawn(256, move |requests| {
        let committer = committer.clone();
        async move { committer.serve(requests).await }
    })
}

struct Committer {
    store: Store,
    cache: Arc<Cache>,
    ids: Arc<Ids>,
    metrics: Arc<Metrics>,
}

struct Job {
    draft: Draft,
    generated: bool,
    /// The existing link that stood in for it, or why it failed. `None` while it is still to do.
    outcome: Option<Result<Option<Arc<Link>>>>,
}

impl Committer {
    async fn serve(&self, requests: Vec<Vec<Draft>>) -> Vec<Result<Vec<Result<Stored>>>> {
        let sizes: Vec<_> = requests.iter().map(Vec::len).collect();
        let job =
            |draft: Draft| Job { generated: draft.new.link.code.is_empty(), draft, outcome: None };
        let mut jobs: Vec<_> = requests.into_iter().flatten().map(job).collect();
        let mut left = &mut jobs[..];
        while !left.is_empty() {
            let sizes =
                left.iter().map(|job| job.draft.new.link.weight().max(MIN_LINK_BYTES) as i64);
            let chunk;
            (chunk, left) = left.split_at_mut(fitting(sizes, TRANSACTION_BYTES));
            self.finish(chunk).await;
        }

        let mut outcomes = jobs.into_iter().map(|job| {
            let crowded =
                || Err(Error::new(Kind::Conflict, msg!("codes-used-up")).at("code_length"));
            Ok(job
                .outcome
                .unwrap_or_else(crowded)?
                .map_or(Stored::New(job.draft.new.link), Stored::Before))
        });
        let answer = |size| {
            let outcomes: Vec<Result<_>> = outcomes.by_ref().take(size).collect();
            let down = |it: &Result<_>| it.as_ref().is_err_and(Error::is_ours);
            match outcomes.first() {
                Some(Err(error)) if outcomes.iter().all(down) => Err(error.clone()),
                _ => Ok(outcomes),
            }
        };
        sizes.into_iter().map(answer).collect()
    }

    /// Gives every job an outcome, unless its attempts run out.
    async fn finish(&self, jobs: &mut [Job]) {
        let Err(error) = self.insert(jobs).await else { return };
        let one_row_may_be_at_fault = jobs.len() > 1 && Store::refused_the_data(&error);
        for job in jobs.iter_mut().filter(|job| job.outcome.is_none()) {
            if !one_row_may_be_at_fault {
                job.outcome = Some(Err(error.clone()));
            } else if let Err(error) = self.insert(std::slice::from_mut(job)).await {
                job.outcome = Some(Err(error));
            }
        }
    }

    async fn insert(&self, jobs: &mut [Job]) -> Result<()> {
        for attempt in 0..MAX_ATTEMPTS {
            let mut open: Vec<_> = jobs.iter_mut().filter(|job| job.outcome.is_none()).collect();
            if open.is_empty() {
                break;
            }
            for job in &mut open {
                self.draw(job, attempt).await?;
            }
            let new: Vec<_> = open.iter().map(|job| &job.draft.new).collect();
            let site = self.cache.site().clone();
            let insertions = self.store.insert_links(&site, &new).await?;
            for (job, insertion) in open.into_iter().zip(insertions) {
                job.outcome = self.settle(job, insertion);
            }
        }
        Ok(())
    }

    async fn draw(&self, job: &mut Job, attempt: usize) -> Result<()> {
        // Plain codes from a counter can run into a long stretch of imported ones. Leap over it.
        if job.generated && job.draft.code_length.is_none() && attempt > 1 {
            for _ in 0..1 << (2 * attempt - 2) {
                self.ids.next().await?;
            }
        }
        let link = &mut job.draft.new.link;
        loop {
            link.id = self.ids.next().await?;
            if job.generated {
                link.code = self.ids.code(link.id, job.draft.code_length);
                job.draft.new.may_retake = None;
            }
            if !(job.generated && is_reserved(&link.code)) {
                return Ok(());
            }
        }
    }

    fn settle(&self, job: &Job, insertion: Insertion) -> Option<Result<Option<Arc<Link>>>> {
        match insertion {
            Insertion::Inserted => {
                self.metrics.links_created.inc();
                return Some(Ok(None));
            }
            Insertion::Reused(link) => return Some(Ok(Some(link))),
            Insertion::Refused(error) => return Some(Err(error)),
            Insertion::CodeTaken if !job.generated => {
                return Some(Err(Error::new(Kind::SlugTaken, msg!("slug-taken")).at("slug")));
            }
            Insertion::CodeTaken => drop(self.metrics.ids.code_retries.inc()),
            Insertion::IdTaken => {
                self.metrics.ids.conflicts.inc();
                tracing::error!(
                    id = job.draft.new.link.id,
                    "an ID was issued twice; using another"
                );
            }
            Insertion::Postponed => {}
        }
        None
    }
}
