//! Counts the clicks in rollups, every way at once.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use foldhash::HashMap;

use super::rollup::{self, Cell, Directory, QUARTER};
use crate::{
    Result,
    model::{
        click::Facet,
        time::{DAY, Time},
    },
    store::{Rollup, Selection},
};

/// Facets below the country: bot, QR, device, system and browser.
pub(super) const CLIENT_BITS: u32 = 14;

/// Which clicks count.
#[derive(Clone, Debug)]
pub(super) struct Sieve {
    pub links: Arc<Selection>,
    pub times: Range<Time>,
    pub mask: u64,
    pub value: u64,
}

/// One day's clicks by [`Cell::moment`].
#[derive(Clone, Debug)]
struct DayCounts {
    people: [u32; 256],
    bots: [u32; 256],
}

/// One quarter hour's clicks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quarter {
    pub start: Time,
    pub clicks: i64,
    pub visitors: i64,
    pub bot_clicks: i64,
}

/// Apart from the bots in `days`, only people are counted.
#[derive(Debug)]
pub(super) struct Tally {
    days: BTreeMap<i64, DayCounts>,
    pub clients: Box<[u32; 1 << CLIENT_BITS]>,
    pub countries: Box<[u32; 1 << 10]>,
    /// By referring host and destination.
    pub journeys: HashMap<(u32, u32), i64>,
    pub links: HashMap<i64, i64>,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            days: BTreeMap::new(),
            clients: Box::new([0; _]),
            countries: Box::new([0; _]),
            journeys: HashMap::default(),
            links: HashMap::default(),
        }
    }
}

impl Tally {
    /// Counts rollups, which must be all that their days and shards have.
    pub fn add(&mut self, mut rollups: Vec<Rollup>, sieve: &Sieve) -> Result<()> {
        rollups.sort_unstable_by_key(|it| (it.day, it.shard));
        for group in rollups.chunk_by(|a, b| (a.day, a.shard) == (b.day, b.shard)) {
            if group.iter().filter(|rollup| !rollup.sealed).count() < 2 {
                group.iter().try_for_each(|rollup| self.add_one(rollup, sieve))?;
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
        let [from, to] = [sieve.times.start, sieve.times.end]
            .map(|time| (time.0 - rollup.day * DAY).clamp(0, DAY) as u32);
        let whole_day = to - from == DAY as u32;
        let (mask, value) = (sieve.mask & Cell::FACETS, sieve.value & Cell::FACETS);
        let host = (sieve.mask & Facet::REFERRER.mask() != 0).then_some((sieve.value >> 24) as u32);

        let empty = DayCounts { people: [0; _], bots: [0; _] };
        let day = self.days.entry(rollup.day).or_insert(empty);
        let mut journeys = vec![0_u32; directory.journeys.len()];
        let cells = rollup::cells(rollup);
        for (link_id, positions) in directory.runs().filter(|run| sieve.links.contains(run.0)) {
            let mut people = 0;
            for (position, &cell) in positions.clone().zip(&cells[positions]) {
                let cell = Cell(u64::from_le_bytes(cell));
                if cell.0 & mask != value
                    || host.is_some_and(|host| directory.journeys[cell.journey()].0 != host)
                    || !(whole_day || (from..to).contains(&rollup::time_of(rollup, position, cell)))
                {
                    continue;
                }
                // Without a branch: bots are too common, and too scattered, to predict.
                let bot = cell.facets().get(Facet::BOT);
                let person = 1 - bot;
                day.bots[usize::from(cell.moment())] += bot;
                day.people[usize::from(cell.moment())] += person;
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
        let quarters = self.days.iter().flat_map(|(&day, counts)| {
            (0..(DAY / QUARTER) as usize).map(move |quarter| {
                let both =
                    |counts: &[u32]| i64::from(counts[2 * quarter] + counts[2 * quarter + 1]);
                Quarter {
                    start: Time(day * DAY + quarter as i64 * QUARTER),
                    clicks: both(&counts.people),
                    visitors: counts.people[2 * quarter + 1].into(),
                    bot_clicks: both(&counts.bots),
                }
            })
        });
        quarters.filter(|quarter| quarter.clicks + quarter.bot_clicks > 0)
    }
}
