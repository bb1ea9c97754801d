//! An uploaded file's page: its check, then the import's progress, then the report.

use std::time::Duration;

use askama::Template;
use axum::{
    http::{HeaderValue, header},
    response::Response,
    routing::get,
};

use super::{
    PATH,
    report::{ShownRemark, ShownReport},
};
use crate::{
    Error, Kind, Result, admission,
    http::{
        extract::Path,
        pages::{Page, PageRouter, form::Form},
    },
    i18n::Message,
    msg,
    submissions::Key,
    transfer::{
        Check, DateOrder, ImportOptions, ImportSummary, Interface, KeptUpload, Remark, Stage,
        UploadStage, admit_upload, column_roles,
    },
};

/// A column's choice is the field with this before the column's name.
const COLUMN_FIELD: &str = "column:";

/// An import that is over within this time leads straight to its report.
const SHORT_IMPORT: Duration = Duration::from_secs(1);

/// The report, or why the import failed.
type Outcome = Result<ShownReport, String>;

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/tools/transfer/files/{token}", get(show).post(submit))
}

pub(super) fn path(key: Key) -> String {
    format!("{PATH}/files/{key}")
}

#[derive(Template)]
#[template(path = "transfer/check.html")]
struct CheckPage<'a> {
    page: &'a Page,
    form: &'a Form,
    name: &'a str,
    /// Why the last attempt to import it did not finish.
    setback: Option<String>,
    check: Option<&'a Check>,
    report: Option<ShownReport>,
}

impl CheckPage<'_> {
    /// Each role with its label. One that has none is offered only if a column has it, by its name.
    fn roles(&self) -> Vec<(&'static str, String)> {
        let label = |role: &'static str| {
            let ids = [format!("import-role-{}", role.replace('_', "-")), format!("field-{role}")];
            (
                role,
                ids.into_iter().find_map(|id| Message::new(id).try_translate(self.page.language)),
            )
        };
        let is_log = self.check.is_some_and(|check| check.is_log);
        let mut roles = Vec::from_iter(column_roles(is_log).into_iter().map(label));
        let columns = self.check.map_or(&[][..], |check| &check.columns);
        roles.retain(|(role, label)| label.is_some() || columns.iter().any(|it| it.is(role)));
        roles.sort_by_key(|(role, label)| {
            (label.is_none(), !["ignore", "url", "code"].contains(role))
        });
        roles.into_iter().map(|(role, label)| (role, label.unwrap_or(role.into()))).collect()
    }

    /// Whether an option has a value, or is being asked for.
    fn asks(&self, name: &str) -> bool {
        self.form.has(name) || self.form.error_at(self.page, name).is_some()
    }

    /// An error that has no field of its own on this page.
    fn file_error(&self) -> Option<String> {
        let error = self.form.error.as_ref()?;
        matches!(error.field.as_deref(), None | Some("file" | "column" | "register_domains"))
            .then(|| self.page.say(&error.message))
    }

    fn has_other_sheets(&self) -> bool {
        self.check.is_some_and(|check| check.has_other_sheets)
    }

    fn offers_domains(&self) -> bool {
        self.page.caller.is_admin() && self.check.is_some_and(|check| check.has_new_domains)
    }

    /// Whether the page has anything that could change what a check finds.
    fn has_choices(&self) -> bool {
        self.check.is_some_and(|check| !check.columns.is_empty() || check.has_other_sheets)
            || ["date_order", "encoding", "tz", "sheet"].iter().any(|name| self.asks(name))
    }

    fn remark(&self, remark: &Remark) -> ShownRemark {
        ShownRemark::of(self.page, remark)
    }
}

#[derive(Template)]
#[template(path = "transfer/progress.html")]
struct ProgressPage<'a> {
    page: &'a Page,
    name: &'a str,
    is_at_clicks: bool,
    done: u64,
    total: u64,
}

#[derive(Template)]
#[template(path = "transfer/report.html")]
struct ReportPage<'a> {
    page: &'a Page,
    name: &'a str,
    report: &'a ShownReport,
}

async fn find(page: &Page, key: &str) -> Result<(Key, KeptUpload<Outcome>)> {
    page.require_user()?;
    let key = Key::parse(key).ok_or_else(|| Error::not_found(msg!("import-upload-gone")))?;
    Ok((key, page.app.transfer.kept_upload(&page.caller, key).await?))
}

