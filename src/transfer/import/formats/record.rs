//! What every format is read into.

use csv::StringRecord;

use crate::{
    Result,
    i18n::Message,
    model::text,
    transfer::import::sources::{Columns, Field},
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

    pub fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column).unwrap_or_default().trim();
        if self.escaped { text::from_spreadsheet_cell(cell) } else { cell }
    }
}

pub type Sink<'a> = &'a mut dyn FnMut(Record) -> Result<()>;
