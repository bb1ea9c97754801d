//! When each key was last used. Requests only note that in memory, and at most once a minute.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicI64, Ordering},
};

use parking_lot::Mutex;

use super::Accounts;
use crate::{
    Result,
    model::time::{MINUTE, Time},
};

/// The uses that are not stored yet, by the key's ID.
#[derive(Default)]
pub(super) struct KeyUses(Mutex<BTreeMap<i64, Time>>);

impl KeyUses {
    /// `noted_at` is when the key's use was last noted.
    pub fn note(&self, key: i64, noted_at: &AtomicI64, now: Time) {
        if now.0 - noted_at.load(Ordering::Relaxed) >= MINUTE {
            noted_at.store(now.0, Ordering::Relaxed);
            self.0.lock().insert(key, now);
        }
    }
}

impl Accounts {
    pub async fn store_key_uses(&self) -> Result<()> {
        let uses = self.key_uses.0.lock().clone();
        if !uses.is_empty() {
            self.store.set_keys_last_used(&uses).await?;
            self.key_uses.0.lock().retain(|key, at| uses.get(key) != Some(at));
        }
        Ok(())
    }
}
