//! Logging in and out.

use std::net::IpAddr;

use super::{Accounts, token, users::parse_name};
use crate::{
    Error, Kind, Result,
    model::{
        account::{Caller, User},
        text::fold,
        time::{DAY, MINUTE, Time},
    },
    msg,
    store::LoginStage,
};

/// How long a login lasts, in milliseconds.
pub const SESSION_LIFE: i64 = 30 * DAY;

/// How long a login waits for its second step, which may mean installing an app.
pub const PENDING_LIFE: i64 = 30 * MINUTE;

/// With the token for its cookie.
pub enum NewLogin {
    Whole(String),
    Pending(String),
}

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

    /// [`Accounts::check_password`] for an API, which cannot ask for a second step.
    pub async fn authenticate_password(
        &self,
        name: &str,
        password: &str,
        address: IpAddr,
    ) -> Result<Caller> {
        let user = self.check_password(name, password, address).await?;
        match self.needs_second_step(&user) {
            true => Err(Error::new(Kind::Unauthenticated, msg!("two-step-needed"))),
            false => Ok(Caller::user(&user)),
        }
    }

    /// Refuses a wrong password, so that a browser that was left open cannot lock its owner out.
    pub async fn confirm_password(
        &self,
        user: &User,
        password: &str,
        address: IpAddr,
    ) -> Result<()> {
        match self.check_password(&user.name, password, address).await {
            Err(error) if error.kind == Kind::Unauthenticated => {
                Err(Error::invalid("current", msg!("password-wrong")))
            }
            other => other.map(drop),
        }
    }

    /// Whether the user has a password that this server would take.
    pub fn has_password(&self, user: &User) -> bool {
        self.password_login && user.password_hash.is_some()
    }

    /// Logs in a user who has passed the first step, as far as that is enough.
    pub async fn begin_login(&self, user: &User) -> Result<NewLogin> {
        match self.needs_second_step(user) {
            true => self
                .add_session(user, LoginStage::Pending, PENDING_LIFE)
                .await
                .map(NewLogin::Pending),
            false => self.start_session(user).await.map(NewLogin::Whole),
        }
    }

    /// Logs in a user who has passed every step, and returns the token for their cookie.
    pub async fn start_session(&self, user: &User) -> Result<String> {
        self.add_session(user, LoginStage::Whole, SESSION_LIFE).await
    }

    async fn add_session(&self, user: &User, stage: LoginStage, life: i64) -> Result<String> {
        let (token, until) = (token::generate(), Time::now().plus(life));
        let started = self.store.add_session(&token::hash(&token), user, stage, until).await?;
        if started { Ok(token) } else { Err(refused()) }
    }

    /// A login from before a second step was required of its user counts for nothing.
    pub async fn session_user(&self, token: &str) -> Result<Option<User>> {
        let user = self.store.session_user(&token::hash(token), LoginStage::Whole).await?;
        Ok(user.filter(|user| user.two_step || !self.requires_two_step(user)))
    }

    pub async fn pending_user(&self, token: &str) -> Result<Option<User>> {
        self.store.session_user(&token::hash(token), LoginStage::Pending).await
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
