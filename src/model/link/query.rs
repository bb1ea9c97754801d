//! Which links to list, and in what order.

use std::sync::Arc;

use serde::Deserialize;

use super::{
    State,
    fields::{parse_tag, parse_tags},
};
use crate::{
    Result,
    model::{
        account::Reach,
        named::named_enum,
        site::{Blocklist, Site},
        time::Time,
    },
};

named_enum! {
    /// The order of a list.
    #[derive(Default)]
    Sort {
        #[default]
        Newest = "newest",
        Oldest = "oldest",
        Clicks = "clicks",
    }
}

/// What a list is sorted by.
#[derive(Clone, Copy, Debug)]
pub enum LinkOrder {
    Created,
    Target,
    Code,
    Title,
    /// People, not bots.
    Clicks,
    ClicksWithBots,
    Random,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Ascending,
    Descending,
}

impl Sort {
    pub fn order(self) -> (LinkOrder, Direction) {
        match self {
            Self::Newest => (LinkOrder::Created, Direction::Descending),
            Self::Oldest => (LinkOrder::Created, Direction::Ascending),
            Self::Clicks => (LinkOrder::Clicks, Direction::Descending),
        }
    }
}

/// A request for a page of links.
#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LinkQuery {
    /// Words that must all be in the code, an earlier code, the domain, the target, the title or a
    /// tag, in any letter case. A word may also be the whole external ID.
    pub q: Option<String>,
    pub tag: Option<String>,
    /// Only this domain's links. Without it, all domains are listed.
    pub domain: Option<String>,
    /// Only the links of the user with this name.
    pub owner: Option<String>,
    /// Only the links with exactly this external ID: one at most for each owner.
    #[serde(default, deserialize_with = "super::external_id::even_if_empty")]
    pub external_id: Option<String>,
    pub state: Option<State>,
    /// Only the links whose targets are broken, or only the others.
    pub broken: Option<bool>,
    pub sort: Option<Sort>,
    /// 50 by default.
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<usize>,
    /// `next_cursor` of the page before.
    pub cursor: Option<String>,
}

/// A set of links, with every part checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkFilter {
    pub reach: Reach,
    /// Only the link with this ID.
    pub id: Option<i64>,
    pub external_id: Option<String>,
    pub words: Vec<String>,
    /// A user's folded name.
    pub owner: Option<String>,
    /// A tag that every link has. Unlike `with_tags`, it can serve as the way into the table.
    pub tag: Option<String>,
    pub with_tags: TagSet,
    pub without_tags: TagSet,
    pub domain: Option<String>,
    /// With the blocklist, which decides what is blocked.
    pub state: Option<(State, Arc<Blocklist>)>,
    pub broken: Option<bool>,
    pub created_from: Option<Time>,
    pub created_before: Option<Time>,
    pub without_used_up: bool,
    pub without_expired: bool,
}

/// Tags of which a link has any, or all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TagSet {
    pub tags: Vec<String>,
    pub all: bool,
}

impl LinkFilter {
    /// Every link within `reach`.
    pub fn all(reach: Reach) -> Self {
        Self {
            reach,
            id: None,
            external_id: None,
            words: Vec::new(),
            owner: None,
            tag: None,
            with_tags: TagSet::default(),
            without_tags: TagSet::default(),
            domain: None,
            state: None,
            broken: None,
            created_from: None,
            created_before: None,
            without_used_up: false,
            without_expired: false,
        }
    }

    /// The links within `reach` that have this tag and domain, each as a caller typed it.
    pub fn new(reach: Reach, tag: Option<&str>, domain: Option<&str>, site: &Site) -> Result<Self> {
        let tag = tag.map(|tag| parse_tag("tag", tag)).transpose()?;
        let domain = domain.map(|name| site.domain_named(Some(name))).transpose()?;
        Ok(Self { tag, domain: domain.map(String::from), ..Self::all(reach) })
    }

    /// Narrows the filter by tags as a caller typed them.
    pub fn with_tags(self, mut with: TagSet, mut without: TagSet) -> Result<Self> {
        (with.tags, without.tags) = (parse_tags(&with.tags)?, parse_tags(&without.tags)?);
        let common = with.tags.first().filter(|_| with.all || with.tags.len() == 1).cloned();
        Ok(Self { tag: self.tag.or(common), with_tags: with, without_tags: without, ..self })
    }

    pub fn is_everything(&self) -> bool {
        *self == Self::all(Reach::All)
    }
}
