//! Adding and changing users.

use std::net::IpAddr;

use super::{Accounts, MIN_PASSWORD_CHARS};
use crate::{
    Error, Result,
    model::{
        account::{Caller, Role, Scope, User, UserId},
        text,
    },
    msg,
    store::UserChange,
};

/// Long enough for any email address.
const MAX_NAME_CHARS: usize = 254;

pub(super) fn parse_name(name: &str) -> Result<&str> {
    text::line("name", name, MAX_NAME_CHARS)
}

/// An administrator changes their own login like anybody else, with their password or a code.
pub(super) fn require_admin_of(caller: &Caller, user: &User) -> Result<()> {
    caller.require(Scope::Admin)?;
    if caller.user == Some(user.id) {
        Err(Error::forbidden(msg!("not-on-yourself")))
    } else {
        Ok(())
    }
}

impl Accounts {
    pub async fn add_user(
        &self,
        caller: &Caller,
        name: &str,
        role: Role,
        password: &str,
    ) -> Result<User> {
        caller.require(Scope::Admin)?;
        let name = parse_name(name)?;
        let hash = self.passwords.hash(password, MIN_PASSWORD_CHARS).await?;
        self.store.add_user(name, role, &hash).await
    }

    pub async fn users(&self, caller: &Caller) -> Result<Vec<User>> {
        caller.require(Scope::Admin)?;
        self.store.users().await
    }

    pub async fn has_users(&self) -> Result<bool> {
        self.store.has_users().await
    }

    pub async fn user(&self, caller: &Caller, id: UserId) -> Result<User> {
        caller.require(Scope::Admin)?;
        self.stored_user(id).await
    }

    pub async fn user_named(&self, caller: &Caller, name: &str) -> Result<User> {
        caller.require(Scope::Admin)?;
        let user = self.store.user_named(parse_name(name)?).await?;
        user.ok_or_else(|| Error::not_found(msg!("user-unknown")).at("user"))
    }

    pub async fn set_role(&self, caller: &Caller, id: UserId, role: Role) -> Result<()> {
        caller.require(Scope::Admin)?;
        self.change_user(id, UserChange::Role(role)).await
    }

    /// Disabling a user ends their logins and stops their keys. Their links keep working.
    /// Enabling one also overrules a refusal by the login provider.
    pub async fn set_disabled(&self, caller: &Caller, id: UserId, disabled: bool) -> Result<()> {
        caller.require(Scope::Admin)?;
        self.change_user(id, UserChange::Disabled(disabled)).await
    }

    /// Sets somebody's password without knowing the old one, and ends their logins.
    pub async fn reset_password(&self, caller: &Caller, id: UserId, password: &str) -> Result<()> {
        caller.require(Scope::Admin)?;
        self.set_password(id, password).await
    }

    /// Changes a user's own password, which ends their logins, and returns a new login token.
    pub async fn change_password(
        &self,
        user: &User,
        current: &str,
        new: &str,
        address: IpAddr,
    ) -> Result<String> {
        self.confirm_password(user, current, address).await?;
        self.set_password(user.id, new).await?;
        self.start_session(&self.stored_user(user.id).await?).await
    }

    async fn stored_user(&self, id: UserId) -> Result<User> {
        self.store.user(id).await?.ok_or_else(|| Error::not_found(msg!("user-unknown")))
    }

    async fn set_password(&self, id: UserId, password: &str) -> Result<()> {
        let hash = self.passwords.hash(password, MIN_PASSWORD_CHARS).await?;
        self.change_user(id, UserChange::PasswordHash(hash)).await
    }

    async fn change_user(&self, id: UserId, change: UserChange) -> Result<()> {
        self.store.change_user(id, change).await?;
        self.cache.catch_up().await;
        Ok(())
    }
}
