//! `import`, `export`, `move` and `copy`.

mod export;
mod import;
mod moving;

use self::{export::Export, import::Import, moving::Move};
use super::output::{self, Format};
use crate::{
    Error, Result,
    app::App,
    config::{Secret, Settings},
    store::DatabaseUrl,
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
