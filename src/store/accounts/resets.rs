//! One-time links that set a user's password.

use super::users::{UserChange, apply, users_where};
use crate::{
    Result,
    model::{
        account::{User, UserId},
        time::Time,
    },
    store::{
        Counter, Store,
        engine::Tx,
        sql::{Sql, sql},
    },
};

/// The user of a link that has not expired, and whose maker is still an administrator.
fn user_to_reset(token_hash: &[u8]) -> Sql {
    let has_link = "NOT (disabled OR refused) AND id =
        (SELECT user_id FROM password_resets WHERE token_hash = ? AND expires_at > ?
         AND NOT EXISTS (SELECT 1 FROM users u
                         WHERE u.id = made_by AND (u.disabled OR u.refused OR u.role <> 'admin')))";
    users_where(sql!(has_link, token_hash, Time::now()))
}

impl Store {
    /// A user has one link at most, so this ends any earlier one.
    pub async fn add_reset(
        &self,
        user: UserId,
        token_hash: &[u8],
        made_by: Option<UserId>,
        until: Time,
    ) -> Result<()> {
        let save = "INSERT INTO password_resets (user_id, token_hash, made_by, expires_at)
                    VALUES (?, ?, ?, ?) ON CONFLICT (user_id) DO UPDATE SET
                    token_hash = excluded.token_hash, made_by = excluded.made_by,
                    expires_at = excluded.expires_at";
        sql!(save, user, token_hash, made_by, until).run(&self.writer).await.map(drop)
    }

    pub async fn user_to_reset(&self, token_hash: &[u8]) -> Result<Option<User>> {
        user_to_reset(token_hash).optional(&self.reader).await
    }

    /// Uses up a link to set a password, which ends the user's logins. `None` if it is not open.
    pub async fn spend_reset(
        &self,
        token_hash: &[u8],
        password_hash: String,
    ) -> Result<Option<User>> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        let user: Option<User> = user_to_reset(token_hash).optional(&mut tx).await?;
        let Some(user) = user else { return Ok(None) };
        apply(&mut tx, user.id, UserChange::PasswordHash(password_hash.clone())).await?;
        tx.commit().await?;
        Ok(Some(User { password_hash: Some(password_hash), ..user }))
    }
}

pub(super) async fn end_reset(tx: &mut Tx, user: UserId) -> Result<()> {
    sql!("DELETE FROM password_resets WHERE user_id = ?", user).run(tx).await.map(drop)
}
