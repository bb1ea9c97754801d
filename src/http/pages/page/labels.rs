//! How a page writes times, numbers and addresses.

use std::fmt::Display;

use super::Context;
use crate::model::{
    link::Link,
    time::{self, Time},
};

impl Context {
    /// A time as the viewer's clock shows it, to the minute.
    pub fn time(&self, time: &Time) -> String {
        time.wall_clock(&self.zone).strftime("%Y-%m-%d %H:%M").to_string()
    }

    pub fn date(&self, time: &Time) -> String {
        time.wall_clock(&self.zone).date().to_string()
    }

    pub fn zone_name(&self) -> &str {
        time::zone_name(&self.zone)
    }

    /// A domain as people know it; the default one has the base URL's host.
    pub fn domain_label(&self, name: &str) -> String {
        self.app.cache.site().domain_label(name).to_owned()
    }

    /// What stands before the code in a domain's short links, without the scheme.
    pub fn link_prefix(&self, domain: &str) -> String {
        self.domain_label(domain) + &self.url("/")
    }

    /// A short link as people would type it.
    pub fn link_label(&self, link: &Link) -> String {
        self.link_prefix(&link.domain) + &link.code
    }

    /// The labels of all domains, or none if there is only the default one.
    pub fn domain_choices(&self) -> Vec<String> {
        let site = self.app.cache.site();
        let names = site.domains.keys().filter(|_| site.domains.len() > 1);
        names.map(|name| site.domain_label(name).to_owned()).collect()
    }

    /// A URL without its scheme, where that would only take room.
    pub fn bare<'a>(&self, url: &'a str) -> &'a str {
        url.strip_prefix("https://").or_else(|| url.strip_prefix("http://")).unwrap_or(url)
    }

    /// A count with thousands separators.
    pub fn number(&self, count: impl Display) -> String {
        let digits = count.to_string();
        let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        groups.collect::<Vec<_>>().join(",")
    }
}
