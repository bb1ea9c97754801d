//! Reads OpenDocument spreadsheets from their XML. The library that reads Excel's would drop their
//! hyperlinks, and hold all their repeated cells in memory.

use std::io::BufRead;

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::{
    Sheets, damaged,
    grid::{Cell, link_in},
};
use crate::{Result, transfer::import::values::MAX_ITEMS};

/// As in LibreOffice and Excel.
const MAX_ROWS: u64 = 1 << 20;

pub(super) fn read(content: impl BufRead, sheets: &mut Sheets) -> Result<()> {
    let mut xml = Reader::from_reader(content);
    xml.config_mut().expand_empty_elements = true;
    let (mut buffer, mut inner) = (Vec::new(), Vec::new());
    let (mut number, mut repeats, mut row) = (0_u64, 1, Vec::<Cell>::new());
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(tag) => match tag.name().0 {
                "table:table" => {
                    sheets.start(&attribute(&tag, "table:name")?.unwrap_or_default())?;
                    number = 0;
                }
                "table:table-row" => repeats = count(&tag, "table:number-rows-repeated")?,
                "table:table-cell" | "table:covered-table-cell" => {
                    let cell = read_cell(&mut xml, &tag, &mut inner)?;
                    let room = MAX_ITEMS - row.len();
                    let times = count(&tag, "table:number-columns-repeated")?.min(room as u64);
                    sheets.require_room(cell.bytes() * times as usize)?;
                    row.extend(std::iter::repeat_n(cell, times as usize));
                }
                _ => {}
            },
            Event::End(tag) if tag.name().0 == "table:table-row" => {
                while row.pop_if(|cell| cell.is_empty()).is_some() {}
                let end = number.saturating_add(repeats).min(MAX_ROWS);
                if !row.is_empty() {
                    (number..end).try_for_each(|number| sheets.row(number, &row))?;
                }
                number = end;
                row.clear();
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// A number, date or flag has its value in an attribute, whatever the cell shows.
fn read_cell(
    xml: &mut Reader<impl BufRead>,
    tag: &BytesStart,
    buffer: &mut Vec<u8>,
) -> Result<Cell> {
    let mut value = None;
    for name in ["office:date-value", "office:boolean-value", "office:value"] {
        value = value.or(attribute(tag, name)?);
    }
    let mut link = attribute(tag, "table:formula")?.as_deref().and_then(link_in);
    // How deep reading is within the cell, and whether within a paragraph of the cell's own: a
    // comment on the cell has paragraphs too.
    let (mut text, mut depth, mut in_paragraph) = (String::new(), 0, false);
    loop {
        buffer.clear();
        match xml.read_event_into(buffer).map_err(damaged)? {
            Event::Start(tag) => {
                depth += 1;
                match tag.name().0 {
                    "text:p" if depth == 1 => {
                        text.extend((!text.is_empty()).then_some('\n'));
                        in_paragraph = true;
                    }
                    _ if !in_paragraph => {}
                    "text:a" => link = link.or(attribute(&tag, "xlink:href")?),
                    "text:s" => text += &" ".repeat(count(&tag, "text:c")?.min(16) as usize),
                    "text:tab" => text.push('\t'),
                    "text:line-break" => text.push('\n'),
                    _ => {}
                }
            }
            Event::End(_) if depth == 0 => {
                let Some(value) = value else { return Ok(Cell { text, shown: None, link }) };
                let shown = Some(text).filter(|text| spells_out(text, &value));
                return Ok(Cell { text: value, shown, link });
            }
            Event::End(_) => {
                depth -= 1;
                in_paragraph &= depth > 0;
            }
            Event::Text(piece) if in_paragraph => text += &piece.xml10_content(),
            Event::GeneralRef(name) if in_paragraph => {
                text += &unescape(&format!("&{};", &*name)).map_err(damaged)?;
            }
            Event::Eof => return Err(damaged("content.xml is cut off")),
            _ => {}
        }
    }
}

/// Whether the text has all the digits of a whole number, neither rounded nor grouped by thousands.
fn spells_out(text: &str, number: &str) -> bool {
    let digits = String::from_iter(text.chars().filter(char::is_ascii_digit));
    !text.contains(|c: char| c.is_whitespace() || ".,'’".contains(c))
        && digits.trim_start_matches('0') == number.trim_start_matches('0')
}

fn attribute(tag: &BytesStart, name: &str) -> Result<Option<String>> {
    let Some(attribute) = tag.try_get_attribute(name).map_err(damaged)? else { return Ok(None) };
    Ok(Some(unescape(&attribute.value).map_err(damaged)?.into()))
}

fn count(tag: &BytesStart, name: &str) -> Result<u64> {
    attribute(tag, name)?.map_or(Ok(1), |text| text.parse().map_err(damaged))
}