fn options(page: &Page, form: &Form) -> Result<ImportOptions> {
    let choice = |(name, role): &(String, String)| {
        Some(format!("{role}={}", name.strip_prefix(COLUMN_FIELD)?))
    };
    let column = Vec::from_iter(form.fields().filter_map(choice));
    Ok(ImportOptions {
        register_domains: form.has("register_domains"),
        date_order: form.parsed("date_order")?,
        encoding: form.text("encoding").map(|name| name.trim().into()),
        tz: form.text("tz").map(|name| name.trim().into()),
        sheet: form.text("sheet"),
        interface: Interface::Page { zone: page.zone.clone(), confirmed: !column.is_empty() },
        column,
        ..ImportOptions::default()
    })
}

async fn show(page: Page, Path(key): Path<String>, mut form: Form) -> Result<Response> {
    let (key, upload) = find(&page, &key).await?;
    let (page, name) = (&page, &*upload.name);
    let setback = match &upload.stage {
        &UploadStage::Running { stage, done, total } => {
            let is_at_clicks = stage == Stage::Clicks;
            let mut response = page.render(&ProgressPage { page, name, is_at_clicks, done, total });
            response.headers_mut().insert(header::REFRESH, HeaderValue::from_static("1"));
            return Ok(response);
        }
        UploadStage::Finished(Ok(report)) => {
            return Ok(page.render(&ReportPage { page, name, report }));
        }
        UploadStage::Finished(Err(cause)) => Some(page.t_with("import-failed", cause)),
        UploadStage::Interrupted => Some(page.t("import-interrupted")),
        UploadStage::Waiting => None,
    };
    admit_upload(&page.caller, "").await?;
    let (transfer, file) = (&page.app.transfer, page.app.transfer.kept_file(key, &upload).await?);
    let check =
        async { transfer.check_import(&page.caller, file, &options(page, &form)?).await }.await;
    let outcome = check.as_ref().and_then(|check| check.outcome.as_ref());
    let report = outcome.ok().map(|report| ShownReport::of(page, report));
    if let Err(error) = outcome {
        form.refuse(error.clone())?;
    }
    let check = check.as_ref().ok();
    if let Some(zone) = check.and_then(|check| check.zone.as_ref()) {
        form.set("tz", zone);
    }
    Ok(page.render(&CheckPage { page, form: &form, name, setback, check, report }))
}

async fn submit(page: Page, Path(key): Path<String>, mut form: Form) -> Result<Response> {
    let (key, upload) = find(&page, &key).await?;
    // Another sheet or encoding has other columns.
    if ["sheet", "encoding"].iter().any(|name| form.get(name) != form.get(format!("shown_{name}")))
    {
        form.remove_starting_with(COLUMN_FIELD);
    } else if form.has("import") {
        start(&page, key, upload, options(&page, &form)?).await?;
    }
    form.remove_starting_with("shown_");
    Ok(page.redirect(&format!(
        "{}?{}",
        path(key),
        form.query_with(&[("once", ""), ("import", "")])
    )))
}

/// The import goes on when the browser has left, and keeps the request's memory reserved meanwhile.
async fn start(
    page: &Page,
    key: Key,
    upload: KeptUpload<Outcome>,
    options: ImportOptions,
) -> Result<()> {
    if matches!(upload.stage, UploadStage::Running { .. } | UploadStage::Finished(Ok(_))) {
        return Ok(());
    }
    admit_upload(&page.caller, "").await?;
    if !page.app.transfer.claim_upload(key, &upload).await? {
        return Ok(());
    }
    let (page, reserved) = (page.clone(), admission::keep_reserved());
    let import = tokio::spawn(async move {
        let _reserved = reserved;
        let show = |outcome: Result<ImportSummary>| match outcome {
            Ok(report) => Ok(ShownReport::of(&page, &report)),
            Err(error) => {
                if error.kind == Kind::Internal {
                    tracing::error!(%error, "an import failed");
                }
                Err(page.say(&error.message))
            }
        };
        let kept = page.app.transfer.import_upload(&page.caller, key, upload, &options, show).await;
        if let Err(error) = kept {
            tracing::warn!(%error, "cannot keep an import's report");
        }
    });
    let _still_running = tokio::time::timeout(SHORT_IMPORT, import).await;
    Ok(())
}
