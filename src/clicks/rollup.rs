//! The stored format of a rollup: clicks of one shard and one span, sorted by link, in columns.
//!
//! | Column | Holds |
//! |---|---|
//! | `links` | a [`Directory`], in postcard's encoding |
//! | `cells` | a little-endian [`Cell`] for each click |
//! | `times` | a little-endian `u32` for each click: milliseconds into the span |
//! | `visitors` | a little-endian `u64` for each click: the visitor hash, or zero |

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    model::{
        click::{Facet, Facets},
        time::{DAY, MINUTE, Time},
    },
    store::Rollup,
};

/// Links are spread over this many shards, so that one link's statistics read a part of the data.
pub(crate) const SHARDS: i64 = 16;

/// Rollups of this many clicks are left alone until their day is sealed.
pub(crate) const LARGE: i64 = 16_384;

/// Every time zone is a whole number of these from UTC.
pub(crate) const QUARTER: i64 = 15 * MINUTE;

/// Time is cut into spans of this many UTC days. A finished span's rollups are merged, after which
/// a link stands in the directory once, and not once for each day.
pub(crate) const SPAN_DAYS: i64 = 32;
pub(crate) const SPAN: i64 = SPAN_DAYS * DAY;

/// A span with more clicks in a shard keeps a rollup for each day, since merging needs memory.
pub(crate) const MAX_MERGED: i64 = 400_000;

/// The first day of the span that holds `day`.
pub(crate) fn span_of(day: i64) -> i64 {
    day - day.rem_euclid(SPAN_DAYS)
}

pub(crate) fn span_start(rollup: &Rollup) -> Time {
    Time(span_of(rollup.day) * DAY)
}

pub(crate) fn shard_of(link_id: i64) -> i64 {
    // Fibonacci hashing: the low bits of IDs are mostly zero.
    (link_id.cast_unsigned().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 60).cast_signed()
}

/// A click, unpacked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub link_id: i64,
    /// Zero for a bot, and once the day is sealed.
    pub visitor: u64,
    /// Milliseconds into the span.
    pub time: u32,
    /// Whether this is the visitor's first click on the link that day.
    pub first: bool,
    pub facets: Facets,
    pub destination: u32,
}

/// A click, packed: 24 bits of facets, one for `first`, twelve for the quarter hour, and 27 for a
/// position in [`Directory::journeys`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell(pub u64);

impl Cell {
    pub const FACETS: u64 = (1 << 24) - 1;
    pub const MOMENTS: usize = 1 << 13;

    fn new(entry: &Entry, journey: u32) -> Self {
        let quarter = u64::from(entry.time) / QUARTER as u64;
        let moment = quarter << 1 | u64::from(entry.first);
        Self(entry.facets.0 & Self::FACETS | moment << 24 | u64::from(journey) << 37)
    }

    pub fn facets(self) -> Facets {
        Facets(self.0 & Self::FACETS)
    }

    /// Twice the quarter hour of the span, plus one for a first visit.
    pub fn moment(self) -> usize {
        (self.0 >> 24) as usize % Self::MOMENTS
    }

    pub fn quarter_start(self) -> u32 {
        (self.moment() / 2) as u32 * QUARTER as u32
    }

