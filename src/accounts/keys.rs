//! API keys.

use std::sync::Arc;

use super::{Accounts, token};
use crate::{
    Error, Kind, Result,
    cache::KeyHolder,
    model::{
        account::{ApiKey, Caller, KeyLimits, Rights, Scope, User},
        text,
        time::Time,
    },
    msg,
};

/// Lets people and secret scanners recognise a key.
const PREFIX: &str = "snl_";

#[derive(Clone, Debug)]
pub struct NewKey<'a> {
    pub name: &'a str,
    pub scopes: &'a [Scope],
    /// Whom the key acts for. Without a user it reaches only links that have no owner.
    pub user: Option<&'a User>,
    pub expires_at: Option<Time>,
}

impl Accounts {
    /// Makes a key and returns its secret, which cannot be shown again.
    pub async fn create_key(&self, caller: &Caller, new: NewKey<'_>) -> Result<(ApiKey, String)> {
        self.create_limited_key(caller, new, KeyLimits::default()).await
    }

    /// [`Accounts::create_key`], for a key that is held to limits. Their domain is as it was typed.
    pub async fn create_limited_key(
        &self,
        caller: &Caller,
        new: NewKey<'_>,
        mut limits: KeyLimits,
    ) -> Result<(ApiKey, String)> {
        if caller.user.is_none() || new.user.map(|user| user.id) != caller.user {
            caller.require(Scope::Admin)?;
        }
        let name = text::line("name", new.name, 100)?;
        let rights = new.user.map_or(caller.rights, |user| user.role.rights());
        if new.scopes.is_empty() {
            return Err(Error::invalid("scope", msg!("required")));
        }
        if let Some(scope) = new.scopes.iter().find(|&&scope| !rights.allows(scope)) {
            return Err(Error::forbidden(msg!("scope-beyond-role", scope = scope)).at("scope"));
        }
        if new.expires_at.is_some_and(|end| end <= Time::now()) {
            return Err(Error::invalid("expires_at", msg!("time-past")));
        }
        if let Some(domain) = &mut limits.domain {
            *domain = self.cache.site().domain_named(Some(domain))?.to_owned();
        }

        let secret = format!("{PREFIX}{}", token::generate());
        let mut key = ApiKey {
            id: 0,
            name: name.to_owned(),
            prefix: secret[..PREFIX.len() + 4].to_owned(),
            scopes: Scope::ALL.iter().copied().filter(|it| new.scopes.contains(it)).collect(),
            user_id: new.user.map(|user| user.id),
            user: new.user.map(|user| user.name.clone()),
            created_at: Time::now(),
            expires_at: new.expires_at,
            limits,
            last_used_at: None,
        };
        key.id = self.store.add_key(&key, &token::hash(&secret)).await?;
        Ok((key, secret))
    }

    /// The caller's own keys, or all of them for an administrator.
    pub async fn keys(&self, caller: &Caller) -> Result<Vec<ApiKey>> {
        caller.require(Scope::Read)?;
        let mut keys = self.store.keys().await?;
        keys.retain(|key| {
            caller.is_admin() || (key.user_id.is_some() && key.user_id == caller.user)
        });
        Ok(keys)
    }

    pub async fn revoke_key(&self, caller: &Caller, id: i64) -> Result<()> {
        if !self.keys(caller).await?.iter().any(|key| key.id == id) {
            return Err(Error::not_found(msg!("key-unknown")));
        }
        self.store.remove_key(id).await?;
        self.cache.catch_up().await;
        Ok(())
    }

    /// The stored key with this secret, whether or not it still works.
    pub async fn key_with_secret(&self, secret: &str) -> Result<Option<ApiKey>> {
        self.store.key_by_hash(&token::hash(secret)).await
    }

    /// Whom a key stands for. It never has more rights than its user has now.
    pub async fn authenticate_key(&self, secret: &str) -> Result<Arc<Caller>> {
        let hash = token::hash(secret);
        let holder = self.cache.keys.get_or_insert_async(&hash, self.key_holder(secret)).await?;
        let now = Time::now();
        if holder.expires_at.is_some_and(|end| end <= now) {
            return Err(Error::new(Kind::Unauthenticated, msg!("key-expired")));
        }
        self.key_uses.note(holder.id, &holder.noted_at, now);
        Ok(holder.caller.clone())
    }

    async fn key_holder(&self, secret: &str) -> Result<Arc<KeyHolder>> {
        let refused = || Error::new(Kind::Unauthenticated, msg!("key-invalid"));
        let key = self.key_with_secret(secret).await?.ok_or_else(refused)?;
        let mut caller = Caller {
            user: key.user_id,
            user_name: key.user,
            key: Some(key.id),
            name: format!("key “{}”", key.name),
            rights: Rights::of(&key.scopes),
            anonymous: None,
            limits: key.limits,
        };
        if let Some(id) = key.user_id {
            let user = self.store.user(id).await?.filter(User::is_active).ok_or_else(refused)?;
            caller.rights = caller.rights.limited_to(user.role.rights());
            caller.name = format!("{} ({})", user.name, caller.name);
        }
        let (id, caller, expires_at) = (key.id, Arc::new(caller), key.expires_at);
        Ok(Arc::new(KeyHolder { id, caller, expires_at, noted_at: 0.into() }))
    }
}
