//! Reads CSV with any usual delimiter, and plain lists of URLs.

use std::io::Read;

use csv::{ByteRecord, StringRecord};

use super::{
    ImportFile,
    input::{Input, not_unicode},
    record::{Record, Sink},
    shape::{Shape, common_delimiter, filled, is_list, is_of_another_table, is_target, reader},
};
use crate::{
    Error, Result, msg,
    transfer::import::sources::{Columns, Field, Program},
};

pub(super) fn read(
    head: &str,
    input: Input<impl Read>,
    file: &ImportFile,
    sink: Sink,
) -> Result<()> {
    match Shape::of(head, &file.mapping) {
        Some(shape) if shape.layout.names().len() > 1 => {
            read_table(&shape, input, file.is_sheet, sink)
        }
        // A lone column is read by the line, because a URL may hold any delimiter.
        Some(shape) => read_list(shape.layout.names().first(), input, sink),
        None if head.trim().is_empty() => Err(Error::invalid("file", msg!("import-empty"))),
        None if is_list(head) => match common_delimiter(head) {
            Some(delimiter) => {
                let message =
                    msg!("import-header-needed", delimiter = delimiter.escape_ascii().to_string());
                Err(Error::invalid("file", message))
            }
            None => read_list(None, input, sink),
        },
        None => {
            // The header may be there, in an encoding that hides it.
            input.lines(|_, _| Ok(()))?;
            Err(Error::invalid("file", msg!("import-no-url-column")))
        }
    }
}

/// A sheet's cells cannot have slipped, and its rows are named by their numbers.
fn read_table(shape: &Shape, input: Input<impl Read>, is_sheet: bool, sink: Sink) -> Result<()> {
    let Shape { delimiter, header, layout } = shape;
    let (width, url) = (layout.names().len(), layout.column(Field::Url).unwrap_or(0));
    let escaped = matches!(layout.source, Program::Snowlink | Program::Dub);
    let (position, mut rows) = (input.position, reader(input, *delimiter));
    let mut bytes = ByteRecord::new();
    for number in 1.. {
        position.next_record();
        let read = rows.read_byte_record(&mut bytes);
        let line = if is_sheet { number as u64 } else { position.record_line() };
        if !read.map_err(|cause| position.failure(line, cause))? {
            break;
        }
        if position.has_ended() {
            return Err(Error::invalid("file", msg!("import-open-quote", line = line)));
        }
        let cells = StringRecord::from_byte_record(bytes).map_err(|_| not_unicode(line))?;
        if is_of_another_table(&cells, layout) {
            return Err(Error::invalid("file", msg!("import-several-tables", line = line)));
        }
        let trimmed = || cells.iter().map(str::trim);
        let has_target = cells.get(url).is_some_and(is_target);
        let is_above = number < *header;
        let is_title = !has_target
            && (is_above || *header == 0 && number == 1)
            && (cells.len() < width || filled(&cells) < 2);
        // Files that were joined repeat their header.
        if number != *header && !is_title && filled(&cells) > 0 && !trimmed().eq(layout.names()) {
            let fault = if is_above {
                Some(msg!("import-above-header"))
            } else if is_sheet {
                None
            } else if layout.source != Program::Snowlink && holds_rows(&cells, *delimiter, url) {
                Some(msg!("import-stray-quote"))
            } else if trimmed().skip(width).any(|cell| !cell.is_empty()) {
                Some(msg!("import-extra-cells"))
            } else {
                (cells.len() < width && position.ran_out()).then(|| msg!("import-cut-off"))
            };
            sink(Record { line, layout, cells: &cells, escaped, fault })?;
        }
        bytes = cells.into_byte_record();
    }
    Ok(())
}

/// Whether a cell of several lines has a target just where a row would, as after a stray quote.
fn holds_rows(cells: &StringRecord, delimiter: u8, url: usize) -> bool {
    let delimiter = char::from(delimiter);
    cells.iter().enumerate().filter(|(_, cell)| cell.contains(['\n', '\r'])).any(
        |(column, cell)| {
            cell.split(['\n', '\r']).enumerate().any(|(at, line)| {
                let place = if at == 0 { url.checked_sub(column) } else { Some(url) };
                let target = place.and_then(|place| line.split(delimiter).nth(place));
                line.contains(delimiter) && target.is_some_and(is_target)
            })
        },
    )
}

fn read_list(mut header: Option<&String>, input: Input<impl Read>, sink: Sink) -> Result<()> {
    let (layout, mut cells) = (Columns::list(), StringRecord::new());
    let has_header = header.is_some();
    input.lines(|line, text| {
        let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        let text = quoted.map_or(text.into(), |text| text.replace("\"\"", "\""));
        if header.is_some() && !is_target(&text) {
            header.take_if(|name| **name == text.trim());
            return Ok(());
        }
        if text.is_empty() || text.starts_with('#') {
            return Ok(());
        }
        cells.clear();
        cells.push_field(&text);
        let has_columns = !has_header && text.contains(char::is_whitespace);
        let fault = has_columns.then(|| msg!("import-not-one-url"));
        sink(Record { line, layout: &layout, cells: &cells, escaped: false, fault })
    })
}
