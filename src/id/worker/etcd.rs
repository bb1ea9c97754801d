//! Worker ids leased from etcd: a key each, tied to an etcd lease.
//!
//! Its gateway writes bytes in Base64 and 64-bit numbers as strings, and may leave out a field that
//! is zero or false.

mod gateway;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use self::gateway::Gateway;
use super::coordinator::{Coordinator, Terms};
use crate::{Result, config::IdSettings};

pub(super) struct EtcdLeases {
    gateway: Gateway,
    terms: Terms,
    /// The etcd lease that the claimed key is tied to.
    lease: Option<Value>,
}

impl EtcdLeases {
    pub fn new(settings: &IdSettings, terms: &Terms) -> Result<Self> {
        Ok(Self { gateway: Gateway::new(settings)?, terms: terms.clone(), lease: None })
    }

    fn key(&self, worker: u16) -> String {
        BASE64_STANDARD.encode(self.terms.path(worker))
    }

    /// False if the lease has lapsed, which etcd says with a time to live of zero.
    async fn keep_alive(&mut self, lease: &Value) -> Result<bool> {
        let answer = self.gateway.call("lease/keepalive", json!({ "ID": lease })).await?;
        Ok(answer["result"]["TTL"].as_str().is_some_and(|seconds| seconds != "0"))
    }
}

impl Coordinator for EtcdLeases {
    fn claim(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async move {
            // If a reply is lost, the lease is forgotten and takes any key it got with it.
            let lease = match self.lease.take() {
                Some(lease) if self.keep_alive(&lease).await? => lease,
                _ => {
                    let life = json!({ "TTL": self.terms.life.as_secs() });
                    self.gateway.call("lease/grant", life).await?["ID"].clone()
                }
            };
            let (key, holder) = (self.key(worker), BASE64_STANDARD.encode(self.terms.holder()));
            let claim = json!({
                "compare": [{"key": key, "target": "CREATE", "create_revision": 0}],
                "success": [{"request_put": {"key": key, "value": holder, "lease": lease}}],
                "failure": [{"request_range": {"key": key}}],
            });
            let answer = self.gateway.call("kv/txn", claim).await?;
            // The key is ours already if a member that was asked before took it and fell silent.
            let claimed = answer["succeeded"] == true
                || answer["responses"][0]["response_range"]["kvs"][0]["lease"] == lease;
            self.lease = Some(lease);
            Ok(claimed)
        })
    }

    fn renew(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async move {
            let Some(lease) = self.lease.clone() else { return Ok(false) };
            // A lease outlives a key that somebody deletes.
            let key = json!({ "key": self.key(worker) });
            Ok(self.keep_alive(&lease).await?
                && self.gateway.call("kv/range", key).await?["kvs"][0]["lease"] == lease)
        })
    }

    fn release(&mut self, _worker: u16) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let Some(lease) = self.lease.take() else { return Ok(()) };
            self.gateway.call("lease/revoke", json!({ "ID": lease })).await.map(drop)
        })
    }
}
