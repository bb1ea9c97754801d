//! Worker ids leased from Redis: `INCR` says which to try first, and each is a key that expires.

use futures_util::future::BoxFuture;

use super::coordinator::{Coordinator, Terms};
use crate::{
    Result,
    config::IdSettings,
    id::redis::{Redis, script},
};

// Each script takes the holder and the lease's life in milliseconds.
const SET_IF_FREE: &str = "redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])";
const RENEW: &str =
    "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2]) or 0";
const RELEASE: &str =
    "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0";

pub(super) struct RedisLeases {
    redis: Redis,
    terms: Terms,
}

impl RedisLeases {
    pub fn new(settings: &IdSettings, terms: &Terms) -> Result<Self> {
        Ok(Self { redis: Redis::new(settings)?, terms: terms.clone() })
    }

    fn key(&self, name: &str) -> String {
        format!("snowlink:dc{}:{name}", self.terms.datacenter)
    }

    async fn run(&mut self, source: &str, worker: u16) -> Result<bool> {
        let mut command = script(source, &self.key(&format!("worker:{worker}")));
        command.arg(self.terms.holder()).arg(self.terms.life.as_millis() as u64);
        self.redis.run(&command).await
    }
}

impl Coordinator for RedisLeases {
    fn allocate(&mut self) -> BoxFuture<'_, Result<u64>> {
        let key = self.key("allocations");
        Box::pin(async move { self.redis.run(redis::cmd("INCR").arg(key)).await })
    }

    fn claim(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        // The renewal decides, as the key is ours already if the reply to an earlier claim was lost.
        Box::pin(async move { self.run(&format!("{SET_IF_FREE} {RENEW}"), worker).await })
    }

    fn renew(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        Box::pin(self.run(RENEW, worker))
    }

    fn release(&mut self, worker: u16) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move { self.run(RELEASE, worker).await.map(drop) })
    }
}
