//! The shape of statistics, as JSON.

use jiff::tz::TimeZone;
use serde::{Serialize, Serializer};
use utoipa::{
    ToSchema,
    openapi::{ArrayBuilder, ObjectBuilder, Ref, RefOr, Schema},
};

use super::{
    arms::Arm,
    period::{Interval, Period},
};
use crate::{
    clicks::Quarter,
    model::{
        click::dimension::{DIMENSIONS, Dimension, OTHERS, Origin},
        conversion::Gains,
        money::Money,
        time::Time,
    },
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Totals {
    /// Clicks by people.
    pub clicks: i64,
    /// First visits to a link on a UTC day.
    pub visitors: i64,
    pub bot_clicks: i64,
    #[serde(flatten)]
    #[schema(inline)]
    pub gains: Gains,
}

impl Totals {
    fn add(&mut self, quarter: &Quarter) {
        self.clicks += quarter.clicks;
        self.visitors += quarter.visitors;
        self.bot_clicks += quarter.bot_clicks;
    }

    pub(super) fn of(quarters: &[Quarter]) -> Self {
        let mut totals = Self::default();
        quarters.iter().for_each(|quarter| totals.add(quarter));
        totals
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Point {
    pub start: Time,
    #[serde(flatten)]
    pub totals: Totals,
}

impl Point {
    pub(super) fn series(period: &Period, quarters: &[Quarter]) -> Vec<Self> {
        let empty = |&start| Self { start, totals: Totals::default() };
        let mut series = Vec::from_iter(period.starts.iter().map(empty));
        quarters.iter().for_each(|it| series[period.point_at(it.start)].totals.add(it));
        series
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Ranked {
    pub name: String,
    pub clicks: i64,
    #[serde(flatten)]
    #[schema(inline)]
    pub gains: Gains,
}

impl Ranked {
    pub(super) fn new(name: String, clicks: i64) -> Self {
        Self { name, clicks, gains: Gains::default() }
    }

    /// Adds to the last row of a breakdown, which sums up what is not named.
    pub(super) fn add_to_others(rows: &mut Vec<Self>, clicks: i64, gains: &Gains) {
        let others = rows.pop_if(|row| row.name == OTHERS);
        let mut others = others.unwrap_or_else(|| Self::new(OTHERS.into(), 0));
        others.clicks += clicks;
        others.gains.add(gains.conversions, &gains.revenue);
        rows.extend((others.clicks > 0 || others.gains.conversions > 0).then_some(others));
    }
}

/// The conversions with one name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct NamedGains {
    pub name: String,
    #[serde(flatten)]
    #[schema(inline)]
    pub gains: Gains,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct TopLink {
    #[serde(skip)]
    pub id: i64,
    /// The short link.
    pub name: String,
    pub code: String,
    /// Null for the default domain.
    pub domain: Option<String>,
    pub title: Option<String>,
    /// A user's name.
    pub owner: Option<String>,
    pub clicks: i64,
    /// Its clicks that are known only as a total. Zero if the question has `from`, `to` or a
    /// dimension's filter.
    pub undetailed_clicks: i64,
    #[serde(flatten)]
    #[schema(inline)]
    pub gains: Gains,
}

impl TopLink {
    /// What it is ranked by.
    pub fn all_clicks(&self) -> i64 {
        self.clicks + self.undetailed_clicks
    }
}

/// The series and each breakdown but `destinations` and `links` add up to `clicks`, `conversions` and
/// `revenue`. A conversion counts at the time of its click.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Stats {
    /// A few words for what was counted, to name a file by.
    #[serde(skip)]
    pub about: String,
    #[serde(skip)]
    pub zone: TimeZone,
    pub from: Time,
    pub to: Time,
    pub interval: Interval,
    #[serde(flatten)]
    pub totals: Totals,
    /// The part of `clicks` that came from QR codes.
    pub qr_clicks: i64,
    /// Clicks known only as a total, such as imported ones. They have no time, and are in no other
    /// figure here but `links`. A link's own `clicks` includes them.
    pub undetailed_clicks: i64,
    /// The period of the same length just before.
    pub previous: Totals,
    pub series: Vec<Point>,
    /// For each weekday from Monday on, the clicks in each of its 24 hours.
    pub weekday_hours: Vec<Vec<i64>>,
    #[serde(flatten)]
    #[schema(inline)]
    pub breakdowns: Breakdowns,
    /// Conversions by their `name`, the commonest first.
    pub conversion_names: Vec<NamedGains>,
    /// The arms of a link's split; empty for anything else.
    pub arms: Vec<Arm>,
    /// The twenty links with the most `clicks` and `undetailed_clicks` together.
    pub links: Vec<TopLink>,
}

/// People's clicks by their value in each dimension, the commonest first.
#[derive(Clone, Debug)]
pub struct Breakdowns(pub Vec<(&'static Dimension, Vec<Ranked>)>);

impl Breakdowns {
    /// For a person: not the empty ones, and not those of places or campaigns in
    /// which no click has a value.
    pub fn worth_showing(&self) -> impl Iterator<Item = (&'static Dimension, &[Ranked])> {
        let all = self.0.iter().map(|(dimension, rows)| (*dimension, &rows[..]));
        all.filter(|(dimension, rows)| {
            let is_optional = matches!(dimension.origin, Origin::Place(_) | Origin::Campaign(_));
            rows.iter().any(|row| !is_optional || dimension.absent != Some(&row.name))
        })
    }

    /// The clicks with this value, if it is named.
    pub(super) fn clicks(&self, dimension: &Dimension, name: &str) -> i64 {
        let mut rows =
            self.0.iter().filter(|it| it.0.number == dimension.number).flat_map(|it| &it.1);
        rows.find(|row| row.name == name).map_or(0, |row| row.clicks)
    }

    /// Sums up all but the first `count` entries of each.
    pub fn keep_top(&mut self, count: usize) {
        for (_, rows) in self.0.iter_mut().filter(|it| it.1.len() > count) {
            for Ranked { clicks, gains, .. } in rows.split_off(count) {
                Ranked::add_to_others(rows, clicks, &gains);
            }
            rows.shrink_to_fit();
        }
    }
}

impl Serialize for Breakdowns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_map(self.0.iter().map(|(dimension, entries)| (dimension.plural, entries)))
    }
}

impl utoipa::PartialSchema for Breakdowns {
    fn schema() -> RefOr<Schema> {
        let add = |object: ObjectBuilder, dimension: &Dimension| {
            let entries = ArrayBuilder::new().items(Ref::from_schema_name(Ranked::name()));
            let entries = entries.description(Some(format!("Clicks by `{}`.", dimension.name)));
            object.property(dimension.plural, entries).required(dimension.plural)
        };
        DIMENSIONS.iter().fold(ObjectBuilder::new(), add).into()
    }
}

impl ToSchema for Breakdowns {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        schemas.push((Ranked::name().into(), <Ranked as utoipa::PartialSchema>::schema()));
        schemas.push((Money::name().into(), <Money as utoipa::PartialSchema>::schema()));
    }
}
