//! Logging in and out.

use std::net::IpAddr;

use super::{Accounts, token, users::parse_name};
use crate::{
    Error, Kind, Result,
    model::{
        account::User,
        text::fold,
        time::{DAY, Time},
    },
    msg,
};

/// How long a login lasts, in milliseconds.
pub const SESSION_LIFE: i64 = 30 * DAY;

impl Accounts {
    /// The user with this name and password. The error does not say which was wrong.
    pub async fn check_password(
        &self,
        name: &str,
        password: &str,
        address: IpAddr,
    ) -> Result<User> {
        self.require_password_login()?;
        let name = parse_name(name)?;
        let user = self.store.user_named(name).await?.filter(User::is_active);
        let hash = user.as_ref().and_then(|user| user.password_hash.as_deref());
        let subject = format!("user {}", fold(name));
        let right = self.passwords.verify(&subject, hash, password, address).await?;
        user.filter(|_| right).ok_or_else(refused)
    }

    /// Logs in a user who has proved who they are, and returns the token for their cookie.
    pub async fn start_session(&self, user: &User) -> Result<String> {
        let token = token::generate();
        let until = Time::now().plus(SESSION_LIFE);
        let started = self.store.add_session(&token::hash(&token), user, until).await?;
        if started { Ok(token) } else { Err(refused()) }
    }

    pub async fn session_user(&self, token: &str) -> Result<Option<User>> {
        self.store.session_user(&token::hash(token)).await
    }

    pub async fn end_session(&self, token: &str) -> Result<()> {
        self.store.remove_session(&token::hash(token)).await
    }

    pub(super) fn require_password_login(&self) -> Result<()> {
        if self.password_login { Ok(()) } else { Err(Error::forbidden(msg!("password-login-off"))) }
    }
}

fn refused() -> Error {
    Error::new(Kind::Unauthenticated, msg!("login-wrong")).at("password")
}
