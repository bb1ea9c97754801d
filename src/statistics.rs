//! Questions about clicks, with the permission check for each.

mod count;
mod lists;
mod period;
mod query;
mod service;
mod sparklines;
mod stats;

pub use self::{
    period::{Frame, Interval, Period, start_of_day},
    query::{StatsFilter, StatsQuery, Subject},
    service::Statistics,
    stats::{Breakdowns, Point, Ranked, Stats, TopLink, Totals, UnknownCodes},
};
