//! Writes a sheet as CSV with one record for each row, so that a remark names the row that people see.

use std::{fs::File, io::Read};

use csv::{Writer, WriterBuilder};

use crate::{
    Error, Result,
    transfer::import::{
        formats::{
            HEAD_BYTES,
            shape::{MAX_PREAMBLE, Shape, is_target},
        },
        mapping::Mapping,
        shared_file::SharedFile,
        sources::{Columns, Field},
    },
};

/// In these fields a number is a name, and so is read as it is shown.
const NAMES: [Field; 5] =
    [Field::Code, Field::ShortUrl, Field::Aliases, Field::ExternalId, Field::Title];

#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub text: String,
    /// A whole number as its format writes it, such as `007` or `A-007`.
    pub shown: Option<String>,
    /// Where a click on it leads.
    pub link: Option<String>,
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.link.is_none()
    }

    pub fn bytes(&self) -> usize {
        1 + self.text.len() + self.link.iter().chain(&self.shown).map(String::len).sum::<usize>()
    }

    /// The hyperlink, unless the cell shows a whole address: copying a cell and typing over it keeps
    /// the old hyperlink, unseen.
    fn address(&self) -> &str {
        let is_whole = self.text.contains("://") && !self.text.ends_with(['…', '.']);
        self.link.as_deref().filter(|_| !is_whole).unwrap_or(&self.text)
    }
}

/// The address in a formula such as `HYPERLINK("https://example.com", "Example")`.
pub(super) fn link_in(formula: &str) -> Option<String> {
    let (function, arguments) = formula.split_once('(')?;
    let (address, rest) = arguments.trim_start().strip_prefix('"')?.split_once('"')?;
    let is_plain = function.to_ascii_uppercase().ends_with("HYPERLINK")
        && rest.trim_start().starts_with([',', ';', ')']);
    is_plain.then(|| address.into())
}

/// How much a sheet looks like one with links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likelihood {
    Empty,
    None,
    Addresses,
    Table,
}

pub(super) struct Grid<'a> {
    csv: Writer<File>,
    mapping: &'a Mapping,
    /// Of the row that looks most like a header so far.
    layout: Columns,
    rows: u64,
    width: usize,
    likelihood: Likelihood,
}

impl<'a> Grid<'a> {
    pub fn new(mapping: &'a Mapping) -> Result<Self> {
        let csv = WriterBuilder::new().flexible(true).from_writer(tempfile::tempfile()?);
        Ok(Self {
            csv,
            mapping,
            layout: Columns::default(),
            rows: 0,
            width: 1,
            likelihood: Likelihood::Empty,
        })
    }

    /// Returns how many bytes that took.
    pub fn add_row(&mut self, number: u64, cells: &[Cell]) -> Result<u64> {
        let gap = number.saturating_sub(self.rows);
        for _ in 0..gap {
            self.csv.write_record([""]).map_err(Error::internal)?;
        }
        self.rows += gap + 1;
        self.width = self.width.max(cells.len());

        let has_address = cells.iter().any(|cell| is_target(cell.address()));
        if self.likelihood < Likelihood::Addresses {
            self.likelihood = if has_address { Likelihood::Addresses } else { Likelihood::None };
        }
        if !has_address && number <= MAX_PREAMBLE as u64 {
            let layout = Columns::of(cells.iter().map(|cell| &*cell.text), self.mapping);
            if layout.known_columns() > self.layout.known_columns() {
                self.layout = layout;
            }
        }
        // A title or a code stays what it shows, also if it is made a hyperlink.
        let may_hold = |column, fields: &[Field]| {
            let holds = |&field: &Field| self.layout.column(field) == Some(column);
            !self.layout.uses(column) || fields.iter().any(holds)
        };
        let text = |column| match cells.get(column) {
            Some(Cell { shown: Some(shown), link: None, .. }) if may_hold(column, &NAMES) => shown,
            Some(cell) if may_hold(column, &[Field::Url, Field::ShortUrl]) => cell.address(),
            Some(Cell { shown: Some(shown), .. }) if may_hold(column, &NAMES) => shown,
            Some(cell) => &cell.text,
            None => "",
        };
        self.csv.write_record((0..self.width).map(text)).map_err(Error::internal)?;
        Ok(3 * gap + (self.width + cells.iter().map(Cell::bytes).sum::<usize>()) as u64)
    }

    pub fn finish(self) -> Result<(Likelihood, SharedFile)> {
        let csv = SharedFile::new(self.csv.into_inner().map_err(|cause| cause.into_error())?);
        let mut head = Vec::new();
        csv.at(0).take(HEAD_BYTES).read_to_end(&mut head)?;
        let is_table = self.likelihood == Likelihood::Addresses
            && Shape::of(&String::from_utf8_lossy(&head), self.mapping).is_some();
        Ok((if is_table { Likelihood::Table } else { self.likelihood }, csv))
    }
}
