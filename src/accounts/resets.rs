//! One-time links with which somebody who has forgotten their password chooses another.

use super::{Accounts, MIN_PASSWORD_CHARS, invitations::spent, token, users::require_admin_of};
use crate::{
    Error, Kind, Result,
    model::{
        account::{Caller, User},
        time::{DAY, Time},
    },
    msg,
};

impl Accounts {
    /// Somebody who only signs on gets no link: a password would outlast their place at the provider.
    pub fn may_get_reset_link(&self, user: &User) -> bool {
        self.has_password(user) && user.is_active()
    }

    /// A link that sets this user's password once, within a day.
    pub async fn reset_link(&self, caller: &Caller, user: &User) -> Result<String> {
        require_admin_of(caller, user)?;
        self.require_password_login()?;
        if !self.may_get_reset_link(user) {
            return Err(Error::new(Kind::Conflict, msg!("reset-impossible")));
        }
        let (token, until) = (token::generate(), Time::now().plus(DAY));
        self.store.add_reset(user.id, &token::hash(&token), caller.user, until).await?;
        Ok(format!("{}/-/reset/{token}", self.cache.site().base_url))
    }

    pub async fn user_to_reset(&self, token: &str) -> Result<User> {
        self.require_password_login()?;
        self.store.user_to_reset(&token::hash(token)).await?.ok_or_else(spent)
    }

    /// Sets the password, and ends the user's logins. Their second step stays as it is.
    pub async fn finish_reset(&self, token: &str, password: &str) -> Result<User> {
        self.user_to_reset(token).await?;
        let hash = self.passwords.hash(password, MIN_PASSWORD_CHARS).await?;
        self.store.spend_reset(&token::hash(token), hash).await?.ok_or_else(spent)
    }
}
