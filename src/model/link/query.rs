//! Which links to list, and in what order.

use serde::Deserialize;

use super::{State, fields::parse_tag};
use crate::{
    Result,
    model::{account::Reach, named::named_enum, site::Site},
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

/// A request for a page of links.
#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LinkQuery {
    /// Words that must all be in the code, target or title, in any letter case.
    pub q: Option<String>,
    pub tag: Option<String>,
    /// Only this domain's links. Without it, all domains are listed.
    pub domain: Option<String>,
    pub state: Option<State>,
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
    pub words: Vec<String>,
    pub tag: Option<String>,
    pub domain: Option<String>,
    pub state: Option<State>,
}

impl LinkFilter {
    /// Every link within `reach`.
    pub fn all(reach: Reach) -> Self {
        Self { reach, words: Vec::new(), tag: None, domain: None, state: None }
    }

    /// The links within `reach` that have this tag and domain, each as a caller typed it.
    pub fn new(reach: Reach, tag: Option<&str>, domain: Option<&str>, site: &Site) -> Result<Self> {
        let tag = tag.map(|tag| parse_tag("tag", tag)).transpose()?;
        let domain = domain.map(|name| site.domain_named(Some(name))).transpose()?;
        Ok(Self { tag, domain: domain.map(String::from), ..Self::all(reach) })
    }

    pub fn is_everything(&self) -> bool {
        *self == Self::all(Reach::All)
    }
}
