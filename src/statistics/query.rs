//! A question about clicks, and its checking.

use jiff::{civil::Date, tz::TimeZone};
use serde::Deserialize;

use super::{
    arms::Arm,
    period::{Frame, Interval, end_of_day},
    service::Statistics,
};
use crate::{
    Error, Result,
    model::{
        account::{Caller, Scope},
        click::filter::{ClickFilter, DimensionQuery},
        link::{Link, query::LinkFilter},
        time::{self, Time},
    },
    msg,
    store::LinkSet,
};

/// Whose clicks are asked about.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// A link that the caller may see.
    Link(&'a Link),
    /// All the links that the caller may see, or those with the query's tag and domain.
    Visible,
}

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct StatsQuery {
    /// A date, or an RFC 3339 time. By default, since the first click.
    pub from: Option<String>,
    /// A date, which is included, or an RFC 3339 time, which is not. By default, the end of today.
    pub to: Option<String>,
    /// The IANA time zone that days are cut in; UTC by default.
    pub tz: Option<String>,
    /// Days by default; weeks or months for more than 400 days.
    pub interval: Option<Interval>,
    /// Only links with this tag.
    pub tag: Option<String>,
    /// Only links in this domain; for one link, the domain that it is in.
    pub domain: Option<String>,
    /// Is read apart, since its names are those of the dimensions.
    #[serde(skip)]
    pub dimensions: DimensionQuery,
}

/// A [`StatsQuery`] with every part checked, and narrowed to what its caller may see.
#[derive(Clone, Debug)]
pub struct StatsFilter {
    pub(super) links: LinkSet,
    pub clicks: ClickFilter,
    pub frame: Frame,
    /// Whether it names no time and no value, so that undetailed clicks belong to its answer too.
    pub(super) is_about_all_clicks: bool,
    pub(super) arms: Vec<Arm>,
    /// Whether it is about one link, which tracks conversions now.
    pub(super) is_tracked: bool,
    /// See [`Stats::about`](super::Stats::about).
    pub(super) about: String,
}

impl StatsQuery {
    fn frame(&self) -> Result<Frame> {
        let zone = self.tz.as_deref().map_or(Ok(TimeZone::UTC), time::zone)?;
        let after = |date: Date| end_of_day(date, &zone);
        let end = match self.to.as_deref().map(str::trim) {
            None => after(Time::now().wall_clock(&zone).date()),
            Some(text) if text.len() <= 10 => text.parse().ok().and_then(after),
            Some(text) => Time::parse_in(text, &zone).ok(),
        };
        let end = end.ok_or_else(|| Error::invalid("to", msg!("time-invalid")))?;
        let start = self.from.as_deref().map(|text| Time::parse_in(text, &zone));
        let start = start.transpose().map_err(|error| error.at("from"))?;
        if start.is_some_and(|start| start >= end) {
            return Err(match self.to {
                Some(_) => Error::invalid("to", msg!("ends-before-start")),
                None => Error::invalid("from", msg!("starts-after-today")),
            });
        }
        Ok(Frame { start, end, zone, interval: self.interval })
    }
}

impl Statistics {
    /// Checks the caller's right and the query, and says exactly which clicks are meant.
    pub fn filter(
        &self,
        caller: &Caller,
        subject: Subject<'_>,
        query: &StatsQuery,
    ) -> Result<StatsFilter> {
        caller.require(Scope::Read)?;
        let links = match subject {
            Subject::Link(link) if caller.sees(link) => LinkSet::One(link.id),
            Subject::Link(_) => return Err(Error::not_found(msg!("link-unknown"))),
            Subject::Visible => LinkSet::Matching(
                self.visible(caller, query.tag.as_deref(), query.domain.as_deref())?.into(),
            ),
        };
        let frame = query.frame()?;
        let times = frame.start.unwrap_or(Time(0).min(frame.end.plus(-1)))..frame.end;
        let clicks = ClickFilter { times, values: query.dimensions.check()?, without_bots: false };
        let (name, splits) = match subject {
            Subject::Link(link) => (&*link.code, &link.options.splits[..]),
            Subject::Visible => (query.tag.as_deref().unwrap_or("all links"), &[][..]),
        };
        let values = clicks.values.iter().map(|(dimension, value)| match &**value {
            "" => format!(" no {}", dimension.name),
            value => format!(" {} {value}", dimension.name),
        });
        let domain = query.domain.as_deref().unwrap_or_default();
        let about = format!("{domain} {name}{}", String::from_iter(values));
        let is_about_all_clicks =
            query.from.is_none() && query.to.is_none() && clicks.values.is_empty();
        let is_tracked = matches!(subject, Subject::Link(link) if link.options.track_conversions);
        Ok(StatsFilter {
            links,
            clicks,
            frame,
            is_about_all_clicks,
            arms: Arm::all_of(splits),
            is_tracked,
            about,
        })
    }

    /// The links that the caller may see, or those of them with this tag and in this domain.
    pub(super) fn visible(
        &self,
        caller: &Caller,
        tag: Option<&str>,
        domain: Option<&str>,
    ) -> Result<LinkFilter> {
        let site = self.cache.site();
        LinkFilter::new(caller.reach(), tag, caller.domain_meant(domain, &site)?, &site)
    }
}
