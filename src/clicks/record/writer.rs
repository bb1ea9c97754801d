//! Moves clicks from the buffer to the database, keeping whatever could not be written yet.

use std::{
    collections::{BTreeMap, VecDeque, btree_map},
    sync::Arc,
};

use foldhash::HashSet;

use super::{
    Clicks,
    batches::{self, Meanings},
    buffer::Buffer,
    labels::{self, Kind, Labels},
};
use crate::{
    Result,
    model::{click::Facets, time::Time},
    store::ClickBatch,
};

/// Clicks per transaction. Larger ones cost less per click, but a new link waits behind them.
const BATCH_SIZE: usize = 32_768;
const BATCH_SIZE_BESIDE_CREATES: usize = 4096;

/// Links whose place in the list is brought up to date per flush, with and without new clicks.
const RERANKED_WHEN_BUSY: usize = 256;
const RERANKED_WHEN_IDLE: usize = 4096;
const MAX_AWAITING_RANK: usize = 1 << 20;

pub(super) struct Writer {
    /// Tells this process's batches from those of any other.
    id: i64,
    batches_made: i64,
    /// How many links this process had made at the last flush.
    links_created: u64,
    labels: Labels,
    salts: BTreeMap<i64, [u8; 16]>,
    /// Taken from the buffer, but not yet labelled.
    taken: Option<Arc<Buffer>>,
    /// Sent again unchanged after a failure, since the failure may have come after the commit.
    unwritten: VecDeque<ClickBatch>,
    clicked: HashSet<i64>,
    to_rerank: Vec<i64>,
}

impl Default for Writer {
    fn default() -> Self {
        Self {
            id: rand::random(),
            batches_made: 0,
            links_created: 0,
            labels: Labels::default(),
            salts: BTreeMap::new(),
            taken: None,
            unwritten: VecDeque::new(),
            clicked: HashSet::default(),
            to_rerank: Vec::new(),
        }
    }
}

impl Clicks {
    /// Stores every click recorded so far, and returns how many that were. After a failure nothing
    /// is lost: the next call carries on.
    pub async fn flush(self: &Arc<Self>) -> Result<usize> {
        let mut writer = self.writer.lock().await;
        let outcome = self.write(&mut writer).await;
        if outcome.is_err() {
            self.metrics.clicks.write_failures.inc();
        }
        let held = writer.unwritten.iter().map(|batch| batch.clicks.len()).sum::<usize>()
            + writer.taken.as_ref().map_or(0, |taken| taken.clicks.len());
        self.metrics.clicks.buffered.set((held + self.buffer.lock().clicks.len()) as u64);
        outcome
    }

    async fn write(self: &Arc<Self>, writer: &mut Writer) -> Result<usize> {
        // First what an earlier call left over, then what is in the buffer now.
        let mut written = self.write_taken(writer).await?;
        let buffer = {
            let mut buffer = self.buffer.lock();
            let clicks = Vec::with_capacity(buffer.clicks.len() * 9 / 8);
            std::mem::replace(&mut *buffer, Buffer { clicks, ..Buffer::default() })
        };
        writer.taken = (!buffer.is_empty()).then(|| Arc::new(buffer));
        written += self.write_taken(writer).await?;
        self.rerank(writer, if written > 0 { RERANKED_WHEN_BUSY } else { RERANKED_WHEN_IDLE })
            .await?;
        writer.salts.retain(|&day, _| day >= Time::now().day());
        Ok(written)
    }

