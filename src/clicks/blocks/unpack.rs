//! Opens a block for reading, as deep as it was fetched. Whatever could lead astray is checked here.

use std::ops::Range;

use super::{
    format::{
        Counted, Field, PackedColumn, PackedField, QUARTER, QUARTERS_PER_SPAN, Times, damaged,
        decode, link_ids, span_of,
    },
    numbers::Wide,
    texts::Texts,
};
use crate::{
    Result,
    model::time::Time,
    store::{Block, BlockHead},
};

pub struct Unpacked<'a> {
    pub head: BlockHead,
    pub runs: Vec<Run>,
    pub span_start: Time,
    /// For each click, its quarter hour of the span.
    pub quarters: Vec<u16>,
    pub columns: Vec<UnpackedColumn>,
    visitors: Wide<'a>,
    milliseconds: Wide<'a>,
    ids: Wide<'a>,
}

/// The clicks of one link.
#[derive(Clone, Debug)]
pub struct Run {
    pub link: i64,
    pub rows: Range<usize>,
}

pub struct UnpackedColumn {
    /// For each click.
    pub codes: Vec<u16>,
    /// How many codes there are.
    pub distinct: usize,
    pub fields: Vec<FieldValues>,
}

pub struct FieldValues {
    pub field: Field,
    pub texts: Texts,
    /// For each code, a position in `texts`.
    pub positions: Vec<u16>,
}

impl FieldValues {
    pub fn of_code(&self, code: usize) -> &str {
        self.texts.get(self.positions[code].into())
    }
}

impl<'a> Unpacked<'a> {
    pub fn new(block: &'a Block) -> Result<Self> {
        let Block { head, parts } = block;
        let mut counted: Counted = decode(&parts.counted)?;
        counted.columns.extend(optional::<Vec<_>>(&parts.details)?.unwrap_or_default());
        let visitors: Option<Wide> = optional(&parts.visitors)?;
        let times = optional(&parts.times)?.map(|it: Times| (it.milliseconds, it.ids));
        let (size, (milliseconds, ids)) = (head.size as usize, times.unzip());
        let mut end = 0;
        let runs = Vec::from_iter(link_ids(counted.links).map(|(link, count)| {
            end += count as usize;
            Run { link, rows: end - count as usize..end }
        }));
        let wide = [&visitors, &milliseconds, &ids];
        if end != size || !wide.into_iter().flatten().all(|numbers| numbers.has(size)) {
            return Err(damaged());
        }

        let mut quarters = counted.quarter_steps.unpack(size).ok_or_else(damaged)?;
        let mut distance = 0_u16;
        for quarter in &mut quarters {
            distance = distance.wrapping_add(*quarter);
            *quarter = distance;
        }
        for quarter in &mut quarters {
            *quarter = counted.first_quarter.wrapping_add(*quarter & counted.quarter_mask);
        }
        let columns = counted.columns.into_iter().map(|column| unpack_column(column, size));
        let columns = columns.collect::<Option<_>>().ok_or_else(damaged)?;
        if !all_below(&quarters, QUARTERS_PER_SPAN) {
            return Err(damaged());
        }
        Ok(Self {
            head: *head,
            runs,
            span_start: span_of(head.first_at).start,
            quarters,
            columns,
            visitors: visitors.unwrap_or_default(),
            milliseconds: milliseconds.unwrap_or_default(),
            ids: ids.unwrap_or_default(),
        })
    }

    /// Only the start of the quarter hour, unless the times were fetched.
    pub fn at(&self, row: usize) -> Time {
        let quarter = i64::from(self.quarters[row]) * QUARTER;
        self.span_start.plus(quarter).plus(self.milliseconds.get(row).cast_signed())
    }

    /// Needs the times.
    pub fn id(&self, row: usize) -> i64 {
        self.head.first_click.wrapping_add_unsigned(self.ids.get(row))
    }

    pub fn visitor(&self, row: usize) -> i64 {
        self.visitors.get(row).cast_signed()
    }

    /// Each field in which some click has a value, with its column's codes.
    pub fn fields(&self) -> impl Iterator<Item = (&[u16], &FieldValues)> {
        let columns = self.columns.iter();
        columns.flat_map(|column| column.fields.iter().map(|values| (&column.codes[..], values)))
    }

    pub fn value(&self, field: Field, row: usize) -> Option<&str> {
        let (codes, values) = self.fields().find(|it| it.1.field == field)?;
        Some(values.of_code(codes[row].into())).filter(|text| !text.is_empty())
    }
}

fn optional<'a, Part: serde::Deserialize<'a>>(bytes: &'a Option<Vec<u8>>) -> Result<Option<Part>> {
    bytes.as_deref().map(decode).transpose()
}

fn unpack_column(column: PackedColumn<'_>, size: usize) -> Option<UnpackedColumn> {
    let (codes, distinct) = (column.codes.unpack(size)?, column.fields.first()?.positions.len());
    let unpack = |PackedField { field, texts, positions }| {
        let texts = texts.unpack()?;
        let is_sound = positions.len() == distinct && all_below(&positions, texts.count());
        is_sound.then_some(FieldValues { field, texts, positions })
    };
    let fields = column.fields.into_iter().map(unpack).collect::<Option<_>>()?;
    all_below(&codes, distinct).then_some(UnpackedColumn { codes, distinct, fields })
}

fn all_below(numbers: &[u16], limit: usize) -> bool {
    usize::from(numbers.iter().fold(0, |largest, &number| number.max(largest))) < limit
}
