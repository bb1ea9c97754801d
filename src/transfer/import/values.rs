//! Reads the cells that are not dates: counts, flags, lists, and short links.

use percent_encoding::percent_decode_str;
use serde::de::IgnoredAny;

use crate::model::site::Site;

/// Far above any real count, and far below what could overflow a sum.
const MAX_COUNT: i64 = 1_000_000_000_000;

/// The most items in a list, and keys in an object. Each takes far more memory than its text.
pub(super) const MAX_ITEMS: usize = 1000;

/// Whether a cell that is not free text says that there is no value.
pub(super) fn is_nothing(text: &str) -> bool {
    const WORDS: [&str; 10] = ["", "-", "\\N", "null", "none", "never", "n/a", "#n/a", "na", "nan"];
    is_one_of(text, &WORDS) || text.starts_with("0000-00-00")
}

/// Any value that does not plainly say no counts as yes, so that doubt never opens a link.
pub(super) fn is_set(text: &str) -> bool {
    !is_nothing(text) && !is_one_of(text, &["0", "0.0", "false", "f", "no", "n", "off"])
}

/// Whether a link with this status still redirects at its source. Hidden and archived ones do.
pub(super) fn is_open_status(text: &str) -> bool {
    const WORDS: [&str; 7] = ["active", "enabled", "live", "ok", "visible", "hidden", "archived"];
    is_nothing(text) || is_one_of(text, &WORDS) || matches!(text.parse(), Ok(1 | 200..400))
}

fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A whole number, so `1.234` and `1,234` can only be thousands.
pub(super) fn parse_count(text: &str) -> Option<i64> {
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros));
    let whole = whole.unwrap_or(text);
    let with_exponent = || {
        let number: f64 = text.contains(['e', 'E']).then(|| text.parse().ok())??;
        (number.fract() == 0.0).then_some(number as i64)
    };
    let count = whole.parse().ok().or_else(with_exponent).or_else(|| {
        let groups: Vec<_> =
            whole.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
        let [first, middle @ .., last] = &groups[..] else { return None };
        // India groups by two above the thousands.
        let grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && middle.iter().all(|group| (2..=3).contains(&group.len()))
            && last.len() == 3;
        groups.concat().parse().ok().filter(|_| grouped)
    });
    count.filter(|count| (0..=MAX_COUNT).contains(count))
}

/// The items of a JSON array, or of text joined by any of `separators`. `None` if there are too many.
pub(super) fn parse_list(text: &str, separators: &[char]) -> Option<Vec<String>> {
    let array = match text.starts_with('[').then(|| array_length(text)) {
        Some(Ok(length)) if length > MAX_ITEMS => return None,
        Some(Ok(_)) => serde_json::from_str(text).ok(),
        _ => None,
    };
    let list: Vec<_> = array.unwrap_or_else(|| {
        let items = text.split(separators).map(str::trim).filter(|item| !item.is_empty());
        items.take(MAX_ITEMS + 1).map(String::from).collect()
    });
    (list.len() <= MAX_ITEMS).then_some(list)
}

/// Counts the items of a JSON array, in no memory.
pub(super) fn array_length(text: &str) -> serde_json::Result<usize> {
    serde_json::from_str::<Vec<IgnoredAny>>(text).map(|items| items.len())
}

/// The host and code of a short link, with or without its scheme. A bare code has no host.
pub(super) fn split_short_link<'a>(text: &'a str, site: &Site) -> (&'a str, String) {
    let has_host = || text.split_once('/').is_some_and(|(host, _)| host.contains(['.', ':']));
    let address = match text.split_once("://") {
        Some((_, address)) => address,
        None if has_host() => text,
        None => return ("", read_path(text, site)),
    };
    let address = address.split(['?', '#']).next().unwrap_or_default();
    let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
    (host, read_path(path, site))
}

/// The code that a visitor to this path asks for. A path from the root may start with the base path.
pub(super) fn read_path(path: &str, site: &Site) -> String {
    let path = site.base_url.strip_path(path).unwrap_or(path).trim_matches('/');
    percent_decode_str(path).decode_utf8().map_or(path.into(), String::from)
}
