//! What a key is held to, beyond its scopes.

use std::num::NonZeroU32;

use serde::Serialize;

use super::Caller;
use crate::{
    Error, Result,
    model::{
        link::{Link, fields::LinkFields},
        site::Site,
        time::{SECOND, Time},
    },
    msg,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct KeyLimits {
    /// New links a minute, on each node.
    pub rate: Option<NonZeroU32>,
    /// The only domain whose links it reaches. Empty for the default domain.
    pub domain: Option<String>,
    /// Its links expire this many seconds after they were made, at the latest.
    pub max_life: Option<NonZeroU32>,
}

impl KeyLimits {
    pub fn reach(&self, link: &Link) -> bool {
        self.domain.as_ref().is_none_or(|domain| *domain == link.domain)
    }

    /// When the link must end, if it must.
    pub fn latest_end(&self, link: &Link) -> Option<Time> {
        self.max_life.map(|seconds| link.created_at.plus(i64::from(seconds.get()) * SECOND))
    }

    /// `fields` are what made the link so, and the error names the one to change.
    pub fn check_life(&self, link: &Link, fields: &LinkFields) -> Result<()> {
        let Some(latest) = self.latest_end(link) else { return Ok(()) };
        let within = |time: Time| time <= latest;
        let field = match link.expires_at.is_some_and(within) {
            true if link.starts_at.is_none_or(within) => return Ok(()),
            true => "starts_at",
            false if fields.expires_in.is_some() => "expires_in",
            false => "expires_at",
        };
        Err(Error::invalid(field, msg!("key-held-to-life", latest = latest)))
    }
}

impl Caller {
    /// The domain that a request means: the one that it names, or else the one that its key is held to.
    pub fn domain_meant<'a>(
        &'a self,
        named: Option<&'a str>,
        site: &Site,
    ) -> Result<Option<&'a str>> {
        let Some(held) = &self.limits.domain else { return Ok(named) };
        if named.is_some() && !site.domain_named(named).is_ok_and(|name| name == held) {
            let message = msg!("key-held-to-domain", domain = site.domain_label(held));
            return Err(Error::forbidden(message).at("domain"));
        }
        Ok(Some(held))
    }

    /// For an import, whose rows bring their own domains and times, and come faster than any rate.
    pub fn require_unlimited(&self) -> Result<()> {
        let is_free = self.limits == KeyLimits::default();
        if is_free { Ok(()) } else { Err(Error::forbidden(msg!("key-held-cannot-import"))) }
    }
}
