//! Tells from a file's first rows whether it is a table or a list, and where its header is.

use std::{cmp::Reverse, io::Read};

use csv::{ReaderBuilder, StringRecord};

use crate::transfer::import::{
    mapping::Mapping,
    sources::{Columns, Field, Program},
};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// How many rows may stand above the header.
pub(super) const MAX_PREAMBLE: usize = 30;

/// The columns of YOURLS's tables, which database tools dump without a header.
pub(super) const YOURLS_COLUMNS: [&str; 6] =
    ["keyword", "url", "title", "timestamp", "ip", "clicks"];
pub(super) const YOURLS_LOG_COLUMNS: [&str; 7] =
    ["click_id", "click_time", "shorturl", "referrer", "user_agent", "ip_address", "country_code"];
pub(super) const YOURLS_OPTION_COLUMNS: [&str; 3] = ["option_id", "option_name", "option_value"];

pub(super) struct Shape {
    pub delimiter: u8,
    /// The number of the header's record, from 1; 0 if there is no header.
    pub header: usize,
    pub layout: Columns,
}

impl Shape {
    pub fn of(head: &str, mapping: &Mapping) -> Option<Self> {
        let shapes = DELIMITERS.iter().filter_map(|&delimiter| {
            let rows = first_rows(head, delimiter);
            by_header(&rows, delimiter, mapping)
                .or_else(|| log_without_header(&rows, delimiter, mapping))
                .or_else(|| by_content(&rows, delimiter, mapping))
        });
        shapes.min_by_key(Self::rank)
    }

    fn rank(&self) -> Reverse<(usize, usize)> {
        Reverse((self.layout.known_columns(), self.layout.names().len()))
    }

    /// Whether the header may be only a list's title, and the delimiters below it parts of URLs.
    fn may_be_title(&self, rows: &[StringRecord], is_guessed: bool) -> bool {
        let (header, below) = (&rows[self.header - 1], &rows[self.header..]);
        let is_one_word = |row: &StringRecord| !row.as_slice().trim().contains(' ');
        let may_be_list = self.delimiter != b'\t'
            && below.iter().filter(|row| is_target(&row[0])).all(is_one_word);
        let is_prose = || header[1].starts_with(' ') && !header[0].eq_ignore_ascii_case("url");
        header.len() > 1
            && self.layout.known_columns() == 1
            && self.layout.column(Field::Url) == Some(0)
            && (header[0].starts_with('#') || may_be_list && (is_guessed || is_prose()))
    }
}

pub(super) fn reader<R: Read>(input: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(input)
}

fn first_rows(head: &str, delimiter: u8) -> Vec<StringRecord> {
    let rows = reader(head.as_bytes(), delimiter).into_records();
    rows.flatten().take(MAX_PREAMBLE + 2).collect()
}

/// The row that names the most columns, among them the target's.
fn by_header(rows: &[StringRecord], delimiter: u8, mapping: &Mapping) -> Option<Shape> {
    let headers = (0..rows.len()).filter(|&at| !is_link(&rows[at..]));
    let shapes = headers.map(|at| Shape {
        delimiter,
        header: at + 1,
        layout: Columns::of(&rows[at], mapping),
    });
    shapes
        .filter(|it| it.layout.is_usable() && !it.may_be_title(rows, false))
        .min_by_key(Shape::rank)
}

fn log_without_header(rows: &[StringRecord], delimiter: u8, mapping: &Mapping) -> Option<Shape> {
    let row = rows.iter().find(|row| filled(row) > 1)?;
    let fits = row.len() == YOURLS_LOG_COLUMNS.len() && row[0].parse::<u64>().is_ok();
    let layout = Columns::of(YOURLS_LOG_COLUMNS, mapping);
    (fits && is_sql_time(&row[1])).then_some(Shape { delimiter, header: 0, layout })
}

/// Whether a row is the header of another of YOURLS's tables, or else an option that all its databases
/// have. phpMyAdmin writes a database's tables one below the other, with or without their headers.
pub(super) fn is_of_another_table(row: &StringRecord, layout: &Columns) -> bool {
    let headers: [&[&str]; 3] = [&YOURLS_COLUMNS, &YOURLS_LOG_COLUMNS, &YOURLS_OPTION_COLUMNS];
    row.len() != layout.names().len()
        && (headers.iter().any(|names| row.iter().eq(names.iter().copied()))
            || (layout.source == Program::Yourls && row.len() == 3 && &row[1] == "db_version"))
}

