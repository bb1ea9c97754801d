//! Turns a file's bytes into records, whatever its format.

use std::{
    cell::Cell,
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
};

use csv::StringRecord;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{
    json,
    layout::{Field, Layout},
    table,
};
use crate::{Error, Result, i18n::Message, msg};

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 128 << 10;

/// Twice what a link with the most rules and the longest targets takes.
const MAX_RECORD_BYTES: usize = 8 << 20;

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
        let is_escape = |rest: &&str| self.escaped && rest.starts_with(['=', '+', '-', '@', '\'']);
        cell.strip_prefix('\'').filter(is_escape).unwrap_or(cell)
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

    let line_end = if start.contains('\r') && !start.contains('\n') { b'\r' } else { b'\n' };
    let all = head.as_slice().chain(text);
    let meter = Meter::default();
    let input = Input {
        reader: BufReader::new(Metered { inner: all, meter: &meter, line_end }),
        meter: &meter,
        line_end,
    };
    if json::is_json(&start) {
        json::read(&start, input, sink)
    } else {
        table::read(&start, input, sink)
    }
}

/// A file's text, as UTF-8 that has not been checked.
pub(super) struct Input<'a, R> {
    pub reader: R,
    pub meter: &'a Meter,
    pub line_end: u8,
}

impl<R: BufRead> Input<'_, R> {
    /// Calls `each` with the number and the trimmed text of every line that is not blank.
    pub fn lines(mut self, mut each: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        for line in 1.. {
            bytes.clear();
            self.meter.next_record();
            let read = self.reader.read_until(self.line_end, &mut bytes);
            if read.map_err(|cause| self.meter.failure(line, cause))? == 0 {
                break;
            }
            let text = str::from_utf8(&bytes).map_err(|_| not_unicode(line))?;
            let text = text.trim_start_matches('\u{feff}').trim();
            if !text.is_empty() {
                each(line, text)?;
            }
        }
        Ok(())
    }
}

/// Keeps one record, such as a cell whose quote is never closed, from filling the memory.
#[derive(Default)]
pub(super) struct Meter {
    bytes: Cell<usize>,
    ran_out: Cell<bool>,
    ended: Cell<bool>,
}

impl Meter {
    pub fn next_record(&self) {
        self.bytes.set(0);
    }

    /// Whether the last record had no line end of its own.
    pub fn ran_out(&self) -> bool {
        self.ran_out.get()
    }

    pub fn has_ended(&self) -> bool {
        self.ended.get()
    }

    /// Explains why the record at `line` could not be read.
    pub fn failure(&self, line: u64, cause: impl Into<io::Error>) -> Error {
        if self.bytes.get() <= MAX_RECORD_BYTES {
            return cause.into().into();
        }
        let message = msg!("import-row-too-long", line = line, max = MAX_RECORD_BYTES >> 20);
        Error::invalid("file", message)
    }
}

struct Metered<'a, R> {
    inner: R,
    meter: &'a Meter,
    line_end: u8,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.meter.bytes.get() > MAX_RECORD_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut count = self.inner.read(buffer)?;
        // With a last line end, only a record with an open quote reads up to the end of the input.
        if count == 0 && !self.meter.ran_out.replace(true) {
            count = [self.line_end].as_slice().read(buffer)?;
        }
        self.meter.bytes.update(|bytes| bytes + count);
        self.meter.ended.set(count == 0);
        Ok(count)
    }
}

pub(super) fn not_unicode(line: u64) -> Error {
    Error::invalid("encoding", msg!("import-not-unicode", line = line))
}
