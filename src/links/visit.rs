//! Whether a visitor gets through a link that has times, a limit or a password.

use std::net::IpAddr;

use super::Links;
use crate::{
    Result,
    cache::route_key,
    model::link::{Link, State, rule::Visitor},
};

/// How a link is being asked for.
#[derive(Clone, Copy, Debug)]
pub enum Approach<'a> {
    /// A HEAD request or a prefetch: nobody is looking yet.
    Glance,
    Open,
    /// The password or "continue" form was sent.
    Submit {
        password: &'a str,
        address: IpAddr,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Granted,
    NeedsPassword {
        wrong: bool,
    },
    /// The link is limited and the visitor may be a machine. A person can press a button.
    NeedsConfirmation,
    Closed(State),
}

impl Links {
    /// Decides a visit, and uses up one of a limited link's clicks if it is granted.
    pub async fn admit(
        &self,
        link: &Link,
        visitor: &(impl Visitor + Sync),
        approach: Approach<'_>,
    ) -> Result<Admission> {
        match link.state(visitor.time()) {
            State::Active if link.is_guarded() => {
                Box::pin(self.guard(link, visitor, approach)).await
            }
            State::Active => Ok(Admission::Granted),
            state => Ok(Admission::Closed(state)),
        }
    }

    async fn guard(
        &self,
        link: &Link,
        visitor: &(impl Visitor + Sync),
        approach: Approach<'_>,
    ) -> Result<Admission> {
        match (link.password_hash.as_deref(), approach) {
            (hash @ Some(_), Approach::Submit { password, address }) => {
                let subject = format!("link {}", link.id);
                if !self.passwords.verify(&subject, hash, password, address).await? {
                    return Ok(Admission::NeedsPassword { wrong: true });
                }
            }
            (Some(_), _) => return Ok(Admission::NeedsPassword { wrong: false }),
            (None, Approach::Submit { .. }) => {}
            (None, Approach::Open) if !visitor.client().bot => {}
            (None, _) => return Ok(Admission::NeedsConfirmation),
        }
        if link.max_clicks.is_none() {
            return Ok(Admission::Granted);
        }
        let left = self.store.use_click(link.id).await?;
        if left.is_none_or(|left| left == 0) {
            // Read again, the link is known to be used up, and visits stop costing a write.
            for code in link.aliases.iter().chain([&link.code]) {
                self.cache.routes.remove(&route_key(&link.domain, code));
            }
        }
        Ok(if left.is_some() { Admission::Granted } else { Admission::Closed(State::Ended) })
    }

    /// A link for its preview page, which anybody may open.
    pub async fn preview(&self, domain: &str, code: &str) -> Result<Link> {
        self.behind_code(domain, code).await
    }
}
