//! The domains, and where their bare addresses and unknown codes lead.

use super::Administration;
use crate::{
    Error, Kind, Result,
    model::{
        account::{Caller, Scope},
        link::Link,
        site::{Domain, Site, parse_host},
        text,
    },
    msg,
};

impl Administration {
    /// The default domain, whose name is empty, and then the others.
    pub fn domains(&self, caller: &Caller) -> Result<Vec<Domain>> {
        caller.require(Scope::Read)?;
        Ok(self.cache.site().domains.values().cloned().collect())
    }

    /// Adds a domain, and refuses one that is there already, whose redirects would be lost.
    pub async fn add_domain(&self, caller: &Caller, domain: &Domain) -> Result<Domain> {
        caller.require(Scope::Admin)?;
        self.cache.catch_up().await;
        let name = text::line("name", &domain.name, usize::MAX)?;
        if self.cache.site().domain_named(Some(name)).is_ok() {
            return Err(Error::new(Kind::Conflict, msg!("domain-exists")).at("name"));
        }
        self.save_domain(caller, domain).await
    }

    /// Adds a domain or replaces its redirects. The base URL's host names the default domain.
    pub async fn save_domain(&self, caller: &Caller, domain: &Domain) -> Result<Domain> {
        caller.require(Scope::Admin)?;
        let site = self.cache.site().clone();
        let name = match site.domain_named(Some(&domain.name)) {
            Ok(known) => known.to_owned(),
            Err(_) => parse_host("name", &domain.name)?,
        };
        let check = |field, url: &Option<String>| {
            url.as_deref().map(|url| site.target(field, url)).transpose()
        };
        let root_url = check("root_url", &domain.root_url)?;
        let domain = Domain {
            name,
            root_url,
            not_found_url: check("not_found_url", &domain.not_found_url)?,
        };
        let mut with_it = Site::clone(&site);
        with_it.domains.insert(domain.name.clone(), domain.clone());
        let before = site.domains.get(&domain.name).cloned().unwrap_or_default();
        for (field, url, before) in [
            ("root_url", &domain.root_url, before.root_url),
            ("not_found_url", &domain.not_found_url, before.not_found_url),
        ] {
            if let Some(url) = url.as_ref().filter(|_| *url != before) {
                self.refuse_loop(&with_it, url).await.map_err(|error| error.at(field))?;
            }
        }
        self.store.save_domain(&domain).await?;
        self.cache.catch_up().await;
        Ok(domain)
    }

    async fn refuse_loop(&self, site: &Site, url: &str) -> Result<()> {
        if site.circles_from(url, "") {
            return Err(Error::new(Kind::Invalid, msg!("redirect-loop")));
        }
        let as_link = Link { url: url.into(), ..Link::default() };
        self.store.own_link_refusals(site, &[&as_link]).await?.pop().flatten().map_or(Ok(()), Err)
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
}
