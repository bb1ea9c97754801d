//! Imports single clicks. Each gets a key that is the same in every import, so it is counted once.

mod finder;
mod rows;
mod sorter;

use std::hash::Hasher;

use foldhash::{HashMap, HashSet};
use siphasher::sip::SipHasher13;
use tokio::{runtime::Handle, sync::mpsc, task::spawn_blocking};

use self::{
    finder::{FUTURE_LINK, Finder},
    sorter::{Merge, SortedClick},
};
pub(super) use self::{
    rows::read_click,
    sorter::{LoggedClick, Sorter},
};
use super::{Remark, Run, Stage, intake::PAUSE};
use crate::{Error, Result, clicks::PastClick, links::MAX_BATCH, model::time::Time, msg};

/// A batch ends early once its clicks hold this much text.
const BATCH_BYTES: usize = 8 << 20;

/// The order of lists catches up once this many links have got clicks.
const LINKS_PER_RERANKING: usize = 200_000;

#[derive(Default)]
struct Batch {
    rows: u64,
    clicks: Vec<PastClick>,
    /// Clicks of links that a dry run would have added, and clicks that have no link.
    foreseen: u64,
    without_link: u64,
    remarks: Vec<Remark>,
}

impl Run<'_> {
    /// Stores those of the clicks that are new.
    pub(super) async fn take_clicks(&mut self, sorter: Sorter) -> Result<()> {
        let (transfer, total) = (self.transfer, sorter.count);
        let has_links = self.taken_codes.is_some();
        let mut finder = Finder {
            store: transfer.store.clone(),
            caller: self.caller.clone(),
            taken_codes: self.taken_codes.take(),
            is_dry_run: self.options.dry_run,
            hasher: Default::default(),
            known: Default::default(),
            max_known: self.options.command_or_upload(900_000, 100_000),
        };
        let size = self.options.command_or_upload(32_768, 8192);
        let (sender, mut batches) = mpsc::channel(1);
        let reading = spawn_blocking(move || {
            send_batches(sorter.finish()?, &mut finder, size, &sender).map(|()| finder.taken_codes)
        });

        let (mut done, mut clicked) = (0, HashSet::default());
        while let Some(Batch { rows, clicks, foreseen, without_link, remarks }) =
            batches.recv().await
        {
            let count = clicks.len() as u64;
            let new = transfer.clicks.append_history(clicks, self.options.dry_run).await?;
            let counts = &mut self.report.clicks;
            counts.added += new.len() as u64 + foreseen;
            counts.existing += count - new.len() as u64;
            counts.without_link += without_link;
            // A database keeps the clicks of links that were deleted in it, which is no failure.
            let remarks = if has_links { Vec::new() } else { remarks };
            self.report.refused += if has_links { 0 } else { without_link - remarks.len() as u64 };
            done += rows;
            self.tell(Stage::Clicks, done, total, remarks);
            clicked.extend(new.into_iter().filter(|_| self.options.stores()));
            if clicked.len() >= LINKS_PER_RERANKING {
                self.rerank(std::mem::take(&mut clicked)).await?;
            }
            tokio::time::sleep(PAUSE).await;
        }
        self.taken_codes = reading.await??;
        self.rerank(clicked).await
    }

    async fn rerank(&self, links: HashSet<i64>) -> Result<()> {
        let mut links = Vec::from_iter(links);
        links.sort_unstable();
        for links in links.chunks(MAX_BATCH) {
            self.transfer.store.refresh_popularity(links).await?;
        }
        Ok(())
    }
}

/// Reads and names clicks on this thread while the batch before is being stored.
fn send_batches(
    mut merge: Merge,
    finder: &mut Finder,
    size: usize,
    sender: &mpsc::Sender<Batch>,
) -> Result<()> {
    let (runtime, mut previous) = (Handle::current(), None);
    // By link, how many clicks have looked just like the latest.
    let mut repeats = HashMap::<i64, i64>::default();
    loop {
        let (mut clicks, mut bytes) = (Vec::with_capacity(size), 0);
        while clicks.len() < size
            && bytes < BATCH_BYTES
            && let Some(click) = merge.next()?
        {
            bytes +=
                click.agent.len() + click.referrer.len() + click.city.len() + click.region.len();
            clicks.push(click);
        }
        if clicks.is_empty() {
            return Ok(());
        }
        let (links, unknown) = runtime.block_on(finder.links_of(&clicks))?;
        let mut batch = Batch { rows: clicks.len() as u64, ..Batch::default() };
        for click in unknown.into_iter().map(|at| &clicks[at]) {
            let remark = Remark::refusal(click.line, "", msg!("import-click-no-link"));
            batch.remarks.push(remark.about(&click.code));
        }
        for (click, link) in clicks.into_iter().zip(links) {
            // One visitor can click twice in a second, and both clicks count.
            let fingerprint = Some((click.written, click.fingerprint));
            if std::mem::replace(&mut previous, fingerprint) != fingerprint {
                repeats.clear();
                repeats.shrink_to(4);
            }
            match link {
                None => batch.without_link += 1,
                Some(FUTURE_LINK) => batch.foreseen += 1,
                Some(link_id) => {
                    let earlier = repeats.entry(link_id).or_default();
                    batch.clicks.push(past_click(click, link_id, *earlier));
                    *earlier += 1;
                }
            }
        }
        sender.blocking_send(batch).map_err(|_| Error::internal("the import ended"))?;
    }
}

fn past_click(click: SortedClick, link_id: i64, repeats: i64) -> PastClick {
    let SortedClick {
        written,
        fingerprint,
        offset,
        visitor,
        country,
        agent,
        referrer,
        region,
        city,
        ..
    } = click;
    let mut key = SipHasher13::new();
    for number in [link_id, written, fingerprint.cast_signed(), repeats] {
        key.write(&number.to_le_bytes());
    }
    let (key, written, at) = (key.finish(), Time(written), Time(written + offset));
    PastClick { key, written, link_id, at, visitor, agent, referrer, country, region, city }
}
