//! Users, their logins and API keys, with the permission check for each action.

mod invitations;
mod key_uses;
mod keys;
mod login;
mod recovery;
mod resets;
mod token;
mod two_step;
mod users;

use std::sync::Arc;

pub use self::{
    keys::NewKey,
    login::{NewLogin, PENDING_LIFE, SESSION_LIFE},
    two_step::AppSetup,
};
use crate::{
    cache::Cache,
    config::{Settings, TwoStepRule},
    passwords::Passwords,
    store::Store,
};

pub const MIN_PASSWORD_CHARS: usize = 8;

pub struct Accounts {
    store: Store,
    cache: Arc<Cache>,
    passwords: Arc<Passwords>,
    password_login: bool,
    two_step_rule: TwoStepRule,
    key_uses: key_uses::KeyUses,
}

impl Accounts {
    pub fn new(
        store: &Store,
        cache: &Arc<Cache>,
        passwords: &Arc<Passwords>,
        settings: &Settings,
    ) -> Self {
        Self {
            store: store.clone(),
            cache: cache.clone(),
            key_uses: Default::default(),
            passwords: passwords.clone(),
            password_login: settings.sso.password_login,
            two_step_rule: settings.sso.require_two_step,
        }
    }
}
