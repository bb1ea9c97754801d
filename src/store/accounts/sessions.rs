//! Logins.

use super::users::users_where;
use crate::{
    Result,
    model::{account::User, time::Time},
    store::{Counter, Store, sql::sql},
};

impl Store {
    /// Starts a session, unless the user was disabled or changed password since `user` was read.
    pub async fn add_session(&self, token_hash: &[u8], user: &User, until: Time) -> Result<bool> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        let insert = sql!("INSERT INTO sessions (token_hash, user_id, expires_at)")
            .then(sql!("SELECT ?, id, ? FROM users", token_hash, until))
            .then(sql!(
                "WHERE id = ? AND NOT (disabled OR refused) AND coalesce(password_hash, '') = ?",
                user.id,
                user.password_hash.as_deref().unwrap_or_default()
            ));
        let added = insert.run(&mut tx).await? == 1;
        tx.commit().await?;
        Ok(added)
    }

    pub async fn session_user(&self, token_hash: &[u8]) -> Result<Option<User>> {
        let has_session =
            "id = (SELECT user_id FROM sessions WHERE token_hash = ? AND expires_at > ?)
                           AND NOT disabled";
        users_where(sql!(has_session, token_hash, Time::now())).optional(&self.quick).await
    }

    pub async fn remove_session(&self, token_hash: &[u8]) -> Result<()> {
        sql!("DELETE FROM sessions WHERE token_hash = ?", token_hash)
            .run(&self.writer)
            .await
            .map(drop)
    }

    /// Deletes the sessions that have lapsed.
    pub async fn prune_sessions(&self) -> Result<()> {
        sql!("DELETE FROM sessions WHERE expires_at < ?", Time::now())
            .run(&self.writer)
            .await
            .map(drop)
    }
}
