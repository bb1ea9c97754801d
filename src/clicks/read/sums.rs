//! A tally of some sealed blocks, as it is stored beside them. It is only ever a short cut: without it,
//! the same figures come from the blocks.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{selection::Selection, tally::Tally};
use crate::{
    Error, Result,
    clicks::blocks::{Field, Limits, QUARTER, decode, encode, link_ids, link_steps},
    model::{click::filter::ClickFilter, time::Time},
    store::{Block, SumsParts},
};

/// No more blocks are added to sums whose values take this much memory.
const MAX_VALUE_BYTES: usize = 512 << 10;

/// The start of a span, and its quarter hours that have clicks: the position of each, and its other
/// clicks, first visits and bots.
type Timeline = (i64, Vec<(u16, [u32; 3])>);

#[derive(Serialize, Deserialize)]
struct Breakdowns<'a> {
    /// See [`link_steps`].
    links: Vec<(u64, u32)>,
    #[serde(borrow)]
    values: Vec<(Field, Vec<(&'a str, u32)>)>,
}

impl Tally {
    /// Counts every click of a block.
    pub fn add_whole(&mut self, block: &Block) -> Result<()> {
        let always =
            ClickFilter { times: Time(i64::MIN)..Time(i64::MAX), ..ClickFilter::default() };
        self.add_block(block, &Selection::default(), &always)
    }

    /// Whether its sums would be as large as one row should get.
    pub fn fills_sums(&self, limits: Limits) -> bool {
        self.breakdowns.as_ref().is_some_and(|it| {
            it.links.counts.len() as i64 >= limits.clicks
                || it.values.values().map(|values| values.bytes).sum::<usize>() >= MAX_VALUE_BYTES
        })
    }

    pub fn into_sums(self) -> SumsParts {
        let timelines = self.spans.iter().map(|(start, quarters)| {
            let counts = quarters.iter().map(|&[_, other, first, bots]| [other, first, bots]);
            (start.0, (0..).zip(counts).filter(|it| it.1 != [0; 3]).collect())
        });
        let timelines: Vec<Timeline> = timelines.collect();
        let breakdowns = self.breakdowns.map(|it| {
            let links = it.links.counts.iter().map(|&(id, clicks)| (id, clicks as u32));
            let values = it.values.iter().map(|(&field, values)| {
                (field, values.counts.iter().map(|(text, &n)| (&**text, n as u32)).collect())
            });
            encode(&Breakdowns { links: link_steps(links), values: values.collect() })
        });
        SumsParts { timeline: encode(&timelines), breakdowns }
    }

    /// Adds the quarter hours of `sums` that reach into `times`, and all of its breakdowns.
    pub fn add_sums(&mut self, sums: &SumsParts, times: &Range<Time>) -> Result<()> {
        for (start, quarters) in decode::<Vec<Timeline>>(&sums.timeline)? {
            let span = self.span(Time(start));
            for (position, counts) in quarters {
                let at = Time(start).plus(i64::from(position) * QUARTER);
                let own = span.get_mut(usize::from(position));
                let own = own.ok_or_else(|| Error::internal("sums of clicks are damaged"))?;
                if times.start < at.plus(QUARTER) && at < times.end {
                    own[1..].iter_mut().zip(counts).for_each(|(own, count)| *own += count);
                }
            }
        }
        if let Some((own, bytes)) = self.breakdowns.as_mut().zip(sums.breakdowns.as_ref()) {
            let Breakdowns { links, values } = decode(bytes)?;
            own.links.add(link_ids(links).map(|(link, clicks)| (link, clicks.into())));
            for (field, counts) in values {
                let own = own.values.entry(field).or_default();
                counts.into_iter().for_each(|(text, clicks)| own.add(text, clicks.into()));
            }
        }
        Ok(())
    }
}
