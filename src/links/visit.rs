//! Whether a visitor gets through a link that has times, a limit or a password.

use std::net::IpAddr;

use super::{Links, claims::Claim};
use crate::{
    Result,
    cache::route_key,
    model::link::{Link, State, rule::Visitor},
};

/// How a link is being asked for.
#[derive(Clone, Copy, Debug)]
pub enum Approach<'a> {
    /// A HEAD request or a preview: nobody is looking yet.
    Glance,
    Open,
    /// As a person who opens it, but only to see what would happen.
    Trial,
    /// The password or "continue" form was sent.
    Submit {
        password: &'a str,
        address: IpAddr,
        /// The number that the form was given when it was shown.
        form: Option<i64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Granted,
    /// The same form was sent a moment ago, and its click has been counted.
    GrantedAgain,
    NeedsPassword {
        wrong: bool,
    },
    /// The visitor may be a machine. A person can press a button.
    NeedsConfirmation,
    Closed(State),
}

impl Verdict {
    /// Where a visitor who is turned away goes instead.
    pub fn fallback(self, link: &Link) -> Option<&str> {
        link.options.fallback_url.as_deref().filter(|_| self == Self::Closed(State::Ended))
    }
}

impl Links {
    /// Decides a visit, and uses up one of a limited link's clicks if it is granted.
    pub async fn admit(
        &self,
        link: &Link,
        visitor: &(impl Visitor + Sync),
        approach: Approach<'_>,
    ) -> Result<Verdict> {
        match (link.own_state(visitor.time()), approach) {
            (State::Active, _) if !link.has_gate() => Ok(Verdict::Granted),
            (State::Active, _) => Box::pin(self.guard(link, visitor, approach)).await,
            // The last click may have gone to this very form.
            (State::Ended, Approach::Submit { form: Some(form), .. })
                if !link.has_expired(visitor.time())
                    && Box::pin(self.store.is_repeated_form(link.id, form)).await? =>
            {
                Box::pin(self.guard(link, visitor, approach)).await
            }
            (state, _) => Ok(Verdict::Closed(state)),
        }
    }

    async fn guard(
        &self,
        link: &Link,
        visitor: &(impl Visitor + Sync),
        approach: Approach<'_>,
    ) -> Result<Verdict> {
        match (link.password_hash.as_deref(), approach) {
            (hash @ Some(_), Approach::Submit { password, address, .. }) => {
                let subject = format!("link {}", link.id);
                if !self.passwords.verify(&subject, hash, password, address).await? {
                    return Ok(Verdict::NeedsPassword { wrong: true });
                }
            }
            (Some(_), _) => return Ok(Verdict::NeedsPassword { wrong: false }),
            (None, Approach::Submit { .. }) => {}
            (None, Approach::Open | Approach::Trial)
                if !link.options.confirm && !visitor.client().bot => {}
            (None, _) => return Ok(Verdict::NeedsConfirmation),
        }
        if link.max_clicks.is_none() || matches!(approach, Approach::Trial) {
            return Ok(Verdict::Granted);
        }
        let form = if let Approach::Submit { form, .. } = approach { form } else { None };
        let claim = self.claims.claim(link.id, form).await?;
        if claim.as_ref().is_none_or(|claim| claim.was_last) {
            // Read again, the link is known to be used up, and visits stop costing a write.
            self.cache.routes.remove(&route_key(&link.domain, &link.code));
        }
        Ok(match claim.map(Claim::serve) {
            Some(true) => Verdict::Granted,
            Some(false) => Verdict::GrantedAgain,
            None => Verdict::Closed(State::Ended),
        })
    }

    /// A link for its preview page, which anybody may open.
    pub async fn preview(&self, id: i64) -> Result<Link> {
        self.read_all(&[id]).await?.pop().ok_or_else(super::unknown)
    }
}
