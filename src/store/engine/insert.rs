//! Inserts many rows at once, in the way that is quickest on each engine.

use sqlx::AssertSqlSafe;

use super::{MAX_CACHED_ARGUMENTS, Record, Rows, Tx, for_postgres, in_time};
use crate::{
    Result,
    store::sql::{Arg, Sql},
};

impl Tx {
    /// Inserts many rows, in order. `into` is `table (columns)`; `tail` may hold `ON CONFLICT`.
    pub async fn insert<const WIDTH: usize>(
        &mut self,
        into: &'static str,
        rows: impl IntoIterator<Item = [Arg; WIDTH], IntoIter: ExactSizeIterator + Send>,
        tail: &'static str,
    ) -> Result<()> {
        self.insert_returning::<(), WIDTH>(into, rows, tail).await.map(drop)
    }

    /// [`Tx::insert`], for a `tail` that ends in `RETURNING`.
    pub async fn insert_returning<T: Record + Send, const WIDTH: usize>(
        &mut self,
        into: &'static str,
        rows: impl IntoIterator<Item = [Arg; WIDTH], IntoIter: ExactSizeIterator + Send>,
        tail: &'static str,
    ) -> Result<Vec<T>> {
        let mut rows = rows.into_iter();
        let mut returned = Vec::new();
        while rows.len() > 0 {
            let count = self.rows_per_insert(rows.len(), WIDTH);
            let mut args = Vec::with_capacity(count * WIDTH);
            rows.by_ref().take(count).for_each(|row| args.extend(row));
            returned.extend(self.insert_args(into, WIDTH, args, tail).await?.decode()?);
        }
        Ok(returned)
    }

    /// SQLite prepares a statement for each number of rows, so only a few numbers are used.
    fn rows_per_insert(&self, left: usize, width: usize) -> usize {
        let full = MAX_CACHED_ARGUMENTS / width;
        match self {
            Self::Postgres(_) => left.min(8192),
            Self::Sqlite(_) if left >= full => full,
            Self::Sqlite(_) if left > 8 => (left / 8 * 8).min(64).min(full),
            Self::Sqlite(_) => left,
        }
    }

    /// One statement: `VALUES` on SQLite, and one array per column on PostgreSQL.
    async fn insert_args(
        &mut self,
        into: &str,
        width: usize,
        args: Vec<Arg>,
        tail: &str,
    ) -> Result<Rows> {
        let row = format!("(?{})", ",?".repeat(width - 1));
        let Self::Postgres(tx) = self else {
            // `OR FAIL` spares SQLite a journal for undoing the statement; the transaction is undone.
            let more = format!(",{row}").repeat(args.len() / width - 1);
            let text = format!("INSERT OR FAIL INTO {into} VALUES {row}{more} {tail}");
            return Sql { text, args }.fetch(self.into()).await;
        };
        let text = for_postgres(&format!("INSERT INTO {into} SELECT * FROM unnest{row} {tail}"));
        let mut query = sqlx::query(AssertSqlSafe(text));
        for column in 0..width {
            macro_rules! array {
                ($variant:ident) => {
                    query.bind(Vec::from_iter(args[column..].iter().step_by(width).filter_map(
                        |arg| if let Arg::$variant(value) = arg { Some(value) } else { None },
                    )))
                };
            }
            query = match args[column] {
                Arg::Bool(_) => array!(Bool),
                Arg::Int(_) => array!(Int),
                Arg::Text(_) => array!(Text),
                Arg::Blob(_) => array!(Blob),
            };
        }
        Ok(Rows::Postgres(in_time(query.fetch_all(&mut **tx)).await?))
    }
}
