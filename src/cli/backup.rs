//! `backup`. It works on the file alone, so that a backup before an upgrade does not migrate it.

use std::path::PathBuf;

use super::{output, signals::stop_signal, transfer::require_database};
use crate::{Error, Result, config::Settings, store::DatabaseUrl, transfer::write_backup};

#[derive(Debug, clap::Args)]
pub(super) struct Backup {
    /// A file that does not exist yet
    file: PathBuf,
}

impl Backup {
    pub async fn run(self, settings: &Settings) -> Result<()> {
        require_database(settings)?;
        let DatabaseUrl::Sqlite(database) = settings.database_url.expose().parse()? else {
            return Err(Error::operator("this backs up SQLite only; for PostgreSQL, use pg_dump"));
        };
        // Dropping the work removes its half-written file, which a signal alone would not.
        let stop = stop_signal()?;
        let outcome = tokio::select! {
            outcome = write_backup(database.get_filename(), &self.file) => Some(outcome),
            () = stop => None,
        };
        let Some(outcome) = outcome else {
            eprintln!("error: stopped; no backup was made");
            // Returning would wait for SQLite to finish the copy.
            std::process::exit(1);
        };
        outcome?;
        output::line(self.file.display())
    }
}
