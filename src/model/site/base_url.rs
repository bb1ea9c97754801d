//! The address under which people reach this server.

use std::{fmt, net::IpAddr, str::FromStr};

use url::{Position, Url};

use crate::{
    Error, Result,
    model::{
        slug::encode_path,
        target::{is_web, split_port},
    },
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BaseUrl(Url);

impl BaseUrl {
    /// Scheme, host and port, as a browser sends them in `Origin`.
    pub fn origin(&self) -> &str {
        &self.0[..Position::BeforePath]
    }

    /// Host and port.
    pub fn authority(&self) -> &str {
        &self.0[Position::BeforeHost..Position::BeforePath]
    }

    /// Empty, or a path with a leading slash and no trailing one.
    pub fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(self.authority())
    }

    /// The short link for a code. The default domain is the empty string.
    pub fn short_url(&self, domain: &str, code: &str) -> String {
        let authority = if domain.is_empty() { self.authority() } else { domain };
        [self.0.scheme(), "://", authority, self.path(), "/", &encode_path(code)].concat()
    }

    /// What follows the base path in `path`, from the slash on; `None` if `path` is outside it.
    pub fn strip_path<'a>(&self, path: &'a str) -> Option<&'a str> {
        match path.strip_prefix(self.path())? {
            "" => Some("/"),
            rest => rest.starts_with('/').then_some(rest),
        }
    }
}

/// Whether a host, with or without a port, names this machine.
pub fn is_loopback(authority: &str) -> bool {
    let host = split_port(authority).0.trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

impl FromStr for BaseUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let plain = |url: &Url| {
            is_web(url)
                && url[Position::BeforeUsername..Position::BeforeHost].is_empty()
                && url[Position::AfterPath..].is_empty()
                && !url.path().starts_with("//")
        };
        Url::parse(text).ok().filter(plain).map(Self).ok_or_else(|| {
            Error::operator("expected http(s)://HOST[:PORT][/PATH], such as https://sho.rt")
        })
    }
}

/// The URL without a trailing slash.
impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.origin(), self.path())
    }
}
