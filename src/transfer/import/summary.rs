//! What an import did, in a size that does not grow with the file.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use super::{
    ImportOptions, Interface, Program,
    excerpts::{excerpt, joined},
    formats::ImportFile,
    survey::Survey,
};
use crate::{Error, i18n::Message, model::account::Caller, msg};

/// How many remarks of each kind a report keeps.
const MAX_REMARKS: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[schema(as = ImportReport)]
pub struct ImportSummary {
    #[schema(inline)]
    pub source: Program,
    /// Whether nothing was stored, and the counts say what would have been.
    pub dry_run: bool,
    /// Whether this is a verification: `existing` counts the short links that lead to their targets,
    /// and `refused` those that do not.
    pub verify: bool,
    /// False if a row was refused, or the source says that it has more than was read.
    pub complete: bool,
    pub added: u64,
    /// Rows that were here already.
    pub existing: u64,
    /// Rows, and second codes of rows, that were not taken.
    pub refused: u64,
    /// Changes made to rows so that they could be taken, and to links that an earlier import made.
    pub changed: u64,
    /// Links that the source counts but does not hold, as when a file is one page of several.
    pub missing: u64,
    pub clicks: ClickCounts,
    /// The first 1,000 refusals.
    pub refusals: Vec<Remark>,
    /// The first 1,000 changes.
    pub changes: Vec<Remark>,
    /// The first 1,000 rows that were left out as not needed. Of those that are simply here already
    /// under their own codes, only the first 100 are listed.
    pub skipped: Vec<Remark>,
    /// Up to 20 domains that are not registered here, whose codes went to the default domain.
    pub unregistered_domains: BTreeSet<String>,
    /// Up to 20 domains that the import registered.
    pub registered_domains: BTreeSet<String>,
    /// Up to 20 columns that were not read.
    pub ignored_columns: BTreeSet<String>,
    /// What holds for the source as a whole, in sentences.
    #[serde(serialize_with = "all_in_english")]
    #[schema(value_type = Vec<String>)]
    pub notes: Vec<Message>,
    /// Something is lacking that no count shows.
    #[serde(skip)]
    pub(super) has_gap: bool,
    #[serde(skip)]
    pub(super) has_new_domains: bool,
    /// Where links of the source have moved to since an earlier import.
    #[serde(skip)]
    pub(super) moved_domains: BTreeSet<String>,
}

/// Single clicks, from a log or a running server.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
#[schema(as = ImportClickCounts)]
pub struct ClickCounts {
    pub added: u64,
    pub existing: u64,
    /// Clicks of links that were not taken, or are not here.
    pub without_link: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Refusal,
    Change,
    Skip,
}

/// Why a row was not taken, or what was changed in it.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = ImportRemark)]
pub struct Remark {
    /// In a workbook, the row. Zero for a source without lines.
    pub line: u64,
    /// The row's code; empty if it has none.
    pub code: String,
    /// The start of the value that the remark is about.
    pub value: String,
    #[serde(serialize_with = "in_english")]
    #[schema(value_type = String)]
    pub reason: Message,
    #[serde(skip)]
    pub kind: RemarkKind,
}

impl Remark {
    pub(super) fn refusal(line: u64, value: &str, reason: Message) -> Self {
        Self { line, code: String::new(), value: excerpt(value), reason, kind: RemarkKind::Refusal }
    }

    pub(super) fn change(line: u64, value: &str, reason: Message) -> Self {
        Self { kind: RemarkKind::Change, ..Self::refusal(line, value, reason) }
    }

    pub(super) fn skip(line: u64, value: &str, reason: Message) -> Self {
        Self { kind: RemarkKind::Skip, ..Self::refusal(line, value, reason) }
    }

    pub(super) fn of_error(line: u64, value: &str, error: Error) -> Self {
        Self::refusal(line, value, error.message)
    }

    /// Names the row by its code.
    pub(super) fn about(self, code: &str) -> Self {
        Self { code: excerpt(code), ..self }
    }
}

impl ImportSummary {
    pub(super) fn new(options: &ImportOptions) -> Self {
        Self { dry_run: !options.stores(), verify: options.verify, ..Self::default() }
    }

