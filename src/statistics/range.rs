//! The ranges that pages offer with one click.

use jiff::{ToSpan, tz::TimeZone};

use super::{period::Interval, query::StatsQuery};
use crate::model::{named::named_enum, time::Time};

named_enum! {
    Preset {
        Today = "today",
        Week = "week",
        Month = "month",
        Quarter = "quarter",
        Year = "year",
        All = "all",
    }
}

impl Preset {
    /// A question about this range, which ends with today.
    pub fn query(self, zone: &TimeZone) -> StatsQuery {
        let today = Time::now().wall_clock(zone).date();
        let last = |days: i16| Some(today.saturating_sub((days - 1).days()).to_string());
        let (from, interval) = match self {
            Self::Today => (last(1), Some(Interval::Hour)),
            Self::Week => (last(7), None),
            Self::Month => (last(30), None),
            Self::Quarter => (last(90), None),
            Self::Year => (last(365), Some(Interval::Week)),
            Self::All => (None, None),
        };
        StatsQuery { from, interval, tz: zone.iana_name().map(String::from), ..Default::default() }
    }
}
