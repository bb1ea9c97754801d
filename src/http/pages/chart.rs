//! The geometry of the charts. Templates draw them as SVG.

use super::Page;
use crate::statistics::{Interval, Point};

/// The points of a polyline in a box of 100 by 24.
pub fn sparkline(counts: &[i64]) -> String {
    let top = counts.iter().copied().max().unwrap_or(0).max(1) as f64;
    let step = 100.0 / (counts.len().max(2) - 1) as f64;
    let point =
        |(at, &count)| format!("{:.1},{:.1}", at as f64 * step, 23.0 - 22.0 * count as f64 / top);
    counts.iter().enumerate().map(point).collect::<Vec<_>>().join(" ")
}

/// A bar chart in a box that is one unit wide for each bar, and 100 high.
pub struct Chart {
    /// The count at the top of the box: even, and a round number.
    pub top: i64,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub label: String,
    pub point: Point,
}

impl Chart {
    pub fn new(series: &[Point], interval: Interval, page: &Page) -> Self {
        let highest = series.iter().map(|point| point.totals.clicks).max().unwrap_or(0);
        let round = (0..18).flat_map(|power| [2, 4, 6, 8, 10].map(|it| it * 10_i64.pow(power)));
        let pattern = match interval {
            Interval::Hour => "%m-%d %H:%M",
            Interval::Day | Interval::Week => "%Y-%m-%d",
            Interval::Month => "%Y-%m",
        };
        let bar = |&point: &Point| Bar {
            label: point.start.wall_clock(&page.zone).strftime(pattern).to_string(),
            point,
        };
        Self {
            top: round.into_iter().find(|&top| top >= highest).unwrap_or(highest),
            bars: series.iter().map(bar).collect(),
        }
    }

    /// The path of one bar that stands at `position` and shows `count`.
    pub fn shape(&self, position: usize, count: i64) -> String {
        // A single click stays visible beside a million.
        let height =
            (100.0 * count as f64 / self.top as f64).max(if count > 0 { 0.8 } else { 0.0 });
        format!("M{position}.12 100v-{height:.2}h.76V100z")
    }

    /// The labels under the start, the middle and the end.
    pub fn axis(&self) -> Vec<&str> {
        let last = self.bars.len().saturating_sub(1);
        let mut positions = vec![0, last / 2, last];
        positions.dedup();
        positions.into_iter().filter_map(|at| Some(&*self.bars.get(at)?.label)).collect()
    }
}
