//! Reads CSV with any usual delimiter, and plain lists of URLs.

use std::{
    cmp::Reverse,
    io::{BufRead, Read},
};

use csv::{ByteRecord, ReaderBuilder, StringRecord, Terminator};

use super::{
    layout::{Field, Layout, Source},
    read::{Input, Record, Sink, not_unicode},
};
use crate::{Error, Result, msg};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// How many rows may stand above the header.
const MAX_PREAMBLE: usize = 30;

/// The columns of YOURLS's table, which database tools dump without a header.
const YOURLS_COLUMNS: [&str; 6] = ["keyword", "url", "title", "timestamp", "ip", "clicks"];

struct Shape {
    delimiter: u8,
    /// How many records come before the first link.
    skip: usize,
    layout: Layout,
}

pub(super) fn read(head: &str, input: Input<impl BufRead>, sink: Sink) -> Result<()> {
    let shapes = DELIMITERS.iter().filter_map(|&delimiter| {
        let rows = reader(head.as_bytes(), delimiter, input.line_end).into_records();
        let rows: Vec<_> = rows.flatten().take(MAX_PREAMBLE + 2).collect();
        let (skip, layout) = by_header(&rows).or_else(|| by_content(&rows))?;
        Some(Shape { delimiter, skip, layout })
    });
    let best =
        shapes.min_by_key(|it| Reverse((it.layout.known_columns(), it.layout.names().len())));
    match best {
        Some(shape) if shape.layout.names().len() > 1 => read_table(&shape, input, sink),
        // A lone column is read by the line, because a URL may hold any delimiter.
        Some(shape) => read_list(shape.layout.names().first(), input, sink),
        None if head.trim().is_empty() => Err(Error::invalid("file", msg!("import-empty"))),
        None if is_list(head) => read_list(None, input, sink),
        None => {
            // The header may be there, in an encoding that hides it.
            input.lines(|_, _| Ok(()))?;
            Err(Error::invalid("file", msg!("import-no-url-column")))
        }
    }
}

/// Ends records at one byte only, since the library miscounts lines that end in two.
fn reader<R: Read>(input: R, delimiter: u8, line_end: u8) -> csv::Reader<R> {
    ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .terminator(Terminator::Any(line_end))
        .from_reader(input)
}

/// The row that names the most columns, among them the target's.
fn by_header(rows: &[StringRecord]) -> Option<(usize, Layout)> {
    let headers = (1..).zip(rows).filter(|(_, row)| !row.iter().any(is_url));
    let layouts = headers.map(|(skip, row)| (skip, Layout::of(row)));
    layouts
        .filter(|(_, layout)| layout.column(Field::Url).is_some())
        .min_by_key(|(_, layout)| Reverse((layout.known_columns(), layout.names().len())))
}

/// A table whose target column has no name that we know, but is the only one with URLs.
fn by_content(rows: &[StringRecord]) -> Option<(usize, Layout)> {
    let first = rows.iter().position(|row| row.iter().any(is_url))?;
    let row = &rows[first];
    if row.len() == YOURLS_COLUMNS.len()
        && is_url(&row[1])
        && row[4].parse::<std::net::IpAddr>().is_ok()
    {
        return Some((first, Layout::of(YOURLS_COLUMNS)));
    }
    let header = rows[..first].last().filter(|it| it.len() == row.len() && it.len() > 1)?;
    let layout = Layout::of(header);
    let urls: Vec<_> = (0..row.len()).filter(|&at| is_url(&row[at]) && !layout.uses(at)).collect();
    let [column] = urls[..] else { return None };
    Some((first, layout.with_url_in(column)))
}

fn is_url(cell: &str) -> bool {
    let scheme = cell.trim().split_once("://").map(|(scheme, _)| scheme);
    scheme.is_some_and(|scheme| scheme.chars().all(|c| c.is_ascii_alphabetic()))
}

fn is_list(head: &str) -> bool {
    let is_bare =
        |line: &str| line.contains(['.', ':']) && !line.contains([',', ';', '\t', '|', ' ', '<']);
    let mut lines = head.split(['\n', '\r']).map(|line| line.trim().trim_matches('"'));
    lines.any(|line| is_url(line) || is_bare(line))
}

fn read_table(shape: &Shape, input: Input<impl BufRead>, sink: Sink) -> Result<()> {
    let Shape { delimiter, skip, layout } = shape;
    let escaped = matches!(layout.source, Source::Snowlink | Source::Dub);
    let mut rows = reader(input.reader, *delimiter, input.line_end);
    let mut bytes = ByteRecord::new();
    for number in 1.. {
        input.meter.next_record();
        let before = rows.position().line();
        if !rows.read_byte_record(&mut bytes).map_err(|it| input.meter.failure(before, it))? {
            break;
        }
        let breaks = bytes.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        let line = match input.line_end {
            b'\n' => rows.position().line() - breaks - u64::from(!input.meter.has_ended()),
            _ => number as u64,
        };
        if input.meter.has_ended() {
            return Err(Error::invalid("file", msg!("import-open-quote", line = line)));
        }
        let cells = StringRecord::from_byte_record(bytes).map_err(|_| not_unicode(line))?;
        let trimmed = || cells.iter().map(str::trim);
        // Files that were joined repeat their header.
        if number > *skip && !trimmed().all(str::is_empty) && !trimmed().eq(layout.names()) {
            let overflows = trimmed().skip(layout.names().len()).any(|cell| !cell.is_empty());
            let fault = overflows.then(|| msg!("import-extra-cells"));
            sink(Record { line, layout, cells: &cells, escaped, fault })?;
        }
        bytes = cells.into_byte_record();
    }
    Ok(())
}

fn read_list(mut header: Option<&String>, input: Input<impl BufRead>, sink: Sink) -> Result<()> {
    let (layout, mut cells) = (Layout::list(), StringRecord::new());
    let has_header = header.is_some();
    input.lines(|line, text| {
        let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
        let text = quoted.map_or(text.into(), |text| text.replace("\"\"", "\""));
        if header.is_some() && !is_url(&text) {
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
