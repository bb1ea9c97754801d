//! Tells which URLs lead back to this server, and where the domains' redirects take them from there.

use std::borrow::Cow;

use url::{Position, Url};

use super::{Domain, Site, base_url::is_loopback, placeholders};
use crate::model::{
    link::reading::{Reading, Tail},
    slug::{is_server_path, parse_exact_code},
    target::split_port,
};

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
            // Without the database, the longest reading that could be stored stands for them all.
            let is_code = |it: &Reading| {
                !matches!(it.tail, Tail::Path(_)) && parse_exact_code(&it.code).is_ok()
            };
            Some((domain, Reading::of_path(&path).into_iter().find(is_code)?.code))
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

    /// Whether `url` is on the `www.` form of a registered domain. That may lead here, or be the
    /// company's website.
    pub fn is_on_implied_www(&self, url: &str) -> bool {
        let name = |url: Url| url[Position::BeforeHost..Position::AfterPort].to_owned();
        Url::parse(url).map(name).is_ok_and(|host| self.is_implied_www(&host))
    }

    fn is_implied_www(&self, host: &str) -> bool {
        let is_www = |name: &str| name.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("www."));
        let name = &self.domain_for_host(host).name;
        is_www(host) && !name.is_empty() && !is_www(name)
    }

    /// Whether the domains' redirects would send a visitor to `url` round in a circle. A `www.` name
    /// counts as ours only once a visitor has come by one, so give the `host` that they asked for.
    pub fn circles_from(&self, url: &str, host: &str) -> bool {
        (!self.is_on_implied_www(url) || self.is_implied_www(host))
            && self.way_from(url).split_last().is_some_and(|(last, earlier)| earlier.contains(last))
    }

    /// Where `host` sends visitors to its bare address now. `path` is the one that they asked for.
    pub fn root_redirect(&self, host: &str, path: &str) -> Option<Cow<'_, str>> {
        self.redirect(self.domain_for_host(host).root_url.as_deref()?, host, path)
    }

    /// Where `host` sends visitors who ask for an unknown code now.
    pub fn not_found_redirect(&self, host: &str, path: &str) -> Option<Cow<'_, str>> {
        self.redirect(self.domain_for_host(host).not_found_url.as_deref()?, host, path)
    }

    /// A redirect was checked when it was saved, but the blocklist and the base URL change.
    fn redirect<'a>(&self, url: &'a str, host: &str, path: &str) -> Option<Cow<'a, str>> {
        let url = placeholders::fill(url, host, path);
        (!self.blocks(&url) && !self.circles_from(&url, host)).then_some(url)
    }
}
