//! The shape of statistics, as JSON and as CSV.

use serde::{Serialize, Serializer};
use utoipa::{
    ToSchema,
    openapi::{ArrayBuilder, ObjectBuilder, Ref, RefOr, Schema},
};

use super::period::Interval;
use crate::{
    Result,
    clicks::Quarter,
    model::{
        click::dimension::{DIMENSIONS, Dimension},
        text::spreadsheet_cell,
        time::Time,
    },
    store::MissCount,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Totals {
    /// Clicks by people.
    pub clicks: i64,
    /// First visits to a link on a UTC day.
    pub visitors: i64,
    pub bot_clicks: i64,
}

impl Totals {
    pub(super) fn add(&mut self, quarter: &Quarter) {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Point {
    pub start: Time,
    #[serde(flatten)]
    pub totals: Totals,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Ranked {
    pub name: String,
    pub clicks: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct TopLink {
    #[serde(skip)]
    pub id: i64,
    /// The short link.
    pub name: String,
    pub code: String,
    pub title: Option<String>,
    pub clicks: i64,
}

/// The series and each breakdown but `destinations` and `links` add up to `clicks`.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Stats {
    pub from: Time,
    pub to: Time,
    pub interval: Interval,
    #[serde(flatten)]
    pub totals: Totals,
    /// The part of `clicks` that came from QR codes.
    pub qr_clicks: i64,
    /// Clicks known only as a total, such as imported ones. They have no time, and are in no other
    /// figure here, but are part of a link's `clicks`.
    pub undetailed_clicks: i64,
    /// The period of the same length just before.
    pub previous: Totals,
    pub series: Vec<Point>,
    #[serde(flatten)]
    #[schema(inline)]
    pub breakdowns: Breakdowns,
    /// The twenty links with the most clicks.
    pub links: Vec<TopLink>,
}

/// People's clicks by their value in each dimension, the commonest first.
#[derive(Clone, Debug)]
pub struct Breakdowns(pub Vec<(&'static Dimension, Vec<Ranked>)>);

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
    }
}

/// Requests for codes that do not exist.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UnknownCodes {
    /// How many there have ever been.
    pub requests: i64,
    /// The most requested, among the latest 10,000.
    pub codes: Vec<MissCount>,
}

impl Stats {
    /// Every figure as one table, safe to open in a spreadsheet. Times are wall-clock times in `zone`.
    pub fn to_csv(&self, zone: &jiff::tz::TimeZone) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let mut write = |section: &str, name: &str, clicks: i64, totals: Option<Totals>| {
            let rest = (totals.map(|it| it.visitors), totals.map(|it| it.bot_clicks));
            csv.serialize((section, spreadsheet_cell(name), clicks, rest))
                .map_err(crate::Error::internal)
        };
        write("total", "period", self.totals.clicks, Some(self.totals))?;
        write("total", "previous period", self.previous.clicks, Some(self.previous))?;
        write("total", "undetailed", self.undetailed_clicks, None)?;
        for Point { start, totals } in &self.series {
            let start = start.timestamp().display_with_offset(zone.to_offset(start.timestamp()));
            write(self.interval.name(), &start.to_string(), totals.clicks, Some(*totals))?;
        }
        for (dimension, entries) in &self.breakdowns.0 {
            entries.iter().try_for_each(|it| write(dimension.name, &it.name, it.clicks, None))?;
        }
        self.links.iter().try_for_each(|it| write("link", &it.name, it.clicks, None))?;
        let rows = csv.into_inner().map_err(|error| error.into_error())?;
        Ok([b"section,name,clicks,visitors,bot_clicks\n", &rows[..]].concat())
    }
}
