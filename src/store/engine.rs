//! Runs an [`Sql`] on either engine. Whatever else differs between the two is here as well.

mod checkpoint;
mod connect;
mod errors;
pub mod file;
mod insert;
mod postgres;
mod restore;
mod url;

use std::{fmt::Write, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use sqlx::{
    Arguments, AssertSqlSafe, Database, FromRow, Postgres, Sqlite, SqlitePool, Transaction,
    postgres::PgRow, sqlite::SqliteRow,
};

pub(super) use self::errors::{
    BUSY_TIMEOUT, has_no_room_to_open, is_duplicate, is_read_only_file, retry_while_busy, within,
};
use self::postgres::PostgresPool;
pub use self::{connect::Opener, restore::restore, url::DatabaseUrl};
use super::sql::{AFTER_CODES, Arg, BEFORE_CODES, Sql};
use crate::{Error, Result};

/// How long PostgreSQL may take over a write, or a read by key. This ends the wait for a server that
/// vanished, and outlasts the locks of a node that did.
pub(super) const SHORT_STATEMENT: Duration = Duration::from_secs(10);

/// A statement with more arguments is prepared for one use, because keeping it costs memory.
const MAX_CACHED_ARGUMENTS: usize = 4096;

#[derive(Clone)]
pub(super) enum Pool {
    Sqlite(SqlitePool),
    Postgres(PostgresPool),
}

/// A write transaction. Dropping it rolls it back.
pub(super) enum Tx {
    Sqlite(Transaction<'static, Sqlite>),
    Postgres(Transaction<'static, Postgres>),
}

/// Where a statement runs.
pub(super) enum Via<'a> {
    Pool(&'a Pool),
    Tx(&'a mut Tx),
}

impl<'a> From<&'a Pool> for Via<'a> {
    fn from(pool: &'a Pool) -> Self {
        Self::Pool(pool)
    }
}

impl<'a> From<&'a mut Tx> for Via<'a> {
    fn from(tx: &'a mut Tx) -> Self {
        Self::Tx(tx)
    }
}

/// A type that a row of either engine decodes into.
pub(super) trait Record:
    for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>
{
}

impl<T: for<'r> FromRow<'r, SqliteRow> + for<'r> FromRow<'r, PgRow>> Record for T {}

enum Rows {
    Sqlite(Vec<SqliteRow>),
    Postgres(Vec<PgRow>),
}

impl Rows {
    fn decode<T: Record>(self) -> Result<Vec<T>> {
        let decoded: sqlx::Result<_> = match self {
            Self::Sqlite(rows) => rows.into_iter().map(|row| T::from_row(&row)).collect(),
            Self::Postgres(rows) => rows.into_iter().map(|row| T::from_row(&row)).collect(),
        };
        Ok(decoded?)
    }
}

/// Makes an sqlx query for an engine.
macro_rules! query {
    ($engine:ty, $text:expr, $args:expr) => {{
        let (count, mut bound) = ($args.len(), <$engine as Database>::Arguments::default());
        bound.reserve(count, 0);
        for arg in $args {
            match arg {
                Arg::Bool(value) => bound.add(value),
                Arg::Int(value) => bound.add(value),
                Arg::Text(value) => bound.add(value),
                Arg::Blob(value) => bound.add(value),
            }
            .map_err(sqlx::Error::Encode)?;
        }
        sqlx::query_with::<$engine, _>(AssertSqlSafe($text), bound)
            .persistent(count <= MAX_CACHED_ARGUMENTS)
    }};
}

/// Calls `$method` of the query on `$via`, and maps the answer with the engine's function.
macro_rules! dispatch {
    ($sql:expr, $via:expr, $method:ident, $sqlite:expr, $postgres:expr) => {
        Box::pin(async move {
            let Sql { text, args } = $sql;
            Ok(match $via {
                Via::Pool(Pool::Sqlite(pool)) => {
                    let (text, args) = (Arc::<str>::from(text), &args);
                    let attempt =
                        || async { query!(Sqlite, text.clone(), args).$method(pool).await };
                    $sqlite(retry_while_busy(attempt).await?)
                }
                Via::Tx(Tx::Sqlite(tx)) => {
                    $sqlite(query!(Sqlite, text, args).$method(&mut **tx).await?)
                }
                Via::Pool(Pool::Postgres(pool)) => {
                    let query = query!(Postgres, for_postgres(&text), args);
                    let work = async {
                        let mut loan = pool.lend().await?;
                        let answer = query.$method(loan.connection()).await?;
                        loan.finish().await.map(|()| answer)
                    };
                    $postgres(within(pool.limit, work).await?)
                }
                Via::Tx(Tx::Postgres(tx)) => $postgres(
                    in_time(query!(Postgres, for_postgres(&text), args).$method(&mut **tx)).await?,
                ),
            })
        })
    };
}

impl Sql {
    /// Runs the statement and returns how many rows it changed.
    pub fn run<'a>(self, via: impl Into<Via<'a>>) -> BoxFuture<'a, Result<u64>> {
        self.execute(via.into())
    }

    pub async fn all<'a, T: Record>(self, via: impl Into<Via<'a>>) -> Result<Vec<T>> {
        self.fetch(via.into()).await?.decode()
    }

    /// For a query that ends in `IN`: its rows for any number of IDs.
    pub async fn all_of<T: Record + Send>(self, ids: &[i64], pool: &Pool) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        for ids in ids.chunks(1024) {
            rows.extend(self.clone().list(ids.iter().copied()).all(pool).await?);
        }
        Ok(rows)
    }

    pub async fn optional<'a, T: Record>(self, via: impl Into<Via<'a>>) -> Result<Option<T>> {
        Ok(self.all(via).await?.pop())
    }

    /// The only column of every row.
    pub async fn column<'a, T>(self, via: impl Into<Via<'a>>) -> Result<Vec<T>>
    where
        (T,): Record,
    {
        Ok(self.all(via).await?.into_iter().map(|(value,)| value).collect())
    }

    /// The only column of the only row.
    pub async fn scalar<'a, T>(self, via: impl Into<Via<'a>>) -> Result<T>
    where
        (T,): Record,
    {
        Ok(self.column(via).await?.pop().ok_or(sqlx::Error::RowNotFound)?)
    }

    fn execute(self, via: Via<'_>) -> BoxFuture<'_, Result<u64>> {
        let sqlite = |done: sqlx::sqlite::SqliteQueryResult| done.rows_affected();
        let postgres = |done: sqlx::postgres::PgQueryResult| done.rows_affected();
        dispatch!(self, via, execute, sqlite, postgres)
    }

    /// Always reads to the end: SQLite hands over `RETURNING` rows before it commits.
    fn fetch(self, via: Via<'_>) -> BoxFuture<'_, Result<Rows>> {
        dispatch!(self, via, fetch_all, Rows::Sqlite, Rows::Postgres)
    }
}

/// Turns each `?` into PostgreSQL's `$1`, `$2` and so on, and hides the length of each list of codes.
/// Before a table is first analysed, the planner would rather read a whole domain than look up many.
fn for_postgres(text: &str) -> String {
    let text = text
        .replace(&format!("{BEFORE_CODES} ("), "= ANY(CAST((SELECT ARRAY[")
        .replace(&format!(") {AFTER_CODES}"), "]) AS TEXT[]))");
    let mut parts = text.split('?');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.zip(1..).fold(first, |mut text, (part, number)| {
        let _ = write!(text, "${number}{part}");
        text
    })
}

async fn in_time<T>(work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    within(SHORT_STATEMENT, work).await
}

impl Pool {
    pub async fn begin(&self) -> Result<Tx> {
        Ok(match self {
            // A deferred transaction that reads first could not wait for the write lock later.
            Self::Sqlite(pool) => {
                Tx::Sqlite(retry_while_busy(|| pool.begin_with("BEGIN IMMEDIATE")).await?)
            }
            Self::Postgres(pool) => Tx::Postgres(pool.begin(postgres::BEGIN).await?),
        })
    }

    /// A transaction that only reads, and sees the database as it was at its first statement.
    pub async fn snapshot(&self) -> Result<Tx> {
        const REPEATABLE: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;";
        Ok(match self {
            Self::Sqlite(pool) => Tx::Sqlite(pool.begin().await?),
            Self::Postgres(pool) => Tx::Postgres(pool.begin(REPEATABLE).await?),
        })
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => pool.connections.close().await,
        }
    }

    /// The database's own clock, in milliseconds. Nodes cannot trust each other's.
    pub fn now(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
            Self::Postgres(..) => "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
        }
    }

    /// `LIKE`, ignoring ASCII case.
    pub fn like(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "LIKE",
            Self::Postgres(..) => r#"COLLATE "C" ILIKE"#,
        }
    }
}

impl Tx {
    /// Runs a statement of PostgreSQL's own, which takes an array of IDs and more numbers, and answers
    /// with one array. A plan that was made for a small table would compare each ID with every row.
    pub async fn along_index(
        &mut self,
        statement: &'static str,
        ids: &[i64],
        numbers: impl IntoIterator<Item = i64>,
    ) -> Result<Vec<i64>> {
        let Self::Postgres(tx) = self else { return Err(Error::internal("SQLite has no arrays")) };
        in_time(sqlx::raw_sql("SET LOCAL enable_seqscan = off").execute(&mut **tx)).await?;
        let query = sqlx::query_scalar(statement).bind(ids);
        let query = numbers.into_iter().fold(query, |query, number| query.bind(number));
        Ok(in_time(query.fetch_one(&mut **tx)).await?)
    }

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Sqlite(tx) => Ok(tx.commit().await?),
            Self::Postgres(tx) => Ok(in_time(tx.commit()).await?),
        }
    }
}
