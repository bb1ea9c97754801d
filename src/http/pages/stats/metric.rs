//! The figures that a chart can show.

use crate::{
    http::pages::{Page, chart::Line},
    model::{money::Currency, named::named_enum},
    statistics::{Point, Totals},
};

named_enum! {
    /// Its name is also the message that is its title.
    #[derive(Default)]
    Metric {
        #[default]
        Clicks = "clicks",
        Visitors = "visitors",
        Conversions = "conversions",
        Revenue = "revenue",
        Bots = "bots",
    }
}

impl Metric {
    /// Revenue is in minor units of `currency`, and nothing without one.
    pub fn of(self, totals: &Totals, currency: Option<Currency>) -> i64 {
        match self {
            Self::Clicks => totals.clicks,
            Self::Visitors => totals.visitors,
            Self::Conversions => totals.gains.conversions,
            Self::Revenue => currency.map_or(0, |it| totals.gains.in_currency(it).amount),
            Self::Bots => totals.bot_clicks,
        }
    }

    pub fn line(
        self,
        page: &Page,
        name: String,
        series: &[Point],
        currency: Option<Currency>,
    ) -> Line {
        let Some(currency) = currency.filter(|_| self == Self::Revenue) else {
            return Line::of_counts(page, name, series.iter().map(|it| self.of(&it.totals, None)));
        };
        let amounts = series.iter().map(|point| point.totals.gains.in_currency(currency));
        let points = amounts.map(|it| (it.amount as f64 / currency.unit() as f64, page.money(&it)));
        Line { name, points: points.collect() }
    }
}
