//! Notices when a file's columns may not mean what they are read as, and asks instead of guessing.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::BuildHasher,
};

use foldhash::{HashSet, quality::FixedState};

use super::{
    ImportOptions, Interface,
    excerpts::{excerpt, joined, mention},
    formats::{Record, is_target},
    mapping::{Mapping, Role},
    sources::{Field, plain},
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
    /// Hashes of the rows that were looked at. One that comes again says nothing new.
    rows: HashSet<u64>,
    /// What the unread columns hold in the rows that would get a generated code.
    unread: BTreeMap<String, Values>,
    /// The same for the target's column, with its name, if that name does not settle it.
    target: Option<(String, Values)>,
    target_is_guessed: bool,
    has_target_column: bool,
    columns: BTreeSet<String>,
    /// The columns that the caller named, and whether the file has each.
    named: BTreeMap<String, bool>,
}

/// A few odd values are usual, so a column is judged by most of them.
#[derive(Default)]
struct Values {
    count: usize,
    /// Each after its row's domain and its own host.
    codes: HashSet<[String; 3]>,
    hosts: HashSet<String>,
    /// How many are shaped like codes, also if they come twice.
    shaped: usize,
    urls: usize,
    has_letters: bool,
    /// It stands beside a column of codes.
    is_spare: bool,
}

impl Values {
    fn see(&mut self, record: &Record, column: usize, site: &Site) {
        let text = record.cell(column);
        if is_nothing(text) {
            return;
        }
        self.count += 1;
        self.urls += usize::from(text.contains("://") || is_target(text) && !text.contains('@'));
        self.has_letters |= text.contains(char::is_alphabetic);
        let (host, code) = split_short_link(text, site);
        if !text.contains(['?', '#']) && is_shaped_like_code(&code) {
            self.shaped += 1;
            self.hosts.insert(excerpt(host));
            self.codes.insert([excerpt(record.get(Field::Domain)), excerpt(host), code]);
        }
    }

    /// Short links have few hosts between them.
    fn are_codes(&self) -> bool {
        let Self { count, shaped, .. } = *self;
        !self.is_spare
            && shaped > 0
            && 3 * shaped >= 2 * count
            && 10 * self.codes.len() >= 9 * shaped
            && 2 * self.hosts.len() <= shaped.max(2)
    }

    fn are_urls(&self) -> bool {
        self.urls > 0 && 2 * self.urls >= self.count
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
        if self.rows.len() >= SAMPLE_ROWS
            || !(code.is_none() || layout.target_is_guessed || may_be_swapped())
            || !self.rows.insert(FixedState::default().hash_one(record.cells.as_slice()))
        {
            return;
        }
        if let Some(at) = target.filter(|_| layout.target_is_vague) {
            let (_, values) =
                self.target.get_or_insert_with(|| (layout.label(at), Values::default()));
            values.see(record, at, site);
            self.target_is_guessed |= layout.target_is_guessed;
        }
        // Programs for go links call the code a name, and bookmarks the title.
        let name = layout.column(Field::Title).filter(|&at| {
            plain(&layout.names()[at]) == "name" && !mapping.settles(Role::Field(Field::Title))
        });
        for at in layout.unread().take(SAMPLE_COLUMNS).chain(name) {
            let label = layout.label(at);
            if self.unread.len() < SAMPLE_COLUMNS || self.unread.contains_key(&label) {
                let values = self.unread.entry(label).or_default();
                values.see(record, at, site);
                values.is_spare |= code.is_some();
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
        if let Some((target, other)) = self.rival_targets() {
            let (target, other) = (excerpt(target), excerpt(other));
            let question = msg!("import-ask-target", target = &target, other = &other);
            return ask(question, msg!("import-say-which", target = target, other = other));
        }
        let column = self.unread_with(Values::are_codes);
        let column = excerpt(column.filter(|_| !mapping.settles(Role::Field(Field::Code)))?);
        ask(msg!("import-ask-code", column = &column), msg!("import-say-code", column = column))
    }

    /// What the columns that are asked about most likely hold.
    pub fn likely_answer(&self) -> Vec<(String, Field)> {
        match (self.rival_targets(), self.unread_with(Values::are_codes)) {
            // A target that was guessed is the later of the two, as it is in most files.
            (Some((target, other)), _) if !self.target_is_guessed => {
                vec![(target.into(), Field::ShortUrl), (other.into(), Field::Url)]
            }
            (_, Some(codes)) if self.unread[codes].are_urls() => {
                vec![(codes.into(), Field::ShortUrl)]
            }
            (_, codes) => Vec::from_iter(codes.map(|codes| (codes.into(), Field::Code))),
        }
    }

    /// The column that is read as the target, and another that may be it instead.
    fn rival_targets(&self) -> Option<(&str, &str)> {
        let (target, values) = self.target.as_ref()?;
        let is_doubtful = self.target_is_guessed || values.are_codes();
        self.unread_with(Values::are_urls).filter(|_| is_doubtful).map(|other| (&**target, other))
    }

    /// Of the columns that fit, one of numbers, or with such a name, is more likely one of IDs.
    fn unread_with(&self, fits: fn(&Values) -> bool) -> Option<&str> {
        let fitting = self.unread.iter().filter(|(_, values)| fits(values));
        fitting
            .min_by_key(|(name, values)| (!values.has_letters, plain(name).ends_with("id")))
            .map(|(name, _)| &**name)
    }
}
