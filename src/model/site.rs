//! What this server is: its address, its domains, and the targets it will not lead to.

pub mod base_url;

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::percent_decode_str;
use serde::Serialize;
use url::{Host, Position, Url};

use self::base_url::{BaseUrl, is_loopback};
use super::{
    slug::is_server_path,
    target::{Target, split_port},
};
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
    pub blocked_hosts: BTreeSet<String>,
}

impl Site {
    /// Checks a URL that a link, a rule or a domain is to redirect to.
    pub fn target(&self, field: &str, input: &str) -> Result<String> {
        let target = Target::parse(field, input, &self.schemes)?;
        if self.is_own_short_link(target.parsed()) {
            return Err(Error::invalid(field, msg!("url-own-link")));
        }
        if self.blocks_url(target.parsed()) {
            return Err(Error::invalid(field, msg!("url-blocked")));
        }
        Ok(target.into_string())
    }

    /// Whether a stored target is on a blocked host or below one.
    pub fn blocks(&self, target: &str) -> bool {
        !self.blocked_hosts.is_empty() && Url::parse(target).is_ok_and(|url| self.blocks_url(&url))
    }

    fn blocks_url(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.').to_ascii_lowercase();
        std::iter::successors(Some(host.as_str()), |host| Some(host.split_once('.')?.1))
            .any(|host| self.blocked_hosts.contains(host))
    }

    fn is_own_short_link(&self, url: &Url) -> bool {
        self.split_short_url(url).is_some_and(|(_, code)| !code.is_empty() && !is_server_path(code))
    }

    /// The domain and code of a pasted short link, with or without its scheme. Any other text is
    /// taken for a code in the default domain.
    pub fn locate(&self, text: &str) -> (String, String) {
        let url =
            if text.contains("://") { text.parse() } else { format!("http://{text}").parse() };
        let found = url.as_ref().ok().and_then(|url| self.split_short_url(url));
        let (domain, code) = found.filter(|(_, code)| !code.is_empty()).unwrap_or_default();
        match percent_decode_str(code.trim_end_matches('+')).decode_utf8() {
            Ok(code) if !code.is_empty() && !code.contains('\0') => (domain.into(), code.into()),
            _ => (String::new(), text.into()),
        }
    }

    /// The domain and the still percent-encoded code, if `url` is on this server.
    fn split_short_url<'a>(&self, url: &'a Url) -> Option<(&str, &'a str)> {
        let authority = &url[Position::BeforeHost..Position::AfterPort];
        let (host, port) = split_port(authority);
        let (own_host, own_port) = split_port(self.base_url.authority());
        let same_host = host.trim_end_matches('.') == own_host
            || (is_loopback(host) && self.base_url.is_loopback());
        let domain = match self.domain_for_host(authority).name.as_str() {
            "" if !(same_host && port == own_port) => return None,
            name => name,
        };
        Some((domain, &self.base_url.strip_path(url.path())?[1..]))
    }

    /// The domain that a `Host` header names. Any unregistered host is the default domain.
    pub fn domain_for_host(&self, host: &str) -> &Domain {
        let registered = || {
            let host = host.to_ascii_lowercase();
            let bare = split_port(&host).0.trim_end_matches('.');
            self.domains.get(&host).or_else(|| self.domains.get(bare))
        };
        (self.domains.len() > 1).then(registered).flatten().unwrap_or_else(|| &self.domains[""])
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
