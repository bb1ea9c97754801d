//! Holds keys to their rates.

use foldhash::HashMap;
use governor::{DefaultDirectRateLimiter, Quota};
use parking_lot::Mutex;

use crate::{Result, limiter::beyond_rate, model::account::Caller, msg};

/// By the key's ID. They are kept apart from the cache of keys, which any change to an account empties.
#[derive(Default)]
pub(super) struct KeyRates(Mutex<HashMap<i64, DefaultDirectRateLimiter>>);

impl KeyRates {
    /// Takes one link from the allowance of the caller's key, if it has one.
    pub fn spend(&self, caller: &Caller) -> Result<()> {
        let Some((key, rate)) = caller.key.zip(caller.limits.rate) else { return Ok(()) };
        let mut limiters = self.0.lock();
        let limiter = limiters
            .entry(key)
            .or_insert_with(|| DefaultDirectRateLimiter::direct(Quota::per_minute(rate)));
        limiter.check().map_err(|not_until| {
            beyond_rate(not_until, limiter.clock()).saying(msg!("key-held-to-rate", rate = rate))
        })
    }
}
