//! Stores clicks that another shortener recorded, each once however often it is offered.

use std::{net::Ipv6Addr, sync::Arc};

use foldhash::HashSet;
use tokio::task::spawn_blocking;

use super::{
    append::{BATCH_SIZE, days_of},
    state::TakenVisits,
    visits::{Visit, Visits},
};
use crate::{
    Result,
    clicks::service::Clicks,
    model::{click::Country, time::Time},
    store::{BatchId, ClickBatch, ImportedKeys, Stage},
};

#[derive(Clone, Debug)]
pub struct PastClick {
    /// Tells it from every other click, and is the same whenever it is offered. So is `written`, a
    /// time by which its key is filed.
    pub key: u64,
    pub written: Time,
    pub link_id: i64,
    pub at: Time,
    /// The same for one visitor on one day, and not to be traced back.
    pub visitor: u64,
    pub agent: Arc<str>,
    pub referrer: Arc<str>,
    pub country: Option<Country>,
    pub region: Arc<str>,
    pub city: Arc<str>,
}

impl Clicks {
    /// Stores, in one transaction, those of the clicks that are new, and returns the link of each.
    /// They take the place of a link's imported total, and no webhook hears of them. It is quickest
    /// for clicks that are close in time.
    pub async fn append_history(
        self: &Arc<Self>,
        mut clicks: Vec<PastClick>,
        is_dry_run: bool,
    ) -> Result<Vec<i64>> {
        let mut seen = 0;
        loop {
            let latest = self.store.latest_imported_keys().await?;
            self.drop_known(&mut clicks, seen, latest).await?;
            let links = Vec::from_iter(clicks.iter().map(|click| click.link_id));
            let Some(keys) = keys_of(&clicks, latest + 1).filter(|_| !is_dry_run) else {
                return Ok(links);
            };
            let this = self.clone();
            let (batches, kept) =
                spawn_blocking(move || (this.pack_history(&clicks), clicks)).await?;
            if self.store.add_imported_clicks(batches, keys).await? {
                return Ok(links);
            }
            // Another import was first, and may have had the same clicks.
            (seen, clicks) = (latest, kept);
        }
    }

    /// Drops the clicks whose keys are in a row after `seen`, up to `latest`.
    async fn drop_known(
        &self,
        clicks: &mut Vec<PastClick>,
        mut seen: i64,
        latest: i64,
    ) -> Result<()> {
        let times = || clicks.iter().map(|click| click.written);
        let Some((first, last)) = times().min().zip(times().max()) else { return Ok(()) };
        let mut new: HashSet<_> = clicks.iter().map(|click| click.key).collect();
        while !new.is_empty()
            && let rows = self.store.imported_keys(first..=last, seen + 1..=latest).await?
            && let Some(row) = rows.last()
        {
            seen = row.id;
            for key in rows.iter().flat_map(|row| row.keys.as_chunks().0) {
                new.remove(&u64::from_le_bytes(*key));
            }
        }
        clicks.retain(|click| new.contains(&click.key));
        Ok(())
    }

    fn pack_history(&self, clicks: &[PastClick]) -> Vec<ClickBatch> {
        let mut visits = Visits::default();
        for click in clicks {
            let visit = Visit {
                // In a private range, which no database of places knows.
                address: Ipv6Addr::from_bits(0xfd << 120 | u128::from(click.visitor)).into(),
                user_agent: click.agent.as_bytes(),
                referrer: click.referrer.as_bytes(),
                country: click.country,
                region: click.region.as_bytes(),
                city: click.city.as_bytes(),
                ..Visit::at(click.at)
            };
            visits.push(click.link_id, "", &visit);
        }
        // The visitors are salted already.
        let salts = days_of(&visits).into_iter().map(|day| (day, [0; 16])).collect();
        let id = BatchId { writer: 0, number: 0 };
        let taken = TakenVisits { id, visits: Arc::new(visits), batch_size: BATCH_SIZE };
        let mut batches = Vec::from_iter(self.batches(&taken, &salts));
        for batch in &mut batches {
            batch.blocks.retain(|block| block.head.stage != Stage::Log);
        }
        batches
    }
}

fn keys_of(clicks: &[PastClick], id: i64) -> Option<ImportedKeys> {
    let times = || clicks.iter().map(|click| click.written);
    let keys = clicks.iter().flat_map(|click| click.key.to_le_bytes()).collect();
    Some(ImportedKeys { id, first_at: times().min()?, last_at: times().max()?, keys })
}
