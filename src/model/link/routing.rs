//! How a link picks and sends its target: rules, splits, forwarding and the status code.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rule::{Rule, Visitor};
use crate::model::{slug::encode_component, target::encode_like_target};

pub const MAX_SPLITS: usize = 20;
pub const REDIRECT_STATUSES: [u16; 4] = [301, 302, 307, 308];

/// The query pair that a link's QR code adds, so that scans can be counted apart.
pub const QR_MARK: &str = "qr=1";

/// Stored as JSON, and only if it differs from the default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Routing {
    /// Where visitors go once the link has expired or is used up.
    pub fallback_url: Option<String>,
    pub forward_query: bool,
    pub forward_path: bool,
    pub redirect_status: u16,
    pub rules: Vec<Rule>,
    pub splits: Vec<Split>,
}

/// One arm of an A/B split. It gets `weight` parts of the visitors whom no rule matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Split {
    pub url: String,
    #[schema(minimum = 1, maximum = 65535)]
    pub weight: u16,
}

/// Why a visitor goes where they go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Target,
    Rule(usize),
    Split(usize),
}

impl Default for Routing {
    fn default() -> Self {
        Self {
            fallback_url: None,
            forward_query: false,
            forward_path: false,
            redirect_status: 302,
            rules: Vec::new(),
            splits: Vec::new(),
        }
    }
}

impl Routing {
    /// Whether visitors can end up in different places.
    pub fn varies(&self) -> bool {
        !self.rules.is_empty() || !self.splits.is_empty()
    }

    /// The first rule that matches, or else the split that the visitor's `lot` falls in.
    pub fn choose(&self, visitor: &impl Visitor, lot: impl FnOnce() -> u64) -> Choice {
        if let Some(position) = self.rules.iter().position(|rule| rule.when.hold_for(visitor)) {
            return Choice::Rule(position);
        }
        let weights = self.splits.iter().map(|split| u64::from(split.weight));
        let total: u64 = weights.clone().sum();
        if total == 0 {
            return Choice::Target;
        }
        let (lot, mut reached) = (lot() % total, 0);
        let passed = weights.take_while(|weight| {
            reached += weight;
            reached <= lot
        });
        Choice::Split(passed.count())
    }

    /// Adds the visitor's extra path and query to a target, where the link asks for that.
    /// Both are joined raw, so neither side's encoding changes.
    pub fn forward<'a>(&self, target: &'a str, path: &str, query: &str) -> Cow<'a, str> {
        if path.is_empty() && query.is_empty() {
            return target.into();
        }
        let (base, own_query, fragment) = split_target(target);
        let path = if self.forward_path && base.contains("://") { path } else { "" };
        let query = if self.forward_query { query } else { "" };
        let mut pairs = query.split('&').filter(|it| !it.is_empty() && *it != QR_MARK).peekable();
        if path.is_empty() && pairs.peek().is_none() {
            return target.into();
        }

        let mut joined = base.to_owned();
        if !path.is_empty() {
            if !joined.ends_with('/') {
                joined.push('/');
            }
            joined.push_str(&encode_like_target(path));
        }
        joined.push_str(own_query);
        let mut separator = match own_query {
            "" => "?",
            _ if own_query == "?" || own_query.ends_with('&') => "",
            _ => "&",
        };
        for pair in pairs {
            joined.push_str(std::mem::replace(&mut separator, "&"));
            joined.push_str(&encode_like_target(pair));
        }
        (joined + fragment).into()
    }
}

/// Sets query parameters in a target, replacing any of the same name and leaving the rest as it is.
pub fn with_parameters(target: &str, parameters: &[(&str, &str)]) -> String {
    let (base, query, fragment) = split_target(target);
    let is_replaced = |pair: &str| parameters.iter().any(|it| pair.split('=').next() == Some(it.0));
    let kept =
        query.trim_start_matches('?').split('&').filter(|it| !it.is_empty() && !is_replaced(it));
    let added =
        parameters.iter().map(|(name, value)| format!("{name}={}", encode_component(value)));
    let pairs: Vec<_> = kept.map(String::from).chain(added).collect();
    if pairs.is_empty() {
        target.to_owned()
    } else {
        format!("{base}?{}{fragment}", pairs.join("&"))
    }
}

/// What comes before the query, the query with its `?`, and the fragment with its `#`.
fn split_target(target: &str) -> (&str, &str, &str) {
    let (address, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
    let (base, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    (base, query, fragment)
}
