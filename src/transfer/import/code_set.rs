//! A set of any number of codes, kept as hashes in a temporary file.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use crate::{Result, store::Scratch};

pub(super) struct CodeSet {
    hasher: RandomState,
    keys: Scratch,
}

impl CodeSet {
    pub async fn new() -> Result<Self> {
        Ok(Self { hasher: RandomState::default(), keys: Scratch::new().await? })
    }

    pub fn key(&self, domain: &str, code: &str) -> i64 {
        self.hasher.hash_one((domain, code)).cast_signed()
    }

    pub async fn add(&mut self, keys: Vec<i64>) -> Result<()> {
        self.keys.add(keys.into_iter().map(|key| (key, 0)).collect()).await
    }

    pub async fn has_each(&self, keys: Vec<i64>) -> Result<Vec<bool>> {
        let found = self.keys.get(keys.clone()).await?;
        Ok(keys.iter().map(|key| found.contains_key(key)).collect())
    }
}
