//! Turns counts of clicks into statistics.

use super::{
    query::StatsFilter,
    service::Statistics,
    stats::{Breakdowns, Point, Ranked, Stats, TopLink, Totals},
};
use crate::{
    Result, admission,
    clicks::{Breakdown, Counts, Quarter},
    model::{
        click::{
            ClickView,
            dimension::{CHANNEL, Channel, OTHERS},
            filter::ClickFilter,
        },
        time::Time,
    },
    store::LinkLabel,
};

/// About what a point of the series takes in a page, which is the largest kind of answer.
const BYTES_PER_POINT: usize = 1024;

impl Statistics {
    pub async fn count(&self, filter: &StatsFilter) -> Result<Stats> {
        Ok(self.count_with_latest(filter, 0).await?.0)
    }

    /// The statistics, and that many of the latest clicks which they include.
    pub async fn count_with_latest(
        &self,
        StatsFilter { links, clicks, frame }: &StatsFilter,
        latest: usize,
    ) -> Result<(Stats, Vec<ClickView>)> {
        let known = frame.start.map(|_| frame.period(None)).transpose()?;
        let mut reader = self.clicks.reader(links).await?;
        let before =
            known.as_ref().map(|it| ClickFilter { times: it.previous(), ..clicks.clone() });
        let previous = match before {
            Some(before) => reader.timeline(&before).await?,
            None => Vec::new(),
        };
        let Counts { quarters, breakdowns, top_links } = reader.count(clicks).await?;
        let latest = match start_of_latest(&quarters, latest) {
            Some(start) => {
                let times = start.max(clicks.times.start)..clicks.times.end;
                reader.list(&ClickFilter { times, ..clicks.clone() }, None, 0, latest).await?.items
            }
            None => Vec::new(),
        };
        let undetailed_clicks = if clicks.values.is_empty() { reader.undetailed } else { 0 };
        drop(reader);

        let first_click = quarters.first().map(|quarter| quarter.start);
        let period = known.map_or_else(|| frame.period(first_click), Ok)?;
        admission::reserve(period.starts.len() * BYTES_PER_POINT).await?;
        let empty = |&start| Point { start, totals: Totals::default() };
        let mut series: Vec<_> = period.starts.iter().map(empty).collect();
        quarters.iter().for_each(|it| series[period.point_at(it.start)].totals.add(it));

        let channels = breakdowns.iter().filter(|it| it.dimension.number == CHANNEL.number);
        let qr = channels.flat_map(|it| &it.top).find(|entry| entry.0 == Channel::Qr.name());
        let stats = Stats {
            from: period.times.start,
            to: period.times.end,
            interval: period.interval,
            totals: Totals::of(&quarters),
            qr_clicks: qr.map_or(0, |entry| entry.1),
            undetailed_clicks,
            previous: Totals::of(&previous),
            series,
            breakdowns: Breakdowns(
                breakdowns.into_iter().map(|it| (it.dimension, ranked(it))).collect(),
            ),
            links: self.top_links(&top_links).await?,
        };
        Ok((stats, latest))
    }

    async fn top_links(&self, top: &[(i64, i64)]) -> Result<Vec<TopLink>> {
        let labels = self.store.link_labels(&Vec::from_iter(top.iter().map(|it| it.0))).await?;
        let entry = |&(id, clicks): &(i64, i64)| {
            let LinkLabel { domain, code, title, .. } =
                labels.iter().find(|it| it.id == id)?.clone();
            let name = self.cache.site().base_url.short_url(&domain, &code);
            Some(TopLink { id, name, code, title, clicks })
        };
        Ok(top.iter().filter_map(entry).collect())
    }
}

/// How far back the latest `count` clicks reach, unless none are wanted or there are none.
fn start_of_latest(quarters: &[Quarter], count: usize) -> Option<Time> {
    quarters.iter().rev().take(count).next_back().map(|quarter| quarter.start)
}

/// Values that were too many to store are stored as [`OTHERS`], and join the rest.
fn ranked(Breakdown { top, mut others, .. }: Breakdown) -> Vec<Ranked> {
    let mut entries = Vec::from_iter(top.into_iter().map(|(name, clicks)| Ranked { name, clicks }));
    others += entries.extract_if(.., |entry| entry.name == OTHERS).map(|it| it.clicks).sum::<i64>();
    entries.extend((others > 0).then(|| Ranked { name: OTHERS.into(), clicks: others }));
    entries
}
