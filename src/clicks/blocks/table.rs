//! Clicks in memory, on their way into blocks: new ones, or those of blocks that are being rewritten.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashMap;

use super::{format::Field, unpack::Unpacked};
use crate::{
    Result,
    model::time::Time,
    store::{Block, SortKey, Stage},
};

/// What a click has besides its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub link: i64,
    /// A hash of the visitor and the link. Zero for a bot, and once the day is sealed.
    pub visitor: i64,
    pub at: Time,
    pub id: i64,
}

impl Row {
    pub fn key(&self, stage: Stage) -> SortKey {
        let visitor = if stage == Stage::Open { self.visitor } else { 0 };
        SortKey { link: self.link, visitor, at: self.at }
    }
}

#[derive(Debug, Default)]
pub struct Table {
    pub rows: Vec<Row>,
    pub(super) columns: BTreeMap<Field, Column>,
}

/// One field's values. Code zero is the empty text, which is no value.
#[derive(Debug)]
pub struct Column {
    pub(super) texts: Vec<Arc<str>>,
    by_text: HashMap<Arc<str>, u32>,
    /// Rows beyond its end have no value.
    codes: Vec<u32>,
}

impl Default for Column {
    fn default() -> Self {
        Self { texts: vec!["".into()], by_text: HashMap::default(), codes: Vec::new() }
    }
}

impl Column {
    pub fn code_for(&mut self, text: &str) -> u32 {
        if text.is_empty() {
            return 0;
        }
        self.by_text.get(text).copied().unwrap_or_else(|| {
            let (code, text) = (self.texts.len() as u32, Arc::<str>::from(text));
            self.texts.push(text.clone());
            self.by_text.insert(text, code);
            code
        })
    }

    pub(super) fn code(&self, row: usize) -> u32 {
        self.codes.get(row).copied().unwrap_or(0)
    }

    fn set(&mut self, row: usize, code: u32) {
        if self.codes.len() <= row {
            self.codes.resize(row + 1, 0);
        }
        self.codes[row] = code;
    }

    /// Gives the rows from `first` on these codes.
    pub fn fill(&mut self, first: usize, codes: impl Iterator<Item = u32>) {
        self.codes.resize(first, 0);
        self.codes.extend(codes);
    }
}

impl Table {
    /// Takes each block whole, and lets go of it before the next.
    pub fn of(blocks: Vec<Block>) -> Result<Self> {
        let size = blocks.iter().map(|block| block.head.size as usize).sum();
        let mut table = Self { rows: Vec::with_capacity(size), ..Self::default() };
        for block in blocks {
            let (block, first) = (Unpacked::new(&block)?, table.rows.len());
            for run in &block.runs {
                table.rows.extend(run.rows.clone().map(|row| Row {
                    link: run.link,
                    visitor: block.visitor(row),
                    at: block.at(row),
                    id: block.id(row),
                }));
            }
            for (codes, values) in block.fields() {
                let column = table.column(values.field);
                let texts = Vec::from_iter(values.texts.iter().map(|text| column.code_for(text)));
                let own = Vec::from_iter(values.positions.iter().map(|&at| texts[usize::from(at)]));
                column.codes.reserve_exact(size - column.codes.len());
                column.fill(first, codes.iter().map(|&code| own[usize::from(code)]));
            }
        }
        Ok(table)
    }

    pub fn column(&mut self, field: Field) -> &mut Column {
        self.columns.entry(field).or_default()
    }

    pub fn value(&self, field: Field, row: usize) -> &str {
        self.columns.get(&field).map_or("", |column| &column.texts[column.code(row) as usize])
    }

    pub fn set(&mut self, field: Field, row: usize, text: &str) {
        let column = self.column(field);
        let code = column.code_for(text);
        column.set(row, code);
    }

    /// Gives the row `to` the value that the row `from` has.
    pub fn copy(&mut self, field: Field, from: usize, to: usize) {
        let column = self.column(field);
        column.set(to, column.code(from));
    }

    /// Drops the rows whose place in `is_kept` says so.
    pub fn retain(&mut self, is_kept: &[bool]) {
        fn retain<T>(list: &mut Vec<T>, is_kept: &[bool]) {
            let mut is_kept = is_kept.iter();
            list.retain(|_| is_kept.next() == Some(&true));
        }
        retain(&mut self.rows, is_kept);
        self.columns.values_mut().for_each(|column| retain(&mut column.codes, is_kept));
    }

    /// The positions of the rows that are `wanted`, in the order of a stage.
    pub fn sorted(&self, stage: Stage, wanted: impl Fn(&Row) -> bool) -> Vec<u32> {
        let mut order = Vec::from_iter(0..self.rows.len() as u32);
        order.retain(|&row| wanted(&self.rows[row as usize]));
        // A stable sort, because it is quick on the sorted runs that it is mostly given.
        order.sort_by_key(|&row| self.rows[row as usize].key(stage));
        order
    }
}
