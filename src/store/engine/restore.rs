//! Puts a backup in the place of a SQLite database, without taking back any ID or revocation.

mod access;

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

/// Returns what to tell the operator.
pub async fn restore(backup: &Path, database: &Path) -> Result<Vec<String>> {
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
    // Random, and so the same only in a database and its copies.
    let code_key = sqlx::query_scalar("SELECT value FROM constants WHERE name = 'code_key'");
    let code_key = code_key.fetch_one(&mut restored).await;
    let code_key: String = code_key.map_err(|_| unfit(&"it is not a Snowlink database"))?;
    let versions = sqlx::query_scalar("SELECT version FROM _sqlx_migrations");
    if !versions.fetch_all(&mut restored).await?.into_iter().all(|it| MIGRATIONS.version_exists(it))
    {
        return Err(unfit(&"it was written by a newer version of Snowlink; upgrade this program"));
    }

    // The server that made the backup is not running any more.
    let stop = "DELETE FROM worker_leases; UPDATE nodes SET running = FALSE";
    sqlx::raw_sql(stop).execute(&mut restored).await?;
    access::end_short_lived(&mut restored).await?;
    let mut notes = match carry_over(&mut restored, database, &code_key).await {
        Ok(notes) => notes,
        Err(cause) if is_busy(&cause) => {
            return Err(unfit(&"a server or another program is using the database; stop it first"));
        }
        // A database that is missing or damaged is what backups are for.
        Err(_) => {
            skip_possible_ids(&mut restored).await?;
            let cause =
                "The database to replace is missing, damaged or not the one that was backed up.";
            vec![format!("{cause} {}", access::UNKNOWN_PAST)]
        }
    };
    access::mark_as_restored(&mut restored).await?;
    restored.close().await?;
    let failed = |cause| Error::operator(format!("cannot replace {}: {cause}", database.display()));
    #[cfg(unix)]
    keep_the_owner(database, copy.path()).map_err(failed)?;
    let former = set_aside(database).map_err(failed)?;
    copy.replace().await.map_err(failed)?;
    notes.push("All logins, invitations and links that reset a password have ended.".into());
    let kept =
        |path: PathBuf| format!("The database that was there is kept as {}.", path.display());
    notes.extend(former.map(kept));
    Ok(notes)
}

/// Or a restore by root would leave a file that the server's user cannot open.
#[cfg(unix)]
fn keep_the_owner(database: &Path, copy: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::{MetadataExt, chown};

    let former = database.metadata().or_else(|_| super::file::folder_of(database).metadata())?;
    let is_made_by_root = copy.metadata()?.uid() == 0;
    if is_made_by_root { chown(copy, Some(former.uid()), Some(former.gid())) } else { Ok(()) }
}

/// With a write-ahead log, neither this file nor one that is attached to it can be read while any other
/// connection has it open, even an idle one.
async fn open_alone(path: &Path) -> sqlx::Result<SqliteConnection> {
    let options = SqliteConnectOptions::new().filename(path).busy_timeout(Duration::from_secs(1));
    options.locking_mode(SqliteLockingMode::Exclusive).disable_statement_logging().connect().await
}

/// Takes from `database` what must never go back. Fails if the backup was not made of it.
async fn carry_over(
    restored: &mut SqliteConnection,
    database: &Path,
    code_key: &str,
) -> sqlx::Result<Vec<String>> {
    let attach = sqlx::query("ATTACH ? AS former").bind(database.to_str());
    attach.execute(&mut *restored).await?;
    let is_same = "SELECT 1 FROM former.constants WHERE name = 'code_key' AND value = ?";
    sqlx::query(is_same).bind(code_key).fetch_one(&mut *restored).await?;
    // Other systems store clicks and conversions by their IDs.
    let raise = "INSERT INTO main.counters (name, value)
            SELECT name, value FROM former.counters WHERE name IN ('ids', 'clicks', 'conversions')
            ON CONFLICT DO UPDATE SET value = max(value, excluded.value);
        INSERT INTO main.id_fence (node, hi) SELECT node, hi FROM former.id_fence WHERE TRUE
            ON CONFLICT DO UPDATE SET hi = max(hi, excluded.hi)";
    sqlx::raw_sql(raise).execute(&mut *restored).await?;
    access::end_again(restored).await
}

/// The counter skips as many IDs as could have been issued. Snowflake IDs need no such guess, since
/// the clock has moved on.
async fn skip_possible_ids(restored: &mut SqliteConnection) -> sqlx::Result<()> {
    let last_sign_of_life: i64 = sqlx::query_scalar(
        "SELECT coalesce((SELECT max(seen_at) FROM nodes),
                         (SELECT unixepoch(min(installed_on)) * 1000 FROM _sqlx_migrations))",
    )
    .fetch_one(&mut *restored)
    .await?;
    let at_most = IDS_PER_MILLISECOND * (Time::now().0 - last_sign_of_life).max(0);
    let skip = "INSERT INTO counters (name, value) VALUES ('ids', ?)
                ON CONFLICT DO UPDATE SET value = value + ?";
    sqlx::query(skip).bind(FIRST_COUNTED + at_most).bind(at_most).execute(restored).await.map(drop)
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
