//! Checks and conversions shared by every piece of text that people type.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result, msg};

/// The form in which two spellings are compared: lower case, NFC.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// Refuses text of more than `max` characters.
pub fn limit(field: &str, text: &str, max: usize) -> Result<()> {
    match text.chars().nth(max) {
        Some(_) => Err(Error::invalid(field, msg!("too-long", max = max))),
        None => Ok(()),
    }
}

/// Trims one line of text, which must not be empty.
pub fn line<'a>(field: &str, text: &'a str, max: usize) -> Result<&'a str> {
    let text = text.trim();
    limit(field, text, max)?;
    if text.is_empty() {
        return Err(Error::invalid(field, msg!("required")));
    }
    if text.contains(char::is_control) {
        return Err(Error::invalid(field, msg!("control-character")));
    }
    Ok(text)
}

/// Trims text that may have tabs and line breaks. Blank text is `None`.
pub fn prose(field: &str, text: &str, max: usize) -> Result<Option<String>> {
    let text = text.trim();
    limit(field, text, max)?;
    if !text.chars().all(fits_prose) {
        return Err(Error::invalid(field, msg!("control-character")));
    }
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

pub fn fits_prose(character: char) -> bool {
    !character.is_control() || matches!(character, '\t' | '\n' | '\r')
}

/// What may start a formula, and the apostrophe itself, so that guarding a cell can be undone.
const GUARDED_STARTS: [char; 8] = ['=', '+', '-', '@', '\t', '\r', '\n', '\''];

/// Text as a CSV cell that a spreadsheet shows instead of running, thanks to a leading apostrophe.
pub fn spreadsheet_cell(text: &str) -> Cow<'_, str> {
    if text.starts_with(GUARDED_STARTS) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`spreadsheet_cell`].
pub fn from_spreadsheet_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| text.starts_with(GUARDED_STARTS)).unwrap_or(cell)
}
