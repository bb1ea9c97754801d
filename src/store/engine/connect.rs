//! Opens the database that a URL names, and migrates it.

mod postgres;
pub(super) mod sqlite;

use std::time::Duration;

use sqlx::migrate::MigrateError;

use super::{has_no_room_to_open, is_read_only_file};
use crate::{
    Error, Result,
    store::{DatabaseUrl, Store, sql::sql},
};

/// How long a start waits for another process that keeps it from migrating.
const MIGRATION_PATIENCE: Duration = Duration::from_secs(60);

/// The migration that makes the table in which servers say that they run.
const MIGRATION_OF_NODES: usize = 2;

fn say_waiting(holder: &str) {
    let seconds = MIGRATION_PATIENCE.as_secs();
    tracing::warn!("waiting up to {seconds} s to migrate the database: {holder} holds the lock");
}

fn gave_up_waiting(holder: &str) -> sqlx::Error {
    sqlx::Error::InvalidArgument(format!(
        "it needs migrating, but {holder} held the lock for {} s; let it finish or end it, and \
         start again",
        MIGRATION_PATIENCE.as_secs()
    ))
}

/// Who opens a database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opener {
    /// It may migrate beside older servers, to replace them one at a time.
    Server,
    Command,
}

impl Opener {
    /// An older server may be unable to store its clicks once a command has migrated its database.
    async fn may_migrate(self, store: &Store, applied: usize) -> sqlx::Result<()> {
        if self == Self::Server || applied < MIGRATION_OF_NODES {
            return Ok(());
        }
        let refusal = match store.live_node().await {
            Ok(None) => return Ok(()),
            Ok(Some(node)) => format!(
                "it needs migrating, but the server {} of version {} is using it; upgrade that \
                 server first",
                node.name, node.version
            ),
            Err(error) => error.to_string(),
        };
        Err(sqlx::Error::InvalidArgument(refusal))
    }
}

impl Store {
    /// Opens and migrates the database. Any number of processes may do so at once.
    pub async fn open(url: &DatabaseUrl, opener: Opener) -> Result<Self> {
        let opened = match url {
            DatabaseUrl::Sqlite(options) => sqlite::open(options, opener).await,
            DatabaseUrl::Postgres(options) => postgres::open(options, opener).await,
        };
        opened.map_err(|cause| {
            let cause = match cause {
                MigrateError::VersionMissing(_) => {
                    "it was written by a newer version of Snowlink; upgrade this program".into()
                }
                MigrateError::Execute(cause) if has_no_room_to_open(&cause) => {
                    "there is no room for its -shm file; the disk is most likely full".into()
                }
                MigrateError::Execute(cause) => cause.to_string(),
                cause => cause.to_string(),
            };
            Error::operator(format!("cannot open {url}: {cause}")).at("DATABASE_URL")
        })
    }

    /// Refuses a SQLite file that was opened read-only, because it would stay so while it is open.
    /// Any other failure to write may pass, and is left to those who meet it.
    pub async fn require_writable(&self) -> Result<()> {
        if self.is_sqlite()
            && let Err(error) = sql!("DELETE FROM counters WHERE FALSE").run(&self.writer).await
            && error.cause().is_some_and(is_read_only_file)
        {
            let cause = "the file, its folder, or its -wal or -shm file is read-only for this user";
            return Err(Error::operator(cause).at("DATABASE_URL"));
        }
        Ok(())
    }
}
