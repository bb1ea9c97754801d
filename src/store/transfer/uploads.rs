//! Files that wait on the import page, in parts.

use crate::{
    Result,
    model::{account::UserId, time::Time},
    store::{Store, sql::sql},
};

impl Store {
    pub async fn add_upload(
        &self,
        id: &[u8],
        user: UserId,
        until: Time,
        state: Vec<u8>,
    ) -> Result<()> {
        let insert = "INSERT INTO uploads (id, user_id, expires_at, busy_until, state) VALUES (?, ?, ?, 0, ?)";
        sql!(insert, id, user, until, state).run(&self.writer).await.map(drop)
    }

    /// Does nothing if the upload has been removed meanwhile.
    pub async fn add_upload_part(&self, id: &[u8], part: u32, content: Vec<u8>) -> Result<()> {
        let insert = "INSERT INTO upload_parts (upload_id, part, content)
            SELECT id, ?, ? FROM uploads WHERE id = ?";
        sql!(insert, part, content, id).run(&self.writer).await.map(drop)
    }

    /// The state of a user's upload, and whether a node is importing it.
    pub async fn upload(&self, id: &[u8], user: UserId) -> Result<Option<(Vec<u8>, bool)>> {
        let select = "SELECT state, busy_until > ? FROM uploads
            WHERE id = ? AND user_id = ? AND expires_at > ?";
        sql!(select, Time::now(), id, user, Time::now()).optional(&self.reader).await
    }

    pub async fn upload_part(&self, id: &[u8], part: u32) -> Result<Option<Vec<u8>>> {
        let select = "SELECT content FROM upload_parts WHERE upload_id = ? AND part = ?";
        Ok(sql!(select, id, part).column(&self.reader).await?.pop())
    }

    /// A user's uploads that no node is importing, the latest first.
    pub async fn uploads_of(&self, user: UserId) -> Result<Vec<Vec<u8>>> {
        let select =
            "SELECT id FROM uploads WHERE user_id = ? AND busy_until <= ? ORDER BY expires_at DESC";
        sql!(select, user, Time::now()).column(&self.reader).await
    }

    pub async fn expired_uploads(&self) -> Result<Vec<Vec<u8>>> {
        sql!("SELECT id FROM uploads WHERE expires_at <= ?", Time::now()).column(&self.reader).await
    }

    /// False if a node is importing it, or has done so and let the file go.
    pub async fn claim_upload(&self, id: &[u8], until: Time, state: Vec<u8>) -> Result<bool> {
        let claim = "UPDATE uploads SET busy_until = ?, state = ? WHERE id = ? AND busy_until <= ?
            AND EXISTS (SELECT 1 FROM upload_parts WHERE upload_id = uploads.id)";
        Ok(sql!(claim, until, state, id, Time::now()).run(&self.writer).await? > 0)
    }

    pub async fn update_upload(
        &self,
        id: &[u8],
        expires_at: Time,
        busy_until: Time,
        state: Vec<u8>,
    ) -> Result<()> {
        let update = "UPDATE uploads SET expires_at = ?, busy_until = ?, state = ? WHERE id = ?";
        sql!(update, expires_at, busy_until, state, id).run(&self.writer).await.map(drop)
    }

    /// A few at a time, so that no other write waits long.
    pub async fn remove_upload_parts(&self, id: &[u8]) -> Result<()> {
        let delete = "DELETE FROM upload_parts WHERE upload_id = ?
            AND part IN (SELECT part FROM upload_parts WHERE upload_id = ? LIMIT 4)";
        while sql!(delete, id, id).run(&self.writer).await? > 0 {}
        Ok(())
    }

    pub async fn remove_upload(&self, id: &[u8]) -> Result<()> {
        self.remove_upload_parts(id).await?;
        sql!("DELETE FROM uploads WHERE id = ?", id).run(&self.writer).await.map(drop)
    }
}
