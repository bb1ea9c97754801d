//! Finds the first visits of days that are not sealed yet, where a visitor's clicks may lie in several
//! blocks. If a day has too many visitors to hold at once, it takes one range of them after another.

use super::{
    matching::{Matches, class},
    reader::ClickReader,
    selection::Selection,
    tally::Tally,
};
use crate::{
    Result,
    clicks::blocks::Unpacked,
    model::{
        click::filter::ClickFilter,
        time::{DAY, Time},
    },
    store::{BlockHead, Depth},
};

/// As many clicks as this many blocks have are held at once.
const BLOCKS_HELD: usize = 12;

/// A link and a visitor's hash.
type Visitor = (i64, i64);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sighting {
    visitor: Visitor,
    /// Into the day.
    milliseconds: u32,
    is_wanted: bool,
}

/// The earliest click of each visitor from `from` up to `until`.
struct Earliest {
    filter: ClickFilter,
    from: Visitor,
    /// Is lowered whenever there are too many.
    until: Option<Visitor>,
    sightings: Vec<Sighting>,
    capacity: usize,
}

impl Earliest {
    fn wants(&self, visitor: Visitor) -> bool {
        self.from <= visitor && self.until.is_none_or(|until| visitor < until)
    }

    fn may_want(&self, head: &BlockHead) -> bool {
        let (low, high) = ((head.low_link, head.low_visitor), (head.high_link, head.high_visitor));
        self.wants(low.max(self.from)) && high >= self.from
    }

    fn add(&mut self, block: &Unpacked<'_>, selection: &Selection) {
        let Matches { runs, classes } = Matches::find(block, selection, &self.filter);
        for (link, row) in runs.iter().flat_map(|run| run.rows.clone().map(|row| (run.link, row))) {
            let visitor = (link, block.visitor(row));
            if visitor.1 != 0 && self.wants(visitor) {
                let milliseconds = block.at(row).0.rem_euclid(DAY) as u32;
                let is_wanted = classes[row] == class::OTHER;
                self.sightings.push(Sighting { visitor, milliseconds, is_wanted });
                if self.sightings.len() >= self.capacity {
                    self.keep_the_earliest(self.capacity * 2 / 3);
                }
            }
        }
    }

    fn keep_the_earliest(&mut self, most: usize) {
        // A stable sort, because it is quick on the sorted runs that blocks give.
        self.sightings.sort();
        self.sightings.dedup_by_key(|sighting| sighting.visitor);
        if let Some(beyond) = self.sightings.get(most) {
            self.until = Some(beyond.visitor);
            self.sightings.truncate(most);
        }
    }
}

impl ClickReader {
    /// Completes a tally in which no click of an open block is a first visit yet.
    pub(super) async fn mark_first_visits(
        &mut self,
        mut tally: Tally,
        filter: &ClickFilter,
    ) -> Result<Tally> {
        // A click from before the range can be the one that makes a later one no first visit.
        let times = Time(filter.times.start.day().saturating_mul(DAY))..filter.times.end;
        let mut heads = self.snapshot.open_heads(&times, &self.selection.extent()).await?;
        heads.retain(|head| self.selection.touches(&head.links()));
        heads.sort_unstable_by_key(|head| (head.first_at.day(), head.low()));
        for heads in heads.chunk_by(|a, b| a.first_at.day() == b.first_at.day()) {
            let midnight = Time(heads[0].first_at.day() * DAY);
            let (mut next, mut sightings) = (Some((i64::MIN, i64::MIN)), Vec::new());
            while let Some(from) = next {
                let (filter, capacity) =
                    (filter.clone(), BLOCKS_HELD * self.limits.clicks as usize);
                let clicks = heads.iter().map(|head| head.size as usize).sum::<usize>();
                sightings.reserve_exact(clicks.min(capacity));
                let mut earliest = Earliest { filter, from, until: None, sightings, capacity };
                let mut left = heads.to_vec();
                loop {
                    left.retain(|head| earliest.may_want(head));
                    if left.is_empty() {
                        break;
                    }
                    let some = Vec::from_iter(left.drain(..self.limits.of_read().fitting(&left)));
                    earliest = self.visit(&some, Depth::Times, earliest, Earliest::add).await?;
                }
                let mark = move || {
                    earliest.keep_the_earliest(capacity);
                    for first in earliest.sightings.drain(..).filter(|it| it.is_wanted) {
                        tally.mark_first(midnight.plus(first.milliseconds.into()));
                    }
                    (tally, earliest.until, earliest.sightings)
                };
                (tally, next, sightings) = tokio::task::spawn_blocking(mark).await?;
            }
        }
        Ok(tally)
    }
}
