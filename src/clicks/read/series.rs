//! Counts a few links' clicks over time, each link apart.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;

use super::matching::{Matches, depth_for};
use crate::{
    Result, admission,
    clicks::service::Clicks,
    model::{click::filter::ClickFilter, time::Time},
};

impl Clicks {
    /// For each link, people's clicks within `times` from each of `starts` up to the next. The starts
    /// must be those of quarter hours. This never waits for statistics.
    pub async fn series_by_link(
        self: &Arc<Self>,
        mut links: Vec<i64>,
        times: Range<Time>,
        starts: Vec<Time>,
    ) -> Result<HashMap<i64, Vec<i64>>> {
        self.wait_for_upgrade().await?;
        links.sort_unstable();
        let series: HashMap<_, _> = links.iter().map(|&id| (id, vec![0; starts.len()])).collect();
        let turn = self.series_turns.take(&admission::spender(), 1).await?;
        let mut reader = self.reader_of(Some(links), turn).await?;
        let heads = reader.heads(&times).await?;
        let depth = depth_for(&times, &heads);
        let filter = ClickFilter { times, values: Vec::new(), without_bots: true };
        let state = (series, starts, filter);
        let counted =
            reader.visit(&heads, depth, state, |(series, starts, filter), block, selection| {
                for (link, row, _) in Matches::find(block, selection, filter).clicks() {
                    let point =
                        starts.partition_point(|&start| start <= block.at(row)).saturating_sub(1);
                    series.entry(link).and_modify(|points| points[point] += 1);
                }
            });
        Ok(counted.await?.0)
    }
}
