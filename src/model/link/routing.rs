//! How a link picks its target for a visitor, and what it adds to it.

use std::borrow::Cow;

use super::{
    options::Options,
    rule::Visitor,
    template::{Values, has_placeholders},
};
use crate::model::target::{encode_like_target, split_target, with_pairs};

pub const REDIRECT_STATUSES: [u16; 4] = [301, 302, 307, 308];

/// The query pair that a link's QR code adds, so that scans can be counted apart.
pub const QR_MARK: &str = "qr=1";

/// Why a visitor goes where they go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Target,
    Rule(usize),
    Split(usize),
}

impl Options {
    /// Whether visitors can end up in different places.
    pub fn varies(&self) -> bool {
        !self.rules.is_empty() || !self.splits.is_empty()
    }

    /// Whether a request may have a path after the code.
    pub fn takes_path(&self) -> bool {
        self.forward_path || self.template
    }

    /// The first rule that matches, or else the split that the visitor's `draw` falls in.
    pub fn choose(&self, visitor: &impl Visitor, draw: impl FnOnce() -> u64) -> Choice {
        if let Some(position) = self.rules.iter().position(|rule| rule.when.hold_for(visitor)) {
            return Choice::Rule(position);
        }
        let weights = self.splits.iter().map(|split| u64::from(split.weight));
        let total: u64 = weights.clone().sum();
        if total == 0 {
            return Choice::Target;
        }
        let (draw, mut reached) = (draw() % total, 0);
        let passed = weights.take_while(|weight| {
            reached += weight;
            reached <= draw
        });
        Choice::Split(passed.count())
    }

    /// Adds the visitor's extra path, from its slash on, and query to a target, where the link asks
    /// for that. Both are joined raw, so neither side's encoding changes. A template's
    /// placeholders take the path instead.
    pub fn forward<'a>(&self, target: &'a str, path: &str, query: &str) -> Cow<'a, str> {
        let mut target = Cow::Borrowed(target);
        let values = self.template.then(|| Values::of(path));
        if values.as_ref().is_some_and(Values::is_empty)
            && let Some(fallback) = &self.fallback_url
        {
            target = fallback.clone().into();
        } else if let Some(values) = values.filter(|_| has_placeholders(&target)) {
            target = values.fill(&target).into();
        } else if self.forward_path && !path.is_empty() {
            let (base, own_query, fragment) = split_target(&target);
            if base.contains("://") {
                let base = base.strip_suffix('/').unwrap_or(base);
                target = [base, &encode_like_target(path), own_query, fragment].concat().into();
            }
        }
        if self.forward_query {
            let pairs = query.split('&').filter(|pair| !pair.is_empty() && *pair != QR_MARK);
            let pairs: Vec<_> = pairs.map(encode_like_target).collect();
            if !pairs.is_empty() {
                target = with_pairs(&target, &pairs).into();
            }
        }
        target
    }
}
