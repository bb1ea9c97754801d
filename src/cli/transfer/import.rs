//! `import`.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    Error, Result,
    app::App,
    cli::{
        arguments::{acting_for, at_flag},
        output::{self, Format},
    },
    transfer::{
        DateOrder, ImportOptions, ImportSummary, Interface, LiveSource, Progress, Remark,
        RemarkKind, Stage,
    },
};

/// A flag would show the key to everybody who can list processes.
const KEY_VARIABLE: &str = "SNOWLINK_IMPORT_KEY";

#[derive(Debug, Args)]
pub(in crate::cli) struct Import {
    /// The file, or - for standard input; with --from, the server's address
    #[arg(value_name = "FILE|URL")]
    source: PathBuf,
    /// Read a running shlink or kutt, with the API key in SNOWLINK_IMPORT_KEY
    #[arg(long, value_name = "PROGRAM", conflicts_with_all = ["column", "encoding", "sheet", "tz"])]
    from: Option<LiveSource>,
    /// Report what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Store nothing, and list each old short link that does not lead to its target here
    #[arg(long, conflicts_with_all = ["dry_run", "register_domains"])]
    pub verify: bool,
    /// Say what a column holds, as in code=Slashtag or url=#2; code= if none holds codes
    #[arg(long, value_name = "ROLE=NAME")]
    column: Vec<String>,
    /// Register the source's domains, and move to them what earlier imports left in the default one
    #[arg(long)]
    register_domains: bool,
    /// The links' owner
    #[arg(long)]
    user: Option<String>,
    /// dmy, mdy or ymd, for dates such as 01/02/24 [default: as the file's other dates show]
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// Such as windows-1252 or gbk, for a file that is not Unicode
    #[arg(long)]
    encoding: Option<String>,
    /// The time zone of times that have no offset [default: UTC]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// The sheet of a workbook [default: the first that holds links]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    #[command(flatten)]
    format: Format,
}

impl Import {
    pub async fn run(self, app: &App) -> Result<()> {
        let Self { source, from, user, format, .. } = self;
        let caller = acting_for(app, user.as_deref()).await?;
        let options = ImportOptions {
            dry_run: self.dry_run,
            verify: self.verify,
            column: self.column,
            register_domains: self.register_domains,
            date_order: self.date_order,
            encoding: self.encoding,
            tz: self.tz,
            sheet: self.sheet,
            interface: Interface::Command,
        };
        if !options.verify {
            app.ids.borrow_worker().await?;
        }
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len}, {eta} left");
        let bar = ProgressBar::no_length().with_style(style.map_err(Error::internal)?);
        let show = |progress: Progress| show(&bar, &progress, options.verify, format);
        let name = source.to_string_lossy();
        let report = match from {
            Some(from) => {
                app.transfer.import_live(&caller, (from, &name, &key()?), &options, &show).await
            }
            None => app.transfer.import(&caller, open(&source)?, &options, &show).await,
        };
        bar.finish_and_clear();
        let report = report.map_err(|error| match error.field.as_deref() {
            Some("file") => error.at(&name),
            _ => at_flag(error),
        })?;
        let printed = match format.json {
            true => output::json(&report),
            false => report.notes.iter().cloned().chain(report.counts()).try_for_each(output::line),
        };
        if report.complete { printed } else { Err(Error::operator(shortfall(&report))) }
    }
}

fn shortfall(report: &ImportSummary) -> String {
    match (report.refused, report.missing) {
        (1, _) if report.verify => "1 short link does not lead to its target".into(),
        (count @ 2.., _) if report.verify => {
            format!("{count} short links do not lead to their targets")
        }
        (0, 0) => "the source has more than was read".into(),
        (0, 1) => "1 link is missing".into(),
        (0, count) => format!("{count} links are missing"),
        (1, _) => "1 row was not taken".into(),
        (count, _) => format!("{count} rows were not taken"),
    }
}

fn key() -> Result<String> {
    let key = std::env::var(KEY_VARIABLE).ok().filter(|key| !key.trim().is_empty());
    key.ok_or_else(|| {
        Error::operator("set this variable to an API key of the server").at(KEY_VARIABLE)
    })
}

/// Opens the file or, since an import reads twice, a copy of what a pipe holds.
fn open(path: &Path) -> Result<File> {
    let open = || {
        if path != Path::new("-") && path.metadata()?.is_file() {
            return File::open(path);
        }
        let mut copy = tempfile::tempfile()?;
        if path == Path::new("-") {
            io::copy(&mut io::stdin(), &mut copy)?;
        } else {
            io::copy(&mut File::open(path)?, &mut copy)?;
        }
        Ok(copy)
    };
    open().map_err(|cause| match path.to_string_lossy().contains("://") {
        true => Error::operator("to read a running server, add --from shlink or --from kutt"),
        false => Error::operator(format!("cannot read {}: {cause}", path.display())),
    })
}

/// Prints every remark; the JSON report has only the first ones, so beside it they go to standard
/// error.
fn show(bar: &ProgressBar, progress: &Progress, is_verifying: bool, format: Format) {
    let text: String = progress.remarks.iter().map(|remark| line(remark, is_verifying)).collect();
    if !text.is_empty() {
        // A reader that has had enough, such as `head`, must not stop the import halfway.
        let _ = bar.suspend(|| match format.json {
            true => io::stderr().write_all(text.as_bytes()),
            false => io::stdout().write_all(text.as_bytes()),
        });
    }
    let doing = match progress.stage {
        Stage::FetchingLinks => "Fetching links",
        Stage::Rows => "Reading rows",
        Stage::FetchingClicks => "Fetching visits",
        Stage::Clicks => "Storing clicks",
    };
    if bar.message() != doing {
        bar.set_message(doing);
        bar.reset_eta();
    }
    bar.set_length(progress.total);
    bar.set_position(progress.done);
}

/// Such as `line 7 (spring): not taken: javascript:…: This kind of address is not allowed.`
fn line(Remark { line, code, value, reason, kind }: &Remark, is_verifying: bool) -> String {
    let row = match (line, &**code) {
        (0, code) => code.to_owned(),
        (line, "") => format!("line {line}"),
        (line, code) => format!("line {line} ({code})"),
    };
    let verdict = match kind {
        RemarkKind::Refusal if is_verifying => "fails",
        RemarkKind::Refusal => "not taken",
        RemarkKind::Change if is_verifying => "differs",
        RemarkKind::Change => "changed",
        RemarkKind::Skip => "skipped",
    };
    let parts = [&*row, verdict, if value == code { "" } else { value }, &reason.to_string()];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(": ") + "\n"
}
