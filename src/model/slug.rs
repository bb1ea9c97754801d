//! Codes that people choose, and codes that arrive from another shortener.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use unicode_normalization::char::is_combining_mark;
use unicode_properties::UnicodeEmoji;

use super::text;
use crate::{Error, Result, msg};

pub const MAX_SLUG_CHARS: usize = 128;

/// The shortest length that a generated code may be cut to.
pub const MIN_CODE_LENGTH: u8 = 4;

/// After a code, this asks for the picture that counts as a click, unless a link takes the path.
pub const PIXEL_SUFFIX: &str = "/track";

/// Paths that the server answers itself, whatever links exist.
const SERVER_PATHS: [&str; 6] =
    ["-", "healthz", "readyz", "robots.txt", "favicon.ico", "yourls-api.php"];

/// Prefixes under which the server answers every path.
const SERVER_PREFIXES: [&str; 3] = ["-/", "api/", "rest/"];

/// Words that would work as links, but would mislead.
const RESERVED_WORDS: [&str; 3] = ["api", "rest", "metrics"];

pub(super) const UNRESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_PATH: &AsciiSet = &UNRESERVED.remove(b'/');

/// Checks a typed slug: letters and digits of any script, emoji, `-`, `_`, and inner dots and slashes.
pub fn parse_slug(input: &str) -> Result<String> {
    let slug = text::line("slug", input, MAX_SLUG_CHARS)?;
    if let Some(character) = slug.chars().find(|&c| !fits_slug(c)) {
        return Err(Error::invalid("slug", msg!("slug-character", character = character)));
    }
    let inner_only = ['.', '\u{200c}', '\u{200d}'];
    let folded = fold_slug(slug);
    for segment in folded.split('/') {
        if segment.is_empty() {
            return Err(Error::invalid("slug", msg!("slug-slash")));
        }
        if segment.starts_with(inner_only) || segment.ends_with(inner_only) {
            return Err(Error::invalid("slug", msg!("slug-dot")));
        }
    }
    if is_reserved(&folded) {
        return Err(Error::invalid("slug", msg!("slug-reserved")));
    }
    Ok(slug.to_owned())
}

/// The form in which slugs are compared: in any letter case, and without the invisible selectors that
/// some keyboards add to an emoji such as ✈ and others do not.
pub fn fold_slug(slug: &str) -> String {
    const SELECTORS: [char; 2] = ['\u{fe0e}', '\u{fe0f}'];
    if slug.is_ascii() { text::fold(slug) } else { text::fold(&slug.replace(SELECTORS, "")) }
}

/// Persian and Indic spelling needs the zero-width joiners.
pub fn fits_slug(character: char) -> bool {
    character.is_alphanumeric()
        || is_combining_mark(character)
        || is_emoji(character)
        || "-_./\u{200c}\u{200d}".contains(character)
}

/// Whether it is an emoji or part of one. Unicode also counts digits, `#` and `*`, for keycaps.
pub fn is_emoji(character: char) -> bool {
    !character.is_ascii() && character.is_emoji_char_or_emoji_component()
}

/// Checks a code that must be kept exactly: anything that a request can reach.
pub fn parse_exact_code(input: &str) -> Result<String> {
    let code = text::line("code", input, MAX_SLUG_CHARS)?;
    if let Some(character) = code.chars().find(|c| c.is_whitespace()) {
        return Err(Error::invalid("code", msg!("slug-character", character = character)));
    }
    let unreachable =
        code.ends_with('+') || code.split('/').any(|it| matches!(it, "" | "." | ".."));
    if unreachable || is_server_path(code) {
        return Err(Error::invalid("code", msg!("slug-reserved")));
    }
    Ok(code.to_owned())
}

/// Whether new links must keep away from this code.
pub fn is_reserved(code: &str) -> bool {
    is_server_path(code) || RESERVED_WORDS.contains(&code)
}

/// Whether a path, without its leading slash, belongs to the server and never to a link.
pub fn is_server_path(path: &str) -> bool {
    SERVER_PATHS.contains(&path) || SERVER_PREFIXES.iter().any(|prefix| path.starts_with(prefix))
}

/// A code as it stands in a short link.
pub fn encode_path(code: &str) -> Cow<'_, str> {
    utf8_percent_encode(code, IN_PATH).into()
}

/// Text as one path segment or query value.
pub fn encode_component(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, UNRESERVED).into()
}
