//! Finds the clicks that tokens name.

use foldhash::HashMap;

use super::reading::ClickValues;
use crate::{
    Result,
    clicks::{
        ClickReader,
        blocks::{MARK, NO_ID, QUARTER, Unpacked, mark_text, quarter_start},
    },
    model::{
        conversion::MarkedClick,
        time::{MINUTE, Time},
    },
    store::{BlockHead, Depth},
};

/// A form that is sent twice gives two tokens with one mark, and only the first visit is stored.
const REPEATED_WITHIN: i64 = MINUTE;

#[derive(Default)]
struct Search {
    /// By link and mark, positions in `clicks`.
    wanted: HashMap<i64, HashMap<String, Vec<usize>>>,
    clicks: Vec<MarkedClick>,
    /// For each click, the latest that fits so far.
    found: Vec<Option<(Time, ClickValues)>>,
}

impl ClickReader {
    /// The values of each of these clicks, if it is stored.
    pub(super) async fn find(
        &mut self,
        clicks: Vec<MarkedClick>,
    ) -> Result<Vec<Option<ClickValues>>> {
        let mut search = Search { found: vec![None; clicks.len()], clicks, ..Search::default() };
        for (position, click) in search.clicks.iter().enumerate() {
            let marks = search.wanted.entry(click.link_id).or_default();
            marks.entry(mark_text(click.mark)).or_default().push(position);
        }
        // The log is in the order of time, so a recent click can be in only a few of its blocks.
        for in_log in [true, false] {
            let missing = search.clicks.iter().zip(&search.found).filter(|it| it.1.is_none());
            let missing = Vec::from_iter(missing.map(|it| *it.0));
            let times = missing.iter().map(|click| click.at);
            let Some((first, last)) = times.clone().min().zip(times.max()) else { break };
            let times = first.plus(-QUARTER)..last.plus(1);
            let mut heads = match in_log {
                true => self.snapshot.logged_heads(&times).await?,
                false => self.heads(&times).await?,
            };
            heads.retain(|head| missing.iter().any(|click| may_hold(head, click)));
            search =
                self.visit(&heads, Depth::Details, search, |it, block, _| it.add(block)).await?;
        }
        Ok(search.found.into_iter().map(|found| Some(found?.1)).collect())
    }
}

fn may_hold(head: &BlockHead, click: &MarkedClick) -> bool {
    let is_stripped = head.listed_from != Some(head.first_at);
    let earliest = click.at.plus(if is_stripped { -QUARTER } else { -REPEATED_WITHIN });
    head.links().contains(&click.link_id) && head.first_at <= click.at && head.last_at >= earliest
}

impl Search {
    fn add(&mut self, block: &Unpacked<'_>) {
        for run in &block.runs {
            let Some(marks) = self.wanted.get(&run.link) else { continue };
            for row in run.rows.clone() {
                let Some(positions) = block.value(MARK, row).and_then(|it| marks.get(it)) else {
                    continue;
                };
                for &position in positions {
                    let (at, sought) = (block.at(row), self.clicks[position].at);
                    // Past retention, only its quarter hour is known.
                    let fits = match block.id(row) {
                        NO_ID => at == quarter_start(sought),
                        _ => (sought.plus(-REPEATED_WITHIN)..=sought).contains(&at),
                    };
                    if fits && self.found[position].as_ref().is_none_or(|best| best.0 < at) {
                        self.found[position] = Some((at, ClickValues::of(block, row)));
                    }
                }
            }
        }
    }
}
