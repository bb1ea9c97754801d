//! Counts the clicks in blocks, every way at once.

use std::collections::BTreeMap;

use super::{
    counts::Quarter,
    matching::{Matches, class},
    ranking::{LinkCounts, ValueCounts},
    selection::Selection,
};
use crate::{
    Result,
    clicks::blocks::{Field, KIND, QUARTER, QUARTERS_PER_SPAN, Unpacked, span_of},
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

        // Each position is written, and kept by stepping past it only if its click is wanted.
        let (mut rows, mut wanted) = (vec![0_u16; classes.len() + 1], 0);
        for run in &runs {
            let (before, mut bots) = (wanted, 0);
            for (row, &class) in run.rows.clone().zip(&classes[run.rows.clone()]) {
                rows[wanted] = row as u16;
                wanted += usize::from(class != class::UNWANTED);
                bots += usize::from(class == class::BOT);
            }
            if let Some(breakdowns) = &mut self.breakdowns
                && wanted - before > bots
            {
                breakdowns.links.add(run.link, (wanted - before - bots) as i64);
            }
        }
        if wanted == 0 {
            return Ok(());
        }

        let (quarters, mut people) = (self.span(block.span_start), 0);
        for position in 0..wanted {
            let row = rows[position];
            let class = classes[usize::from(row)];
            quarters[usize::from(block.quarters[usize::from(row)])][usize::from(class & 3)] += 1;
            rows[people] = row;
            people += usize::from(class != class::BOT);
        }
        if let Some(breakdowns) = &mut self.breakdowns {
            breakdowns.add_values(&block, &rows[..people]);
        }
        Ok(())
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
            let mut by_code = vec![0_u32; column.distinct];
            for &row in rows {
                by_code[usize::from(column.codes[usize::from(row)])] += 1;
            }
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
