//! A stretch of time, cut into hours, days, weeks or months as the viewer's clock shows them.

use std::ops::Range;

use jiff::{Span, civil::Date, tz::TimeZone};

use crate::{
    Error, Result,
    model::{
        named::named_enum,
        time::{DAY, HOUR, MINUTE, SECOND, Time},
    },
    msg,
};

const MAX_POINTS: usize = 10_000;

named_enum! {
    /// The width of one point in a series. Weeks start on Monday.
    Interval {
        Hour = "hour",
        Day = "day",
        Week = "week",
        Month = "month",
    }
}

/// A [`Period`] that may still lack its start: the first click, which only counting finds.
#[derive(Clone, Debug)]
pub struct Frame {
    pub start: Option<Time>,
    pub end: Time,
    pub zone: TimeZone,
    pub interval: Option<Interval>,
}

impl Frame {
    pub fn period(&self, first_click: Option<Time>) -> Result<Period> {
        let first = first_click.unwrap_or(Time::now()).min(self.end.plus(-1));
        let first_day = start_of_day(first.wall_clock(&self.zone).date(), &self.zone);
        let start = self.start.or(first_day).unwrap_or(first);
        Period::new(start..self.end, self.zone.clone(), self.interval)
    }
}

#[derive(Clone, Debug)]
pub struct Period {
    pub times: Range<Time>,
    pub zone: TimeZone,
    pub interval: Interval,
    /// When each point starts. The first may start before the period does.
    pub starts: Vec<Time>,
}

impl Period {
    /// Without an interval, one is chosen that gives a readable number of points.
    pub fn new(times: Range<Time>, zone: TimeZone, interval: Option<Interval>) -> Result<Self> {
        let chosen = interval;
        let interval = chosen.unwrap_or(match (times.end.0 - times.start.0) / DAY {
            ..=400 => Interval::Day,
            401..=1500 => Interval::Week,
            _ => Interval::Month,
        });
        let starts = starts(times.start, &zone, interval).take_while(|&start| start < times.end);
        let starts: Vec<_> = starts.take(MAX_POINTS + 1).collect();
        if starts.len() > MAX_POINTS {
            // Without a chosen interval, the fault is that of the end which lies further from now.
            let is_mostly_past = times.start.0.midpoint(times.end.0) < Time::now().0;
            return Err(match chosen {
                Some(_) => Error::invalid("interval", msg!("too-many-points", max = MAX_POINTS)),
                None => Error::invalid(
                    if is_mostly_past { "from" } else { "to" },
                    msg!("range-too-long"),
                ),
            });
        }
        if starts.is_empty() {
            return Err(Error::invalid("from", msg!("time-invalid")));
        }
        Ok(Self { times, zone, interval, starts })
    }

    /// The stretch just before: as many whole days if this one is whole days, else as long.
    pub fn previous(&self) -> Range<Time> {
        let Range { start, end } = self.times;
        let [first, after] = [start, end].map(|time| time.wall_clock(&self.zone).date());
        let whole_days = [(first, start), (after, end)]
            .into_iter()
            .all(|(date, time)| start_of_day(date, &self.zone) == Some(time));
        let days_earlier = || start_of_day(first.checked_sub(after - first).ok()?, &self.zone);
        whole_days.then(days_earlier).flatten().unwrap_or(start.plus(start.0 - end.0))..start
    }

    /// The position of the point that `time` falls in.
    pub fn point_at(&self, time: Time) -> usize {
        self.starts.partition_point(|&start| start <= time).saturating_sub(1)
    }
}

pub fn start_of_day(date: Date, zone: &TimeZone) -> Option<Time> {
    zone.to_timestamp(date.into()).ok().map(Time::from)
}

/// The first moment that is no longer of this day.
pub fn end_of_day(date: Date, zone: &TimeZone) -> Option<Time> {
    start_of_day(date.tomorrow().ok()?, zone)
}

/// The start of the point that holds `from`, and of each one after it.
fn starts(from: Time, zone: &TimeZone, interval: Interval) -> Box<dyn Iterator<Item = Time> + '_> {
    let date = from.wall_clock(zone).date();
    let (first, step) = match interval {
        Interval::Hour => {
            // By elapsed time, so that an hour which the clock shows twice is two points.
            let on_the_hour = |time: Time| {
                let clock = time.wall_clock(zone);
                let past = i64::from(clock.minute()) * MINUTE + i64::from(clock.second()) * SECOND;
                time.plus(-past - i64::from(clock.millisecond()))
            };
            let next =
                move |start: &Time| Some(on_the_hour(start.plus(HOUR)).max(start.plus(HOUR / 4)));
            return Box::new(std::iter::successors(Some(on_the_hour(from)), next));
        }
        Interval::Day => (date, Span::new().days(1)),
        Interval::Week => {
            let since_monday = Span::new().days(date.weekday().to_monday_zero_offset());
            (date.saturating_sub(since_monday), Span::new().weeks(1))
        }
        Interval::Month => (date.first_of_month(), Span::new().months(1)),
    };
    Box::new(first.series(step).map_while(|date| start_of_day(date, zone)))
}
