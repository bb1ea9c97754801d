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
    if text.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r')) {
        return Err(Error::invalid(field, msg!("control-character")));
    }
    Ok((!text.is_empty()).then(|| text.to_owned()))
}

/// Text as a CSV cell that a spreadsheet shows instead of running: a leading apostrophe guards
/// anything that looks like a formula, and any apostrophe that was there, so that it can be undone.
pub fn spreadsheet_cell(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r', '\n', '\'']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}