    pub fn journey(self) -> usize {
        (self.0 >> 37) as usize
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Directory {
    /// For each link: its ID less the one before, and how many clicks it has.
    runs: Vec<(u64, u32)>,
    /// The distinct pairs of referring host and destination, as labels.
    pub journeys: Vec<(u32, u32)>,
}

impl Directory {
    pub fn of(rollup: &Rollup) -> Result<Self> {
        let directory: Self = postcard::from_bytes(&rollup.links).map_err(Error::internal)?;
        let clicks: usize = directory.runs.iter().map(|run| run.1 as usize).sum();
        if clicks * 8 != rollup.cells.len() {
            return Err(Error::internal(format!("a rollup of day {} is damaged", rollup.day)));
        }
        Ok(directory)
    }

    /// Each link, with the positions of its clicks.
    pub fn runs(&self) -> impl Iterator<Item = (i64, std::ops::Range<usize>)> {
        self.runs.iter().scan((0_i64, 0), |(link_id, end), &(step, count)| {
            *link_id = link_id.wrapping_add_unsigned(step);
            *end += count as usize;
            Some((*link_id, *end - count as usize..*end))
        })
    }
}

pub(crate) fn cells(rollup: &Rollup) -> &[[u8; 8]] {
    rollup.cells.as_chunks().0
}

/// The time of the click at `position`; the start of its quarter hour if exact times are not there.
pub(crate) fn time_of(rollup: &Rollup, position: usize, cell: Cell) -> u32 {
    let exact = rollup.times.as_ref().and_then(|times| times.as_chunks().0.get(position));
    exact.map_or(cell.quarter_start(), |&time| u32::from_le_bytes(time))
}

/// Packs one day's new clicks: a rollup for each shard that has any.
pub(crate) fn pack_day(day: i64, entries: Vec<Entry>) -> impl Iterator<Item = Rollup> {
    let mut shards = [const { Vec::new() }; SHARDS as usize];
    for entry in entries {
        shards[shard_of(entry.link_id) as usize].push(entry);
    }
    shards.into_iter().filter_map(move |entries| pack(span_of(day), entries, false))
}

/// Merges rollups of one span and shard, keeping the links that are `wanted`. Sealing drops the
/// visitor hashes, after which a visitor cannot be told from any other.
pub(crate) fn merge(
    rollups: &[Rollup],
    wanted: impl Fn(i64) -> bool,
    seal: bool,
) -> Result<Option<Rollup>> {
    let mut entries = Vec::new();
    for rollup in rollups {
        let directory = Directory::of(rollup)?;
        let visitors = rollup.visitors.as_deref().unwrap_or_default().as_chunks().0;
        for (link_id, positions) in directory.runs().filter(|(link_id, _)| wanted(*link_id)) {
            entries.extend(positions.map(|position| {
                let cell = Cell(u64::from_le_bytes(cells(rollup)[position]));
                let (host, destination) = directory.journeys[cell.journey()];
                Entry {
                    link_id,
                    visitor: visitors.get(position).map_or(0, |&hash| u64::from_le_bytes(hash)),
                    time: time_of(rollup, position, cell),
                    first: cell.moment() & 1 == 1,
                    facets: cell.facets().with(Facet::REFERRER, host),
                    destination,
                }
            }));
        }
    }
    Ok(rollups.first().and_then(|first| pack(span_of(first.day), entries, seal)))
}

fn pack(span: i64, mut entries: Vec<Entry>, sealed: bool) -> Option<Rollup> {
    // A stable sort, because it is quick on the sorted runs that it is mostly given.
    entries.sort_by_key(|entry| (entry.link_id, entry.visitor, entry.time));
    let mut directory = Directory::default();
    let mut journeys = HashMap::default();
    let size = entries.len();
    let [mut cells, mut times, mut visitors] =
        [8, 4, 8].map(|width| Vec::with_capacity(width * size));
    let shard = shard_of(entries.first()?.link_id);
    let days = entries.iter().map(|entry| span + i64::from(entry.time) / DAY);
    let (day, last_day) = (days.clone().min()?, days.max()?);
    let mut previous = None;
    for mut entry in entries {
        if entry.visitor != 0 {
            entry.first = previous != Some((entry.link_id, entry.visitor));
        }
        match (directory.runs.last_mut(), previous.map_or(0, |(link_id, _)| link_id)) {
            (Some((_, count)), link_id) if link_id == entry.link_id => *count += 1,
            (_, link_id) => directory.runs.push((entry.link_id.abs_diff(link_id), 1)),
        }
        previous = Some((entry.link_id, entry.visitor));

        let journey = (entry.facets.get(Facet::REFERRER), entry.destination);
        let journey = *journeys.entry(journey).or_insert_with(|| {
            directory.journeys.push(journey);
            directory.journeys.len() as u32 - 1
        });
        cells.extend(Cell::new(&entry, journey).0.to_le_bytes());
        times.extend(entry.time.to_le_bytes());
        visitors.extend(entry.visitor.to_le_bytes());
    }
    Some(Rollup {
        day,
        last_day,
        shard,
        size: size as i64,
        sealed,
        links: postcard::to_stdvec(&directory).expect("integers and lists can always be encoded"),
        cells,
        times: Some(times),
        visitors: (!sealed).then_some(visitors),
    })
}
