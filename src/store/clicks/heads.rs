//! The heads of blocks, which say what a block covers, and the ways of finding them.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize, Serializer};

use crate::{
    Result,
    model::{named::named_enum, time::Time},
    store::{
        Store,
        sql::{Sql, sql},
    },
};

named_enum! {
    /// What a block is for. Each click is in one open or sealed block, and for a week in the log too.
    Stage {
        /// Clicks of one UTC day, with the hashes that tell their visitors apart.
        Open = "open",
        /// Clicks of one span, which each know whether they were a first visit.
        Sealed = "sealed",
        /// Clicks of one UTC day that were stored at about the same time.
        Log = "log",
        /// Halves of clicks, from the two tables of version 0.1.
        Unpaired = "unpaired",
    }
}

/// The order of clicks within and among blocks. The visitor is zero except in open blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    pub link: i64,
    pub visitor: i64,
    pub at: Time,
}

/// A row of `click_blocks`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, sqlx::FromRow)]
pub struct BlockHead {
    /// Zero until it is stored.
    pub id: i64,
    #[sqlx(try_from = "String")]
    #[serde(serialize_with = "by_name")]
    pub stage: Stage,
    pub level: i64,
    pub size: i64,
    pub text_bytes: i64,
    pub first_at: Time,
    pub last_at: Time,
    pub low_link: i64,
    pub low_visitor: i64,
    pub low_at: Time,
    pub high_link: i64,
    pub high_visitor: i64,
    pub high_at: Time,
    pub first_click: i64,
    pub last_click: i64,
    pub listed_from: Option<Time>,
    pub stored_at: Time,
}

/// As it is read back. A format that is not self-describing would otherwise get the variant's position.
fn by_name<S: Serializer>(stage: &Stage, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(stage.name())
}

impl BlockHead {
    pub fn low(&self) -> SortKey {
        SortKey { link: self.low_link, visitor: self.low_visitor, at: self.low_at }
    }

    pub fn high(&self) -> SortKey {
        SortKey { link: self.high_link, visitor: self.high_visitor, at: self.high_at }
    }

    pub fn links(&self) -> RangeInclusive<i64> {
        self.low_link..=self.high_link
    }
}

pub(super) fn heads_where(condition: Sql) -> Sql {
    let select = "SELECT id, stage, level, size, text_bytes, first_at, last_at,
        low_link, low_visitor, low_at, high_link, high_visitor, high_at,
        first_click, last_click, listed_from, stored_at FROM click_blocks WHERE";
    sql!(select).then(condition)
}

/// The condition that a block or a row of sums may hold one of these links.
pub(super) fn touching(links: &RangeInclusive<i64>) -> Sql {
    sql!("low_link <= ? AND high_link >= ?", *links.end(), *links.start())
}

impl Store {
    /// The blocks of a stage whose first click lies within `times`.
    pub(crate) async fn blocks_starting(
        &self,
        stage: Stage,
        times: Range<Time>,
    ) -> Result<Vec<BlockHead>> {
        let within = "stage = ? AND first_at >= ? AND first_at < ?";
        heads_where(sql!(within, stage.name(), times.start, times.end)).all(&self.reader).await
    }

    /// The open blocks, and the blocks of the log that have at most `size` clicks.
    pub(crate) async fn growing_blocks(&self, size: i64) -> Result<Vec<BlockHead>> {
        let growing = sql!("stage IN ('open', 'log') AND (stage = 'open' OR size <= ?)", size);
        heads_where(growing).all(&self.reader).await
    }

    /// Where the earliest block of a stage starts.
    pub(crate) async fn first_block_start(&self, stage: Stage) -> Result<Option<Time>> {
        let first = "SELECT min(first_at) FROM click_blocks WHERE stage = ?";
        sql!(first, stage.name()).scalar(&self.reader).await
    }

    /// The sealed blocks and those of the log that still list a click from before `cutoff`.
    pub(crate) async fn blocks_listing_before(&self, cutoff: Time) -> Result<Vec<BlockHead>> {
        let old = sql!("stage IN ('sealed', 'log') AND listed_from < ?", cutoff);
        heads_where(old).all(&self.reader).await
    }

    /// The next few blocks, by ID, that may hold clicks of `links` with IDs below `before_click`.
    pub(crate) async fn blocks_after(
        &self,
        id: i64,
        links: &RangeInclusive<i64>,
        before_click: i64,
    ) -> Result<Vec<BlockHead>> {
        heads_where(sql!("id > ? AND first_click < ? AND", id, before_click))
            .then(touching(links))
            .then("ORDER BY id LIMIT 256")
            .all(&self.reader)
            .await
    }
}
