//! Finds the clicks of a block that a filter wants. A value is compared once for each entry of a
//! dictionary, and the loops over clicks have no branch that could be guessed wrong.

use std::ops::Range;

use super::selection::Selection;
use crate::{
    clicks::blocks::{BOT, FIRST, KIND, QUARTER, Run, Unpacked, quarter_start},
    model::{click::filter::ClickFilter, time::Time},
    store::{BlockHead, Depth},
};

/// What a click counts as. These are combined with `&`, under which a bot's class changes nothing.
pub mod class {
    pub const UNWANTED: u8 = 0;
    /// A person's click that is not known to be a first visit.
    pub const OTHER: u8 = 1;
    pub const FIRST: u8 = 2;
    pub const BOT: u8 = 3;
}

pub struct Matches {
    /// The runs of the selected links.
    pub runs: Vec<Run>,
    /// For each click in those runs, one of [`class`].
    pub classes: Vec<u8>,
}

impl Matches {
    pub fn find(block: &Unpacked<'_>, selection: &Selection, filter: &ClickFilter) -> Self {
        const ANY: u8 = class::BOT;
        let runs = selection.among(&block.runs);
        let has = |field| block.fields().any(|(_, values)| values.field == field);
        let mut classes = vec![if has(KIND) { ANY } else { class::OTHER }; block.quarters.len()];
        let stretches = stretches(&runs);
        if filter.values.iter().any(|(it, value)| !value.is_empty() && !has(it.field())) {
            classes.fill(class::UNWANTED);
        }

        for column in &block.columns {
            let mut by_code = vec![ANY; column.distinct];
            for values in &column.fields {
                let mut narrow = |class_of: &dyn Fn(&str) -> u8| {
                    let codes = (0..).zip(&mut by_code);
                    codes.for_each(|(code, class)| *class &= class_of(values.of_code(code)));
                };
                if values.field == KIND {
                    narrow(&|kind| match kind {
                        BOT if filter.without_bots => class::UNWANTED,
                        BOT => class::BOT,
                        FIRST => class::FIRST,
                        _ => class::OTHER,
                    });
                }
                for (dimension, wanted) in &filter.values {
                    if dimension.field() == values.field {
                        narrow(&|text| ANY * u8::from(dimension.value(text) == wanted));
                    }
                }
            }
            if by_code.iter().any(|&class| class != ANY) {
                for rows in &stretches {
                    let clicks = classes[rows.clone()].iter_mut().zip(&column.codes[rows.clone()]);
                    clicks.for_each(|(class, &code)| *class &= by_code[usize::from(code)]);
                }
            }
        }

        if !is_within(&filter.times, block.head.first_at, block.head.last_at) {
            for rows in stretches {
                cut_to(&filter.times, block, rows, &mut classes);
            }
        }
        Self { runs, classes }
    }

    /// The link, the position and the class of each click that is wanted.
    pub fn clicks(&self) -> impl Iterator<Item = (i64, usize, u8)> {
        let rows = self.runs.iter().flat_map(|run| run.rows.clone().map(|row| (run.link, row)));
        rows.map(|(link, row)| (link, row, self.classes[row])).filter(|it| it.2 != class::UNWANTED)
    }
}

/// Only in the quarter hours at the two ends can the exact time matter.
fn cut_to(times: &Range<Time>, block: &Unpacked<'_>, rows: Range<usize>, classes: &mut [u8]) {
    let quarter = |time: Time| time.0.saturating_sub(block.span_start.0).div_euclid(QUARTER);
    let (first, last) = (quarter(times.start), quarter(times.end));
    let clicks = classes[rows.clone()].iter_mut().zip(&block.quarters[rows.clone()]);
    for (row, (class, &own)) in rows.zip(clicks) {
        let own = i64::from(own);
        *class *= u8::from(match own == first || own == last {
            true => times.contains(&block.at(row)),
            false => (first < own) & (own < last),
        });
    }
}

/// The rows of the runs, with neighbours joined.
pub fn stretches(runs: &[Run]) -> Vec<Range<usize>> {
    let joined = runs.chunk_by(|a, b| a.rows.end == b.rows.start);
    joined.map(|runs| runs[0].rows.start..runs[runs.len() - 1].rows.end).collect()
}

pub fn is_within(times: &Range<Time>, first: Time, last: Time) -> bool {
    times.start <= first && last < times.end
}

/// Whether `times` starts or ends within a quarter hour that may have some of the clicks from `first`
/// to `last`.
pub fn cuts_a_quarter(times: &Range<Time>, first: Time, last: Time) -> bool {
    let cuts = |time| time != quarter_start(time) && (quarter_start(first)..=last).contains(&time);
    cuts(times.start) || cuts(times.end)
}

/// How much of these blocks must be read to tell which clicks lie within `times`.
pub fn depth_for(times: &Range<Time>, heads: &[BlockHead]) -> Depth {
    let is_cut = heads.iter().any(|head| cuts_a_quarter(times, head.first_at, head.last_at));
    if is_cut { Depth::Times } else { Depth::Counted }
}
