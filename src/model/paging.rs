//! Lists that are read a page at a time.

use std::{fmt, str::FromStr};

use crate::{Error, Result, msg};

const DEFAULT_PAGE: usize = 50;
pub const MAX_PAGE: usize = 1000;

/// A place in a list sorted by `key`, then `id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    pub key: i64,
    pub id: i64,
}

/// One page of a list, and where the next begins.
#[derive(Clone, Debug)]
pub struct Paged<T> {
    pub items: Vec<T>,
    pub next: Option<Cursor>,
}

impl<T> Paged<T> {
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
