//! What became of the forms that were sent lately.

use super::{Store, sql::sql};
use crate::{Result, model::time::Time};

impl Store {
    /// Notes a submission, with no content yet. False if it was noted before.
    pub async fn add_submission(&self, id: &[u8], until: Time) -> Result<bool> {
        let insert = "INSERT INTO submissions (id, expires_at) VALUES (?, ?) ON CONFLICT (id)
            DO UPDATE SET expires_at = excluded.expires_at, content = NULL WHERE submissions.expires_at <= ?";
        Ok(sql!(insert, id, until, Time::now()).run(&self.writer).await? == 1)
    }

    pub async fn fill_submission(&self, id: &[u8], content: Vec<u8>) -> Result<()> {
        sql!("UPDATE submissions SET content = ? WHERE id = ?", content, id)
            .run(&self.writer)
            .await
            .map(drop)
    }

    /// The content of a submission, if it has any yet, and if there is such a submission.
    pub async fn submission(&self, id: &[u8]) -> Result<Option<Option<Vec<u8>>>> {
        let select = "SELECT content FROM submissions WHERE id = ? AND expires_at > ?";
        Ok(sql!(select, id, Time::now()).column(&self.reader).await?.pop())
    }

    pub async fn remove_submission(&self, id: &[u8]) -> Result<()> {
        sql!("DELETE FROM submissions WHERE id = ?", id).run(&self.writer).await.map(drop)
    }

    pub async fn prune_submissions(&self) -> Result<()> {
        sql!("DELETE FROM submissions WHERE expires_at <= ?", Time::now())
            .run(&self.writer)
            .await
            .map(drop)
    }
}
