//! Counters, which number things in commit order and double as locks.

use std::ops::Range;

use super::{
    Event, Store,
    engine::{Tx, Via},
    sql::{Arg, sql},
};
use crate::{
    Result,
    model::{account::UserId, time::Time},
};

/// A row of `counters`. Whoever raises one holds it until their transaction ends, so a transaction
/// that needs several of the first three takes them in this order.
#[derive(Clone, Copy, Debug)]
pub(super) enum Counter {
    Changes,
    Clicks,
    Blocks,
    /// The lowest click ID from which the log has every click.
    ClickLogStart,
    /// How many clicks version 0.1 had stored. It never changes.
    ClicksBeforeLog,
    Conversions,
    Deliveries,
    Endpoints,
    /// Until when an import has the turn to add links for this owner.
    ImportTurn(Option<UserId>),
    Invitations,
    Keys,
    MissRequests,
    Misses,
    /// How many events of one kind have been announced.
    Outbox(Event),
    /// How many clicks of the first old rollup have been converted.
    RollupPosition,
    /// Only a lock, which is taken before any other.
    Receipts,
    Reports,
    Reuse,
    Shares,
    /// When all links are next looked at for targets to check.
    TargetSweep,
    Users,
}

impl From<Counter> for Arg {
    fn from(counter: Counter) -> Self {
        Self::from(match counter {
            Counter::Changes => "changes",
            Counter::Clicks => "clicks",
            Counter::Blocks => "blocks",
            Counter::ClickLogStart => "click log start",
            Counter::ClicksBeforeLog => "clicks before the log",
            Counter::Conversions => "conversions",
            Counter::Deliveries => "deliveries",
            Counter::Endpoints => "endpoints",
            Counter::ImportTurn(owner) => return format!("import {}", owner.unwrap_or(0)).into(),
            Counter::Invitations => "invitations",
            Counter::Keys => "keys",
            Counter::MissRequests => "miss_requests",
            Counter::Misses => "misses",
            Counter::Outbox(event) => return format!("outbox {event}").into(),
            Counter::RollupPosition => "rollup position",
            Counter::Receipts => "receipts",
            Counter::Reports => "reports",
            Counter::Reuse => "reuse",
            Counter::Shares => "shares",
            Counter::TargetSweep => "target sweep",
            Counter::Users => "users",
        })
    }
}

impl Counter {
    /// Adds `count`, and returns the values from the old one up to the new.
    pub async fn raise(self, tx: &mut Tx, count: usize) -> Result<Range<i64>> {
        let raise = "INSERT INTO counters (name, value) VALUES (?, ?) ON CONFLICT (name)
                     DO UPDATE SET value = counters.value + excluded.value RETURNING value";
        let end: i64 = sql!(raise, self, count).scalar(tx).await?;
        Ok(end - count as i64..end)
    }

    /// IDs for `count` new rows. The first ever is 1.
    pub async fn ids(self, tx: &mut Tx, count: usize) -> Result<Range<i64>> {
        self.raise(tx, count).await.map(|values| values.start + 1..values.end + 1)
    }

    pub async fn id(self, tx: &mut Tx) -> Result<i64> {
        Ok(self.ids(tx, 1).await?.start)
    }

    pub async fn read(self, via: impl Into<Via<'_>>) -> Result<i64> {
        sql!("SELECT coalesce(max(value), 0) FROM counters WHERE name = ?", self).scalar(via).await
    }

    pub async fn lock(self, tx: &mut Tx) -> Result<()> {
        match tx {
            // Its one writer holds every lock.
            Tx::Sqlite(_) => Ok(()),
            Tx::Postgres(_) => self.raise(tx, 0).await.map(drop),
        }
    }
}

impl Store {
    pub(super) async fn counter(&self, counter: Counter) -> Result<i64> {
        counter.read(&self.quick).await
    }

    /// For a counter that holds a time: moves it on to `until`, unless it is still to come.
    pub(super) async fn claim_until(&self, counter: Counter, until: Time) -> Result<bool> {
        let claim = "INSERT INTO counters (name, value) VALUES (?, ?)
            ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE counters.value <= ?";
        Ok(sql!(claim, counter, until, Time::now()).run(&self.writer).await? == 1)
    }
}
