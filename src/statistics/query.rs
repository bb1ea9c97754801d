//! A question about clicks, and its checking.

use jiff::{civil::Date, tz::TimeZone};
use serde::Deserialize;

use super::{Frame, Interval, Statistics, period::start_of_day};
use crate::{
    Error, Result,
    clicks::{LabelKind, label_hash},
    model::{
        account::{Caller, Scope},
        click::{
            Country, Facet, Facets,
            client::{Browser, Device, System},
        },
        link::{Link, query::LinkFilter},
        named::named_enum,
        time::{self, Time},
    },
    msg,
    store::{ClickQuery, LinkSet},
};

/// How breakdowns and filters name a click with no referrer or no country.
pub(super) const DIRECT: &str = "direct";
pub(super) const UNKNOWN: &str = "unknown";

named_enum! {
    /// How a visitor came by the link.
    Channel {
        Link = "link",
        Qr = "qr",
    }
}

/// Whose clicks are asked about.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// A link that the caller may see.
    Link(&'a Link),
    /// All the links that the caller may see, or those with the query's tag and domain.
    Visible,
}

#[derive(Clone, Debug, Default, Deserialize, serde::Serialize, utoipa::IntoParams)]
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
    /// Only clicks from this host, or `direct`.
    pub referrer: Option<String>,
    /// Only clicks from this country, or `unknown`.
    pub country: Option<String>,
    pub browser: Option<Browser>,
    pub system: Option<System>,
    pub device: Option<Device>,
    pub channel: Option<Channel>,
}

impl StatsQuery {
    fn frame(&self) -> Result<Frame> {
        let zone = self.tz.as_deref().map_or(Ok(TimeZone::UTC), time::zone)?;
        let after = |date: Date| date.tomorrow().ok().and_then(|next| start_of_day(next, &zone));
        let end = match self.to.as_deref().map(str::trim) {
            None => after(Time::now().wall_clock(&zone).date()),
            Some(text) if text.len() <= 10 => text.parse().ok().and_then(after),
            Some(text) => Time::parse_in(text, &zone).ok(),
        };
        let end = end.ok_or_else(|| Error::invalid("to", msg!("time-invalid")))?;
        let start = self.from.as_deref().map(|text| Time::parse_in(text, &zone));
        let start = start.transpose().map_err(|error| error.at("from"))?;
        if start.is_some_and(|start| start >= end) {
            return Err(Error::invalid("to", msg!("ends-before-start")));
        }
        Ok(Frame { start, end, zone, interval: self.interval })
    }
}

impl Statistics {
    /// Checks the caller's right and the query, and says exactly which clicks are meant.
    pub async fn plan(
        &self,
        caller: &Caller,
        subject: Subject<'_>,
        query: &StatsQuery,
    ) -> Result<(ClickQuery, Frame)> {
        caller.require(Scope::Read)?;
        let links = match subject {
            Subject::Link(link) if caller.sees(link) => LinkSet::One(link.id),
            Subject::Link(_) => return Err(Error::not_found(msg!("link-unknown"))),
            Subject::Visible => {
                let (tag, domain) = (query.tag.as_deref(), query.domain.as_deref());
                LinkSet::Matching(LinkFilter::new(caller.reach(), tag, domain, &self.cache.site())?)
            }
        };
        let frame = query.frame()?;
        let (mask, value) = self.facet_filter(query).await?;
        let times = frame.start.unwrap_or(Time(0).min(frame.end.plus(-1)))..frame.end;
        Ok((ClickQuery { links, times, mask, value }, frame))
    }

    async fn facet_filter(&self, query: &StatsQuery) -> Result<(u64, u64)> {
        let country = match query.country.as_deref() {
            Some(UNKNOWN) => Some(0),
            Some(code) => {
                Some(code.parse::<Country>().map_err(|error| error.at("country"))?.number())
            }
            None => None,
        };
        let referrer = match query.referrer.as_deref() {
            Some(DIRECT) => Some(0),
            Some(host) => {
                let host = host.to_ascii_lowercase();
                let hash = label_hash(
                    LabelKind::ReferringHost,
                    host.strip_prefix("www.").unwrap_or(&host),
                );
                let label = self.store.label_with_hash(hash).await?;
                // A host that was never seen matches nothing.
                Some(label.and_then(|id| id.try_into().ok()).unwrap_or(u32::MAX))
            }
            None => None,
        };
        let wanted = [
            (Facet::COUNTRY, country),
            (Facet::REFERRER, referrer),
            (Facet::BROWSER, query.browser.map(|it| it as u32)),
            (Facet::SYSTEM, query.system.map(|it| it as u32)),
            (Facet::DEVICE, query.device.map(|it| it as u32)),
            (Facet::QR, query.channel.map(|it| it as u32)),
        ];
        let given = wanted.into_iter().filter_map(|(facet, value)| Some((facet, value?)));
        let (mask, value) = given.fold((0, Facets::default()), |(mask, facets), (facet, value)| {
            (mask | facet.mask(), facets.with(facet, value))
        });
        Ok((mask, value.0))
    }
}
