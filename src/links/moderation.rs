//! What administrators manage for everyone: domains, the blocklist and reported links.

use super::Links;
use crate::{
    Error, Kind, Result,
    model::{
        account::{Caller, Scope},
        link::Link,
        site::{Domain, parse_host},
        target::split_port,
        text,
    },
    msg,
    store::AbuseReport,
};

const MAX_REASON_CHARS: usize = 1000;

/// How many reported links the queue shows at a time.
const QUEUE_LENGTH: usize = 100;

#[derive(Clone, Debug)]
pub struct ReportedLink {
    pub link: Link,
    pub reports: Vec<AbuseReport>,
}

impl Links {
    /// The default domain, whose name is empty, and then the others.
    pub fn domains(&self, caller: &Caller) -> Result<Vec<Domain>> {
        caller.require(Scope::Read)?;
        Ok(self.cache.site().domains.values().cloned().collect())
    }

    /// Adds a domain or replaces its redirects. The base URL's host names the default domain.
    pub async fn save_domain(&self, caller: &Caller, domain: &Domain) -> Result<Domain> {
        caller.require(Scope::Admin)?;
        let site = self.cache.site().clone();
        let name = match site.domain_named(Some(&domain.name)) {
            Ok(known) => known.to_owned(),
            Err(_) => parse_host("name", &domain.name)?,
        };
        let mut with_it = crate::model::site::Site::clone(&site);
        with_it
            .domains
            .entry(name.clone())
            .or_insert(Domain { name: name.clone(), ..Domain::default() });
        let check = |field, url: &Option<String>| {
            url.as_deref().map(|url| with_it.target(field, url)).transpose()
        };
        let root_url = check("root_url", &domain.root_url)?;
        let domain = Domain {
            name,
            root_url,
            not_found_url: check("not_found_url", &domain.not_found_url)?,
        };
        self.store.save_domain(&domain).await?;
        self.cache.catch_up().await;
        Ok(domain)
    }

    /// Removes a domain that has no links left.
    pub async fn remove_domain(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.require(Scope::Admin)?;
        let known = self.cache.site().domain_named(Some(name)).map(String::from);
        let name = known.map_err(|_| Error::not_found(msg!("domain-unknown")))?;
        if name.is_empty() || !self.store.remove_domain(&name).await? {
            return Err(Error::new(Kind::Conflict, msg!("domain-in-use")));
        }
        self.cache.catch_up().await;
        Ok(())
    }

    pub fn blocked_hosts(&self, caller: &Caller) -> Result<Vec<String>> {
        caller.require(Scope::Admin)?;
        Ok(self.cache.site().blocked_hosts.iter().cloned().collect())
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

    /// Takes anybody's report of a short link, given whole or as its code.
    pub async fn report(&self, caller: &Caller, short_link: &str, reason: &str) -> Result<()> {
        if let Some(address) = caller.anonymous {
            self.limiter.check(address)?;
        }
        let short_link = text::line("link", short_link, 2048)?;
        let reason = text::prose("reason", reason, MAX_REASON_CHARS)?;
        let reason = reason.ok_or_else(|| Error::invalid("reason", msg!("required")))?;
        let (domain, code) = self.cache.site().locate(short_link);
        match self.behind_code(&domain, &code).await {
            Ok(link) => self.store.add_report(link.id, &reason).await,
            Err(error) if error.kind == Kind::Unavailable => Err(error),
            Err(error) => Err(Error::invalid("link", error.message)),
        }
    }

    /// The reported links, those that have waited longest first.
    pub async fn reported(&self, caller: &Caller) -> Result<Vec<ReportedLink>> {
        caller.require(Scope::Admin)?;
        let reports = self.store.reports(QUEUE_LENGTH).await?;
        let ids: Vec<_> = reports.iter().map(|report| report.link_id).collect();
        let with_reports = |link: Link| {
            let reports = reports.iter().filter(|report| report.link_id == link.id);
            ReportedLink { reports: reports.cloned().collect(), link }
        };
        Ok(self.store.links_in_order(&ids).await?.into_iter().map(with_reports).collect())
    }

    /// Takes a link off the queue, after disabling it beyond its owner's reach if `ban` is set.
    pub async fn close_reports(&self, caller: &Caller, link: &Link, ban: bool) -> Result<()> {
        caller.require(Scope::Admin)?;
        if ban {
            let ban = |link: &mut Link| {
                (link.disabled, link.banned) = (true, true);
                Ok(())
            };
            self.change(caller, link.id, None, ban).await?;
        }
        self.store.close_reports(link.id).await
    }
}

fn blocklist_entry(input: &str) -> Result<String> {
    let host = parse_host("host", input.trim().trim_start_matches("*."))?;
    Ok(split_port(&host).0.to_owned())
}
