//! Instants: integer milliseconds in the database, RFC 3339 everywhere else.

use std::{fmt, str::FromStr, time::SystemTime};

use jiff::{Timestamp, civil, tz::TimeZone};
use serde::{Deserialize, Serialize, Serializer};

use crate::{Error, Kind, Result, msg};

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// An RFC 3339 time.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deserialize,
    sqlx::Type,
    utoipa::ToSchema,
)]
#[serde(try_from = "String")]
#[sqlx(transparent)]
#[schema(value_type = String, format = DateTime, example = "2027-03-01T09:00:00Z")]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Self {
        let since_1970 = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH);
        Self(since_1970.map_or(0, |elapsed| elapsed.as_millis() as i64))
    }

    pub fn plus(self, milliseconds: i64) -> Self {
        Self(self.0.saturating_add(milliseconds))
    }

    /// Whole UTC days since 1970.
    pub fn day(self) -> i64 {
        self.0.div_euclid(DAY)
    }

    pub fn timestamp(self) -> Timestamp {
        let nearest_end = if self.0 < 0 { Timestamp::MIN } else { Timestamp::MAX };
        Timestamp::from_millisecond(self.0).unwrap_or(nearest_end)
    }

    /// What a wall clock in `zone` shows at this instant.
    pub fn wall_clock(self, zone: &TimeZone) -> civil::DateTime {
        zone.to_datetime(self.timestamp())
    }

    /// Reads an RFC 3339 time, or a date or wall-clock time in `zone`.
    pub fn parse_in(text: &str, zone: &TimeZone) -> Result<Self> {
        let text = text.trim();
        let instant = text.parse().or_else(|_| zone.to_timestamp(text.parse()?));
        Self::within_rfc_3339(instant)
    }

    fn within_rfc_3339(instant: Result<Timestamp, jiff::Error>) -> Result<Self> {
        const YEAR_ONE: Time = Time(-62_135_596_800_000);
        let time = instant.ok().map(Self::from).filter(|time| *time >= YEAR_ONE);
        time.ok_or_else(|| Error::new(Kind::Invalid, msg!("time-invalid")))
    }
}

/// Looks up an IANA time zone name such as `Asia/Kolkata`.
pub fn zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| Error::invalid("tz", msg!("zone-unknown")))
}

/// The name that [`zone`] reads back.
pub fn zone_name(zone: &TimeZone) -> &str {
    zone.iana_name().unwrap_or("UTC")
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_millisecond())
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // The usual way to write "never" lies a day beyond what a timestamp can hold.
        let never =
            |error| if text.starts_with("9999-12-31T") { Ok(Timestamp::MAX) } else { Err(error) };
        Self::within_rfc_3339(text.parse().or_else(never))
    }
}

impl TryFrom<String> for Time {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.timestamp())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
