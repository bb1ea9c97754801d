//! Users, their logins and API keys, with the permission check for each action.

mod invitations;
mod key_uses;
mod keys;
mod login;
mod token;
mod users;

use std::sync::Arc;

pub use self::{keys::NewKey, login::SESSION_LIFE};
use crate::{cache::Cache, config::Settings, passwords::Passwords, store::Store};

pub const MIN_PASSWORD_CHARS: usize = 8;

pub struct Accounts {
    store: Store,
    cache: Arc<Cache>,
    passwords: Arc<Passwords>,
    password_login: bool,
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
        }
    }
}
