//! Questions about clicks and what they led to, with the permission check for each.

mod arms;
mod compare;
mod conversions;
mod count;
mod export;
mod feed;
mod gains;
mod lists;
mod period;
mod query;
mod range;
mod reports;
mod service;
mod shares;
mod sheet;
mod sparklines;
mod stats;
mod unknown_codes;

pub use self::{
    arms::Arm,
    compare::{Comparison, Line, MAX_COMPARED},
    feed::{ClickFeed, FeedQuery},
    period::{Frame, Interval, Period, end_of_day, start_of_day},
    query::{StatsFilter, StatsQuery, Subject},
    range::Preset,
    reports::SharedReport,
    service::Statistics,
    shares::{NewShare, ShareView},
    sheet::Sheet,
    stats::{Breakdowns, NamedGains, Point, Ranked, Stats, TopLink, Totals},
    unknown_codes::UnknownCodes,
};
