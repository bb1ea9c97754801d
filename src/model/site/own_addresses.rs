//! Tells which URLs lead back to this server, and where the domains' redirects take them from there.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::{Domain, Site, base_url::is_loopback};
use crate::model::{slug::is_server_path, target::split_port};

/// A place on this server at which a short link could stand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// Empty for the default domain.
    pub domain: String,
    /// What follows the base path and its slash, still percent-encoded. Empty for the bare domain.
    pub path: String,
}

impl Site {
    /// The address that `url` names, unless it is on another host or among the server's own pages.
    pub fn address_of(&self, url: &str) -> Option<Address> {
        let url = Url::parse(url).ok()?;
        let authority = &url[Position::BeforeHost..Position::AfterPort];
        let (host, port) = split_port(authority);
        let (own_host, own_port) = split_port(self.base_url.authority());
        let same_host = host.trim_end_matches('.') == own_host
            || (is_loopback(host) && self.base_url.is_loopback());
        let domain = match self.domain_for_host(authority).name.as_str() {
            "" if !(same_host && port == own_port) => return None,
            name => name,
        };
        let path = &self.base_url.strip_path(url.path())?[1..];
        (!is_server_path(path)).then(|| Address { domain: domain.into(), path: path.into() })
    }

    /// The address of a pasted short link, with or without its scheme.
    pub fn pasted_address(&self, text: &str) -> Option<Address> {
        let scheme = if text.contains("://") { "" } else { "http://" };
        self.address_of(&[scheme, text].concat()).filter(|address| !address.path.is_empty())
    }

    /// The domain and code of a pasted short link. Any other text is taken for a code in the default
    /// domain.
    pub fn locate(&self, text: &str) -> (String, String) {
        let located = self.pasted_address(text).and_then(|Address { domain, path }| {
            let code = percent_decode_str(path.trim_end_matches(['+', '/'])).decode_utf8().ok()?;
            (!code.is_empty() && !code.contains('\0')).then(|| (domain, code.into()))
        });
        located.unwrap_or_else(|| (String::new(), text.into()))
    }

    /// Our addresses that a visitor to `url` passes, if no link stands at any of them and so the
    /// domains' own redirects apply. If those go round in a circle, its first address is also the last.
    pub fn way_from(&self, url: &str) -> Vec<Address> {
        let (mut way, mut next) = (Vec::new(), self.address_of(url));
        while let Some(address) = next {
            let Domain { root_url, not_found_url, .. } = &self.domains[&address.domain];
            let onward = if address.path.is_empty() { root_url } else { not_found_url };
            next = onward
                .as_deref()
                .filter(|_| !way.contains(&address))
                .and_then(|url| self.address_of(url));
            way.push(address);
        }
        way
    }

    /// Whether the domains' redirects would send a visitor to `url` round in a circle.
    pub fn circles_from(&self, url: &str) -> bool {
        self.way_from(url).split_last().is_some_and(|(last, earlier)| earlier.contains(last))
    }

    /// Where the bare domain sends visitors now.
    pub fn root_redirect<'a>(&self, domain: &'a Domain) -> Option<&'a str> {
        domain.root_url.as_deref().filter(|url| self.may_send_to(url))
    }

    /// Where the domain sends visitors who ask for an unknown code now.
    pub fn not_found_redirect<'a>(&self, domain: &'a Domain) -> Option<&'a str> {
        domain.not_found_url.as_deref().filter(|url| self.may_send_to(url))
    }

    /// A redirect was checked when it was saved, but the blocklist and the base URL change.
    fn may_send_to(&self, url: &str) -> bool {
        !self.blocks(url) && !self.circles_from(url)
    }
}
