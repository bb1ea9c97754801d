//! User accounts.

use super::{resets::end_reset, sessions::end_logins};
use crate::{
    Error, Kind, Result,
    model::{
        account::{Role, User, UserId},
        text::fold,
        time::Time,
    },
    msg,
    store::{
        Change, Counter, Store,
        changes::publish,
        engine::{Tx, is_duplicate},
        sql::{Sql, sql},
    },
};

const COLUMNS: &str = "id, name, role, disabled, refused, password_hash, created_at, last_login_at,
    totp_secret IS NOT NULL AS two_step";

#[derive(Clone, Debug)]
pub enum UserChange {
    Role(Role),
    Disabled(bool),
    PasswordHash(String),
}

pub(super) fn users_where(condition: Sql) -> Sql {
    sql!("SELECT").then(COLUMNS).then("FROM users WHERE").then(condition)
}

pub(super) async fn insert_user(
    tx: &mut Tx,
    name: &str,
    role: Role,
    password_hash: Option<&str>,
) -> Result<User> {
    let id = Counter::Users.id(tx).await?;
    let insert = "INSERT INTO users (id, name, folded, role, disabled, password_hash, created_at)
                  VALUES (?, ?, ?, ?, FALSE, ?, ?) RETURNING";
    let user = sql!(insert, id, name, fold(name), role.name(), password_hash, Time::now());
    match user.then(COLUMNS).optional(tx).await {
        Err(error) if is_duplicate(&error) => {
            Err(Error::new(Kind::Conflict, msg!("name-taken")).at("name"))
        }
        other => Ok(other?.ok_or(sqlx::Error::RowNotFound)?),
    }
}

impl Store {
    pub async fn add_user(&self, name: &str, role: Role, password_hash: &str) -> Result<User> {
        let mut tx = self.writer.begin().await?;
        let user = insert_user(&mut tx, name, role, Some(password_hash)).await?;
        tx.commit().await?;
        Ok(user)
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        users_where(sql!("TRUE ORDER BY folded")).all(&self.reader).await
    }

    pub async fn has_users(&self) -> Result<bool> {
        sql!("SELECT EXISTS (SELECT 1 FROM users)").scalar(&self.reader).await
    }

    pub async fn user(&self, id: UserId) -> Result<Option<User>> {
        users_where(sql!("id = ?", id)).optional(&self.quick).await
    }

    /// The user with this name, in any letter case.
    pub async fn user_named(&self, name: &str) -> Result<Option<User>> {
        users_where(sql!("folded = ?", fold(name))).optional(&self.reader).await
    }

    /// Changes a user, unless that would leave no administrator.
    pub async fn change_user(&self, id: UserId, change: UserChange) -> Result<()> {
        const ADMINS: &str = "SELECT EXISTS (SELECT 1 FROM users WHERE role = 'admin' AND NOT (disabled OR refused))";
        let mut tx = self.writer.begin().await?;
        publish(&mut tx, &Change::Access).await?;
        let had_admin: bool = sql!(ADMINS).scalar(&mut tx).await?;
        apply(&mut tx, id, change).await?;
        if had_admin && !sql!(ADMINS).scalar::<bool>(&mut tx).await? {
            return Err(Error::new(Kind::Conflict, msg!("last-admin")));
        }
        tx.commit().await
    }
}

/// A new password and disabling both end the user's logins and their reset link.
pub(super) async fn apply(tx: &mut Tx, id: UserId, change: UserChange) -> Result<()> {
    let (set, ends_logins) = match change {
        UserChange::Role(role) => (sql!("role = ?", role.name()), false),
        UserChange::Disabled(true) => (sql!("disabled = TRUE"), true),
        UserChange::Disabled(false) => (sql!("disabled = FALSE, refused = FALSE"), false),
        // Whoever guessed at the codes knew the old password.
        UserChange::PasswordHash(hash) => {
            (sql!("password_hash = ?, wrong_codes = 0, next_code_at = 0", hash), true)
        }
    };
    if sql!("UPDATE users SET").then(set).then(sql!("WHERE id = ?", id)).run(&mut *tx).await? == 0 {
        return Err(Error::not_found(msg!("user-unknown")));
    }
    if ends_logins {
        end_reset(tx, id).await?;
        end_logins(tx, id).await?;
    }
    Ok(())
}
