//! Which links to list, and in what order.

use std::{fmt, str::FromStr};

use serde::Deserialize;

use super::{account::Reach, link::State, link_fields::parse_tag, named::named_enum, site::Site};
use crate::{Error, Result, msg};

const DEFAULT_PAGE: usize = 50;
pub const MAX_PAGE: usize = 1000;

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

/// A place in a list sorted by `key`, then `id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    pub key: i64,
    pub id: i64,
}

/// One page of a list, and where the next begins.
#[derive(Clone, Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<Cursor>,
}

impl<T> Page<T> {
    /// Makes a page from a sorted read of up to `limit + 1` rows.
    pub fn from_rows(mut rows: Vec<(Cursor, T)>, limit: usize) -> Self {
        let more = rows.len() > limit;
        rows.truncate(limit);
        let next = rows.last().map(|(cursor, _)| *cursor).filter(|_| more);
        Self { items: rows.into_iter().map(|(_, item)| item).collect(), next }
    }
}

/// Checks a requested page size.
pub fn page_size(limit: Option<usize>) -> Result<usize> {
    match limit.unwrap_or(DEFAULT_PAGE) {
        size @ 1..=MAX_PAGE => Ok(size),
        _ => Err(Error::invalid("limit", msg!("between", min = 1, max = MAX_PAGE))),
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |hex| u64::from_str_radix(hex, 16).ok().map(u64::cast_signed);
        text.split_once('-')
            .and_then(|(key, id)| Some(Self { key: number(key)?, id: number(id)? }))
            .ok_or_else(|| Error::invalid("cursor", msg!("cursor-invalid")))
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}-{:x}", self.key, self.id)
    }
}
