//! Reads dates as programs and spreadsheets write them, without guessing their order.

use jiff::{civil, fmt::strtime::BrokenDownTime, tz::TimeZone};

use super::excerpts::excerpt;
use crate::{
    Error, Result,
    model::{
        named::named_enum,
        time::{DAY, SECOND, Time},
    },
    msg,
};

named_enum! {
    /// Whether 01/02/24 has the day, the month or the year first.
    DateOrder {
        DayFirst = "dmy",
        MonthFirst = "mdy",
        YearFirst = "ymd",
    }
}

/// 1970-01-01, as spreadsheets count days.
const SPREADSHEET_1970: f64 = 25_569.0;

const DATES_TRIED: usize = 100;

/// What a file's dates say about their order.
#[derive(Default)]
pub(super) struct OrderEvidence {
    day_first: bool,
    month_first: bool,
    /// The line and text of the first date that can be read both ways.
    doubt: Option<(u64, String)>,
    /// The same three, for where a two-digit year stands.
    year_first: bool,
    year_last: bool,
    year_doubt: Option<(u64, String)>,
    /// Whether one of the first dates has no offset, and how many were tried for that.
    pub has_local_times: bool,
    tried: usize,
}

impl OrderEvidence {
    pub fn see(&mut self, line: u64, text: &str) {
        if !text.is_empty() && self.tried < DATES_TRIED {
            let read = |zone| parse_time(text, Some(DateOrder::DayFirst), &zone);
            self.has_local_times |=
                read(TimeZone::UTC) != read(TimeZone::fixed(jiff::tz::offset(1)));
            self.tried += 1;
        }
        // Spares the usual dates, which start with their year, any further work.
        if text.bytes().take(4).all(|byte| byte.is_ascii_digit()) {
            return;
        }
        let Some(day @ Day::Unordered { first, second, last, dotted, .. }) =
            Day::read(split_clock(text).0)
        else {
            return;
        };
        if last < 100 {
            let fits = |order| day.date(Some(order)).is_some();
            match (
                fits(DateOrder::YearFirst),
                fits(DateOrder::DayFirst) || fits(DateOrder::MonthFirst),
            ) {
                (true, true) => _ = self.year_doubt.get_or_insert_with(|| (line, excerpt(text))),
                (true, false) => self.year_first = true,
                (false, true) => self.year_last = true,
                (false, false) => {}
            }
        }
        match (first > 12, second > 12) {
            (true, false) => self.day_first = true,
            (false, true) => self.month_first = true,
            (false, false) if first != second && !dotted => {
                self.doubt.get_or_insert_with(|| (line, excerpt(text)));
            }
            _ => {}
        }
    }

    /// The order of the whole file, if it needs one.
    pub fn verdict(self) -> Result<Option<DateOrder>> {
        let ask = |(line, value): (u64, String)| {
            let message = msg!("import-date-order-needed", line = line, value = value);
            Err(Error::invalid("date_order", message))
        };
        match (self.year_first, self.year_last, self.year_doubt) {
            (true, false, _) => return Ok(Some(DateOrder::YearFirst)),
            (false, true, _) | (_, _, None) => {}
            (_, _, Some(doubt)) => return ask(doubt),
        }
        match (self.day_first, self.month_first) {
            (true, false) => Ok(Some(DateOrder::DayFirst)),
            (false, true) => Ok(Some(DateOrder::MonthFirst)),
            _ => self.doubt.map_or(Ok(None), ask),
        }
    }
}

/// Whether this is what programs write for no expiry: their first or last year, or Unix time 0.
pub(super) fn is_never(text: &str) -> bool {
    let numbers = || split_clock(text).0.split(|c: char| !c.is_ascii_digit());
    (text.parse::<f64>().is_err() && numbers().any(|it| matches!(it, "0001" | "9999")))
        || parse_time(text, None, &TimeZone::UTC) == Some(Time(0))
}

