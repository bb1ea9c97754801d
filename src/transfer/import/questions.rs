//! Notices when a file's columns may not mean what they are read as, and asks instead of guessing.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::{
    ImportOptions, Interface,
    formats::Record,
    mapping::{Mapping, Role},
    sources::{Field, plain},
    summary::{excerpt, joined, mention},
    values::{is_nothing, split_short_link},
};
use crate::{
    Error,
    i18n::Message,
    model::{site::Site, slug::parse_exact_code},
    msg,
};

/// How many rows, and how many unread columns, are looked at.
const SAMPLE_ROWS: usize = 500;
const SAMPLE_COLUMNS: usize = 100;

#[derive(Default)]
pub(super) struct Doubts {
    rows: usize,
    /// What the unread columns hold in the rows that would get a generated code.
    unread: BTreeMap<String, Values>,
    /// The same for the target's column, with its name, if that name does not settle it.
    target: Option<(String, Values)>,
    has_target_column: bool,
    columns: BTreeSet<String>,
    /// The columns that the caller named, and whether the file has each.
    named: BTreeMap<String, bool>,
}

#[derive(Default)]
struct Values {
    codes: HashSet<String>,
    host: Option<String>,
    is_no_code: bool,
    is_no_url: bool,
}

impl Values {
    fn see(&mut self, text: &str, site: &Site) {
        if is_nothing(text) {
            return;
        }
        self.is_no_url |= !text.contains("://");
        let (host, code) = split_short_link(text, site);
        self.is_no_code = self.is_no_code
            || text.contains(['?', '#'])
            || *self.host.get_or_insert_with(|| excerpt(host)) != excerpt(host)
            || !is_shaped_like_code(&code)
            || !self.codes.insert(code);
    }

    fn are_codes(&self) -> bool {
        !self.is_no_code && !self.codes.is_empty()
    }

    fn are_urls(&self) -> bool {
        !self.is_no_url && self.host.is_some()
    }
}

fn is_shaped_like_code(text: &str) -> bool {
    let is_other_value = text.parse::<jiff::civil::Date>().is_ok() && text.contains('-')
        || text.parse::<f64>().is_ok() && text.contains('.')
        || ["true", "false", "yes", "no"].iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_plain = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "-_.~/".contains(c);
    !is_other_value && text.chars().all(is_plain) && parse_exact_code(text).is_ok()
}

impl Doubts {
    /// `code` is the row's own, if it has one.
    pub fn see(&mut self, record: &Record, code: Option<&str>, mapping: &Mapping, site: &Site) {
        let layout = record.layout;
        let target = layout.column(Field::Url);
        self.has_target_column |= target.is_some();
        if self.columns.is_empty() || self.named.values().any(|found| !found) {
            (0..layout.names().len()).for_each(|at| mention(&mut self.columns, &layout.label(at)));
            for (_, column, position) in mapping.choices(layout.names()) {
                *self.named.entry(column.into()).or_default() |= position.is_some();
            }
        }
        // A target that ends in the row's own code may well be the row's short link.
        let is_own_link = |code| split_short_link(record.get(Field::Url), site).1 == code;
        let may_be_swapped = || layout.target_is_vague && code.is_some_and(is_own_link);
        if self.rows >= SAMPLE_ROWS
            || !(code.is_none() || layout.target_is_guessed || may_be_swapped())
        {
            return;
        }
        self.rows += 1;
        if let Some(at) = target.filter(|_| layout.target_is_vague || layout.target_is_guessed) {
            let (_, values) =
                self.target.get_or_insert_with(|| (layout.label(at), Values::default()));
            values.see(record.cell(at), site);
            values.is_no_url |= !layout.target_is_guessed;
        }
        // Programs for go links call the code a name, and bookmarks the title.
        let name = layout.column(Field::Title).filter(|&at| {
            plain(&layout.names()[at]) == "name" && !mapping.settles(Role::Field(Field::Title))
        });
        for at in layout.unread().take(SAMPLE_COLUMNS).chain(name) {
            let label = layout.label(at);
            if self.unread.len() < SAMPLE_COLUMNS || self.unread.contains_key(&label) {
                let values = self.unread.entry(label).or_default();
                values.see(record.cell(at), site);
                values.is_no_code |= code.is_some();
            }
        }
    }

    /// What must be settled before any row is stored.
    pub fn question(&self, mapping: &Mapping, options: &ImportOptions) -> Option<Error> {
        let ask = |question: Message, advice: Message| {
            let message = match options.interface {
                Interface::Page { .. } => question,
                _ => advice.with("question", question),
            };
            Some(Error::invalid("column", message))
        };
        if let Some((column, _)) = self.named.iter().find(|(_, found)| !**found) {
            let (column, names) = (excerpt(column), joined(&self.columns));
            let message = msg!("import-column-unknown", column = column, names = names);
            return Some(Error::invalid("column", message));
        }
        if !self.columns.is_empty() && !self.has_target_column {
            let advice = msg!("import-say-target", names = joined(&self.columns));
            return ask(msg!("import-ask-no-target"), advice);
        }
        if matches!(options.interface, Interface::Page { confirmed: true, .. }) {
            return None;
        }
        let unread = |fits: fn(&Values) -> bool| {
            self.unread.iter().find(|(_, values)| fits(values)).map(|(name, _)| excerpt(name))
        };
        // `are_urls` is left true only for a column that was guessed among several.
        let doubtful = self.target.as_ref().filter(|(_, it)| it.are_codes() || it.are_urls());
        if let Some(((target, _), other)) = doubtful.zip(unread(Values::are_urls)) {
            let target = excerpt(target);
            let question = msg!("import-ask-target", target = &target, other = &other);
            return ask(question, msg!("import-say-which", target = target, other = other));
        }
        let column =
            unread(Values::are_codes).filter(|_| !mapping.settles(Role::Field(Field::Code)))?;
        ask(msg!("import-ask-code", column = &column), msg!("import-say-code", column = column))
    }
}
