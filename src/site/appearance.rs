//! What administrators set of the pages that visitors see.

use bytes::Bytes;

use super::Administration;
use crate::{
    Result, admission,
    model::{
        account::{Caller, Scope},
        picture::MAX_PICTURE_BYTES,
        site::{Appearance, Logo},
    },
};

impl Administration {
    pub fn appearance(&self, caller: &Caller) -> Result<Appearance> {
        caller.require(Scope::Admin)?;
        Ok(Appearance::clone(&self.cache.site().appearance))
    }

    pub async fn save_appearance(&self, caller: &Caller, new: &Appearance) -> Result<Appearance> {
        caller.require(Scope::Admin)?;
        let appearance = new.checked()?;
        self.store.save_appearance(&appearance).await?;
        self.cache.catch_up().await;
        Ok(appearance)
    }

    pub async fn save_logo(&self, caller: &Caller, png: Bytes) -> Result<()> {
        caller.require(Scope::Admin)?;
        admission::reserve(MAX_PICTURE_BYTES).await?;
        let logo = tokio::task::spawn_blocking(move || Logo::from_upload(&png)).await??;
        self.store.save_logo(Some(&logo)).await?;
        self.cache.catch_up().await;
        Ok(())
    }

    pub async fn remove_logo(&self, caller: &Caller) -> Result<()> {
        caller.require(Scope::Admin)?;
        self.store.save_logo(None).await?;
        self.cache.catch_up().await;
        Ok(())
    }
}