/// Reads a date or time. One without an offset is in `zone`.
pub(super) fn parse_time(text: &str, order: Option<DateOrder>, zone: &TimeZone) -> Option<Time> {
    let in_zone = |time, zone: &TimeZone| zone.to_timestamp(time).ok().map(Time::from);
    let time = if let Ok(number) = text.parse::<f64>() {
        match text.find('.').unwrap_or(text.len()) {
            5 => {
                let seconds = ((number - SPREADSHEET_1970) * (DAY / SECOND) as f64).round();
                let wall_clock = Time((seconds as i64).checked_mul(SECOND)?);
                in_zone(wall_clock.wall_clock(&TimeZone::UTC), zone)?
            }
            8 => Time::parse_in(text, zone).ok()?,
            9..=11 => Time((number * SECOND as f64) as i64),
            12..=13 => Time(number as i64),
            _ => return None,
        }
    } else if let Ok(time) = Time::parse_in(text, zone) {
        return Some(time);
    } else {
        let (day, clock) = split_clock(text);
        let (clock, own_zone) = read_clock(clock)?;
        let time = Day::read(day)?.date(order)?.to_datetime(clock);
        in_zone(time, own_zone.as_ref().unwrap_or(zone))?
    };
    (time.0 >= 0 && Time::from(time.timestamp()) == time).then_some(time)
}

/// Splits before the hour, if there is one.
fn split_clock(text: &str) -> (&str, &str) {
    let Some(colon) = text.find(':') else { return (text, "") };
    text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

fn read_clock(text: &str) -> Option<(civil::Time, Option<TimeZone>)> {
    if text.is_empty() {
        return Some((civil::Time::midnight(), None));
    }
    // Browsers put a narrow space before AM, and the zone's name in brackets at the end.
    let text: String = text.split('(').next()?.split_whitespace().collect();
    let formats = ["%I:%M:%S%.f%p", "%I:%M%p", "%H:%M:%S%.f", "%H:%M"];
    let (clock, end) =
        formats.iter().find_map(|it| BrokenDownTime::parse_prefix(it, &text).ok())?;
    let rest = text.get(end..)?;
    let offset = ["UTC", "GMT", "Z"].iter().find_map(|name| rest.strip_prefix(name));
    let zone = match offset.unwrap_or(rest) {
        "" => offset.map(|_| TimeZone::UTC),
        offset => {
            // Go writes the zone's name after the offset.
            let offset = offset.trim_end_matches(|c: char| c.is_ascii_uppercase());
            let read = |format| BrokenDownTime::parse(format, offset).ok()?.offset();
            Some(TimeZone::fixed(["%z", "%:::z"].into_iter().find_map(read)?))
        }
    };
    Some((clock.to_time().ok()?, zone))
}

#[derive(Clone, Copy)]
enum Day {
    Known {
        year: i16,
        month: i16,
        day: i16,
    },
    /// With dots, the day comes first wherever dates are written so.
    Unordered {
        first: i16,
        second: i16,
        last: i16,
        dotted: bool,
        /// Whether `first` is written with two digits, as a year would be.
        padded: bool,
    },
}

impl Day {
    fn read(text: &str) -> Option<Self> {
        let digits = text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty());
        let numbers: Vec<i16> = digits.clone().map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let named_month = text.split(|c: char| !c.is_alphabetic()).find_map(|word| {
            BrokenDownTime::parse("%b", word.get(..3)?).ok()?.month().map(i16::from)
        });
        Some(match (&numbers[..], named_month) {
            (&[year @ 1000..=9999, day], Some(month))
            | (&[year @ 1000..=9999, month, day], None) => Self::Known { year, month, day },
            (&[day, year], Some(month)) => Self::Known { year: full_year(year)?, month, day },
            (&[first, second, last], None) => {
                let padded = digits.clone().next()?.len() == 2;
                Self::Unordered { first, second, last, dotted: text.contains('.'), padded }
            }
            _ => return None,
        })
    }

    fn date(self, order: Option<DateOrder>) -> Option<civil::Date> {
        let (year, month, day) = match self {
            Self::Known { year, month, day } => (year, month, day),
            Self::Unordered { first, second, last, padded, .. }
                if order == Some(DateOrder::YearFirst) =>
            {
                (full_year(first).filter(|_| padded)?, second, last)
            }
            Self::Unordered { first, second, last, .. } => {
                let year = full_year(last)?;
                let month_first = order.map_or(second > 12, |it| it == DateOrder::MonthFirst);
                if month_first { (year, first, second) } else { (year, second, first) }
            }
        };
        civil::Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
    }
}

fn full_year(year: i16) -> Option<i16> {
    match year {
        0..70 => Some(year + 2000),
        70..100 => Some(year + 1900),
        _ => (year >= 1000).then_some(year),
    }
}
