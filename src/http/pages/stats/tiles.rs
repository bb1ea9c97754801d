//! The headline figures. Most also choose what the chart shows.

use super::{board::Board, metric::Metric};
use crate::{
    model::click::dimension::{CHANNEL, Channel},
    statistics::Preset,
};

pub struct Tile {
    /// The message that is its title.
    pub title: &'static str,
    /// One for each currency, if it is the revenue.
    pub figures: Vec<String>,
    pub change: Option<Change>,
    pub remark: Option<String>,
    pub href: Option<String>,
    pub is_current: bool,
}

/// How a figure compares with the period before.
pub struct Change {
    pub text: String,
    /// The class that colours it.
    pub verdict: &'static str,
}

impl Board<'_> {
    pub fn tiles(&self) -> Vec<Tile> {
        let (page, totals) = (self.page, &self.stats.totals);
        let mut tiles = vec![self.clicks_tile(), self.tile(Metric::Visitors)];
        if self.has_conversions() {
            let rate = page.share(totals.gains.conversions, totals.clicks);
            let remark = (totals.clicks > 0).then(|| page.t_with("of-clicks", rate));
            tiles.push(Tile { remark, ..self.tile(Metric::Conversions) });
        }
        if !totals.gains.revenue.is_empty() {
            tiles.push(Tile { figures: page.revenue(&totals.gains), ..self.tile(Metric::Revenue) });
        }
        let scans = Tile {
            title: "qr-scans",
            figures: vec![page.number(self.stats.qr_clicks)],
            change: None,
            remark: None,
            href: (!self.is_public()).then(|| self.controls.with(CHANNEL.name, Channel::Qr.name())),
            is_current: false,
        };
        tiles.extend([scans, self.tile(Metric::Bots)]);
        tiles
    }

    /// Clicks without a time belong to all time, and to no shorter range.
    fn clicks_tile(&self) -> Tile {
        let (page, undetailed, mut tile) =
            (self.page, self.stats.undetailed_clicks, self.tile(Metric::Clicks));
        if undetailed > 0 && self.controls.is_at(&Preset::All) {
            tile.figures = vec![page.number(self.stats.totals.clicks + undetailed)];
            tile.remark = Some(page.t_with("undetailed-included", page.number(undetailed)));
        } else if undetailed > 0 {
            tile.remark = Some(page.t_with("undetailed-apart", page.number(undetailed)));
        }
        tile
    }

    fn tile(&self, metric: Metric) -> Tile {
        let stats = self.stats;
        // Sums in several currencies have no one change.
        let only_currency = match stats.totals.gains.revenue[..] {
            [money] => Some(money.currency),
            _ => None,
        };
        let [now, before] = [&stats.totals, &stats.previous].map(|it| metric.of(it, only_currency));
        let change = (before > 0).then(|| {
            let percent = ((now - before) as f64 * 100.0 / before as f64).round() as i64;
            let (sign, verdict) = match percent {
                ..0 => ("−", "worse"),
                0 => ("±", ""),
                1.. => ("+", "better"),
            };
            let text = format!("{sign}{}%", self.page.number(percent.abs()));
            // More bots are neither good news nor bad.
            Change { text, verdict: if metric == Metric::Bots { "" } else { verdict } }
        });
        Tile {
            title: metric.name(),
            figures: vec![self.page.number(now)],
            change,
            remark: None,
            href: Some(self.controls.with("metric", metric.name())),
            is_current: self.metric() == metric,
        }
    }
}
