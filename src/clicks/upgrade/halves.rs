//! Reads the formats of version 0.1.

use foldhash::HashMap;
use serde::Deserialize;

use crate::{
    Error, Result,
    clicks::blocks::{AGENT, BOT, FIRST, Field, KIND, NO_ID, PAGE, QUARTER, Row, Table, link_ids},
    model::{
        click::{
            client::{Browser, Device, System},
            dimension::Channel,
        },
        time::{DAY, Time},
    },
    store::{OldClick, OldRollup},
};

/// The numbers of the dimensions that there were.
const REFERRER: Field = 3;
const COUNTRY: Field = 4;
const BROWSER: Field = 5;
const SYSTEM: Field = 6;
const DEVICE: Field = 7;
const CHANNEL: Field = 8;
const DESTINATION: Field = 9;
pub const DIMENSIONS: [Field; 7] =
    [REFERRER, COUNTRY, BROWSER, SYSTEM, DEVICE, CHANNEL, DESTINATION];

/// A rollup's times count from the start of a span of this many days.
const SPAN_DAYS: i64 = 32;

/// What a rollup or a row knows of a click.
#[derive(Clone, Copy)]
pub struct Half {
    row: Row,
    /// From the lowest bit: bot 1, QR 1, device 2, system 4, browser 6, country 10.
    facets: u64,
    is_first: bool,
    /// Of the referring host, the destination, the user agent and the referring page; zero for none.
    pub labels: [i64; 4],
}

#[derive(Deserialize)]
struct Directory {
    runs: Vec<(u64, u32)>,
    /// Labels of a referring host and a destination.
    label_pairs: Vec<(u32, u32)>,
}

impl From<&OldClick> for Half {
    fn from(click: &OldClick) -> Self {
        let id = click.segment << 16 | click.slot;
        Self {
            row: Row { link: click.link_id, visitor: 0, at: click.at, id },
            facets: click.facets.cast_unsigned(),
            is_first: false,
            labels: [click.facets >> 24, click.destination, click.agent, click.referrer],
        }
    }
}

/// A cell has 24 bits of facets, one for a first visit, twelve for the quarter hour, and then a
/// position in the directory's pairs of labels.
pub fn of_rollup(rollup: &OldRollup) -> Result<Vec<Half>> {
    let damaged = || {
        let advice = "restore a backup, or delete the row to go on without its clicks";
        Error::internal(format!(
            "the row of old_rollups with ID {} is damaged; {advice}",
            rollup.id
        ))
    };
    let directory: Directory = postcard::from_bytes(&rollup.links).map_err(|_| damaged())?;
    let span_start = Time((rollup.day - rollup.day.rem_euclid(SPAN_DAYS)) * DAY);
    let links =
        link_ids(directory.runs).flat_map(|(link, n)| std::iter::repeat_n(link, n as usize));
    let mut links = links.skip(rollup.position as usize);
    let (times, visitors) = (rollup.times.as_chunks().0, rollup.visitors.as_chunks().0);
    let half = |(position, &cell)| {
        let cell = u64::from_le_bytes(cell);
        let &(host, destination) = directory.label_pairs.get((cell >> 37) as usize)?;
        let exact = times.get(position).map(|&time| i64::from(u32::from_le_bytes(time)));
        let at = span_start.plus(exact.unwrap_or((cell >> 25 & 0xfff) as i64 * QUARTER));
        let visitor = visitors.get(position).map_or(0, |&hash| i64::from_le_bytes(hash));
        Some(Half {
            row: Row { link: links.next()?, visitor, at, id: NO_ID },
            facets: cell,
            is_first: visitor == 0 && cell >> 24 & 1 == 1,
            labels: [host.into(), destination.into(), 0, 0],
        })
    };
    let cells: &[[u8; 8]] = rollup.cells.as_chunks().0;
    let halves: Option<Vec<_>> = cells.iter().enumerate().map(half).collect();
    halves.filter(|halves| !halves.is_empty()).ok_or_else(damaged)
}

pub fn table(halves: &[Half], labels: &HashMap<i64, String>) -> Table {
    fn variant<T: Copy>(all: &[T], position: u64) -> T {
        *all.get(position as usize).unwrap_or(&all[0])
    }
    let mut table = Table::default();
    for (position, &Half { row, facets, is_first, labels: ids }) in halves.iter().enumerate() {
        table.rows.push(row);
        let bits = |shift: u32, width: u32| facets >> shift & ((1 << width) - 1);
        let letters = [19, 14].map(|shift| b'@' + bits(shift, 5) as u8);
        let country = if bits(14, 10) == 0 { "" } else { str::from_utf8(&letters).unwrap_or("") };
        let [host, destination, agent, page] = ids.map(|id| labels.get(&id).map_or("", |it| it));
        let person = if is_first { FIRST } else { "" };
        for (field, text) in [
            (KIND, if bits(0, 1) == 1 { BOT } else { person }),
            (CHANNEL, variant(Channel::ALL, bits(1, 1)).name()),
            (DEVICE, variant(Device::ALL, bits(2, 2)).name()),
            (SYSTEM, variant(System::ALL, bits(4, 4)).name()),
            (BROWSER, variant(Browser::ALL, bits(8, 6)).name()),
            (COUNTRY, country),
            // A host of this name was shown like no host at all.
            (REFERRER, if host == "direct" { "" } else { host }),
            (DESTINATION, destination),
            (AGENT, agent),
            (PAGE, page),
        ] {
            table.set(field, position, text);
        }
    }
    table
}
