//! A pool of connections to PostgreSQL, and the settings that its statements run under.
//!
//! Nothing here leaves state in a session, because a pooler may lend that session to anybody next.
//! The settings are asked for while connecting. Where that has no effect, as behind a pooler, each
//! statement runs in a transaction that makes them for itself.

use std::{sync::Arc, time::Duration};

use sqlx::{
    AssertSqlSafe, Connection, PgConnection, PgPool, Postgres, Row, Transaction,
    pool::PoolConnection,
    postgres::{PgConnectOptions, PgPoolOptions},
};

use super::{in_time, within};

/// How long to wait for a connection to a server nearby. A request that is queued behind a failing
/// batch waits twice, and still gets its 503 within two seconds.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(900);

/// A paused node must not hold its locks for long. The statements here are too short for compiling
/// them to pay. Unless it checks, the server finishes a query whose client has gone.
const SETTINGS: [(&str, &str); 2] = [("idle_in_transaction_session_timeout", "5s"), ("jit", "off")];
const CHECK_FOR_CLIENT: (&str, &str) = ("client_connection_check_interval", "500ms");

/// The statements lock what they need, so a stricter isolation would only make them fail.
pub const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;";

/// A setting of our own, by which a connection shows that it got the others.
const MARK: &str = "snowlink.configured";

/// What the first connection showed of the way to the server.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    /// Whether settings that are asked for while connecting take effect.
    pub is_direct: bool,
    pub time_to_connect: Duration,
}

#[derive(Clone)]
pub struct PostgresPool {
    pub connections: PgPool,
    /// How long one statement may take.
    pub limit: Duration,
    writes: bool,
    /// What a transaction sets for itself, if the connections lack the settings.
    settings: Option<Arc<str>>,
}

/// A connection that is lent for one statement.
pub enum Loan {
    Alone(PoolConnection<Postgres>),
    InTransaction { tx: Transaction<'static, Postgres>, writes: bool },
}

/// The same options, asking for the settings while connecting. A limit of zero is no limit.
pub fn with_settings(options: &PgConnectOptions, limit: Duration) -> PgConnectOptions {
    let isolation = ("default_transaction_isolation", "read committed");
    let options = options.clone().options(SETTINGS);
    let options = options.options([CHECK_FOR_CLIENT, isolation, (MARK, "on")]);
    options.options([("statement_timeout", limit.as_millis())])
}

pub async fn has_settings(connection: &mut PgConnection) -> sqlx::Result<bool> {
    let select = format!("SELECT coalesce(current_setting('{MARK}', true), 'off')");
    Ok(ask(connection, &select).await? == "on")
}

/// The one text that a statement answers with, which is not prepared and so leaves nothing behind.
pub async fn ask(connection: &mut PgConnection, statement: &str) -> sqlx::Result<String> {
    sqlx::raw_sql(AssertSqlSafe(statement)).fetch_one(connection).await?.try_get(0)
}

/// A server that is older than version 14, or runs on Windows, cannot check for its client.
fn local_settings(limit: Duration) -> String {
    let set = |(name, value)| format!("SET LOCAL {name} = '{value}';");
    format!(
        "{} SET LOCAL statement_timeout = {};
         DO $$ BEGIN {} EXCEPTION WHEN undefined_object OR invalid_parameter_value THEN END $$",
        SETTINGS.map(set).concat(),
        limit.as_millis(),
        set(CHECK_FOR_CLIENT)
    )
}

impl PostgresPool {
    pub fn new(
        options: &PgConnectOptions,
        route: Route,
        size: u32,
        limit: Duration,
        writes: bool,
    ) -> Self {
        // Far from the server, connecting takes several long round trips.
        let patience = ACQUIRE_TIMEOUT + 2 * route.time_to_connect;
        let pool = PgPoolOptions::new()
            .max_connections(size)
            .acquire_timeout(patience)
            .test_before_acquire(false)
            .before_acquire(move |connection, age| {
                Box::pin(async move {
                    let fresh = age.idle_for < Duration::from_secs(1);
                    if fresh { Ok(true) } else { is_usable(connection, writes, patience).await }
                })
            })
            .after_release(move |connection, _| Box::pin(is_usable(connection, writes, patience)));
        let (options, settings) = match route.is_direct {
            true => (with_settings(options, limit), None),
            false => (options.clone(), Some(local_settings(limit).into())),
        };
        Self { connections: pool.connect_lazy_with(options), limit, writes, settings }
    }

    /// `BEGIN` waits for no lock, so a connection that takes long over it has gone silent.
    pub async fn begin(&self, begin: &str) -> sqlx::Result<Transaction<'static, Postgres>> {
        let limit = 2 * self.connections.options().get_acquire_timeout();
        let begin = [begin, self.settings.as_deref().unwrap_or_default()].concat();
        within(limit, self.connections.begin_with(AssertSqlSafe(begin))).await
    }

    pub async fn lend(&self) -> sqlx::Result<Loan> {
        Ok(match self.settings {
            Some(_) => Loan::InTransaction { tx: self.begin(BEGIN).await?, writes: self.writes },
            None => Loan::Alone(self.connections.acquire().await?),
        })
    }
}

impl Loan {
    pub fn connection(&mut self) -> &mut PgConnection {
        match self {
            Self::Alone(connection) => connection,
            Self::InTransaction { tx, .. } => tx,
        }
    }

    /// A reader has its answer, and need not wait for the end of its transaction.
    pub async fn finish(self) -> sqlx::Result<()> {
        match self {
            Self::InTransaction { tx, writes: true } => tx.commit().await?,
            Self::InTransaction { tx, writes: false } => drop(tokio::spawn(in_time(tx.commit()))),
            Self::Alone(_) => {}
        }
        Ok(())
    }
}

/// Keeps three kinds of connection from holding their place in the pool for good: a silent one, one
/// whose query was abandoned, and a writer's that leads to what a failover has turned into a standby.
async fn is_usable(
    connection: &mut PgConnection,
    writes: bool,
    patience: Duration,
) -> sqlx::Result<bool> {
    if writes {
        Ok(within(patience, ask(connection, "SHOW transaction_read_only")).await? == "off")
    } else {
        // Unlike a statement, a ping costs the server no transaction.
        within(patience, connection.ping()).await.map(|()| true)
    }
}
