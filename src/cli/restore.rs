//! `restore`.

use std::path::PathBuf;

use super::output;
use crate::{
    Error, Result,
    config::Settings,
    store::{self, DatabaseUrl},
};

#[derive(Debug, clap::Args)]
pub(super) struct Restore {
    /// A backup; it is left as it is
    file: PathBuf,
}

impl Restore {
    /// The database is not opened as usual, because it may be damaged.
    pub async fn run(self, settings: &Settings) -> Result<()> {
        let DatabaseUrl::Sqlite(options) = DatabaseUrl::of(settings)? else {
            return Err(Error::operator(
                "this restores SQLite only; for PostgreSQL, use pg_restore",
            ));
        };
        for note in store::restore(&self.file, options.get_filename()).await? {
            eprintln!("{note}");
        }
        output::line(options.get_filename().display())
    }
}
