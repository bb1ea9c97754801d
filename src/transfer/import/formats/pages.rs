//! Notices when a file holds only some pages of an API's answer.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::Findings;
use crate::transfer::import::values::MAX_ITEMS;

/// What stands beside the links in an answer of Kutt's, Shlink's or ours.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Envelope {
    #[serde(alias = "totalItems", alias = "totalCount", alias = "total_count")]
    total: Option<u64>,
    #[serde(alias = "currentPage", alias = "offset")]
    skip: Option<u64>,
    pagination: Option<Box<Self>>,
    #[serde(alias = "nextCursor")]
    next_cursor: Option<String>,
}

#[derive(Default)]
pub(super) struct Pages {
    /// The totals and places of the pages so far, so that one which was saved twice counts once.
    seen: BTreeSet<(u64, u64)>,
    rows: u64,
    total: u64,
    has_more: bool,
}

impl Pages {
    /// Takes note of a page that had this many rows.
    pub fn see(&mut self, envelope: Envelope, rows: u64) {
        let Envelope { total, skip, next_cursor, .. } = match envelope.pagination {
            Some(pagination) => *pagination,
            None => envelope,
        };
        if self.seen.len() > MAX_ITEMS * MAX_ITEMS / 10 {
            self.seen.clear();
        }
        if total.zip(skip).is_none_or(|place| self.seen.insert(place)) {
            self.rows += rows;
        }
        self.total = self.total.max(total.unwrap_or(0));
        self.has_more = next_cursor.is_some_and(|cursor| !cursor.is_empty());
    }

    pub fn findings(self) -> Findings {
        let missing = self.total.saturating_sub(self.rows);
        Findings { missing, has_more: self.has_more, ..Findings::default() }
    }
}
