//! What an import did, in a size that does not grow with the file.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use super::Program;
use crate::{Error, i18n::Message, msg};

/// How many remarks of each kind a report keeps.
const MAX_REMARKS: usize = 1000;

/// How many names of domains and of columns a report keeps.
const MAX_NAMES: usize = 20;

const EXCERPT_CHARS: usize = 80;

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[schema(as = ImportReport)]
pub struct ImportSummary {
    #[schema(inline)]
    pub source: Program,
    /// Whether nothing was stored, and the counts say what would have been.
    pub dry_run: bool,
    pub added: u64,
    /// Rows that were here already.
    pub existing: u64,
    /// Rows, and second codes of rows, that were not taken.
    pub refused: u64,
    /// Changes made to rows so that they could be taken.
    pub changed: u64,
    /// The first 1,000 refusals.
    pub refusals: Vec<Remark>,
    /// The first 1,000 changes.
    pub changes: Vec<Remark>,
    /// Up to 20 domains that are not registered here, whose codes went to the default domain.
    pub unregistered_domains: BTreeSet<String>,
    /// Up to 20 columns that were not read.
    pub ignored_columns: BTreeSet<String>,
}

/// Why a row was not taken, or what was changed in it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = ImportRemark)]
pub struct Remark {
    pub line: u64,
    /// The start of the value that the remark is about.
    pub value: String,
    #[serde(serialize_with = "in_english")]
    #[schema(value_type = String)]
    pub reason: Message,
    #[serde(skip)]
    pub is_refusal: bool,
}

impl Remark {
    pub(super) fn refusal(line: u64, value: &str, reason: Message) -> Self {
        Self { line, value: excerpt(value), reason, is_refusal: true }
    }

    pub(super) fn change(line: u64, value: &str, reason: Message) -> Self {
        Self { is_refusal: false, ..Self::refusal(line, value, reason) }
    }

    pub(super) fn of_error(line: u64, value: &str, error: Error) -> Self {
        Self::refusal(line, value, error.message)
    }
}

impl ImportSummary {
    pub(super) fn record(&mut self, remark: Remark) {
        let (count, kept) = match remark.is_refusal {
            true => (&mut self.refused, &mut self.refusals),
            false => (&mut self.changed, &mut self.changes),
        };
        *count += 1;
        if kept.len() < MAX_REMARKS {
            kept.push(remark);
        }
    }

    /// The counts, in one sentence.
    pub fn summary(&self) -> Message {
        let message =
            if self.dry_run { msg!("import-summary-dry") } else { msg!("import-summary") };
        message
            .with("added", self.added)
            .with("existing", self.existing)
            .with("refused", self.refused)
    }

    /// What holds for the whole file.
    pub fn notes(&self) -> Vec<Message> {
        let lists = [
            (msg!("import-unregistered-domains"), &self.unregistered_domains),
            (msg!("import-ignored-columns"), &self.ignored_columns),
        ];
        let filled = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let joined = |names: &BTreeSet<_>| Vec::from_iter(names.iter().cloned()).join(", ");
        filled.map(|(message, names)| message.with("names", joined(names))).collect()
    }
}

/// Adds a name to one of a report's short lists.
pub(super) fn mention(names: &mut BTreeSet<String>, name: &str) {
    if names.len() < MAX_NAMES && !names.contains(name) {
        names.insert(excerpt(name));
    }
}

/// The start of a file's text, safe to print on one line of a terminal.
pub(super) fn excerpt(text: &str) -> String {
    let mut rest = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut start: String = rest.by_ref().take(EXCERPT_CHARS).collect();
    start.extend(rest.next().map(|_| '…'));
    start
}

fn in_english<S: Serializer>(message: &Message, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(message)
}
