//! The count of password attempts, which the nodes share.

use crate::{
    Result,
    model::time::{HOUR, Time},
    store::{Store, sql::sql},
};

impl Store {
    /// Counts one more attempt in the subject's current window. Returns the count and its start.
    pub async fn count_attempt(&self, subject: &[u8], window: i64) -> Result<(i64, Time)> {
        let (now, lapsed) = (Time::now(), Time::now().plus(-window));
        let count = sql!(
            "INSERT INTO attempts (subject, since, count) VALUES (?, ?, 1)
             ON CONFLICT (subject) DO UPDATE SET
                count = CASE WHEN attempts.since < ? THEN 1 ELSE attempts.count + 1 END,
                since = CASE WHEN attempts.since < ? THEN excluded.since ELSE attempts.since END
             RETURNING count, since",
            subject,
            now,
            lapsed,
            lapsed
        );
        Ok(count.optional(&self.writer).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// Takes back an attempt that turned out to be right.
    pub async fn forgive_attempt(&self, subject: &[u8]) -> Result<()> {
        let forgive = "UPDATE attempts SET count = count - 1 WHERE subject = ? AND count > 0";
        sql!(forgive, subject).run(&self.writer).await.map(drop)
    }

    /// Deletes the counts whose window is long over.
    pub async fn prune_attempts(&self) -> Result<()> {
        sql!("DELETE FROM attempts WHERE since < ?", Time::now().plus(-HOUR))
            .run(&self.writer)
            .await
            .map(drop)
    }
}
