//! Inserts many rows at once, in the way that is quickest on each engine.

use super::{MAX_CACHED_ARGUMENTS, Record, Tx};
use crate::{
    Result,
    store::sql::{Arg, Column, Sql},
};

impl Tx {
    /// Inserts rows in order, and returns how many went in. `into` is `table (columns)`; `tail` may
    /// hold `ON CONFLICT`.
    pub async fn insert<const WIDTH: usize>(
        &mut self,
        into: &'static str,
        rows: Vec<[Arg; WIDTH]>,
        tail: &'static str,
    ) -> Result<u64> {
        let (mut rows, mut inserted) = (rows.into_iter(), 0);
        while let Some(statement) = self.next_insert(into, &mut rows, tail) {
            inserted += statement.run(&mut *self).await?;
        }
        Ok(inserted)
    }

    /// [`Tx::insert`], for a `tail` that ends in `RETURNING`.
    pub async fn insert_returning<T: Record + Send, const WIDTH: usize>(
        &mut self,
        into: &'static str,
        rows: Vec<[Arg; WIDTH]>,
        tail: &'static str,
    ) -> Result<Vec<T>> {
        let (mut rows, mut returned) = (rows.into_iter(), Vec::new());
        while let Some(statement) = self.next_insert(into, &mut rows, tail) {
            returned.extend(statement.all(&mut *self).await?);
        }
        Ok(returned)
    }

    /// A statement for the next rows: `VALUES` on SQLite, and one array per column on PostgreSQL.
    fn next_insert<const WIDTH: usize>(
        &self,
        into: &str,
        rows: &mut std::vec::IntoIter<[Arg; WIDTH]>,
        tail: &str,
    ) -> Option<Sql> {
        let mut columns = rows.as_slice().first()?.each_ref().map(Column::like);
        let row = format!("(?{})", ",?".repeat(WIDTH - 1));
        if let Self::Postgres(_) = self {
            for row in rows.take(8192) {
                columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
            }
            let args = columns.map(|column| Arg::Column(Box::new(column))).into();
            return Some(Sql {
                text: format!("INSERT INTO {into} SELECT * FROM unnest{row} {tail}"),
                args,
            });
        }

        // SQLite prepares a statement for each number of rows, so only a few numbers are used.
        let count = match (rows.len(), MAX_CACHED_ARGUMENTS / WIDTH) {
            (left, full) if left >= full => full,
            (left, _) if left > 8 => (left / 8 * 8).min(64),
            (left, _) => left,
        };
        let mut args = Vec::with_capacity(count * WIDTH);
        rows.take(count).for_each(|row| args.extend(row));
        // `OR FAIL` spares SQLite a journal for undoing the statement; the transaction is undone.
        let more = format!(",{row}").repeat(count - 1);
        Some(Sql { text: format!("INSERT OR FAIL INTO {into} VALUES {row}{more} {tail}"), args })
    }
}
