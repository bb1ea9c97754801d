//! Statistics as CSV, safe to open in a spreadsheet.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;

use super::{
    compare::Comparison,
    stats::{Stats, Totals},
};
use crate::{
    Error, Result,
    model::{conversion::Gains, money::Currency, text::spreadsheet_cell, time::Time},
};

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// A table, and what to call its file.
pub struct Sheet {
    pub file_name: String,
    pub bytes: Vec<u8>,
}

/// Its columns are two of text, the figures, some more of text, and the revenue in each currency.
struct Writer {
    csv: csv::Writer<Vec<u8>>,
    more_columns: usize,
    currencies: BTreeSet<Currency>,
}

/// What a row has of the clicks, visitors and bots' clicks, and of conversions.
#[derive(Clone, Copy)]
struct Figures<'a>([Option<i64>; 3], Option<&'a Gains>);

impl<'a> Figures<'a> {
    fn all(totals: &'a Totals) -> Self {
        Self([totals.clicks, totals.visitors, totals.bot_clicks].map(Some), Some(&totals.gains))
    }

    fn clicks(clicks: i64, gains: Option<&'a Gains>) -> Self {
        Self([Some(clicks), None, None], gains)
    }
}

impl Writer {
    fn new<'a>(
        first: [&str; 2],
        more: &[&str],
        totals: impl IntoIterator<Item = &'a Totals>,
    ) -> Result<Self> {
        let revenue = totals.into_iter().flat_map(|totals| &totals.gains.revenue);
        let currencies = BTreeSet::from_iter(revenue.map(|money| money.currency));
        let names =
            [&first[..], &["clicks", "visitors", "bot_clicks", "conversions"], more].concat();
        let revenue = currencies.iter().map(|currency| format!("revenue_{currency}"));
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(names.into_iter().map(String::from).chain(revenue))
            .map_err(Error::internal)?;
        Ok(Self { csv, more_columns: more.len(), currencies })
    }

    /// The columns that `more` does not reach stay empty.
    fn row(&mut self, first: [&str; 2], figures: Figures<'_>, more: &[&str]) -> Result<()> {
        let Figures(counts, gains) = figures;
        let text = |text: &&str| Some(spreadsheet_cell(text).into_owned());
        let counts = counts.into_iter().chain([gains.map(|it| it.conversions)]);
        let cells = (first.iter().map(text))
            .chain(counts.map(|count| Some(count?.to_string())))
            .chain((0..self.more_columns).map(|column| text(more.get(column)?)))
            .chain(self.currencies.iter().map(|&it| Some(gains?.in_currency(it).decimal())));
        self.csv.write_record(cells.map(Option::unwrap_or_default)).map_err(Error::internal)
    }

    /// The name says what was counted, and from which day to which.
    fn finish(self, about: &str, from: Time, to: Time, zone: &TimeZone) -> Result<Sheet> {
        let words = about.split(|c: char| !c.is_alphanumeric() && c != '_');
        let about = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        let about = &about[..about.floor_char_boundary(120)];
        let [first, last] = [from, to.plus(-1)].map(|time| time.wall_clock(zone).date());
        let bytes = self.csv.into_inner().map_err(|error| error.into_error())?;
        Ok(Sheet { file_name: format!("{about}-{first}-to-{last}.csv"), bytes })
    }
}

fn local(time: Time, zone: &TimeZone) -> String {
    time.timestamp().display_with_offset(zone.to_offset(time.timestamp())).to_string()
}

impl Stats {
    /// Every figure as one table.
    pub fn to_csv(&self) -> Result<Sheet> {
        let zone = &self.zone;
        let more =
            if self.arms.is_empty() { &["owner"][..] } else { &["owner", "rate", "low", "high"] };
        let mut sheet = Writer::new(["section", "name"], more, [&self.totals, &self.previous])?;
        let mut row = |section: &str, name: &str, figures: Figures<'_>| {
            sheet.row([section, name], figures, &[])
        };
        row("total", "period", Figures::all(&self.totals))?;
        row("total", "previous period", Figures::all(&self.previous))?;
        row("total", "undetailed", Figures::clicks(self.undetailed_clicks, None))?;
        for point in &self.series {
            row(self.interval.name(), &local(point.start, zone), Figures::all(&point.totals))?;
        }
        for (dimension, entries) in &self.breakdowns.0 {
            for it in entries {
                row(dimension.name, &it.name, Figures::clicks(it.clicks, Some(&it.gains)))?;
            }
        }
        for it in &self.conversion_names {
            row("conversion", &it.name, Figures([None; 3], Some(&it.gains)))?;
        }
        for (day, hours) in WEEKDAYS.iter().zip(&self.weekday_hours) {
            for (hour, &clicks) in hours.iter().enumerate().filter(|it| *it.1 > 0) {
                row("weekday hour", &format!("{day} {hour:02}:00"), Figures::clicks(clicks, None))?;
            }
        }
        for arm in &self.arms {
            let section = if arm.winner { "winning arm" } else { "arm" };
            let [rate, low, high] = [arm.rate, arm.low, arm.high].map(|it| format!("{it:.4}"));
            let clicks = Figures::clicks(arm.clicks, None);
            sheet.row([section, &arm.url], clicks, &["", &rate, &low, &high])?;
            sheet.row(["arm converted", &arm.url], Figures::clicks(arm.converted, None), &[])?;
        }
        for link in &self.links {
            let owner = link.owner.as_deref().unwrap_or_default();
            sheet.row(
                ["link", &link.name],
                Figures::clicks(link.clicks, Some(&link.gains)),
                &[owner],
            )?;
            if link.undetailed_clicks > 0 {
                let clicks = Figures::clicks(link.undetailed_clicks, None);
                sheet.row(["link undetailed", &link.name], clicks, &[owner])?;
            }
        }
        sheet.finish(&self.about, self.from, self.to, zone)
    }
}

impl Comparison {
    /// A row for each point of each line.
    pub fn to_csv(&self) -> Result<Sheet> {
        let zone = &self.zone;
        let totals = self.lines.iter().map(|line| &line.totals);
        let mut sheet = Writer::new(["name", self.interval.name()], &[], totals)?;
        for line in &self.lines {
            for point in &line.series {
                sheet.row(
                    [&line.name, &local(point.start, zone)],
                    Figures::all(&point.totals),
                    &[],
                )?;
            }
            if line.undetailed_clicks > 0 {
                let clicks = Figures::clicks(line.undetailed_clicks, None);
                sheet.row([&line.name, "undetailed"], clicks, &[])?;
            }
        }
        let names = self.lines.iter().map(|line| line.code.as_deref().unwrap_or(&line.name));
        sheet.finish(&Vec::from_iter(names).join(" vs "), self.from, self.to, zone)
    }
}
