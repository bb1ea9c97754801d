//! The connections to a SQLite file, and their settings.

use std::{fs, io, path::Path, sync::Arc, time::Duration};

use sqlx::{
    ConnectOptions, Sqlite, SqliteConnection, SqlitePool, Transaction,
    migrate::{MigrateError, Migrator},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use tokio::time::Instant;

use super::{MIGRATION_PATIENCE, Opener, gave_up_waiting, say_waiting};
use crate::store::{
    Store,
    engine::{
        BUSY_TIMEOUT, Pool,
        checkpoint::{LONGEST_LOG, RESTART_PATIENCE},
        errors::is_busy,
        file::{CheckedCopy, beside, folder_of, make_room},
        retry_while_busy,
    },
};

pub static MIGRATIONS: Migrator = sqlx::migrate!("migrations/sqlite");

pub(super) async fn open(
    options: &SqliteConnectOptions,
    opener: Opener,
) -> Result<Store, MigrateError> {
    create_private_file(options.get_filename()).map_err(sqlx::Error::Io)?;
    let options = options.clone().row_buffer_size(1024).disable_statement_logging();
    let durable = options.clone().synchronous(SqliteSynchronous::Full);
    let writing = durable
        .clone()
        .journal_mode(SqliteJournalMode::Wal)
        // `retry_while_busy` does the waiting.
        .busy_timeout(Duration::from_millis(1))
        .pragma("cache_size", "-16000")
        .pragma("temp_store", "MEMORY")
        // Erased clicks and old visitor salts must not linger in freed pages.
        .pragma("secure_delete", "ON")
        .pragma("wal_autocheckpoint", LONGEST_LOG.to_string())
        .pragma("journal_size_limit", (LONGEST_LOG * 4096).to_string());
    // A reader empties its cache at every commit, so a larger one would only hold memory.
    let reading = options.read_only(true).busy_timeout(BUSY_TIMEOUT).pragma("cache_size", "-1000");
    let pool = |connections| {
        SqlitePoolOptions::new()
            .max_connections(connections)
            .test_before_acquire(false)
            .acquire_timeout(2 * BUSY_TIMEOUT)
    };

    let writer = pool(1).idle_timeout(None).max_lifetime(None).connect_lazy_with(writing);
    let store = Store {
        reader: Pool::Sqlite(pool(4).connect_lazy_with(reading.clone())),
        quick: Pool::Sqlite(pool(3).connect_lazy_with(reading.clone())),
        writer: Pool::Sqlite(writer.clone()),
        checkpointer: Some(pool(1).connect_lazy_with(durable.busy_timeout(RESTART_PATIENCE))),
        pace: Arc::default(),
        outbox: Arc::default(),
    };
    let applied = retry_while_busy(async || applied(&mut *writer.acquire().await?).await).await?;
    let is_behind = applied.len() < MIGRATIONS.iter().count();
    if is_behind {
        opener.may_migrate(&store, applied.len()).await?;
    }
    migrate(&writer, reading.get_filename(), is_behind).await.map(|()| store)
}

async fn migrate(writer: &SqlitePool, path: &Path, is_behind: bool) -> Result<(), MigrateError> {
    // sqlx's migration lock does nothing on SQLite, so the write lock stands in for it. With nothing
    // to apply it is not taken, and a command that only reads need not wait for a writer.
    let mut tx = if is_behind { lock(writer).await? } else { writer.begin().await? };
    // Whoever held the lock may have done the work.
    let applied = applied(&mut tx).await?;
    if let Some(next) = MIGRATIONS.iter().find(|it| !applied.contains(&it.version))
        && !applied.is_empty()
    {
        copy_aside(path, next.version).await.map_err(|cause| {
            sqlx::Error::InvalidArgument(format!("cannot copy it aside before migrating: {cause}"))
        })?;
    }
    MIGRATIONS.run_direct(None, &mut *tx, false).await?;
    Ok(tx.commit().await?)
}

async fn applied(connection: &mut SqliteConnection) -> sqlx::Result<Vec<i64>> {
    let ledger = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations'");
    if ledger.fetch_all(&mut *connection).await?.is_empty() {
        return Ok(Vec::new());
    }
    sqlx::query_scalar("SELECT version FROM _sqlx_migrations").fetch_all(connection).await
}

/// Keeps a way back to the version that wrote the file, if that leaves the migration as much room.
async fn copy_aside(path: &Path, version: i64) -> io::Result<()> {
    let aside = beside(path, &format!(".before-migration-{version}"));
    if !make_room(folder_of(path), path, 2)? {
        tracing::warn!("there is no room to copy the database aside; migrating without a copy");
        return Ok(());
    }
    tracing::info!(file = %aside.display(), "copying the database aside before migrating it");
    CheckedCopy::of(path, &aside).await?.replace().await
}

async fn lock(writer: &SqlitePool) -> sqlx::Result<Transaction<'static, Sqlite>> {
    const HOLDER: &str = "another process that writes to the file";
    let (started, mut is_waiting) = (Instant::now(), false);
    loop {
        match retry_while_busy(|| writer.begin_with("BEGIN IMMEDIATE")).await {
            Err(error) if is_busy(&error) => {}
            outcome => return outcome,
        }
        if started.elapsed() >= MIGRATION_PATIENCE {
            return Err(gave_up_waiting(HOLDER));
        }
        if !std::mem::replace(&mut is_waiting, true) {
            say_waiting(HOLDER);
        }
    }
}

/// Makes an empty file that only its owner can read. SQLite gives its journal the same mode.
fn create_private_file(path: &Path) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
