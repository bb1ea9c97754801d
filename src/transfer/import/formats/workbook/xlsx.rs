//! Reads Excel's workbooks, a cell at a time.

use std::{
    collections::VecDeque,
    io::{Read, Seek},
};

use calamine::{DataRef, Hyperlink, Reader, SheetType, Style, Xlsx};

use super::{
    Sheets, damaged,
    grid::{Cell, link_in},
    number_format::NumberFormat,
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
    let mut formatted = Formatted::read(workbook, name)?;
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut number, mut row, mut bytes) = (0, Vec::new(), 0);
    while let Some(cell) = cells.next_cell_with_formula().map_err(damaged)? {
        let (own_row, column) = cell.pos;
        let shown = formatted.show(cell.pos, &cell.value);
        let (text, link) = (text_of(cell.value), cell.formula.as_deref().and_then(link_in));
        if (text.is_empty() && link.is_none()) || column as usize >= MAX_ITEMS {
            continue;
        }
        if own_row != number && !row.is_empty() {
            sheets.row(number.into(), &std::mem::take(&mut row))?;
            bytes = 0;
        }
        number = own_row.min(MAX_ROWS);
        let cell = Cell { text, shown, link: link.or_else(|| links.at(own_row, column)) };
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

fn whole_number(value: &DataRef) -> Option<u64> {
    match *value {
        DataRef::Int(number) => number.try_into().ok(),
        DataRef::Float(number) if number.fract() == 0.0 && (0.0..1e15).contains(&number) => {
            Some(number as u64)
        }
        _ => None,
    }
}

/// The whole numbers that a format fills up. The library gives a cell's formula or its style, but not
/// both, so they take a pass of their own if the workbook has such a format.
struct Formatted {
    /// By style.
    formats: Vec<Option<NumberFormat>>,
    /// Each one's row and column, and its style, in the order of the sheet.
    cells: VecDeque<((u32, u32), u32)>,
}

impl Formatted {
    fn read(workbook: &mut Xlsx<impl Read + Seek>, name: &str) -> Result<Self> {
        let mut sheet = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let format =
            |style: &Style| NumberFormat::parse(&style.number_format.as_ref()?.format_code);
        let formats = Vec::from_iter(sheet.styles().iter().map(format));
        let (is_needed, mut cells) = (formats.iter().any(Option::is_some), VecDeque::new());
        while is_needed
            && let Some((cell, style)) = sheet.next_cell_with_style_id().map_err(damaged)?
        {
            if matches!(formats.get(style), Some(Some(_)))
                && whole_number(cell.get_value()).is_some()
            {
                cells.push_back((cell.get_position(), style as u32));
            }
        }
        Ok(Self { formats, cells })
    }

    /// Must be asked about every cell, in order.
    fn show(&mut self, position: (u32, u32), value: &DataRef) -> Option<String> {
        let style = self.cells.front().filter(|cell| cell.0 == position)?.1;
        self.cells.pop_front();
        Some(self.formats[style as usize].as_ref()?.show(whole_number(value)?))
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
