//! Reads Excel's workbooks, a cell at a time.

use std::io::{Read, Seek};

use calamine::{DataRef, Hyperlink, Reader, SheetType, Xlsx};

use super::{
    Sheets, damaged,
    grid::{Cell, link_in},
};
use crate::{Result, transfer::import::values::MAX_ITEMS};

/// Excel's own limit.
const MAX_ROWS: u32 = 1 << 20;

pub(super) fn read(file: impl Read + Seek, sheets: &mut Sheets) -> Result<()> {
    let mut workbook = Xlsx::new(file).map_err(damaged)?;
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet && sheets.start(&sheet.name)? {
            read_sheet(&mut workbook, &sheet.name, sheets)?;
        }
    }
    Ok(())
}

fn read_sheet(
    workbook: &mut Xlsx<impl Read + Seek>,
    name: &str,
    sheets: &mut Sheets,
) -> Result<()> {
    let mut links = Hyperlinks::new(workbook.hyperlinks_by_sheet_name(name).map_err(damaged)?);
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut number, mut row, mut bytes) = (0, Vec::new(), 0);
    while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
        let (own_row, column) = cell.pos;
        let (text, link) = (text_of(cell.value), cell.formula.as_deref().and_then(link_in));
        if (text.is_empty() && link.is_none()) || column as usize >= MAX_ITEMS {
            continue;
        }
        if own_row != number && !row.is_empty() {
            sheets.row(number.into(), &std::mem::take(&mut row))?;
            bytes = 0;
        }
        number = own_row.min(MAX_ROWS);
        let cell = Cell { text, link: link.or_else(|| links.at(own_row, column)) };
        bytes += cell.bytes();
        sheets.require_room(bytes)?;
        row.resize_with(row.len().max(column as usize + 1), Cell::default);
        row[column as usize] = cell;
    }
    if row.is_empty() { Ok(()) } else { sheets.row(number.into(), &row) }
}

fn text_of(value: DataRef) -> String {
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text,
        DataRef::SharedString(text) => text.into(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::Error(error) => error.to_string(),
        // Outside the years 1900 to 9999, a number is no date, whatever its format says.
        DataRef::DateTime(time) if !(1.0..2_958_466.0).contains(&time.as_f64()) => {
            time.as_f64().to_string()
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}")
        }
        DataRef::Empty => String::new(),
    }
}

/// A sheet's hyperlinks, each of which covers a range of cells, for cells that come row by row.
struct Hyperlinks {
    /// Those that start in later rows, the next one last.
    ahead: Vec<Hyperlink>,
    reached: Vec<Hyperlink>,
}

impl Hyperlinks {
    fn new(mut ahead: Vec<Hyperlink>) -> Self {
        ahead.retain(|link| link.target.is_some());
        ahead.sort_unstable_by_key(|link| std::cmp::Reverse(link.range.start));
        Self { ahead, reached: Vec::new() }
    }

    fn at(&mut self, row: u32, column: u32) -> Option<String> {
        self.reached.retain(|link| link.range.end.0 >= row);
        while let Some(link) = self.ahead.pop_if(|link| link.range.start.0 <= row) {
            // Ranges do not overlap, so a row has no more of them than it has columns.
            if link.range.end.0 >= row && self.reached.len() < MAX_ITEMS {
                self.reached.push(link);
            }
        }
        let link = self.reached.iter().find(|link| link.contains(row, column))?;
        // Excel keeps what follows a `#` apart.
        let fragment = link.location.as_ref().map(|it| format!("#{it}")).unwrap_or_default();
        Some(link.target.clone()? + &fragment)
    }
}
