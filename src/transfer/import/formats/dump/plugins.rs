//! What the options of a YOURLS database say about its plugins.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::de::IgnoredAny;

use crate::transfer::import::{
    excerpts::mention,
    values::{MAX_ITEMS, array_length},
};

/// The plugins that come with YOURLS, and change nothing about where a stored link leads.
const HARMLESS: [&str; 5] =
    ["hyphens-in-urls", "random-bg", "random-shorturls", "sample-page", "sample-plugin"];

/// The links that a plugin has put a password on.
#[derive(Default)]
pub struct Protected {
    codes: HashSet<String>,
    /// A plugin's list could not be read, so any link may be on it.
    all: bool,
}

impl Protected {
    pub fn covers(&self, code: &str) -> bool {
        self.all || self.codes.contains(code)
    }
}

#[derive(Default)]
pub(super) struct Plugins {
    pub protected: Protected,
    /// Those that are active, and may do something to visitors.
    pub active: BTreeSet<String>,
}

impl Plugins {
    pub fn see_option(&mut self, name: &str, value: &str) {
        let name = name.to_lowercase();
        if name == "active_plugins" {
            let folders = quoted(value).filter_map(|file| file.split('/').next());
            folders
                .filter(|it| !HARMLESS.contains(it))
                .for_each(|it| mention(&mut self.active, it));
        } else if name.contains("passw") || name.contains("pwprotect") {
            self.see_passwords(value, name.contains("protect"));
        }
    }

    /// The list is a JSON object or a PHP array, by keyword. Other options with such names hold a
    /// user's password, so only one that `is_for_links` closes every link when it cannot be read.
    fn see_passwords(&mut self, value: &str, is_for_links: bool) {
        let Protected { codes, all } = &mut self.protected;
        match serde_json::from_str::<BTreeMap<String, IgnoredAny>>(value) {
            Ok(list) => codes.extend(list.into_keys()),
            // PHP writes a JSON array if the keywords are 0, 1 and so on.
            Err(_) if let Ok(length) = array_length(value) => {
                codes.extend((0..length.min(MAX_ITEMS)).map(|number| number.to_string()));
            }
            Err(_) if value.starts_with("a:") => {
                // PHP turns a key of digits into a number.
                let numbers = value.split([';', '{']).filter_map(|it| it.strip_prefix("i:"));
                codes.extend(quoted(value).chain(numbers).map(String::from));
            }
            Err(_) => *all |= is_for_links && value.contains(['{', ':', ',']),
        }
    }
}

/// The strings in a value that PHP has serialised.
fn quoted(value: &str) -> impl Iterator<Item = &str> {
    value.split('"').skip(1).step_by(2)
}
