//! The ways in which a requested path can be read as a code with something after it.

use std::{borrow::Cow, cmp::Reverse};

use percent_encoding::percent_decode_str;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::model::slug::{MAX_SLUG_CHARS, is_emoji};

/// An imported code may itself end in punctuation. Up to this many characters are tried as its end.
const MAX_OWN_PUNCTUATION: usize = 8;

/// Decomposed letters can make a spelling longer than its code.
const MAX_SPELLING_BYTES: usize = 12 * MAX_SLUG_CHARS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub code: String,
    pub tail: Tail,
}

/// What follows the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// Nothing, or only what running text stuck to the link.
    Nothing,
    /// A path that starts at this byte of the request's. It takes a link that forwards paths.
    Path(usize),
    /// A `+`, which asks for the preview page.
    Preview,
}

impl Reading {
    /// The only reading of a code that a program names, and so means just as it is.
    pub fn of_code(code: &str) -> Vec<Self> {
        Vec::from_iter(could_be_code(code).then(|| Self { code: code.into(), tail: Tail::Nothing }))
    }

    /// The readings of a percent-encoded path, without its first slash. The first that a link fits
    /// is the one that is meant: the longest code wins.
    pub fn of_path(path: &str) -> Vec<Self> {
        let mut readings = Vec::new();
        let mut add = |code: &str, tail| {
            readings.extend(could_be_code(code).then(|| Self { code: code.into(), tail }));
        };
        let slashes = path.match_indices('/').map(|(at, _)| at).take(MAX_SLUG_CHARS / 2);
        let mut slashes = slashes.take_while(|&at| at <= 3 * MAX_SPELLING_BYTES).peekable();
        if slashes.peek().is_some() && !climbs(&decode(path)) {
            slashes.for_each(|at| add(&decode(&path[..at]), Tail::Path(at)));
        }
        let whole = decode(path);
        spellings(&whole).for_each(|code| add(code, Tail::Nothing));
        if let Some(code) = without_stuck_text(&whole).strip_suffix('+') {
            spellings(code).for_each(|code| add(code, Tail::Preview));
        }
        readings.sort_by_key(|reading| Reverse(reading.code.len()));
        // The last resort, since a forwarded path may hold any text.
        if let Some((link, _words)) = without_stuck_text(&whole).split_once(ends_a_link) {
            readings.extend(Self::of_code(without_stuck_text(link)));
        }
        readings
    }
}

pub fn decode(path: &str) -> Cow<'_, str> {
    percent_decode_str(path).decode_utf8_lossy()
}

/// Whether it is worth asking the database.
pub fn could_be_code(code: &str) -> bool {
    (1..=MAX_SPELLING_BYTES).contains(&code.len()) && !code.contains(char::is_control)
}

/// Whether a forwarded path could lead out of the target's own.
pub(super) fn climbs(path: &str) -> bool {
    path.split(['/', '\\']).any(|segment| segment == "..")
}

/// The text without what sticks to its end, with more and more of that, and whole.
fn spellings(text: &str) -> impl Iterator<Item = &str> {
    let bare = without_stuck_text(text).len();
    let ends = text[bare..].char_indices().take(MAX_OWN_PUNCTUATION).map(move |(at, _)| bare + at);
    // A slug may end in any number of emoji.
    let with_emoji = bare + text[bare..].trim_end_matches(|c| !is_emoji(c)).len();
    let is_long = text[bare..with_emoji].chars().nth(MAX_OWN_PUNCTUATION - 1).is_some();
    ends.chain(is_long.then_some(with_emoji)).chain([text.len()]).map(|end| &text[..end])
}

/// Cuts off punctuation, symbols, spaces and invisible characters, and the marks that sit on those.
fn without_stuck_text(text: &str) -> &str {
    let is_mark =
        |c: char| !c.is_ascii() && c.general_category_group() == GeneralCategoryGroup::Mark;
    let last_letter = text.trim_end_matches(|c| sticks(c) || is_mark(c)).len();
    let stuck = text[last_letter..].trim_start_matches(is_mark);
    &text[..text.len() - stuck.len()]
}

fn sticks(character: char) -> bool {
    use GeneralCategoryGroup::{Punctuation, Separator, Symbol};
    match character {
        // A slug may end in the first two, `+` asks for a preview, and the last is a damaged letter.
        '-' | '_' | '+' | char::REPLACEMENT_CHARACTER => false,
        _ if character.is_ascii_alphanumeric() => false,
        _ if character.is_control() || character.general_category() == GeneralCategory::Format => {
            true
        }
        _ => matches!(character.general_category_group(), Punctuation | Separator | Symbol),
    }
}

/// Whether words after this character are the sentence going on, as in Chinese, which has no spaces.
/// ASCII punctuation that a URL may hold could be part of a mistyped code instead.
fn ends_a_link(character: char) -> bool {
    use GeneralCategoryGroup::{Punctuation, Separator};
    match character.is_ascii() {
        true => matches!(character, ' ' | '<' | '>' | '"'),
        false => matches!(character.general_category_group(), Separator | Punctuation),
    }
}
