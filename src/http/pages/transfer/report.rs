//! An import's report in the user's words, so that it can be kept and shown by any node.

use serde::{Deserialize, Serialize};

use crate::{
    http::pages::Page,
    transfer::{ImportSummary, Remark},
};

#[derive(Serialize, Deserialize)]
pub(super) struct ShownReport {
    pub is_complete: bool,
    pub counts: Vec<String>,
    pub notes: Vec<String>,
    pub lists: Vec<ShownList>,
    /// Whether importing stores or changes anything.
    pub has_effect: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ShownList {
    pub heading: String,
    pub is_open: bool,
    pub total: u64,
    pub remarks: Vec<ShownRemark>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ShownRemark {
    pub line: u64,
    pub code: String,
    pub value: String,
    pub reason: String,
}

impl ShownRemark {
    pub fn of(page: &Page, Remark { line, code, value, reason, .. }: &Remark) -> Self {
        let value = if value == code { String::new() } else { value.clone() };
        Self { line: *line, code: code.clone(), value, reason: page.say(reason) }
    }
}

impl ShownReport {
    pub fn of(page: &Page, report: &ImportSummary) -> Self {
        let skipped = report.existing.max(report.skipped.len() as u64);
        let lists = [
            (page.t("import-refusals"), true, report.refused, &report.refusals),
            (page.t("import-changes"), true, report.changed, &report.changes),
            (page.t("import-skipped"), false, skipped, &report.skipped),
        ];
        let list = |(heading, is_open, total, remarks): (_, _, _, &Vec<Remark>)| ShownList {
            heading,
            is_open,
            total,
            remarks: remarks.iter().map(|remark| ShownRemark::of(page, remark)).collect(),
        };
        Self {
            is_complete: report.complete,
            counts: report.counts().iter().rev().map(|count| page.say(count)).collect(),
            notes: report.notes.iter().map(|note| page.say(note)).collect(),
            lists: lists.into_iter().filter(|it| !it.3.is_empty()).map(list).collect(),
            has_effect: report.added + report.changed + report.clicks.added > 0,
        }
    }
}
