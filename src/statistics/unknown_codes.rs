//! The requests for codes that do not exist.

use serde::Serialize;
use utoipa::ToSchema;

use super::service::Statistics;
use crate::{
    Result, admission,
    model::account::{Caller, Scope},
    store::{Miss, MissCount},
};

/// The most memory that all the kept requests for unknown codes can take.
const BYTES_OF_MISSES: usize = 16 << 20;

/// Requests for codes that do not exist.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct UnknownCodes {
    /// How many there have ever been.
    pub requests: i64,
    /// The most requested, among the latest 10,000.
    pub codes: Vec<MissCount>,
}

impl Statistics {
    pub async fn unknown_codes(&self, caller: &Caller) -> Result<UnknownCodes> {
        caller.require(Scope::Admin)?;
        let codes = self.store.top_misses(100).await?;
        Ok(UnknownCodes { requests: self.store.miss_total().await?, codes })
    }

    /// The latest requests for unknown codes, newest first.
    pub async fn misses(&self, caller: &Caller) -> Result<Vec<Miss>> {
        caller.require(Scope::Admin)?;
        admission::reserve(BYTES_OF_MISSES).await?;
        self.store.misses().await
    }

    pub async fn clear_misses(&self, caller: &Caller) -> Result<()> {
        caller.require(Scope::Admin)?;
        self.store.clear_misses().await
    }
}
