//! The hosts that no link may lead to.

use std::sync::Arc;

use super::Administration;
use crate::{
    Error, Result, admission,
    model::{
        account::{Caller, Reach, Scope},
        link::{State, query::LinkFilter},
        site::{Blocklist, parse_host},
        target::split_port,
    },
    msg,
};

impl Administration {
    pub fn blocked_hosts(&self, caller: &Caller) -> Result<Vec<String>> {
        caller.require(Scope::Admin)?;
        Ok(self.cache.site().blocklist.0.iter().cloned().collect())
    }

    /// How many links blocking these hosts would stop that the blocklist does not stop already.
    pub async fn count_links_to(&self, caller: &Caller, hosts: &[&str]) -> Result<usize> {
        caller.require(Scope::Admin)?;
        let hosts = hosts.iter().map(|host| blocklist_entry(host)).collect::<Result<_>>()?;
        let (new, old) = (Arc::new(Blocklist(hosts)), self.cache.site().blocklist.clone());
        let suspects = LinkFilter {
            state: Some((State::Blocked, new.clone())),
            ..LinkFilter::all(Reach::All)
        };
        let (mut count, mut after) = (0, i64::MIN);
        while let links = admission::search(self.store.links_after(&suspects, after)).await?
            && let Some(last) = links.last()
        {
            count += links
                .iter()
                .filter(|link| link.is_stopped_by(&new) && !link.is_stopped_by(&old))
                .count();
            after = last.id;
        }
        Ok(count)
    }

    /// Stops every link, old or new, that can lead to one of these hosts or to a host below it.
    pub async fn block_hosts(&self, caller: &Caller, hosts: &[&str]) -> Result<()> {
        caller.require(Scope::Admin)?;
        let hosts = hosts.iter().map(|host| blocklist_entry(host)).collect::<Result<Vec<_>>>()?;
        self.store.block_hosts(&hosts).await?;
        self.cache.catch_up().await;
        Ok(())
    }

    pub async fn unblock_host(&self, caller: &Caller, host: &str) -> Result<()> {
        caller.require(Scope::Admin)?;
        if !self.store.unblock_host(&blocklist_entry(host)?).await? {
            return Err(Error::not_found(msg!("host-not-blocked")));
        }
        self.cache.catch_up().await;
        Ok(())
    }
}

fn blocklist_entry(input: &str) -> Result<String> {
    let host = parse_host("host", input.trim().trim_start_matches("*."));
    let line = String::from_iter(input.trim().chars().take(100));
    let host = host.map_err(|error| error.saying(msg!("host-named-invalid", line = line)))?;
    Ok(split_port(&host).0.to_owned())
}
