//! Turns the sheet of a workbook that holds links into CSV, so that it is read as any other table is.

mod archive;
mod grid;
mod number_format;
mod ods;
mod xlsx;

use std::{collections::BTreeSet, fmt::Display, io::BufReader};

use zip::ZipArchive;

use self::grid::{Cell, Grid, Likelihood};
use crate::{
    Error, Result,
    i18n::Message,
    msg,
    transfer::import::{
        excerpts::{excerpt, joined, mention},
        mapping::Mapping,
        shared_file::SharedFile,
    },
};

pub(super) const MARK: &[u8] = b"PK\x03\x04";

/// How `.xls` files and encrypted workbooks start.
pub(super) const OLD_MARK: &[u8] = b"\xd0\xcf\x11\xe0";

/// Returns the sheet with this name, or else the first that holds links, and a note on the others.
/// `max` bounds, in bytes, both the unpacked workbook and what is made of it. This blocks.
pub(super) fn sheet_as_csv(
    file: &SharedFile,
    name: Option<&str>,
    mapping: &Mapping,
    max: u64,
) -> Result<(SharedFile, Option<Message>)> {
    let open = || BufReader::new(file.at(0));
    let mut archive = ZipArchive::new(open()).map_err(damaged)?;
    archive::check_size(&mut archive, max)?;
    let mut sheets = Sheets {
        wanted: name,
        mapping,
        max,
        written: 0,
        current: None,
        best: None,
        all: BTreeSet::new(),
        with_links: BTreeSet::new(),
    };
    if archive.index_for_name("content.xml").is_some() {
        ods::read(BufReader::new(archive.by_name("content.xml").map_err(damaged)?), &mut sheets)?;
    } else if archive.index_for_name("[Content_Types].xml").is_some() {
        xlsx::read(open(), &mut sheets)?;
    } else {
        return Err(Error::invalid("file", msg!("import-zip-no-workbook")));
    }
    sheets.finish_sheet()?;

    let Sheets { best, all, mut with_links, .. } = sheets;
    let Some((_, sheet, csv)) = best else {
        return Err(match name {
            Some(_) => Error::invalid("sheet", msg!("import-sheet-unknown", names = joined(&all))),
            None => Error::invalid("file", msg!("import-empty")),
        });
    };
    let sheet = excerpt(&sheet);
    with_links.remove(&sheet);
    let note = msg!("import-other-sheets", sheet = sheet, names = joined(&with_links));
    Ok((csv, (!with_links.is_empty()).then_some(note)))
}

/// Takes a workbook's sheets one after another, and keeps the most promising.
struct Sheets<'a> {
    wanted: Option<&'a str>,
    mapping: &'a Mapping,
    max: u64,
    written: u64,
    current: Option<(String, Grid<'a>)>,
    best: Option<(Likelihood, String, SharedFile)>,
    all: BTreeSet<String>,
    with_links: BTreeSet<String>,
}

impl Sheets<'_> {
    /// Starts the next sheet, and says whether its rows are wanted.
    fn start(&mut self, name: &str) -> Result<bool> {
        self.finish_sheet()?;
        mention(&mut self.all, name);
        if self.wanted.is_none_or(|wanted| wanted == name) {
            self.current = Some((name.into(), Grid::new(self.mapping)?));
        }
        Ok(self.current.is_some())
    }

    /// Rows are numbered from zero, and come in order. Empty ones may be left out.
    fn row(&mut self, number: u64, cells: &[Cell]) -> Result<()> {
        if let Some((_, grid)) = &mut self.current {
            self.written += grid.add_row(number, cells)?;
        }
        self.require_room(0)
    }

    /// A small file can repeat one long text in every cell, so rows are measured as they are built.
    fn require_room(&self, bytes: usize) -> Result<()> {
        let fits = self.written + bytes as u64 <= self.max;
        if fits { Ok(()) } else { Err(archive::too_large(self.max)) }
    }

    fn finish_sheet(&mut self) -> Result<()> {
        let Some((name, grid)) = self.current.take() else { return Ok(()) };
        let (likelihood, csv) = grid.finish()?;
        if likelihood > Likelihood::None {
            mention(&mut self.with_links, &name);
        }
        if self.best.as_ref().is_none_or(|best| likelihood > best.0) {
            self.best = Some((likelihood, name, csv));
        }
        Ok(())
    }
}

fn damaged(cause: impl Display) -> Error {
    Error::invalid("file", msg!("import-workbook-damaged", cause = excerpt(&cause.to_string())))
}
