//! Quotes a file's texts in a report, within bounds.

use std::collections::BTreeSet;

/// How many names of domains and of columns a report keeps.
const MAX_NAMES: usize = 20;

const EXCERPT_CHARS: usize = 80;

/// Adds a name to one of a report's short lists.
pub(super) fn mention(names: &mut BTreeSet<String>, name: &str) {
    if names.len() < MAX_NAMES && !names.contains(name) {
        names.insert(excerpt(name));
    }
}

pub(super) fn joined(names: &BTreeSet<String>) -> String {
    Vec::from_iter(names.iter().map(String::as_str)).join(", ")
}

/// The start of a file's text, safe to print on one line of a terminal.
pub(super) fn excerpt(text: &str) -> String {
    let mut rest = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut start: String = rest.by_ref().take(EXCERPT_CHARS).collect();
    start.extend(rest.next().map(|_| '…'));
    start
}
