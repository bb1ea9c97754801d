//! The links whose clicks are read, as IDs.

use std::ops::RangeInclusive;

use crate::clicks::blocks::Run;

/// Both lists are sorted.
#[derive(Debug, Default)]
pub struct Selection {
    /// `None` for all links.
    pub only: Option<Vec<i64>>,
    /// The links whose clicks are being erased.
    pub hidden: Vec<i64>,
}

impl Selection {
    /// From the lowest ID to the highest.
    pub fn extent(&self) -> RangeInclusive<i64> {
        match self.only.as_deref() {
            Some(ids) => *ids.first().unwrap_or(&i64::MAX)..=*ids.last().unwrap_or(&i64::MIN),
            None => i64::MIN..=i64::MAX,
        }
    }

    /// Whether any link with one of these IDs may be selected.
    pub fn touches(&self, links: &RangeInclusive<i64>) -> bool {
        self.only.as_ref().is_none_or(|ids| !within(ids, links).is_empty())
    }

    /// Whether every link with one of these IDs is sure to be selected.
    pub fn covers(&self, links: &RangeInclusive<i64>) -> bool {
        let is_one_link = links.start() == links.end();
        within(&self.hidden, links).is_empty()
            && (self.only.is_none() || is_one_link && self.touches(links))
    }

    /// The runs of a block that are selected.
    pub fn among(&self, runs: &[Run]) -> Vec<Run> {
        let (Some(first), Some(last)) = (runs.first(), runs.last()) else { return Vec::new() };
        let links = first.link..=last.link;
        let mut only = self.only.as_ref().map(|ids| within(ids, &links));
        let mut hidden = within(&self.hidden, &links);
        let is_selected = |run: &&Run| {
            only.as_mut().is_none_or(|ids| advance_to(ids, run.link))
                && !advance_to(&mut hidden, run.link)
        };
        runs.iter().filter(is_selected).cloned().collect()
    }
}

fn within<'a>(ids: &'a [i64], links: &RangeInclusive<i64>) -> &'a [i64] {
    let ids = &ids[ids.partition_point(|id| id < links.start())..];
    &ids[..ids.partition_point(|id| id <= links.end())]
}

/// Drops the IDs below `link`, and says whether it is the next.
fn advance_to(ids: &mut &[i64], link: i64) -> bool {
    // Mostly it is only a step or two away.
    let near = ids.iter().take(4).take_while(|&&id| id < link).count();
    let passed = if near < 4 { near } else { ids.partition_point(|&id| id < link) };
    *ids = &ids[passed..];
    ids.first() == Some(&link)
}
