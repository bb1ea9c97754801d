//! Puts a backup in the place of a SQLite database, without taking back any ID.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use sqlx::{
    ConnectOptions, Connection, SqliteConnection,
    sqlite::{SqliteConnectOptions, SqliteLockingMode},
};

use super::{
    connect::sqlite::MIGRATIONS,
    errors::is_busy,
    file::{CheckedCopy, beside},
};
use crate::{Error, Result, model::time::Time, store::FIRST_COUNTED};

/// More than a server on SQLite can issue.
const IDS_PER_MILLISECOND: i64 = 100;

/// How far the IDs of a database have come.
struct Issued {
    /// Random, and so the same only in a database and its copies.
    code_key: String,
    counter: Option<i64>,
    fence: Vec<(i64, i64)>,
}

/// Returns where the database that was there has been kept.
pub async fn restore(backup: &Path, database: &Path) -> Result<Option<PathBuf>> {
    let unfit = |cause: &dyn std::fmt::Display| {
        Error::operator(format!("cannot restore {}: {cause}", backup.display()))
    };
    if !backup.metadata().map_err(|cause| unfit(&cause))?.is_file() {
        return Err(unfit(&"it is not a file; name one of the backups in it"));
    }
    // A symbolic link stays, and what it points to is replaced.
    let database = &fs::canonicalize(database).unwrap_or_else(|_| database.into());
    let copy = CheckedCopy::of(backup, database).await.map_err(|cause| unfit(&cause))?;
    let mut restored = open_alone(copy.path()).await?;
    let then = issued(&mut restored).await.map_err(|_| unfit(&"it is not a Snowlink database"))?;
    let versions = sqlx::query_scalar("SELECT version FROM _sqlx_migrations");
    if !versions.fetch_all(&mut restored).await?.into_iter().all(|it| MIGRATIONS.version_exists(it))
    {
        return Err(unfit(&"it was written by a newer version of Snowlink; upgrade this program"));
    }

    let (lock, now) = match lock_and_read(database).await {
        Ok((lock, now)) => (Some(lock), Some(now)),
        Err(cause) if is_busy(&cause) => {
            return Err(unfit(&"a server or another program is using the database; stop it first"));
        }
        // A database that is missing or damaged is what backups are for.
        Err(_) => (None, None),
    };
    let now = now.filter(|now| now.code_key == then.code_key);
    skip_issued(&mut restored, then, now).await?;
    restored.close().await?;
    if let Some(lock) = lock {
        lock.close().await?;
    }
    let failed = |cause| Error::operator(format!("cannot replace {}: {cause}", database.display()));
    #[cfg(unix)]
    keep_the_owner(database, copy.path()).map_err(failed)?;
    let former = set_aside(database).map_err(failed)?;
    copy.replace().await.map(|()| former).map_err(failed)
}

/// Or a restore by root would leave a file that the server's user cannot open.
#[cfg(unix)]
fn keep_the_owner(database: &Path, copy: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::{MetadataExt, chown};

    let former = database.metadata().or_else(|_| super::file::folder_of(database).metadata())?;
    let is_made_by_root = copy.metadata()?.uid() == 0;
    if is_made_by_root { chown(copy, Some(former.uid()), Some(former.gid())) } else { Ok(()) }
}

/// With a write-ahead log, this fails while any other connection is open, even an idle one.
async fn open_alone(path: &Path) -> sqlx::Result<SqliteConnection> {
    let options = SqliteConnectOptions::new().filename(path).busy_timeout(Duration::from_secs(1));
    options.locking_mode(SqliteLockingMode::Exclusive).disable_statement_logging().connect().await
}

async fn lock_and_read(database: &Path) -> sqlx::Result<(SqliteConnection, Issued)> {
    let mut lock = open_alone(database).await?;
    match issued(&mut lock).await {
        Ok(issued) => Ok((lock, issued)),
        Err(cause) => lock.close().await.and(Err(cause)),
    }
}

async fn issued(database: &mut SqliteConnection) -> sqlx::Result<Issued> {
    let code_key = sqlx::query_scalar("SELECT value FROM constants WHERE name = 'code_key'");
    let counter = sqlx::query_scalar("SELECT value FROM counters WHERE name = 'ids'");
    Ok(Issued {
        code_key: code_key.fetch_one(&mut *database).await?,
        counter: counter.fetch_optional(&mut *database).await?,
        fence: sqlx::query_as("SELECT node, hi FROM id_fence").fetch_all(database).await?,
    })
}

/// Without the database as it is `now`, the counter skips as many IDs as could have been issued.
/// Snowflake IDs need no such guess, since the clock has moved on.
async fn skip_issued(
    restored: &mut SqliteConnection,
    then: Issued,
    now: Option<Issued>,
) -> sqlx::Result<()> {
    let last_sign_of_life: i64 = sqlx::query_scalar(
        "SELECT coalesce((SELECT max(seen_at) FROM nodes),
                         (SELECT unixepoch(min(installed_on)) * 1000 FROM _sqlx_migrations))",
    )
    .fetch_one(&mut *restored)
    .await?;
    let at_most = IDS_PER_MILLISECOND * (Time::now().0 - last_sign_of_life).max(0);
    let (counter, fence) = match now {
        Some(now) => (now.counter.max(then.counter), now.fence),
        None => (Some(then.counter.unwrap_or(FIRST_COUNTED) + at_most), Vec::new()),
    };
    let mut tx = restored.begin().await?;
    if let Some(counter) = counter {
        let raise = sqlx::query("INSERT OR REPLACE INTO counters (name, value) VALUES ('ids', ?)");
        raise.bind(counter).execute(&mut *tx).await?;
    }
    for (node, hi) in fence {
        let raise = "INSERT INTO id_fence (node, hi) VALUES (?, ?)
                     ON CONFLICT DO UPDATE SET hi = max(hi, excluded.hi)";
        sqlx::query(raise).bind(node).bind(hi).execute(&mut *tx).await?;
    }
    // The server that made the backup is not running any more.
    let stop = "DELETE FROM worker_leases; UPDATE nodes SET running = FALSE";
    sqlx::raw_sql(stop).execute(&mut *tx).await?;
    tx.commit().await
}

/// The database keeps its own name too until it is replaced, so that a crash never leaves none.
fn set_aside(database: &Path) -> std::io::Result<Option<PathBuf>> {
    let stamp = Time::now().timestamp().strftime("%Y%m%d-%H%M%S%.3f").to_string();
    let former = beside(database, &format!(".before-restore-{stamp}"));
    if database.exists() {
        fs::hard_link(database, &former).or_else(|_| fs::copy(database, &former).map(drop))?;
    }
    // A log that was left behind would be replayed into the backup.
    for suffix in
        ["-wal", "-shm", "-journal"].into_iter().filter(|it| beside(database, it).exists())
    {
        fs::rename(beside(database, suffix), beside(&former, suffix))?;
    }
    Ok(former.exists().then_some(former))
}
