//! Counts the clicks in blocks, every way at once.

use std::collections::BTreeMap;

use super::{
    counts::Quarter,
    matching::{Matches, class, stretches},
    ranking::{LinkCounts, ValueCounts},
    selection::Selection,
};
use crate::{
    Result,
    clicks::blocks::{Field, KIND, QUARTER, QUARTERS_PER_SPAN, Run, Unpacked, span_of},
    model::{click::filter::ClickFilter, time::Time},
    store::Block,
};

/// For each quarter hour of a span, its clicks by [`class`].
pub type SpanCounts = Box<[[u32; 4]; QUARTERS_PER_SPAN]>;

#[derive(Debug, Default)]
pub struct Tally {
    /// By their starts.
    pub spans: BTreeMap<Time, SpanCounts>,
    /// `None` if only the timeline is wanted.
    pub breakdowns: Option<BreakdownTally>,
}

/// Only people are counted here.
#[derive(Debug, Default)]
pub struct BreakdownTally {
    pub values: BTreeMap<Field, ValueCounts>,
    pub links: LinkCounts,
}

impl Tally {
    pub fn with_breakdowns() -> Self {
        Self { breakdowns: Some(BreakdownTally::default()), ..Self::default() }
    }

    pub fn span(&mut self, start: Time) -> &mut SpanCounts {
        self.spans.entry(start).or_insert_with(|| Box::new([[0; 4]; _]))
    }

    pub fn add_block(
        &mut self,
        block: &Block,
        selection: &Selection,
        filter: &ClickFilter,
    ) -> Result<()> {
        let block = Unpacked::new(block)?;
        let Matches { runs, classes } = Matches::find(&block, selection, filter);

        if runs.is_empty() {
            return Ok(());
        }

        // Each position is written, and kept by stepping past it only if it is a person's click.
        let (quarters, size) = (&mut **self.span(block.span_start), classes.len());
        let (mut rows, mut people_before, mut people) = (vec![0; size + 1], vec![0; size + 1], 0);
        for stretch in stretches(&runs) {
            let clicks = classes[stretch.clone()].iter().zip(&block.quarters[stretch.clone()]);
            let places = stretch.clone().zip(&mut people_before[stretch.clone()]);
            for ((row, before), (&class, &quarter)) in places.zip(clicks) {
                quarters[usize::from(quarter)][usize::from(class & 3)] += 1;
                (*before, rows[people]) = (people as u16, row as u16);
                people += usize::from(class == class::OTHER || class == class::FIRST);
            }
            people_before[stretch.end] = people as u16;
        }
        if let Some(breakdowns) = self.breakdowns.as_mut().filter(|_| people > 0) {
            let of = |run: &Run| people_before[run.rows.end] - people_before[run.rows.start];
            let by_link = runs.iter().map(|run| (run.link, i64::from(of(run))));
            breakdowns.links.add(by_link.filter(|it| it.1 > 0));
            breakdowns.add_values(&block, &rows[..people]);
        }
        Ok(())
    }

    /// Takes in the tally of a few more blocks or sums.
    pub fn absorb(&mut self, other: Self) {
        for (start, quarters) in other.spans {
            let own = self.span(start).as_flattened_mut().iter_mut();
            own.zip(quarters.as_flattened()).for_each(|(own, count)| *own += count);
        }
        if let Some((own, other)) = self.breakdowns.as_mut().zip(other.breakdowns) {
            own.links.add(other.links.counts.into_iter());
            for (field, values) in other.values {
                own.values.entry(field).or_default().absorb(values);
            }
        }
    }

    /// Moves a click that was counted as any other to the first visits.
    pub fn mark_first(&mut self, at: Time) {
        let start = span_of(at).start;
        let quarter = &mut self.span(start)[((at.0 - start.0) / QUARTER) as usize];
        quarter[usize::from(class::OTHER)] -= 1;
        quarter[usize::from(class::FIRST)] += 1;
    }

    /// The quarter hours that have clicks, in order.
    pub fn quarters(&self) -> Vec<Quarter> {
        let quarters = self.spans.iter().flat_map(|(start, quarters)| {
            quarters.iter().zip(0..).map(|(&[_, other, first, bots], position)| Quarter {
                start: start.plus(position * QUARTER),
                clicks: i64::from(other) + i64::from(first),
                visitors: first.into(),
                bot_clicks: bots.into(),
            })
        });
        quarters.filter(|quarter| quarter.clicks + quarter.bot_clicks > 0).collect()
    }
}

impl BreakdownTally {
    fn add_values(&mut self, block: &Unpacked<'_>, rows: &[u16]) {
        for column in &block.columns {
            let by_code = count_codes(&column.codes, column.distinct, rows);
            for values in column.fields.iter().filter(|values| values.field != KIND) {
                let mut by_text = vec![0; values.texts.count()];
                for (&position, &clicks) in values.positions.iter().zip(&by_code) {
                    by_text[usize::from(position)] += i64::from(clicks);
                }
                let counts = self.values.entry(values.field).or_default();
                for (position, &clicks) in by_text.iter().enumerate().filter(|it| *it.1 > 0) {
                    match values.texts.get(position) {
                        "" => {}
                        text => counts.add(text, clicks),
                    }
                }
            }
        }
    }
}

/// How many of the rows have each code.
fn count_codes(codes: &[u16], distinct: usize, rows: &[u16]) -> Vec<u32> {
    // Neighbours raise different counters, so that a common code does not wait for its own last count.
    const LANES: usize = 4;
    let mut counts = vec![[0_u32; LANES]; distinct];
    let (groups, rest) = rows.as_chunks::<LANES>();
    let mut count = |rows: &[u16]| {
        for (lane, &row) in rows.iter().enumerate() {
            counts[usize::from(codes[usize::from(row)])][lane] += 1;
        }
    };
    groups.iter().for_each(|rows| count(rows));
    count(rest);
    counts.iter().map(|lanes| lanes.iter().sum()).collect()
}
