//! The clicks of a few links or tags, side by side.

use jiff::tz::TimeZone;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    period::Interval,
    query::{StatsQuery, Subject},
    service::Statistics,
    stats::{Point, Totals},
};
use crate::{
    Error, Result, admission,
    model::{
        account::{Caller, Scope},
        conversion::Gains,
        time::Time,
    },
    msg,
};

pub const MAX_COMPARED: usize = 5;

/// About what a point of one line takes in a page.
const BYTES_PER_POINT: usize = 256;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Comparison {
    #[serde(skip)]
    pub zone: TimeZone,
    pub from: Time,
    pub to: Time,
    pub interval: Interval,
    /// The links and then the tags, each in the order in which they were asked for.
    pub lines: Vec<Line>,
}

/// One link or one tag. All lines have the same points.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = ComparedLine)]
pub struct Line {
    /// The short link or the tag.
    pub name: String,
    /// Null for a tag.
    pub code: Option<String>,
    /// Null for a tag, and for the default domain.
    pub domain: Option<String>,
    #[serde(flatten)]
    pub totals: Totals,
    /// Clicks known only as a total, such as imported ones. They are in no other figure here.
    pub undetailed_clicks: i64,
    pub series: Vec<Point>,
}

impl Statistics {
    /// Each of `codes` is a short link, or a code in the query's domain.
    pub async fn compare(
        &self,
        caller: &Caller,
        codes: &[String],
        tags: &[String],
        query: &StatsQuery,
    ) -> Result<Comparison> {
        caller.require(Scope::Read)?;
        if !(1..=MAX_COMPARED).contains(&(codes.len() + tags.len())) {
            return Err(Error::invalid("code", msg!("compare-count", max = MAX_COMPARED)));
        }
        let mut subjects = Vec::new();
        for code in codes {
            let link = self.links.named(caller, query.domain.as_deref(), code).await;
            let link = link.map_err(|error| error.at("code"))?;
            let name = link.short_url(&self.cache.site().base_url);
            subjects.push((
                self.filter(caller, Subject::Link(&link), query)?,
                name,
                Some((link.domain, link.code)),
            ));
        }
        for tag in tags {
            let query = StatsQuery { tag: Some(tag.clone()), ..query.clone() };
            subjects.push((self.filter(caller, Subject::Visible, &query)?, tag.clone(), None));
        }

        let mut timelines = Vec::new();
        for (filter, ..) in &subjects {
            timelines
                .push(self.clicks.reader(&filter.links).await?.timeline(&filter.clicks).await?);
        }
        let first_click = timelines.iter().filter_map(|it| Some(it.first()?.start)).min();
        let period = subjects[0].0.frame.period(first_click)?;
        admission::reserve(subjects.len() * period.starts.len() * BYTES_PER_POINT).await?;

        let mut lines = Vec::new();
        for ((filter, name, link), quarters) in subjects.into_iter().zip(timelines) {
            let (mut totals, mut series) =
                (Totals::of(&quarters), Point::series(&period, &quarters));
            let mut reader = self.clicks.reader(&filter.links).await?;
            let credited = reader.conversions(&filter.clicks, |conversion, _| {
                let point = &mut series[period.point_at(conversion.click.at)];
                let credit = |gains: &mut Gains| gains.add(1, conversion.money().as_slice());
                [&mut totals.gains, &mut point.totals.gains].into_iter().for_each(credit);
            });
            credited.await?;
            let (domain, code) = link.unzip();
            let domain = domain.filter(|name| !name.is_empty());
            let undetailed_clicks =
                if filter.clicks.values.is_empty() { reader.undetailed } else { 0 };
            lines.push(Line { name, code, domain, totals, undetailed_clicks, series });
        }
        let (from, to) = (period.times.start, period.times.end);
        Ok(Comparison { zone: period.zone, from, to, interval: period.interval, lines })
    }
}
