//! Opens the database that a URL names, and migrates it.

use std::{
    fmt, fs, io,
    path::Path,
    str::FromStr,
    sync::Arc,
    time::{Duration, Instant},
};

use sqlx::{
    ConnectOptions, Connection, Executor, Row, SqlitePool,
    migrate::{MigrateError, Migrator},
    postgres::{PgConnectOptions, PgPoolOptions},
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use super::{
    Store,
    engine::{Pool, within},
};
use crate::{Error, Result};

static SQLITE_MIGRATIONS: Migrator = sqlx::migrate!("migrations/sqlite");
static POSTGRES_MIGRATIONS: Migrator = sqlx::migrate!("migrations/postgres");

/// How long SQLite waits for another process's write lock.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// How long to wait for a PostgreSQL connection. A request that is queued behind a failing batch
/// waits twice, and still gets its 503 within two seconds.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(900);

/// Where the database is. Printing it never shows a password.
#[derive(Clone)]
pub enum DatabaseUrl {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres(Box<PgConnectOptions>),
}

impl FromStr for DatabaseUrl {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self> {
        let parsed = match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("sqlite") if url.contains(":memory:") || url.contains("mode=memory") => {
                return Err(Error::operator("an in-memory database would lose every link"));
            }
            Some("sqlite") if !url.ends_with([':', '/']) => {
                url.parse().map(Box::new).map(Self::Sqlite)
            }
            Some("postgres" | "postgresql") => url.parse().map(Box::new).map(Self::Postgres),
            _ => {
                let expected = "expected sqlite://FILE or postgres://USER:PASSWORD@HOST/DATABASE";
                return Err(Error::operator(expected));
            }
        };
        parsed.map_err(Error::operator)
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(options) => write!(f, "sqlite://{}", options.get_filename().display()),
            Self::Postgres(options) => {
                let (host, port) = (options.get_host(), options.get_port());
                write!(f, "postgres://{host}:{port}/{}", options.get_database().unwrap_or(""))
            }
        }
    }
}

impl fmt::Debug for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Store {
    /// Opens and migrates the database. Any number of processes may do so at once.
    pub async fn open(url: &DatabaseUrl) -> Result<Self> {
        let pools = match url {
            DatabaseUrl::Sqlite(options) => open_sqlite(options).await,
            DatabaseUrl::Postgres(options) => open_postgres(options).await,
        };
        let (reader, writer) = pools.map_err(|cause| {
            let cause = match cause {
                MigrateError::VersionMissing(_) => {
                    "it was written by a newer version of Snowlink; upgrade this program".into()
                }
                MigrateError::Execute(cause) => cause.to_string(),
                cause => cause.to_string(),
            };
            Error::operator(format!("cannot open {url}: {cause}")).at("DATABASE_URL")
        })?;
        Ok(Self { reader, writer, subscribed: Arc::default() })
    }
}

async fn open_sqlite(options: &SqliteConnectOptions) -> Result<(Pool, Pool), MigrateError> {
    create_private_file(options.get_filename()).map_err(sqlx::Error::Io)?;
    let options = options
        .clone()
        .busy_timeout(BUSY_TIMEOUT)
        .pragma("temp_store", "MEMORY")
        .row_buffer_size(1024)
        .disable_statement_logging();
    let writing = options
        .clone()
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        .pragma("cache_size", "-16000")
        // Erased clicks and old visitor salts must not linger in half-empty pages.
        .pragma("secure_delete", "FAST")
        // Each new link dirties two index pages at random. A long log writes each back less often.
        .pragma("wal_autocheckpoint", "16000")
        .pragma("journal_size_limit", "83886080");
    let pool = |connections| {
        SqlitePoolOptions::new()
            .max_connections(connections)
            .test_before_acquire(false)
            .acquire_timeout(2 * BUSY_TIMEOUT)
    };
    let writer = pool(1).idle_timeout(None).max_lifetime(None).connect_lazy_with(writing);

    migrate_sqlite(&writer).await?;
    // A reader empties its cache at every commit, so a larger one would only hold memory.
    let reader = pool(6).connect_lazy_with(options.read_only(true).pragma("cache_size", "-1000"));
    Ok((Pool::Sqlite(reader), Pool::Sqlite(writer)))
}

async fn migrate_sqlite(writer: &SqlitePool) -> Result<(), MigrateError> {
    // Switching a new file to WAL ignores the busy timeout, so that race is retried here.
    let started = Instant::now();
    let mut connection = loop {
        match writer.acquire().await {
            Err(error) if is_busy(&error) && started.elapsed() < BUSY_TIMEOUT => {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            other => break other?,
        }
    };
    let applied = sqlx::query_scalar("SELECT count(*) FROM _sqlx_migrations");
    let applied: i64 = applied.fetch_one(&mut *connection).await.unwrap_or(0);
    // sqlx's migration lock does nothing on SQLite, so the write lock stands in for it. With nothing
    // to apply it is not taken, and a command that only reads need not wait for a writer.
    let pending = applied < SQLITE_MIGRATIONS.iter().count() as i64;
    let mut tx = connection.begin_with(if pending { "BEGIN IMMEDIATE" } else { "BEGIN" }).await?;
    SQLITE_MIGRATIONS.run_direct(None, &mut *tx, false).await?;
    Ok(tx.commit().await?)
}

fn is_busy(error: &sqlx::Error) -> bool {
    const SQLITE_BUSY: i32 = 5;
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<i32>().ok());
    code.is_some_and(|code| code & 0xff == SQLITE_BUSY)
}

/// Makes an empty file that only its owner can read. SQLite gives its journal the same mode.
pub(super) fn create_private_file(path: &Path) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

async fn open_postgres(options: &PgConnectOptions) -> Result<(Pool, Pool), MigrateError> {
    let options = options.clone().application_name("snowlink").disable_statement_logging();
    let mut connection = within(Duration::from_secs(10), options.connect()).await?;
    POSTGRES_MIGRATIONS.run_direct(None, &mut connection, false).await?;
    connection.close().await?;

    // Writers get a pool of their own, so that slow reads cannot keep links from being created.
    let pool = |connections, writes: bool| {
        let pool = PgPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .test_before_acquire(false)
            .after_connect(|connection, _| {
                // A paused node must not hold its locks for long. The statements here are too
                // short for compiling them to pay.
                let settings = "SET idle_in_transaction_session_timeout = '5s'; SET jit = off";
                Box::pin(async move { connection.execute(settings).await.map(drop) })
            })
            .before_acquire(move |connection, age| {
                Box::pin(async move {
                    let fresh = age.idle_for < Duration::from_secs(1);
                    if fresh { Ok(true) } else { is_usable(connection, writes).await }
                })
            })
            .after_release(move |connection, _| Box::pin(is_usable(connection, writes)));
        Pool::Postgres(pool.connect_lazy_with(options.clone()))
    };
    Ok((pool(8, false), pool(4, true)))
}

/// Keeps two kinds of connection from holding their place in the pool for good: a silent one, and a
/// writer's that leads to what a failover has turned into a standby.
async fn is_usable(connection: &mut sqlx::PgConnection, writes: bool) -> sqlx::Result<bool> {
    let ask = sqlx::raw_sql("SHOW transaction_read_only").fetch_one(connection);
    let read_only = within(ACQUIRE_TIMEOUT, ask).await?;
    Ok(!writes || read_only.try_get::<&str, _>(0)? == "off")
}
