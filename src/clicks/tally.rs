//! Counts the clicks in rollups, every way at once.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use foldhash::HashMap;

use super::rollup::{self, Cell, Directory, QUARTER, SPAN};
use crate::{
    Result,
    model::{
        click::Facet,
        time::{DAY, Time},
    },
    store::{Rollup, Selection},
};

/// Facets below the country: bot, QR, device, system and browser.
pub(crate) const CLIENT_BITS: u32 = 14;

/// Which clicks count.
#[derive(Clone, Debug)]
pub(crate) struct Sieve {
    pub links: Arc<Selection>,
    pub times: Range<Time>,
    pub mask: u64,
    pub value: u64,
}

/// One span's clicks by [`Cell::moment`]: people's, then bots'.
type SpanCounts = Box<[[u32; 2]; Cell::MOMENTS]>;

/// One quarter hour's clicks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quarter {
    pub start: Time,
    pub clicks: i64,
    pub visitors: i64,
    pub bot_clicks: i64,
}

/// Apart from the bots in `spans`, only people are counted.
#[derive(Debug)]
pub(crate) struct Tally {
    spans: BTreeMap<Time, SpanCounts>,
    pub clients: Box<[u32; 1 << CLIENT_BITS]>,
    pub countries: Box<[u32; 1 << 10]>,
    /// By referring host and destination.
    pub journeys: HashMap<(u32, u32), i64>,
    pub links: HashMap<i64, i64>,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            spans: BTreeMap::new(),
            clients: Box::new([0; _]),
            countries: Box::new([0; _]),
            journeys: HashMap::default(),
            links: HashMap::default(),
        }
    }
}

impl Tally {
    /// Counts rollups, among which must be all the open ones of their days and shards.
    pub fn add(&mut self, mut rollups: Vec<Rollup>, sieve: &Sieve) -> Result<()> {
        rollups.sort_unstable_by_key(|it| (it.sealed, it.day, it.shard));
        for group in
            rollups.chunk_by(|a, b| !a.sealed && !b.sealed && (a.day, a.shard) == (b.day, b.shard))
        {
            if let [alone] = group {
                self.add_one(alone, sieve)?;
            // A visitor may be in several open rollups, and is first in each until they are merged.
            } else if let Some(merged) = rollup::merge(group, |id| sieve.links.contains(id), true)?
            {
                self.add_one(&merged, sieve)?;
            }
        }
        Ok(())
    }

    fn add_one(&mut self, rollup: &Rollup, sieve: &Sieve) -> Result<()> {
        let directory = Directory::of(rollup)?;
        let (start, Range { start: from, end: to }) = (rollup::span_start(rollup), &sieve.times);
        let wholly_inside = from.0 <= rollup.day * DAY && (rollup.last_day + 1) * DAY <= to.0;
        let [from, to] = [from, to].map(|time| (time.0 - start.0).clamp(0, SPAN) as u32);
        let (mask, value) = (sieve.mask & Cell::FACETS, sieve.value & Cell::FACETS);
        let host = (sieve.mask & Facet::REFERRER.mask() != 0).then_some((sieve.value >> 24) as u32);

        let moments = self.spans.entry(start).or_insert_with(|| Box::new([[0; 2]; _]));
        let mut journeys = vec![0_u32; directory.journeys.len()];
        let cells = rollup::cells(rollup);
        for (link_id, positions) in directory.runs().filter(|run| sieve.links.contains(run.0)) {
            let mut people = 0;
            for (position, &cell) in positions.clone().zip(&cells[positions]) {
                let cell = Cell(u64::from_le_bytes(cell));
                if cell.0 & mask != value
                    || host.is_some_and(|host| directory.journeys[cell.journey()].0 != host)
                    || !(wholly_inside
                        || (from..to).contains(&rollup::time_of(rollup, position, cell)))
                {
                    continue;
                }
                // Without a branch: bots are too common, and too scattered, to predict.
                let bot = cell.facets().get(Facet::BOT);
                let person = 1 - bot;
                moments[cell.moment()][bot as usize] += 1;
                self.clients[cell.0 as usize % (1 << CLIENT_BITS)] += person;
                self.countries[cell.facets().get(Facet::COUNTRY) as usize] += person;
                journeys[cell.journey()] += person;
                people += i64::from(person);
            }
            if people > 0 {
                *self.links.entry(link_id).or_default() += people;
            }
        }
        for (&journey, count) in directory.journeys.iter().zip(journeys).filter(|it| it.1 > 0) {
            *self.journeys.entry(journey).or_default() += i64::from(count);
        }
        Ok(())
    }

    /// The quarter hours that have clicks, in order.
    pub fn quarters(&self) -> impl DoubleEndedIterator<Item = Quarter> {
        let quarters = self.spans.iter().flat_map(|(start, moments)| {
            moments.as_chunks().0.iter().enumerate().map(|(quarter, &[again, first])| Quarter {
                start: start.plus(quarter as i64 * QUARTER),
                clicks: i64::from(again[0]) + i64::from(first[0]),
                visitors: first[0].into(),
                bot_clicks: i64::from(again[1]) + i64::from(first[1]),
            })
        });
        quarters.filter(|quarter| quarter.clicks + quarter.bot_clicks > 0)
    }
}
