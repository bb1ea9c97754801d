//! Opens a database on a PostgreSQL server, directly or through a pooler, and migrates it.

use std::{sync::Arc, time::Duration};

use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, PgConnection,
    migrate::{MigrateError, Migrator},
    postgres::PgConnectOptions,
};
use tokio::time::Instant;

use super::{MIGRATION_PATIENCE, Opener, gave_up_waiting, say_waiting};
use crate::store::{
    Store,
    engine::{
        Pool, SHORT_STATEMENT, in_time,
        postgres::{BEGIN, PostgresPool, Route, ask, has_settings, with_settings},
        within,
    },
};

/// How long a search or a statistic may take over one statement.
const LONG_STATEMENT: Duration = Duration::from_secs(60);

pub(super) async fn open(
    options: &PgConnectOptions,
    opener: Opener,
) -> Result<Store, MigrateError> {
    // A pooler refuses `extra_float_digits`, which only matters for numbers that are sent as text.
    let options = options.clone().application_name("snowlink").extra_float_digits(None);
    let direct = options.disable_statement_logging();
    // A statement with a name would outlast its transaction, in a session that is not ours to keep.
    let pooled = direct.clone().statement_cache_capacity(0);

    let (mut connection, route) = connect(&pooled).await?;
    in_time(require_unicode(&mut connection)).await?;
    let options = if route.is_direct { direct } else { pooled };
    let pool = |size, limit, writes| {
        Pool::Postgres(PostgresPool::new(&options, route, size, limit, writes))
    };
    let store = Store {
        reader: pool(5, LONG_STATEMENT, false),
        quick: pool(3, SHORT_STATEMENT, false),
        writer: pool(4, SHORT_STATEMENT, true),
        checkpointer: None,
        pace: Arc::default(),
        outbox: Arc::default(),
    };
    let mut migrations = sqlx::migrate!("migrations/postgres");
    migrations.set_locking(false);
    let applied = in_time(count_applied(&mut connection)).await?;
    let is_behind = applied < migrations.iter().count();
    if is_behind {
        opener.may_migrate(&store, applied).await?;
    }
    migrate(&mut connection, &migrations, is_behind).await?;
    connection.close().await?;
    Ok(store)
}

/// A pooler either refuses a connection that asks for settings, or ignores them.
async fn connect(options: &PgConnectOptions) -> sqlx::Result<(PgConnection, Route)> {
    const WRONG_LOGIN: &str = "28";
    let attempt = async |options: &PgConnectOptions| {
        let started = Instant::now();
        let mut connection = in_time(options.connect()).await?;
        let time_to_connect = started.elapsed();
        let is_direct = in_time(has_settings(&mut connection)).await?;
        Ok((connection, Route { is_direct, time_to_connect }))
    };
    match attempt(&with_settings(options, Duration::ZERO)).await {
        Err(sqlx::Error::Database(refusal))
            if !refusal.code().is_some_and(|code| code.starts_with(WRONG_LOGIN)) =>
        {
            attempt(options).await
        }
        outcome => outcome,
    }
}

/// In another encoding, one visitor's user agent could make a whole batch of clicks unstorable.
async fn require_unicode(connection: &mut PgConnection) -> sqlx::Result<()> {
    match &*ask(connection, "SHOW server_encoding").await? {
        // `SQL_ASCII` stores any bytes.
        "UTF8" | "SQL_ASCII" => Ok(()),
        other => Err(sqlx::Error::InvalidArgument(format!(
            "its encoding is {other}; use a database made with ENCODING 'UTF8'"
        ))),
    }
}

/// All of it is one transaction, so that the lock ends with it, whatever becomes of the session.
async fn migrate(
    connection: &mut PgConnection,
    migrations: &Migrator,
    is_behind: bool,
) -> Result<(), MigrateError> {
    let patience = MIGRATION_PATIENCE.as_millis();
    let begin =
        format!("{BEGIN} SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = {patience}");
    let mut tx = in_time(connection.begin_with(AssertSqlSafe(begin))).await?;
    if is_behind {
        within(MIGRATION_PATIENCE + SHORT_STATEMENT, lock(&mut tx)).await?;
        migrations.run_direct(None, &mut *tx, false).await?;
    } else {
        // This only checks that the database is not from another version.
        within(LONG_STATEMENT, migrations.run_direct(None, &mut *tx, false)).await?;
    }
    Ok(in_time(tx.commit()).await?)
}

async fn count_applied(connection: &mut PgConnection) -> sqlx::Result<usize> {
    if ask(connection, "SELECT (to_regclass('_sqlx_migrations') IS NULL)::text").await? == "true" {
        return Ok(0);
    }
    Ok(sqlx::raw_sql("SELECT FROM _sqlx_migrations").fetch_all(connection).await?.len())
}

/// Takes the lock that sqlx would take, since that is the one that older versions hold.
async fn lock(connection: &mut PgConnection) -> sqlx::Result<()> {
    const LOCK_NOT_AVAILABLE: &str = "55P03";
    let mut name = flate2::Crc::new();
    name.update(ask(connection, "SELECT current_database()::text").await?.as_bytes());
    let key = 0x3d32_ad9e * i64::from(name.sum());
    if ask(connection, &format!("SELECT pg_try_advisory_xact_lock({key})::text")).await? == "true" {
        return Ok(());
    }
    let holder = format!(
        "SELECT concat('PostgreSQL''s process ', min(pid)) FROM pg_locks WHERE granted
         AND locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = {key}"
    );
    let holder = ask(connection, &holder).await?;
    say_waiting(&holder);
    match ask(connection, &format!("SELECT pg_advisory_xact_lock({key})::text")).await {
        Err(sqlx::Error::Database(refusal))
            if refusal.code().is_some_and(|code| code == LOCK_NOT_AVAILABLE) =>
        {
            Err(gave_up_waiting(&holder))
        }
        outcome => outcome.map(drop),
    }
}
