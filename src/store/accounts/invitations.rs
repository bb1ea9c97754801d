//! Invitations and set-up links.

use super::users::insert_user;
use crate::{
    Result,
    model::{
        account::{Role, User, UserId},
        time::Time,
    },
    store::{Counter, Store, sql::sql},
};

/// An invitation that has not expired, whose maker is still an administrator, and that is still
/// needed if it is a set-up link.
const OPEN: &str = "expires_at > ? AND NOT (setup AND EXISTS (SELECT 1 FROM users))
    AND NOT EXISTS (SELECT 1 FROM users u
                    WHERE u.id = invited_by AND (u.disabled OR u.refused OR u.role <> 'admin'))";

const COLUMNS: &str = "id, role, note, setup, created_at, expires_at";

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Invitation {
    pub id: i64,
    #[sqlx(try_from = "String")]
    pub role: Role,
    pub note: Option<String>,
    /// Whether this is the link that creates the first administrator.
    pub setup: bool,
    pub created_at: Time,
    pub expires_at: Time,
}

pub struct NewInvitation<'a> {
    pub role: Role,
    pub note: Option<&'a str>,
    pub invited_by: Option<UserId>,
    pub setup: bool,
}

impl Store {
    pub async fn add_invitation(
        &self,
        token_hash: &[u8],
        new: NewInvitation<'_>,
        until: Time,
    ) -> Result<()> {
        let NewInvitation { role, note, invited_by, setup } = new;
        let mut tx = self.writer.begin().await?;
        let id = Counter::Invitations.id(&mut tx).await?;
        let insert = "INSERT INTO invitations
                      (id, token_hash, role, note, invited_by, setup, created_at, expires_at)
                      VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        sql!(insert, id, token_hash, role.name(), note, invited_by, setup, Time::now(), until)
            .run(&mut tx)
            .await?;
        tx.commit().await
    }

    pub async fn invitation(&self, token_hash: &[u8]) -> Result<Option<Invitation>> {
        sql!("SELECT")
            .then(COLUMNS)
            .then(sql!("FROM invitations WHERE token_hash = ? AND", token_hash))
            .then(sql!(OPEN, Time::now()))
            .optional(&self.reader)
            .await
    }

    pub async fn open_invitations(&self) -> Result<Vec<Invitation>> {
        let select = sql!("SELECT")
            .then(COLUMNS)
            .then("FROM invitations WHERE")
            .then(sql!(OPEN, Time::now()));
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
        Counter::Users.lock(&mut tx).await?;
        let used = sql!("DELETE FROM invitations WHERE token_hash = ? AND", token_hash)
            .then(sql!(OPEN, Time::now()))
            .then("RETURNING")
            .then(COLUMNS);
        let Some(Invitation { role, .. }) = used.optional(&mut tx).await? else { return Ok(None) };
        let user = insert_user(&mut tx, name, role, Some(password_hash)).await?;
        tx.commit().await?;
        Ok(Some(user))
    }

    /// Deletes the invitations that have lapsed.
    pub async fn prune_invitations(&self) -> Result<()> {
        sql!("DELETE FROM invitations WHERE expires_at < ?", Time::now())
            .run(&self.writer)
            .await
            .map(drop)
    }
}
