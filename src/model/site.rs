//! What this server is: its address, its domains, and the targets it will not lead to.

mod appearance;
pub mod base_url;
mod blocklist;
pub mod files;
mod own_addresses;
pub mod placeholders;

use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;
use url::Host;

pub use self::{
    appearance::{Appearance, FooterLink, Logo, MAX_FOOTER_LINKS},
    blocklist::Blocklist,
    own_addresses::Address,
};
use self::{base_url::BaseUrl, files::ServedFiles};
use super::target::{Target, split_port};
use crate::{Error, Result, msg};

/// A host name with its own codes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Domain {
    /// The host name. The default domain has the empty name.
    pub name: String,
    /// Where the bare domain redirects.
    pub root_url: Option<String>,
    /// Where an unknown code redirects.
    pub not_found_url: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub base_url: BaseUrl,
    pub schemes: Vec<String>,
    /// By name; always holds the default domain.
    pub domains: BTreeMap<String, Domain>,
    pub blocklist: Arc<Blocklist>,
    pub appearance: Arc<Appearance>,
    pub logo: Option<Logo>,
    pub files: Arc<ServedFiles>,
}

impl Site {
    /// Checks a URL that a link, a rule or a domain is to redirect to.
    pub fn target(&self, field: &str, input: &str) -> Result<String> {
        let target = Target::parse(field, input, &self.schemes)?;
        if self.blocklist.holds(target.parsed()) {
            return Err(Error::invalid(field, msg!("url-blocked")));
        }
        Ok(target.into_string())
    }

    /// Whether a stored target is on a blocked host or below one.
    pub fn blocks(&self, target: &str) -> bool {
        self.blocklist.stops(target)
    }

    /// The domain that a `Host` header names. A registered name also stands for its `www.` form,
    /// unless that is a domain itself. Any other host is the default domain.
    pub fn domain_for_host(&self, host: &str) -> &Domain {
        let registered = |host: &str| {
            let bare = split_port(host).0.trim_end_matches('.');
            self.domains.get(host).or_else(|| self.domains.get(bare))
        };
        let find = || {
            let host = host.to_ascii_lowercase();
            let is_default = self.is_default_host(split_port(&host).0.trim_end_matches('.'));
            registered(&host)
                .or_else(|| registered(host.strip_prefix("www.").filter(|_| !is_default)?))
        };
        (self.domains.len() > 1).then(find).flatten().unwrap_or_else(|| &self.domains[""])
    }

    /// The stored name of a domain that a caller names. No name, or the base URL's, is the default.
    pub fn domain_named(&self, name: Option<&str>) -> Result<&str> {
        let name = match name.map(str::trim) {
            None | Some("") => return Ok(""),
            Some(name) => parse_host("domain", name)?,
        };
        match self.domains.get(&name) {
            Some(domain) => Ok(&domain.name),
            None if self.is_default_host(&name) => Ok(""),
            None => Err(Error::invalid("domain", msg!("domain-unknown"))),
        }
    }

    pub fn is_default_host(&self, name: &str) -> bool {
        let own = self.base_url.authority();
        name == own || name == split_port(own).0
    }

    /// A domain's name as people know it.
    pub fn domain_label<'a>(&'a self, name: &'a str) -> &'a str {
        if name.is_empty() { self.base_url.authority() } else { name }
    }
}

/// Reads `host` or `host:port`, or takes them from a pasted URL, into lower case and punycode.
pub fn parse_host(field: &str, input: &str) -> Result<String> {
    let input = input.trim();
    let address = input.split_once("://").map_or(input, |(_, rest)| rest);
    let (host, port) = split_port(address.split('/').next().unwrap_or_default());
    let plausible = |host: &String| {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.[]:".contains(c);
        host.len() <= 253 && host.chars().all(allowed) && !host.split('.').any(str::is_empty)
    };
    let host = Host::parse(host.trim_end_matches('.')).ok().map(|host| host.to_string());
    host.filter(|host| plausible(host) && (port.is_empty() || port[1..].parse::<u16>().is_ok()))
        .map(|host| host + port)
        .ok_or_else(|| Error::invalid(field, msg!("host-invalid")))
}
