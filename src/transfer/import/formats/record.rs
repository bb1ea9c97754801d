//! What every format is read into.

use csv::StringRecord;

use super::shape::is_target;
use crate::{
    Result,
    i18n::Message,
    model::text,
    transfer::import::sources::{Columns, Field, plain},
};

/// One row of a table, line of a list or JSON object.
pub struct Record<'a> {
    pub line: u64,
    pub layout: &'a Columns,
    pub cells: &'a StringRecord,
    /// Whether a cell's leading apostrophe only keeps a spreadsheet from running it.
    pub escaped: bool,
    /// Why the cells cannot be trusted.
    pub fault: Option<Message>,
}

impl Record<'_> {
    /// A field's text; empty if the file lacks it.
    pub fn get(&self, field: Field) -> &str {
        self.layout.column(field).map_or("", |column| self.cell(column))
    }

    /// Whether it is the row of sums that spreadsheets and reports end in.
    pub fn is_totals(&self) -> bool {
        const WORDS: [&str; 10] = [
            "total",
            "totals",
            "grandtotal",
            "subtotal",
            "sum",
            "summe",
            "gesamt",
            "totale",
            "合计",
            "总计",
        ];
        let first = || self.cells.iter().find(|cell| !cell.trim().is_empty());
        !self.layout.is_log
            && !is_target(self.get(Field::Url))
            && first().is_some_and(|cell| WORDS.contains(&&*plain(cell)))
    }

    pub fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column).unwrap_or_default().trim();
        if self.escaped { text::from_spreadsheet_cell(cell) } else { cell }
    }
}

pub type Sink<'a> = &'a mut dyn FnMut(Record) -> Result<()>;
