//! Lists that are read by position and have a total, as other shorteners' clients ask for them.

use crate::{
    model::link::query::Direction,
    store::sql::{Sql, sql},
};

/// The columns `clicks` and `bots`, summed over `link_counts c`.
pub(super) const SUMS: &str = "CAST(coalesce(sum(c.clicks), 0) AS BIGINT) AS clicks,
                    CAST(coalesce(sum(c.bots), 0) AS BIGINT) AS bots";

/// A stretch of a list, by position.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub skip: usize,
    pub limit: usize,
}

impl Window {
    /// The most entries that one request gets. Shlink's web interface asks for this many visits.
    pub const MAX: usize = 5000;
}

/// The entries in a [`Window`], and how many the whole list has.
#[derive(Clone, Debug)]
pub struct Numbered<T> {
    pub items: Vec<T>,
    pub total: usize,
}

impl From<Window> for Sql {
    fn from(window: Window) -> Self {
        sql!("LIMIT ? OFFSET ?", window.limit, window.skip)
    }
}

impl From<Direction> for Sql {
    fn from(direction: Direction) -> Self {
        sql!(match direction {
            Direction::Ascending => "ASC",
            Direction::Descending => "DESC",
        })
    }
}