    async fn write_taken(self: &Arc<Self>, writer: &mut Writer) -> Result<usize> {
        if let Some(buffer) = writer.taken.clone() {
            let meanings = self.look_up_meanings(writer, &buffer).await?;
            let (this, created) = (self.clone(), self.metrics.links_created.get());
            let is_creating = std::mem::replace(&mut writer.links_created, created) < created;
            let size = if is_creating { BATCH_SIZE_BESIDE_CREATES } else { BATCH_SIZE };
            let pack = move || batches::pack(&buffer, &meanings, &this.geo, size);
            for batch in tokio::task::spawn_blocking(pack).await? {
                writer.batches_made += 1;
                writer.unwritten.push_back(ClickBatch { number: writer.batches_made, ..batch });
            }
            writer.taken = None;
        }
        let mut written = 0;
        while let Some(batch) = writer.unwritten.front() {
            self.store.add_clicks(writer.id, batch).await?;
            written += batch.clicks.len();
            self.metrics.clicks.stored.inc_by(batch.clicks.len() as u64);
            if writer.clicked.len() < MAX_AWAITING_RANK {
                writer.clicked.extend(batch.clicks.iter().map(|click| click.link_id));
                writer.clicked.extend(batch.undetailed.iter().map(|total| total.0));
            }
            writer.unwritten.pop_front();
        }
        Ok(written)
    }

    async fn look_up_meanings(
        self: &Arc<Self>,
        writer: &mut Writer,
        buffer: &Arc<Buffer>,
    ) -> Result<Meanings> {
        let (this, texts) = (self.clone(), buffer.clone());
        let (agents, clients, pages, hosts, days) = tokio::task::spawn_blocking(move || {
            let agents = texts.agents.list();
            let clients: Vec<_> =
                agents.iter().map(|it| Facets::of(this.clients.classify(it))).collect();
            let referrers = texts.referrers.list().into_iter();
            let (pages, hosts): (Vec<_>, Vec<_>) =
                referrers.map(|it| labels::referrer(it).unzip()).unzip();
            let mut days: Vec<_> = texts.clicks.iter().map(|click| click.at.day()).collect();
            days.dedup();
            (Vec::from_iter(agents.into_iter().map(labels::agent)), clients, pages, hosts, days)
        })
        .await?;
        let destinations: Vec<_> =
            buffer.destinations.list().into_iter().map(labels::agent).collect();

        for day in days {
            if let btree_map::Entry::Vacant(unknown) = writer.salts.entry(day) {
                let fresh: [u8; 16] = rand::random();
                let salt = self.store.visitor_salt(day, &fresh).await?;
                unknown.insert(salt.try_into().unwrap_or(fresh));
            }
        }
        let (store, known) = (&self.store, &mut writer.labels);
        let hashes = agents.iter().map(|it| labels::hash(Kind::Agent, it.as_deref().unwrap_or("")));
        let agent_labels = known.resolve(store, Kind::Agent, &agents).await?.into_iter();
        let pages = known.resolve(store, Kind::ReferringPage, &pages).await?;
        let hosts = known.resolve(store, Kind::ReferringHost, &hosts).await?;
        Ok(Meanings {
            agents: agent_labels.zip(clients).zip(hashes).map(|((a, b), c)| (a, b, c)).collect(),
            referrers: pages.into_iter().zip(hosts).collect(),
            destinations: known.resolve(store, Kind::Destination, &destinations).await?,
            salts: writer.salts.clone(),
        })
    }

    /// Sorting by clicks uses an indexed copy of the counts. Keeping that index exact would cost
    /// more than the clicks themselves, so under heavy load the copy lags.
    async fn rerank(&self, writer: &mut Writer, count: usize) -> Result<()> {
        if writer.to_rerank.is_empty() {
            writer.to_rerank.extend(std::mem::take(&mut writer.clicked));
            writer.to_rerank.sort_unstable();
        }
        let keep = writer.to_rerank.len().saturating_sub(count);
        if !writer.to_rerank.is_empty() {
            self.store.refresh_popularity(&writer.to_rerank[keep..]).await?;
            writer.to_rerank.truncate(keep);
        }
        Ok(())
    }

    /// Whether some link's place in the list still lags behind its clicks.
    pub async fn is_reranking(&self) -> bool {
        let writer = self.writer.lock().await;
        !(writer.to_rerank.is_empty() && writer.clicked.is_empty())
    }
}
