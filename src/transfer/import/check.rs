//! Shows how a file would be read: its columns, its first rows, and the report of a dry run.

use std::fs::File;

use super::{
    ImportOptions, ImportSummary, Program, Remark, Run, excerpts::excerpt, mapping::Role,
    survey::Sample, values::is_nothing,
};
use crate::{
    Result,
    model::{account::Caller, link::Link, site::Site, time::zone_name},
    transfer::Transfer,
};

/// More than any program exports. Each takes a list of all roles on the page.
const MAX_COLUMNS: usize = 100;

pub struct Check {
    /// Empty for a list.
    pub columns: Vec<CheckedColumn>,
    pub rows: Vec<Result<CheckedRow, Remark>>,
    pub is_log: bool,
    pub has_other_sheets: bool,
    /// The zone that times without an offset are read in, if the file has such times.
    pub zone: Option<String>,
    pub has_new_domains: bool,
    /// An error is a question to answer before importing.
    pub outcome: Result<ImportSummary>,
}

pub struct CheckedColumn {
    pub label: String,
    pub example: String,
    /// One of the [`column_roles`]: what it is read as, or the likely answer if it is asked about.
    pub role: &'static str,
}

impl CheckedColumn {
    pub fn is(&self, role: &str) -> bool {
        self.role == role
    }
}

pub struct CheckedRow {
    pub line: u64,
    pub has_date: bool,
    /// Its code is empty if it will get a new one.
    pub link: Link,
}

/// What a column of links, or of a log, can be read as.
pub fn column_roles(is_log: bool) -> Vec<&'static str> {
    let fits = |role: &Role| match role {
        Role::Field(field) => field.belongs_in(is_log),
        Role::Option(_) => !is_log,
        Role::Ignored => true,
    };
    Role::all().filter(fits).map(Role::name).collect()
}

impl Transfer {
    /// Stores nothing. It fails only if the file cannot be read at all.
    pub async fn check_import(
        &self,
        caller: &Caller,
        file: File,
        options: &ImportOptions,
    ) -> Result<Check> {
        let options = ImportOptions { dry_run: true, verify: false, ..options.clone() };
        let mut run = Run::new(self, caller, &options, &|_| ())?;
        let site = Site::clone(&self.cache.site());
        let (file, survey) = run.survey(file, site).await?;
        let (drafter, mut rows) = (run.drafter(&survey).await?, Vec::new());
        for record in survey.samples.iter().map(Sample::record).filter(|it| !it.layout.is_log) {
            match drafter.entries(&record).await {
                Ok(entries) => rows.extend(entries.into_iter().map(|it| {
                    Ok(CheckedRow { line: it.line, has_date: it.has_date, link: it.draft.new.link })
                })),
                Err(remark) => rows.push(Err(remark)),
            }
        }
        let mut columns =
            if survey.source == Program::List { Vec::new() } else { columns(&survey.samples) };
        for column in &mut columns {
            let answer = survey.likely_answer.iter().find(|(label, _)| *label == column.label);
            column.role = answer.map_or(column.role, |(_, field)| field.name());
        }
        let zone = zone_name(&drafter.zone);
        Ok(Check {
            columns,
            rows,
            is_log: survey.link_rows == 0 && survey.click_rows > 0,
            has_other_sheets: file.note.is_some(),
            zone: (survey.has_local_times && survey.source != Program::Kutt).then(|| zone.into()),
            has_new_domains: survey.has_new_domains,
            outcome: run.take_file(file, survey).await.map(|()| run.finish()),
        })
    }
}

/// The objects of a JSON file need not all have the same keys.
fn columns(samples: &[Sample]) -> Vec<CheckedColumn> {
    let mut columns = Vec::<CheckedColumn>::new();
    for record in samples.iter().map(Sample::record) {
        for at in 0..record.layout.names().len().min(MAX_COLUMNS) {
            let (label, text) = (record.layout.label(at), record.cell(at));
            let example = if is_nothing(text) { String::new() } else { excerpt(text) };
            let role = record.layout.role(at).unwrap_or(Role::Ignored).name();
            match columns.iter_mut().find(|column| column.label == label) {
                Some(column) if column.example.is_empty() => column.example = example,
                Some(_) => {}
                None => columns.push(CheckedColumn { label, example, role }),
            }
        }
    }
    columns.retain(|column| !column.label.starts_with('#') || !column.example.is_empty());
    columns.truncate(MAX_COLUMNS);
    columns
}
