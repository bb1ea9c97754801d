//! Turns counts of clicks into statistics.

use jiff::tz::TimeZone;

use super::{
    arms::{self, Arm},
    gains::GainsTally,
    query::StatsFilter,
    service::Statistics,
    stats::{Breakdowns, Point, Ranked, Stats, TopLink, Totals},
};
use crate::{
    Result, admission,
    clicks::{Breakdown, ClickReader, Counts, Quarter},
    model::{
        click::{
            ClickView,
            dimension::{CHANNEL, Channel, DESTINATION, OTHERS},
            filter::ClickFilter,
        },
        conversion::Gains,
        time::Time,
    },
    store::UndetailedLink,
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
        filter: &StatsFilter,
        latest: usize,
    ) -> Result<(Stats, Vec<ClickView>)> {
        let StatsFilter { links, clicks, frame, is_about_all_clicks, arms, about, .. } = filter;
        let tracked = ClickFilter { times: self.tracked_times(filter).await?, ..clicks.clone() };
        let known = frame.start.map(|_| frame.period(None)).transpose()?;
        let wanted = if *is_about_all_clicks { Counts::TOP_LINKS } else { 0 };
        let (mut reader, undetailed) = self.clicks.reader_with_undetailed(links, wanted).await?;
        let before =
            known.as_ref().map(|it| ClickFilter { times: it.previous(), ..clicks.clone() });
        let previous = match before {
            Some(before) => totals(&mut reader, &before).await?,
            None => Totals::default(),
        };
        let Counts { quarters, breakdowns, top_links } = reader.count(clicks).await?;
        let latest = match start_of_latest(&quarters, latest) {
            Some(start) => {
                let times = start.max(clicks.times.start)..clicks.times.end;
                reader.list(&ClickFilter { times, ..clicks.clone() }, None, 0, latest).await?.items
            }
            None => Vec::new(),
        };

        let first_click = quarters.first().map(|quarter| quarter.start);
        let period = known.map_or_else(|| frame.period(first_click), Ok)?;
        let breakdowns = breakdowns.into_iter().map(|it| (it.dimension, ranked(it)));
        let breakdowns = Breakdowns(breakdowns.collect());
        let arm =
            |arm: &Arm| Arm { clicks: breakdowns.clicks(&DESTINATION, &arm.url), ..arm.clone() };
        let mut stats = Stats {
            about: about.clone(),
            zone: period.zone.clone(),
            from: period.times.start,
            to: period.times.end,
            interval: period.interval,
            totals: Totals::of(&quarters),
            qr_clicks: breakdowns.clicks(&CHANNEL, Channel::Qr.name()),
            undetailed_clicks: if clicks.values.is_empty() { reader.undetailed } else { 0 },
            previous,
            series: Point::series(&period, &quarters),
            weekday_hours: weekday_hours(&quarters, &period.zone),
            arms: arms.iter().map(arm).collect(),
            breakdowns,
            conversion_names: Vec::new(),
            links: most_clicked(top_links, undetailed),
        };
        arms::count_tracked(&mut reader, &mut stats.arms, &tracked).await?;
        let mut gains = GainsTally::new(&mut stats, &period, tracked.times);
        reader.conversions(clicks, |conversion, values| gains.add(conversion, values)).await?;
        gains.finish();
        drop(reader);

        arms::judge(&mut stats.arms);
        admission::reserve(stats.series.len() * BYTES_PER_POINT).await?;
        stats.links = self.labelled(stats.links).await?;
        Ok((stats, latest))
    }

    /// Without the links that were deleted meanwhile.
    async fn labelled(&self, top: Vec<TopLink>) -> Result<Vec<TopLink>> {
        let labels = self.store.link_labels(&Vec::from_iter(top.iter().map(|it| it.id))).await?;
        let label = |link: TopLink| {
            let it = labels.iter().find(|it| it.id == link.id)?.clone();
            let name = self.cache.site().base_url.short_url(&it.domain, &it.code);
            let domain = (!it.domain.is_empty()).then_some(it.domain);
            Some(TopLink { name, code: it.code, domain, title: it.title, owner: it.owner, ..link })
        };
        Ok(top.into_iter().filter_map(label).collect())
    }
}

/// Ranks links by their clicks of both kinds. One that leads in those leads in one of the two lists.
fn most_clicked(counted: Vec<(i64, i64)>, undetailed: Vec<UndetailedLink>) -> Vec<TopLink> {
    let link = |(id, clicks)| TopLink { id, clicks, ..TopLink::default() };
    let mut links = Vec::from_iter(counted.into_iter().map(link));
    for UndetailedLink { id, detailed, undetailed } in undetailed {
        match links.iter_mut().find(|link| link.id == id) {
            Some(link) => link.undetailed_clicks = undetailed,
            None => links.push(TopLink { undetailed_clicks: undetailed, ..link((id, detailed)) }),
        }
    }
    links.sort_by_key(|link| (-link.all_clicks(), link.id));
    links.truncate(Counts::TOP_LINKS);
    links
}

async fn totals(reader: &mut ClickReader, filter: &ClickFilter) -> Result<Totals> {
    let mut gains = Gains::default();
    reader.conversions(filter, |conversion, _| gains.add(1, conversion.money().as_slice())).await?;
    Ok(Totals { gains, ..Totals::of(&reader.timeline(filter).await?) })
}

fn weekday_hours(quarters: &[Quarter], zone: &TimeZone) -> Vec<Vec<i64>> {
    let mut week = vec![vec![0; 24]; 7];
    for quarter in quarters {
        let clock = quarter.start.wall_clock(zone);
        week[clock.weekday().to_monday_zero_offset() as usize][clock.hour() as usize] +=
            quarter.clicks;
    }
    week
}

/// How far back the latest `count` clicks reach, unless none are wanted or there are none.
fn start_of_latest(quarters: &[Quarter], count: usize) -> Option<Time> {
    quarters.iter().rev().take(count).next_back().map(|quarter| quarter.start)
}

/// Values that were too many to store are stored as [`OTHERS`], and join the rest.
fn ranked(Breakdown { top, mut others, .. }: Breakdown) -> Vec<Ranked> {
    let mut entries =
        Vec::from_iter(top.into_iter().map(|(name, clicks)| Ranked::new(name, clicks)));
    others += entries.extract_if(.., |entry| entry.name == OTHERS).map(|it| it.clicks).sum::<i64>();
    entries.extend((others > 0).then(|| Ranked::new(OTHERS.into(), others)));
    entries
}
