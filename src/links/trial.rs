//! Tries a link on a described visitor, by the steps that a redirect takes, and spends nothing.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Approach, Links, Verdict};
use crate::{
    Error, Result,
    geo::Geo,
    model::{
        link::{
            Link, State,
            described::DescribedVisitor,
            reading::{Reading, Tail},
            routing::Choice,
            rule::Visitor,
        },
        named::named_enum,
        target::encode_like_target,
    },
    msg,
};

named_enum! {
    /// What a visitor must get past before they are redirected.
    Gate {
        Password = "password",
        Confirmation = "confirmation",
    }
}

/// What a visitor would get.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Landing {
    /// The link's state at the time of the visit.
    pub state: State,
    pub gate: Option<Gate>,
    /// The position of the rule that matched, from zero.
    pub rule: Option<usize>,
    /// One URL, or each arm of the split. Unless the link is active: its fallback, or nothing.
    pub urls: Vec<String>,
}

impl Links {
    /// `link` need not be stored.
    pub async fn trial(
        &self,
        link: &Link,
        mut visitor: DescribedVisitor,
        geo: &Geo,
    ) -> Result<Landing> {
        visitor.check()?;
        visitor.country = visitor.country.or_else(|| geo.country(visitor.address?));
        let path = forwarded_path(link, visitor.path.as_deref().unwrap_or_default())?;
        let verdict = match link.is_stopped_by(&self.cache.site().blocklist) {
            true => Verdict::Closed(State::Blocked),
            false => self.admit(link, &visitor, Approach::Trial).await?,
        };
        let gate = match verdict {
            Verdict::Granted | Verdict::GrantedAgain => None,
            Verdict::NeedsPassword { .. } => Some(Gate::Password),
            Verdict::NeedsConfirmation => Some(Gate::Confirmation),
            Verdict::Closed(state) => {
                let urls = Vec::from_iter(verdict.fallback(link).map(String::from));
                return Ok(Landing { state, gate: None, rule: None, urls });
            }
        };
        let (rule, targets) = match link.options.choose(&visitor, || 0) {
            choice @ Choice::Rule(position) => (Some(position), vec![link.target(choice)]),
            Choice::Target | Choice::Split(_) => (None, link.destinations()),
        };
        let forwarded = |target| link.options.forward(target, &path, visitor.query()).into_owned();
        Ok(Landing {
            state: State::Active,
            gate,
            rule,
            urls: targets.into_iter().map(forwarded).collect(),
        })
    }
}

/// The path as a browser would send it, from its slash on.
fn forwarded_path(link: &Link, typed: &str) -> Result<String> {
    let typed = typed.trim().trim_start_matches('/');
    if typed.is_empty() {
        return Ok(String::new());
    }
    let path = format!("/{}", encode_like_target(typed));
    let is_forwarded =
        Reading::of_path(&format!("c{path}")).iter().any(|it| it.tail == Tail::Path(1));
    match link.options.takes_path() && is_forwarded && !path.contains(['?', '#']) {
        true => Ok(path),
        false => Err(Error::invalid("path", msg!("path-not-taken"))),
    }
}
