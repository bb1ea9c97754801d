//! `import`, `export`, `backup` and `copy`.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    pin::pin,
};

use clap::Args;
use futures_util::TryStreamExt;
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    links::acting_for,
    output::{self, Format},
};
use crate::{
    Error, Result,
    app::App,
    config::{Secret, Settings},
    i18n::Message,
    model::account::Caller,
    store::DatabaseUrl,
    transfer::{DateOrder, ExportFormat, ExportOptions, ImportOptions, Progress, write_backup},
};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Add the links in another shortener's export, a CSV file or a list of URLs
    Import(Import),
    /// Print every link as CSV or JSON Lines
    Export(Export),
    /// Write a verified copy of the SQLite database, also while a server uses it
    Backup {
        /// A file that does not exist yet
        file: PathBuf,
    },
    /// Copy everything from SQLite to an empty PostgreSQL database
    Copy {
        /// postgres://USER:PASSWORD@HOST/DATABASE
        #[arg(long, value_name = "URL")]
        to: Secret,
        #[command(flatten)]
        format: Format,
    },
}

impl Command {
    /// Opening a SQLite file creates it, and a backup of that would pass for a good one.
    pub fn require_database(&self, settings: &Settings) -> Result<()> {
        match settings.database_url.expose().parse() {
            Ok(DatabaseUrl::Sqlite(options)) if !matches!(self, Self::Import(_)) => {
                let path = std::path::absolute(options.get_filename())?;
                let missing = |cause| format!("cannot read {}: {cause}", path.display());
                path.metadata()
                    .map(drop)
                    .map_err(|it| Error::operator(missing(it)).at("DATABASE_URL"))
            }
            _ => Ok(()),
        }
    }

    pub async fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Import(import) => import.run(app).await,
            Self::Export(export) => export.run(app).await,
            Self::Backup { file } => back_up(&app.settings, &file).await,
            Self::Copy { to, format } => {
                let url = to.expose().parse().map_err(|error: Error| error.at("--to"))?;
                let tables = app.transfer.copy_to(&url).await?;
                if format.json {
                    output::json(&tables)?;
                } else {
                    output::table(tables.into_iter().map(|it| [it.table, it.rows.to_string()]))?;
                }
                eprintln!(
                    "Copied, and the counts agree. Now set DATABASE_URL to the new database."
                );
                Ok(())
            }
        }
    }
}

/// Works on the file alone, so that a backup before an upgrade does not migrate it.
pub(super) async fn back_up(settings: &Settings, file: &Path) -> Result<()> {
    let DatabaseUrl::Sqlite(database) = settings.database_url.expose().parse()? else {
        return Err(Error::operator("this backs up SQLite only; for PostgreSQL, use pg_dump"));
    };
    // Dropping the work removes its half-written file, which a signal alone would not.
    let stop = super::signals::stop_signal()?;
    let outcome = tokio::select! {
        outcome = write_backup(database.get_filename(), file) => Some(outcome),
        () = stop => None,
    };
    let Some(outcome) = outcome else {
        eprintln!("error: stopped; no backup was made");
        // Returning would wait for SQLite to finish the copy.
        std::process::exit(1);
    };
    outcome?;
    output::line(file.display())
}

#[derive(Debug, Args)]
pub(super) struct Import {
    /// The file, or - for standard input
    file: PathBuf,
    /// Report what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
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
    #[command(flatten)]
    format: Format,
}

impl Import {
    async fn run(self, app: &App) -> Result<()> {
        let Self { file, dry_run, user, date_order, encoding, tz, format } = self;
        let caller = acting_for(app, user.as_deref()).await?;
        let input = open(&file)
            .map_err(|cause| Error::operator(format!("cannot read {}: {cause}", file.display())))?;
        app.ids.borrow_worker().await?;

        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} rows, {eta} left");
        let bar = ProgressBar::no_length().with_style(style.map_err(Error::internal)?);
        let options = ImportOptions { dry_run, date_order, encoding, tz, trusted: true };
        let show = |progress: Progress| show(&bar, &progress, format);
        let report = app.transfer.import(&caller, input, &options, show).await;
        bar.finish_and_clear();
        let report = report.map_err(|error| match error.field.clone().as_deref() {
            Some("file") => error.at(&file.to_string_lossy()),
            Some(option) => error.at(&format!("--{}", option.replace('_', "-"))),
            None => error,
        })?;

        let printed = if format.json {
            output::json(&report)
        } else {
            let source = Message::new(format!("import-source-{}", report.source));
            let mut lines = [source].into_iter().chain(report.notes()).chain([report.summary()]);
            lines.try_for_each(output::line)
        };
        match report.refused {
            0 => printed,
            1 => Err(Error::operator("1 row was not taken")),
            count => Err(Error::operator(format!("{count} rows were not taken"))),
        }
    }
}

/// Opens the file or, since an import reads twice, a copy of what a pipe holds.
fn open(path: &Path) -> io::Result<File> {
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
}

/// Prints every remark; the JSON report has only the first ones, so beside it they go to standard
/// error.
fn show(bar: &ProgressBar, progress: &Progress, format: Format) {
    let lines = progress.remarks.iter().map(|remark| {
        let verdict = if remark.is_refusal { "not taken" } else { "changed" };
        let value = if remark.value.is_empty() { "" } else { ": " };
        format!("line {}: {verdict}{value}{}: {}\n", remark.line, remark.value, remark.reason)
    });
    let text: String = lines.collect();
    if !text.is_empty() {
        // A reader that has had enough, such as `head`, must not stop the import halfway.
        let _ = bar.suspend(|| match format.json {
            true => io::stderr().write_all(text.as_bytes()),
            false => io::stdout().write_all(text.as_bytes()),
        });
    }
    bar.set_length(progress.total);
    bar.set_position(progress.done);
}

#[derive(Debug, Args)]
pub(super) struct Export {
    /// csv, or jsonl, which also has password hashes, owners and deleted codes
    #[arg(long, default_value = "csv")]
    format: ExportFormat,
    /// The same as --format jsonl
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Only links with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only links in this domain
    #[arg(long)]
    domain: Option<String>,
}

impl Export {
    async fn run(self, app: &App) -> Result<()> {
        let format = Some(if self.json { ExportFormat::JsonLines } else { self.format });
        let options = ExportOptions { format, tag: self.tag, domain: self.domain, lossless: true };
        let mut chunks = pin!(app.transfer.export(&Caller::operator(), options).await?);
        while let Some(chunk) = chunks.try_next().await? {
            output::bytes(&chunk)?;
        }
        Ok(())
    }
}
