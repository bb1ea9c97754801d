//! The connections to a PostgreSQL server, and their settings.

use std::{sync::Arc, time::Duration};

use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, PgConnection, Row,
    migrate::{MigrateError, Migrator},
    postgres::{PgConnectOptions, PgPoolOptions},
};

use crate::store::{
    Store,
    engine::{Pool, SHORT_STATEMENT, within},
};

static MIGRATIONS: Migrator = sqlx::migrate!("migrations/postgres");

/// How long to wait for a connection. A request that is queued behind a failing batch waits twice,
/// and still gets its 503 within two seconds.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(900);

/// How long a search or a statistic may take over one statement.
const LONG_STATEMENT: Duration = Duration::from_secs(60);

/// A paused node must not hold its locks for long. The statements here are too short for compiling
/// them to pay, and they lock what they need, so a stricter isolation would only make them fail.
/// Unless it checks, the server finishes a query whose client has gone; one that is older than
/// version 14, or runs on Windows, cannot check.
const SETTINGS: &str = "
    SET idle_in_transaction_session_timeout = '5s';
    SET jit = off;
    SET default_transaction_isolation = 'read committed';
    DO $$ BEGIN SET client_connection_check_interval = '500ms';
          EXCEPTION WHEN undefined_object OR invalid_parameter_value THEN END $$;";

pub(super) async fn open(options: &PgConnectOptions) -> Result<Store, MigrateError> {
    let options = options.clone().application_name("snowlink").disable_statement_logging();
    let mut connection = within(Duration::from_secs(10), options.connect()).await?;
    require_unicode(&mut connection).await?;
    configure(&mut connection, Duration::ZERO).await?;
    MIGRATIONS.run_direct(None, &mut connection, false).await?;
    connection.close().await?;

    let pool = |connections, limit, writes: bool| {
        let pool = PgPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(ACQUIRE_TIMEOUT)
            .test_before_acquire(false)
            .after_connect(move |connection, _| Box::pin(configure(connection, limit)))
            .before_acquire(move |connection, age| {
                Box::pin(async move {
                    let fresh = age.idle_for < Duration::from_secs(1);
                    if fresh { Ok(true) } else { is_usable(connection, writes).await }
                })
            })
            .after_release(move |connection, _| Box::pin(is_usable(connection, writes)));
        Pool::Postgres(pool.connect_lazy_with(options.clone()), limit)
    };
    Ok(Store {
        reader: pool(5, LONG_STATEMENT, false),
        quick: pool(3, SHORT_STATEMENT, false),
        writer: pool(4, SHORT_STATEMENT, true),
        checkpointer: None,
        pace: Arc::default(),
        subscribed: Arc::default(),
    })
}

/// A limit of zero is no limit.
async fn configure(connection: &mut PgConnection, limit: Duration) -> sqlx::Result<()> {
    let settings = format!("{SETTINGS} SET statement_timeout = {}", limit.as_millis());
    sqlx::raw_sql(AssertSqlSafe(settings)).execute(connection).await.map(drop)
}

/// In another encoding, one visitor's user agent could make a whole batch of clicks unstorable.
async fn require_unicode(connection: &mut PgConnection) -> sqlx::Result<()> {
    match &*show(connection, "SHOW server_encoding").await? {
        // `SQL_ASCII` stores any bytes.
        "UTF8" | "SQL_ASCII" => Ok(()),
        other => Err(sqlx::Error::InvalidArgument(format!(
            "its encoding is {other}; use a database made with ENCODING 'UTF8'"
        ))),
    }
}

/// Keeps two kinds of connection from holding their place in the pool for good: a silent one, and a
/// writer's that leads to what a failover has turned into a standby.
async fn is_usable(connection: &mut PgConnection, writes: bool) -> sqlx::Result<bool> {
    let read_only = within(ACQUIRE_TIMEOUT, show(connection, "SHOW transaction_read_only")).await?;
    Ok(!writes || read_only == "off")
}

async fn show(connection: &mut PgConnection, show: &'static str) -> sqlx::Result<String> {
    sqlx::raw_sql(show).fetch_one(connection).await?.try_get(0)
}
