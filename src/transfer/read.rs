//! Turns a file's bytes into records, whatever its format.

use std::{
    fs::File,
    io::{BufReader, Read, Seek},
};

use csv::StringRecord;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{
    input::{Input, Place},
    json,
    layout::{Field, Layout},
    table,
};
use crate::{Error, Result, i18n::Message, model::text, msg};

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 128 << 10;

/// One row of a table, line of a list or JSON object.
pub(super) struct Record<'a> {
    pub line: u64,
    pub layout: &'a Layout,
    pub cells: &'a StringRecord,
    /// Whether a cell's leading apostrophe only keeps a spreadsheet from running it.
    pub escaped: bool,
    /// Why the cells cannot be trusted.
    pub fault: Option<Message>,
}

impl Record<'_> {
    /// A field's text; empty if the file lacks it.
    pub fn get(&self, field: Field) -> &str {
        let cell = self.layout.column(field).and_then(|column| self.cells.get(column));
        let cell = cell.unwrap_or_default().trim();
        if self.escaped { text::from_spreadsheet_cell(cell) } else { cell }
    }
}

pub(super) type Sink<'a> = &'a mut dyn FnMut(Record) -> Result<()>;

/// Gives `sink` each record, from the start of the file. This blocks.
pub(super) fn read(mut file: &File, encoding: Option<&'static Encoding>, sink: Sink) -> Result<()> {
    file.rewind()?;
    let mut text = DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(encoding.is_none())
        .build(file);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let start = String::from_utf8_lossy(&head);
    if head.iter().take(64).any(|&byte| byte == 0) {
        return Err(Error::invalid("file", msg!("import-not-text")));
    }

    let place = &Place::default();
    let input = Input { text: BufReader::new(head.as_slice().chain(text)), place };
    if json::is_json(&start) {
        json::read(&start, input, sink)
    } else {
        table::read(&start, input, sink)
    }
}
