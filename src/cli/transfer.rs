//! `import`, `export`, `move` and `copy`.

mod import;
mod moving;

use std::pin::pin;

use bytes::Bytes;
use clap::Args;
use futures_util::{Stream, TryStreamExt};

use self::{import::Import, moving::Move};
use super::output::{self, Format};
use crate::{
    Error, Result,
    app::App,
    config::{Secret, Settings},
    model::{account::Caller, export::ExportFormat, link::State},
    statistics::{StatsQuery, Subject},
    store::DatabaseUrl,
    transfer::ExportOptions,
};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Add the links and clicks of another shortener, a spreadsheet or a list of URLs
    Import(Import),
    /// Print every link, or every click, as CSV or JSON Lines
    Export(Export),
    /// Move links to another domain; their old addresses stop working
    Move(Move),
    /// Copy everything from SQLite to an empty PostgreSQL database
    Copy {
        /// postgres://USER:PASSWORD@HOST/DATABASE
        #[arg(long, value_name = "URL")]
        to: Secret,
        #[command(flatten)]
        format: Format,
    },
}

/// Opening a SQLite file creates it, and an export or a backup of that would pass for a good one.
pub(super) fn require_database(settings: &Settings) -> Result<()> {
    let Ok(DatabaseUrl::Sqlite(options)) = settings.database_url.expose().parse() else {
        return Ok(());
    };
    let path = std::path::absolute(options.get_filename())?;
    let missing = |cause| format!("cannot read {}: {cause}", path.display());
    path.metadata().map(drop).map_err(|it| Error::operator(missing(it)).at("DATABASE_URL"))
}

impl Command {
    /// Whether it makes sense for a database that does not exist yet.
    pub fn may_create_database(&self) -> bool {
        matches!(self, Self::Import(import) if !import.verify)
    }

    pub async fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Import(import) => import.run(app).await,
            Self::Export(export) => export.run(app).await,
            Self::Move(request) => request.run(app).await,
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

#[derive(Debug, Args)]
pub(super) struct Export {
    /// csv, or jsonl, which for links also has password hashes, owners and deleted codes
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
    /// Only links that a search for these words finds
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Only the links of the user with this name
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// Only links in this state, such as active or disabled
    #[arg(long)]
    state: Option<State>,
    /// Print the links' single clicks instead
    #[arg(long, conflicts_with_all = ["search", "owner", "state"])]
    clicks: bool,
    /// The first day of the clicks, or a time [default: the first click]
    #[arg(long, requires = "clicks")]
    from: Option<String>,
    /// The last day of the clicks, or a time [default: today]
    #[arg(long, requires = "clicks")]
    to: Option<String>,
    /// The time zone that those days are cut in, such as Asia/Kolkata [default: UTC]
    #[arg(long, requires = "clicks")]
    tz: Option<String>,
}

impl Export {
    async fn run(self, app: &App) -> Result<()> {
        let format = if self.json { ExportFormat::JsonLines } else { self.format };
        if self.clicks { self.clicks(app, format).await } else { self.links(app, format).await }
    }

    async fn clicks(self, app: &App, format: ExportFormat) -> Result<()> {
        let Self { tag, domain, from, to, tz, .. } = self;
        let query = StatsQuery { tag, domain, from, to, tz, ..StatsQuery::default() };
        let filter = app.statistics.filter(&Caller::operator(), Subject::Visible, &query)?;
        app.clicks.upgrade().await?;
        print(app.statistics.export(&filter, format).await?).await
    }

    async fn links(self, app: &App, format: ExportFormat) -> Result<()> {
        let Self { tag, domain, search: q, owner, state, .. } = self;
        let options = ExportOptions {
            format: Some(format),
            q,
            tag,
            domain,
            owner,
            state,
            lossless: true,
            ..Default::default()
        };
        print(app.transfer.export(&Caller::operator(), options).await?).await
    }
}

async fn print(chunks: impl Stream<Item = Result<Bytes>>) -> Result<()> {
    let mut chunks = pin!(chunks);
    while let Some(chunk) = chunks.try_next().await? {
        output::bytes(&chunk)?;
    }
    Ok(())
}
