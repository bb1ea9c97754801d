//! Finds the commonest values and links in bounded memory, however many there are.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::counts::{Breakdown, Counts};
use crate::model::click::dimension::Dimension;

/// How much memory one dimension's values may take: about 30,000 hosts.
const MAX_VALUE_BYTES: usize = 2 << 20;
const VALUE_OVERHEAD: usize = 48;

/// Clicks by value. Visitors can invent values, so the rarest are forgotten when there are too many.
#[derive(Debug, Default)]
pub struct ValueCounts {
    pub counts: HashMap<Box<str>, i64>,
    pub bytes: usize,
    /// The clicks that have any value.
    total: i64,
    /// Whether some were forgotten, after which any count may be too low.
    pub has_forgotten: bool,
    /// Whether values that are not in `counts` yet stay out of it.
    is_closed: bool,
}

impl ValueCounts {
    pub fn add(&mut self, value: &str, clicks: i64) {
        self.total += clicks;
        if let Some(count) = self.counts.get_mut(value) {
            *count += clicks;
        } else if !self.is_closed {
            self.counts.insert(value.into(), clicks);
            self.bytes += value.len() + VALUE_OVERHEAD;
        }
    }

    /// Takes in the counts of a few blocks, and keeps within its memory.
    pub fn absorb(&mut self, other: Self) {
        for (value, clicks) in other.counts {
            self.add(&value, clicks);
            if self.bytes > MAX_VALUE_BYTES {
                self.forget_the_rarer_half();
            }
        }
    }

    fn forget_the_rarer_half(&mut self) {
        let mut all = Vec::from_iter(self.counts.drain());
        let half = all.len() / 2;
        all.select_nth_unstable_by(half, commonest_first);
        all.truncate(half);
        self.bytes = all.iter().map(|(value, _)| value.len() + VALUE_OVERHEAD).sum();
        self.counts.extend(all);
        self.has_forgotten = true;
    }

    /// Starts over for a second count, which is exact because it takes only the values that are left.
    pub fn keep_only_the_values(&mut self) {
        self.counts.values_mut().for_each(|count| *count = 0);
        (self.total, self.is_closed) = (0, true);
    }

    /// `people` is the number of all clicks, with or without a value.
    pub fn breakdown(&self, dimension: &'static Dimension, people: i64) -> Breakdown {
        let mut counts = HashMap::<&str, i64>::default();
        for (text, clicks) in &self.counts {
            *counts.entry(dimension.value(text)).or_default() += clicks;
        }
        if dimension.absent.is_some() {
            *counts.entry("").or_default() += people - self.total;
        }
        let all = if dimension.absent.is_some() { people } else { self.total };
        let mut top = Vec::from_iter(counts.into_iter().filter(|it| it.1 > 0));
        top.sort_unstable_by(commonest_first);
        top.truncate(Breakdown::NAMED);
        let name = |value: &str| match dimension.absent {
            Some(absent) if value.is_empty() => absent.to_owned(),
            _ => value.into(),
        };
        let others = all - top.iter().map(|it| it.1).sum::<i64>();
        let top = top.into_iter().map(|(value, clicks)| (name(value), clicks)).collect();
        Breakdown { dimension, top, others }
    }
}

fn commonest_first<Name: Ord>(a: &(Name, i64), b: &(Name, i64)) -> std::cmp::Ordering {
    (b.1, &a.0).cmp(&(a.1, &b.0))
}

/// Clicks by link. Blocks are counted in the order of their links, so most counts are soon complete,
/// and then only the highest need to be kept.
#[derive(Debug, Default)]
pub struct LinkCounts {
    /// Sorted by link.
    pub counts: Vec<(i64, i64)>,
    top: Vec<(Reverse<i64>, i64)>,
}

impl LinkCounts {
    /// Takes links with their clicks, sorted by link.
    pub fn add(&mut self, links: impl Iterator<Item = (i64, i64)>) {
        let (known, mut links) = (self.counts.len(), links.peekable());
        let Some(&(first, _)) = links.peek() else { return };
        let (mut at, mut first_gap) = (self.counts.partition_point(|it| it.0 < first), known);
        for (link, clicks) in links {
            while at < known && self.counts[at].0 < link {
                at += 1;
            }
            if at < known && self.counts[at].0 == link {
                self.counts[at].1 += clicks;
                at += 1;
            } else {
                first_gap = first_gap.min(at);
                self.counts.push((link, clicks));
            }
        }
        // A stable sort merges the two sorted runs in one pass.
        self.counts[first_gap..].sort_by_key(|it| it.0);
    }

    /// Notes that no more clicks will come for links with lower IDs than this.
    pub fn complete_below(&mut self, link: i64) {
        self.complete(self.counts.partition_point(|it| it.0 < link));
    }

    fn complete(&mut self, count: usize) {
        self.top.extend(self.counts.drain(..count).map(|(id, clicks)| (Reverse(clicks), id)));
        if self.top.len() > Counts::TOP_LINKS {
            self.top.select_nth_unstable(Counts::TOP_LINKS);
            self.top.truncate(Counts::TOP_LINKS);
        }
    }

    pub fn top(mut self) -> Vec<(i64, i64)> {
        self.complete(self.counts.len());
        self.top.sort_unstable();
        self.top.into_iter().map(|(clicks, id)| (id, clicks.0)).collect()
    }
}
