//! Logins.

use super::users::users_where;
use crate::{
    Result,
    model::{
        account::{User, UserId},
        time::Time,
    },
    store::{Counter, Store, engine::Tx, sql::sql},
};

/// How far a login has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoginStage {
    /// It waits for its second step, and gives no rights.
    Pending,
    Whole,
}

impl Store {
    /// Starts a session, unless the user was disabled, or changed how they log in, since `user` was read.
    pub async fn add_session(
        &self,
        token_hash: &[u8],
        user: &User,
        stage: LoginStage,
        until: Time,
    ) -> Result<bool> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        let insert = sql!("INSERT INTO sessions (token_hash, user_id, pending, expires_at)")
            .then(sql!(
                "SELECT ?, id, ?, ? FROM users",
                token_hash,
                stage == LoginStage::Pending,
                until
            ))
            .then(sql!(
                "WHERE id = ? AND NOT (disabled OR refused) AND coalesce(password_hash, '') = ?
                 AND (totp_secret IS NOT NULL) = ?",
                user.id,
                user.password_hash.as_deref().unwrap_or_default(),
                user.two_step
            ));
        let added = insert.run(&mut tx).await? == 1;
        if added && stage == LoginStage::Whole {
            sql!("UPDATE users SET last_login_at = ? WHERE id = ?", Time::now(), user.id)
                .run(&mut tx)
                .await?;
        }
        tx.commit().await?;
        Ok(added)
    }

    pub async fn session_user(&self, token_hash: &[u8], stage: LoginStage) -> Result<Option<User>> {
        let has_session = "NOT disabled AND id =
            (SELECT user_id FROM sessions WHERE token_hash = ? AND pending = ? AND expires_at > ?)";
        let has_session = sql!(has_session, token_hash, stage == LoginStage::Pending, Time::now());
        users_where(has_session).optional(&self.quick).await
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

pub(super) async fn end_logins(tx: &mut Tx, user: UserId) -> Result<()> {
    sql!("DELETE FROM sessions WHERE user_id = ?", user).run(tx).await.map(drop)
}
