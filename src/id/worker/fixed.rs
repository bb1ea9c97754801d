//! Worker ids that are given, not picked: by a setting, the host's address or the host's name.

use std::{net::IpAddr, time::Duration};

use crate::{
    Error, Result,
    config::{IdSettings, Strategy},
    store::LeaseRecord,
};

pub(super) struct Fixed {
    pub worker: u16,
    /// Somebody else's lease on it, as first seen.
    rival: Option<LeaseRecord>,
}

impl Fixed {
    /// `None` for a strategy that picks any free worker id.
    pub async fn new(settings: &IdSettings) -> Result<Option<Self>> {
        let host = gethostname::gethostname().to_string_lossy().into_owned();
        let workers = settings.id_layout.workers();
        let worker = match settings.strategy() {
            Strategy::Static => settings.worker_id.ok_or_else(|| {
                Error::operator("the static strategy needs it").at("SNOWLINK_WORKER_ID")
            })?,
            Strategy::Ip => match settings.node_ip {
                Some(address) => low_bits(address) % workers,
                None => low_bits(address_of(&host).await?) % workers,
            },
            Strategy::Ordinal => ordinal(settings.node_name.as_ref().unwrap_or(&host), workers)?,
            Strategy::Database | Strategy::Redis | Strategy::Etcd | Strategy::Zookeeper => {
                return Ok(None);
            }
        };
        Ok(Some(Self { worker, rival: None }))
    }

    /// Fails once another process has gone on renewing its lease for a lease's life. One that
    /// crashed, or is handing over, has stopped by then.
    pub fn watch(&mut self, lease: LeaseRecord, life: Duration) -> Result<()> {
        let worker = self.worker;
        match &self.rival {
            Some(first) if first.token == lease.token => {
                if lease.expires_at - first.expires_at >= life.as_millis() as i64 {
                    return Err(Error::operator(format!(
                        "worker id {worker} is held by {}, which is still running; \
                         give each node its own, or use a strategy that leases one",
                        lease.holder
                    )));
                }
            }
            _ => {
                tracing::warn!(
                    worker,
                    holder = lease.holder,
                    "the worker id is held; serving, and exiting if its holder goes on renewing"
                );
                self.rival = Some(lease);
            }
        }
        Ok(())
    }
}

fn low_bits(address: IpAddr) -> u16 {
    match address {
        IpAddr::V4(address) => address.to_bits() as u16,
        IpAddr::V6(address) => address.to_bits() as u16,
    }
}

async fn address_of(host: &str) -> Result<IpAddr> {
    let found = tokio::net::lookup_host((host, 0)).await.into_iter().flatten();
    // The least, so that every start picks the same one.
    let address = found.map(|it| it.ip()).filter(|address| !address.is_loopback()).min();
    address.ok_or_else(|| {
        let cause = format!("the host name {host} has no address but loopback; give it here");
        Error::operator(cause).at("SNOWLINK_NODE_IP")
    })
}

fn ordinal(name: &str, workers: u16) -> Result<u16> {
    let label = name.split('.').next().unwrap_or(name);
    let ordinal = label.rsplit_once('-').and_then(|(_, digits)| digits.parse().ok());
    ordinal.filter(|&ordinal| ordinal < workers).ok_or_else(|| {
        let cause = format!("expected a name that ends in -0 to -{}, not {name}", workers - 1);
        Error::operator(cause).at("SNOWLINK_NODE_NAME")
    })
}
