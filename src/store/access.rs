//! Sessions, invitations, and the count of password attempts.

use super::{Store, lock, raise, sql::sql, users::insert_user};
use crate::{
    Result,
    model::{
        account::{Role, User, UserId},
        time::{DAY, Time},
    },
};

/// An invitation that has not expired, whose maker is still an administrator, and that is still
/// needed if it is a set-up link.
const OPEN: &str = "expires_at > ? AND NOT (setup AND EXISTS (SELECT 1 FROM users))
    AND NOT EXISTS (SELECT 1 FROM users u WHERE u.id = invited_by AND (u.disabled OR u.role <> 'admin'))";

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Invitation {
    pub id: i64,
    #[sqlx(try_from = "String")]
    pub role: Role,
    /// Whether this is the link that creates the first administrator.
    pub setup: bool,
    pub created_at: Time,
    pub expires_at: Time,
}

impl Store {
    /// Starts a session, unless the user was disabled or changed password since `user` was read.
    pub async fn add_session(&self, token_hash: &[u8], user: &User, until: Time) -> Result<bool> {
        let mut tx = self.writer.begin().await?;
        lock(&mut tx, "changes").await?;
        let insert = sql!("INSERT INTO sessions SELECT ?, id, ? FROM users", token_hash, until)
            .then(sql!(
                "WHERE id = ? AND NOT disabled AND coalesce(password_hash, '') = ?",
                user.id,
                user.password_hash.as_deref().unwrap_or_default()
            ));
        let added = insert.run(&mut tx).await? == 1;
        tx.commit().await?;
        Ok(added)
    }

    pub async fn session_user(&self, token_hash: &[u8]) -> Result<Option<User>> {
        let select = "SELECT u.* FROM sessions s JOIN users u ON u.id = s.user_id
                      WHERE s.token_hash = ? AND s.expires_at > ? AND NOT u.disabled";
        sql!(select, token_hash, Time::now()).optional(&self.reader).await
    }

    pub async fn remove_session(&self, token_hash: &[u8]) -> Result<()> {
        sql!("DELETE FROM sessions WHERE token_hash = ?", token_hash)
            .run(&self.writer)
            .await
            .map(drop)
    }

    pub async fn add_invitation(
        &self,
        token_hash: &[u8],
        role: Role,
        invited_by: Option<UserId>,
        setup: bool,
        until: Time,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let id = raise(&mut tx, "invitations", 1).await?;
        let insert = "INSERT INTO invitations VALUES (?, ?, ?, ?, ?, ?, ?)";
        sql!(insert, id, token_hash, role.name(), invited_by, setup, Time::now(), until)
            .run(&mut tx)
            .await?;
        tx.commit().await
    }

    pub async fn invitation(&self, token_hash: &[u8]) -> Result<Option<Invitation>> {
        sql!("SELECT * FROM invitations WHERE token_hash = ? AND", token_hash)
            .then(sql!(OPEN, Time::now()))
            .optional(&self.reader)
            .await
    }

    pub async fn open_invitations(&self) -> Result<Vec<Invitation>> {
        let select = sql!("SELECT * FROM invitations WHERE").then(sql!(OPEN, Time::now()));
        select.then("ORDER BY id").all(&self.reader).await
    }

    pub async fn remove_invitation(&self, id: i64) -> Result<()> {
        sql!("DELETE FROM invitations WHERE id = ?", id).run(&self.writer).await.map(drop)
    }

    /// Uses up an invitation to make a user. `None` if it is not open.
    pub async fn accept_invitation(
        &self,
        token_hash: &[u8],
        name: &str,
        password_hash: &str,
    ) -> Result<Option<User>> {
        let mut tx = self.writer.begin().await?;
        lock(&mut tx, "users").await?;
        let used = sql!("DELETE FROM invitations WHERE token_hash = ? AND", token_hash)
            .then(sql!(OPEN, Time::now()))
            .then("RETURNING *");
        let Some(Invitation { role, .. }) = used.optional(&mut tx).await? else { return Ok(None) };
        let user = insert_user(&mut tx, name, role, Some(password_hash)).await?;
        tx.commit().await?;
        Ok(Some(user))
    }

    /// Counts one more attempt in the subject's current window. Returns the count and its start.
    pub async fn count_attempt(&self, subject: &[u8], window: i64) -> Result<(i64, Time)> {
        let (now, lapsed) = (Time::now(), Time::now().plus(-window));
        let count = sql!(
            "INSERT INTO attempts VALUES (?, ?, 1) ON CONFLICT (subject) DO UPDATE SET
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

    /// Deletes the sessions, invitations and attempt counts that have lapsed.
    pub async fn prune_access(&self) -> Result<()> {
        let now = Time::now();
        for statement in [
            sql!("DELETE FROM sessions WHERE expires_at < ?", now),
            sql!("DELETE FROM invitations WHERE expires_at < ?", now),
            sql!("DELETE FROM attempts WHERE since < ?", now.plus(-DAY / 24)),
        ] {
            statement.run(&self.writer).await?;
        }
        Ok(())
    }
}
