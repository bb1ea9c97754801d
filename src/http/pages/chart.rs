//! The geometry of the charts. Templates draw them as SVG.

use jiff::tz::TimeZone;

use super::Page;
use crate::{model::time::Time, statistics::Interval};

/// The most labels under a chart. A phone shows every other one.
const TICKS: usize = 7;

/// The points of a polyline in a box of 100 by 24.
pub fn sparkline(counts: &[i64]) -> String {
    let top = counts.iter().copied().max().unwrap_or(0).max(1) as f64;
    let step = 100.0 / (counts.len().max(2) - 1) as f64;
    let point =
        |(at, &count)| format!("{:.1},{:.1}", at as f64 * step, 23.0 - 22.0 * count as f64 / top);
    counts.iter().enumerate().map(point).collect::<Vec<_>>().join(" ")
}

/// Lines over time, in a box that is one unit wide for each point, and 100 high.
pub struct Chart {
    /// The value at the top of the box: even, and a round number.
    pub top: i64,
    /// When each point starts, in full.
    pub labels: Vec<String>,
    pub ticks: Vec<Tick>,
    pub lines: Vec<Line>,
    /// How many points are drawn. The others are still to come.
    drawn: usize,
}

/// A label under the chart.
pub struct Tick {
    /// From the left, in percent.
    pub x: f64,
    pub text: String,
}

pub struct Line {
    pub name: String,
    /// Each point's value, and the same as people read it.
    pub points: Vec<(f64, String)>,
}

impl Line {
    pub fn text(&self, point: &usize) -> &str {
        &self.points[*point].1
    }

    pub fn of_counts(page: &Page, name: String, counts: impl Iterator<Item = i64>) -> Self {
        Self { name, points: counts.map(|count| (count as f64, page.number(count))).collect() }
    }
}

impl Chart {
    /// Each of `lines` has a point for each of `starts`.
    pub fn new(starts: &[Time], interval: Interval, zone: &TimeZone, lines: Vec<Line>) -> Self {
        let (long, short) = match interval {
            Interval::Hour => ("%Y-%m-%d %H:%M", "%H:%M"),
            Interval::Day => ("%Y-%m-%d", "%m-%d"),
            Interval::Week => ("%Y-%m-%d", "%Y-%m"),
            Interval::Month => ("%Y-%m", "%Y-%m"),
        };
        let label = |start: &Time, pattern| start.wall_clock(zone).strftime(pattern).to_string();
        let step = starts.len().div_ceil(TICKS).max(1);
        let tick = |(at, start): (usize, &Time)| Tick {
            x: (at as f64 + 0.5) * 100.0 / starts.len() as f64,
            text: label(start, short),
        };

        let values = || lines.iter().flat_map(|line| line.points.iter().map(|it| it.0).enumerate());
        let highest = values().map(|(_, value)| value.ceil() as i64).max().unwrap_or(0);
        let mut round = (0..18).flat_map(|power| [2, 4, 6, 8, 10].map(|it| it * 10_i64.pow(power)));
        let begun = starts.partition_point(|&start| start <= Time::now());
        Self {
            top: round.find(|&top| top >= highest).unwrap_or(highest),
            labels: starts.iter().map(|start| label(start, long)).collect(),
            ticks: starts.iter().enumerate().skip(step / 2).step_by(step).map(tick).collect(),
            drawn: values()
                .filter(|it| it.1 > 0.0)
                .map(|it| it.0 + 1)
                .fold(begun.max(1), usize::max),
            lines,
        }
    }

    /// The path through a line's points.
    pub fn stroke(&self, line: &Line) -> String {
        let corners = (0..self.drawn).map(|at| self.corner(line, at));
        format!("M{}", Vec::from_iter(corners).join("L"))
    }

    /// The path around what lies under a line.
    pub fn area(&self, line: &Line) -> String {
        format!("{}V100H.5z", self.stroke(line))
    }

    /// A path without length at a line's latest point, which a round pen makes a dot.
    pub fn dot(&self, line: &Line) -> String {
        format!("M{}h0", self.corner(line, self.drawn - 1))
    }

    fn corner(&self, line: &Line, at: usize) -> String {
        format!("{at}.5 {:.1}", 100.0 - 100.0 * line.points[at].0 / self.top as f64)
    }
}
