//! All the figures of one question, as the statistics pages and shared reports show them.

use askama::Template;

use super::{controls::Controls, metric::Metric};
use crate::{
    Result, admission,
    http::pages::{Page, chart::Chart},
    model::link::Link,
    statistics::{MAX_COMPARED, Stats},
};

/// About what a row of a breakdown takes, without its address.
const BYTES_PER_ROW: usize = 1024;

/// How many shades the picture of the week has, besides that for no clicks.
const SHADES: i64 = 5;

/// Who is looking, and at what.
#[derive(Clone, Copy)]
pub enum Audience<'a> {
    /// A user, at one link or at many.
    Team(Option<&'a Link>),
    /// Anybody, at a shared report. Its rows lead nowhere.
    Public { is_one_link: bool },
}

#[derive(Template)]
#[template(path = "statistics/board.html")]
pub struct Board<'a> {
    pub page: &'a Page,
    pub controls: &'a Controls,
    pub stats: &'a Stats,
    pub audience: Audience<'a>,
}

impl<'a> Board<'a> {
    /// Waits until there is memory to render it in.
    pub async fn new(
        page: &'a Page,
        controls: &'a Controls,
        stats: &'a Stats,
        audience: Audience<'a>,
    ) -> Result<Self> {
        let rows: usize = stats.breakdowns.0.iter().map(|(_, rows)| rows.len()).sum();
        admission::reserve(rows * (BYTES_PER_ROW + controls.form.query_with(&[]).len())).await?;
        Ok(Self { page, controls, stats, audience })
    }

    pub fn is_public(&self) -> bool {
        matches!(self.audience, Audience::Public { .. })
    }

    /// The first day and the last.
    pub fn days(&self) -> String {
        let Stats { from, to, zone, .. } = self.stats;
        let [first, last] = [*from, to.plus(-1)].map(|it| it.wall_clock(zone).date());
        if first == last { first.to_string() } else { format!("{first} – {last}") }
    }

    /// Whether there are any, or could be soon.
    pub fn has_conversions(&self) -> bool {
        let is_tracked =
            matches!(self.audience, Audience::Team(Some(link)) if link.options.track_conversions);
        is_tracked
            || [&self.stats.totals, &self.stats.previous].iter().any(|it| it.gains.conversions > 0)
    }

    /// The chosen one, unless a filter or a range has left it without a tile.
    pub fn metric(&self) -> Metric {
        match self.controls.metric() {
            Metric::Conversions if !self.has_conversions() => Metric::Clicks,
            Metric::Revenue if self.stats.totals.gains.revenue.is_empty() => Metric::Clicks,
            metric => metric,
        }
    }

    /// `None` if neither people nor what it would show were counted.
    fn chart(&self) -> Option<Chart> {
        let totals = &self.stats.totals;
        let has_any = totals.clicks > 0 || self.metric().of(totals, None) > 0;
        has_any.then(|| chart_of(self.page, self.stats, self.metric()))
    }

    /// Whether a reader may wonder where the visitors of these clicks are.
    fn misses_visitors(&self) -> bool {
        self.stats.totals.clicks > 0 && self.stats.totals.visitors == 0
    }

    /// The weekday from Monday on, the hour and the clicks of the busiest hour of the week.
    fn busiest(&self) -> (usize, usize, i64) {
        let days = self.stats.weekday_hours.iter().enumerate();
        let hours = days.flat_map(|(day, hours)| {
            hours.iter().enumerate().map(move |(hour, &clicks)| (day, hour, clicks))
        });
        hours.max_by_key(|it| it.2).unwrap_or_default()
    }

    fn weekday(&self, day: &usize) -> String {
        self.page.t(format_args!("weekday-{}", day + 1))
    }

    /// From zero for no clicks to [`SHADES`] for the `most`.
    fn shade(&self, clicks: &i64, most: &i64) -> i64 {
        (clicks * SHADES + most - 1) / most.max(&1)
    }
}

/// Clicks are drawn with their visitors, and revenue with a line for each currency.
pub fn chart_of(page: &Page, stats: &Stats, metric: Metric) -> Chart {
    let counts = |metric: Metric| metric.line(page, page.t(metric), &stats.series, None);
    let lines = match metric {
        Metric::Clicks => vec![counts(metric), counts(Metric::Visitors)],
        Metric::Revenue => {
            let currencies =
                stats.totals.gains.revenue.iter().map(|it| it.currency).take(MAX_COMPARED);
            currencies
                .map(|it| metric.line(page, it.to_string(), &stats.series, Some(it)))
                .collect()
        }
        _ => vec![counts(metric)],
    };
    let starts = Vec::from_iter(stats.series.iter().map(|point| point.start));
    Chart::new(&starts, stats.interval, &stats.zone, lines)
}