    /// Notes what holds for a file as a whole.
    pub(super) fn describe(&mut self, file: &ImportFile, survey: &Survey) {
        let findings = &survey.findings;
        self.ignored_columns.clone_from(&survey.ignored_columns);
        self.missing += findings.missing;
        self.has_gap |= findings.has_more || file.note.is_some();
        self.has_new_domains = survey.has_new_domains;
        let kind = match survey.link_rows {
            0 if survey.click_rows > 0 => msg!("import-read-as-log"),
            _ => Message::new(format!("import-source-{}", self.source)),
        };
        let missing = msg!("import-pages-missing", count = findings.missing);
        self.notes.insert(0, kind);
        self.notes.extend((findings.missing > 0).then_some(missing));
        self.notes.extend(findings.has_more.then(|| msg!("import-pages-follow")));
        let omission = survey.omission.iter().filter(|_| !findings.is_dump);
        self.notes.extend(file.note.iter().chain(&findings.notes).chain(omission).cloned());
    }

    pub(super) fn record(&mut self, remark: Remark) {
        let kept = match remark.kind {
            RemarkKind::Refusal => &mut self.refusals,
            RemarkKind::Change => &mut self.changes,
            RemarkKind::Skip => &mut self.skipped,
        };
        self.refused += u64::from(remark.kind == RemarkKind::Refusal);
        self.changed += u64::from(remark.kind == RemarkKind::Change);
        if kept.len() < MAX_REMARKS {
            kept.push(remark);
        }
    }

    pub(super) fn finish(mut self, options: &ImportOptions, caller: &Caller) -> Self {
        self.complete = self.refused == 0 && self.missing == 0 && !self.has_gap;
        let registered =
            if self.dry_run { msg!("import-would-register") } else { msg!("import-registered") };
        let lists = [
            (msg!("import-ignored-columns"), &self.ignored_columns),
            (registered, &self.registered_domains),
            (msg!("import-moved-since"), &self.moved_domains),
            (msg!("import-unregistered-domains"), &self.unregistered_domains),
        ];
        for (message, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
            self.notes.push(message.with("names", joined(names)));
        }
        if self.has_new_domains && !self.verify && !self.unregistered_domains.is_empty() {
            self.notes.extend(match options.interface {
                Interface::Command => Some(msg!("import-register-flag")),
                _ if !caller.is_admin() => Some(msg!("import-register-ask")),
                Interface::Api => Some(msg!("import-register-parameter")),
                // The page has a box to tick.
                Interface::Page { .. } => None,
            });
        }
        match self.source {
            Program::Kutt if options.tz.is_some() => self.notes.push(msg!("import-kutt-utc")),
            Program::Shlink if !self.verify => self.notes.push(msg!("import-shlink-settings")),
            _ => {}
        }
        if self.clicks.without_link > 0 {
            self.notes.push(msg!("import-clicks-without-link", count = self.clicks.without_link));
        }
        self
    }

    /// The counts: a sentence for the rows, after one for the clicks if there were any.
    pub fn counts(&self) -> Vec<Message> {
        let ClickCounts { added, existing, .. } = self.clicks;
        let (rows, clicks) = match self.dry_run {
            _ if self.verify => (msg!("import-summary-verify"), None),
            true => (msg!("import-summary-dry"), Some(msg!("import-clicks-dry"))),
            false => (msg!("import-summary"), Some(msg!("import-clicks"))),
        };
        let clicks = clicks.filter(|_| added + existing > 0);
        let clicks = clicks.map(|it| it.with("added", added).with("existing", existing));
        let rows = rows.with("added", self.added).with("existing", self.existing);
        let has_rows = clicks.is_none() || self.added + self.existing + self.refused > 0;
        clicks.into_iter().chain(has_rows.then(|| rows.with("refused", self.refused))).collect()
    }
}

pub(in crate::transfer) fn in_english<S: Serializer>(
    message: &Message,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(message)
}

fn all_in_english<S: Serializer>(messages: &[Message], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(messages.iter().map(Message::to_string))
}