fn is_sql_time(cell: &str) -> bool {
    cell.contains(':') && cell.parse::<jiff::civil::DateTime>().is_ok()
}

/// A table whose target column has no name that we know. Of several with URLs, the last is put to
/// the caller.
fn by_content(rows: &[StringRecord], delimiter: u8, mapping: &Mapping) -> Option<Shape> {
    let first = (0..rows.len()).find(|&at| rows[at].len() > 1 && is_link(&rows[at..]))?;
    let row = &rows[first];
    let is_as_wide = |at: &usize| rows[*at].len() == row.len() && filled(&rows[*at]) > 1;
    let top = &rows[(0..first).find(is_as_wide).unwrap_or(first)];
    if row.len() == YOURLS_COLUMNS.len() && is_target(&row[1]) && is_sql_time(&top[3]) {
        return Some(Shape { delimiter, header: 0, layout: Columns::of(YOURLS_COLUMNS, mapping) });
    }
    let headers = (0..first).filter(is_as_wide).map(|at| (at + 1, Columns::of(&rows[at], mapping)));
    let (header, layout) = headers.min_by_key(|(_, layout)| Reverse(layout.known_columns()))?;
    let columns = |holds: fn(&str) -> bool| -> Vec<_> {
        let below = || rows[first..].iter().filter(|it| it.len() == row.len());
        (0..row.len()).filter(|&at| !layout.uses(at) && below().any(|it| holds(&it[at]))).collect()
    };
    let (column, is_guessed) = match (&columns(is_url)[..], &columns(is_target)[..]) {
        (&[column], _) | (&[], &[column]) => (column, false),
        (&[.., last], _) => (last, true),
        _ => return None,
    };
    let shape = Shape { delimiter, header, layout: layout.with_url_in(column, is_guessed) };
    (!shape.may_be_title(rows, true)).then_some(shape)
}

/// Whether the first of these rows holds a target. A column's name, such as `visits.total`, can
/// look like one, but then the cell below it does not.
fn is_link(rows: &[StringRecord]) -> bool {
    let next = rows[1..].iter().find(|row| filled(row) > 0);
    let is_above_target = |at| next.and_then(|row| row.get(at)).is_none_or(is_target);
    rows[0]
        .iter()
        .enumerate()
        .any(|(at, cell)| is_url(cell) || is_target(cell) && is_above_target(at))
}

pub(super) fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

fn is_url(cell: &str) -> bool {
    let scheme = cell.trim().split_once("://").map(|(scheme, _)| scheme);
    scheme.is_some_and(|scheme| scheme.chars().all(|c| c.is_ascii_alphabetic()))
}

/// A URL, or something like `mailto:a@example.com` or `www.example.com/a`.
pub fn is_target(cell: &str) -> bool {
    let cell = cell.trim();
    let is_word = |text: &str| text.len() > 1 && text.chars().all(|c| c.is_ascii_alphabetic());
    let has_scheme = cell.split_once(':').is_some_and(|(it, rest)| is_word(it) && !rest.is_empty());
    let host = cell.split(['/', '?', '#', ':']).next().unwrap_or_default();
    let has_host = host.rsplit_once('.').is_some_and(|(_, ending)| is_word(ending));
    is_url(cell) || !cell.contains(char::is_whitespace) && (has_scheme || has_host)
}

pub(super) fn is_list(head: &str) -> bool {
    let is_bare =
        |line: &str| line.contains(['.', ':']) && !line.contains([',', ';', '\t', '|', ' ', '<']);
    let mut lines = head.split(['\n', '\r']).map(|line| line.trim().trim_matches('"'));
    lines.any(|line| is_url(line) || is_bare(line))
}

/// A delimiter that every line with a target has, so that the lines may be a table's.
pub(super) fn common_delimiter(head: &str) -> Option<u8> {
    DELIMITERS.into_iter().find(|&delimiter| {
        let rows = reader(head.as_bytes(), delimiter).into_records().flatten();
        let rows = rows.filter(|row| !row[0].starts_with('#') && row.iter().any(is_target));
        let rows: Vec<_> = rows.take(MAX_PREAMBLE).collect();
        !rows.is_empty() && rows.iter().all(|row| row.len() > 1)
    })
}
