//! IDs that count up, in ranges reserved from the database's one high-water mark.

use std::{collections::VecDeque, ops::Range, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::redis::{Redis, script};
use crate::{
    Error, Result,
    model::snowflake::FIRST_SNOWFLAKE,
    store::{FIRST_COUNTED, Store},
};

/// CounterIds grow with demand, because a process that ends wastes what it has left.
const FIRST_SIZE: i64 = 4;
const MAX_SIZE: i64 = 16_384;

/// Below this size, demand has not yet shown that reserving ahead is worth it.
const PREFETCH_SIZE: i64 = 256;

/// How long Redis may take, and how long it is left alone after it has failed.
const REDIS_TIMEOUT: Duration = Duration::from_millis(500);
const REDIS_REST: Duration = Duration::from_secs(5);

const KEY: &str = "snowlink:counter";

/// Lifts the counter to `ARGV[1]` if it is lower, then adds `ARGV[2]`.
const ADVANCE: &str = "
    if (tonumber(redis.call('GET', KEYS[1])) or 0) < tonumber(ARGV[1]) then
        redis.call('SET', KEYS[1], ARGV[1])
    end
    return redis.call('INCRBY', KEYS[1], ARGV[2])";

pub(super) struct CounterIds {
    stock: Mutex<Stock>,
    /// Locked while a range is being reserved, so that one is reserved at a time.
    supplier: tokio::sync::Mutex<Supplier>,
}

#[derive(Default)]
struct Stock {
    ranges: VecDeque<Range<i64>>,
    /// The ID at which the next range is asked for ahead of need.
    reorder_at: Option<i64>,
}

struct Supplier {
    store: Store,
    redis: Option<Redis>,
    redis_failed_at: Option<Instant>,
    size: i64,
    /// The high-water mark, as last seen.
    mark: i64,
}

impl CounterIds {
    pub fn new(store: Store) -> Arc<Self> {
        let supplier = Supplier {
            store,
            redis: None,
            redis_failed_at: None,
            size: FIRST_SIZE,
            mark: FIRST_COUNTED,
        };
        Arc::new(Self { stock: Mutex::default(), supplier: supplier.into() })
    }

    /// From now on, Redis's `INCRBY` says where each range starts.
    pub async fn count_in(&self, redis: Redis) {
        self.supplier.lock().await.redis = Some(redis);
    }

    pub async fn next(self: &Arc<Self>) -> Result<i64> {
        loop {
            if let Some(id) = self.take() {
                return Ok(id);
            }
            let mut supplier = self.supplier.lock().await;
            if self.stock.lock().ranges.is_empty() {
                self.restock(&mut supplier).await?;
            }
        }
    }

    fn take(self: &Arc<Self>) -> Option<i64> {
        let mut stock = self.stock.lock();
        let id = stock.ranges.front_mut()?.next()?;
        stock.ranges.pop_front_if(|range| range.is_empty());
        if stock.reorder_at == Some(id) {
            let counter = self.clone();
            // A failure shows when the range is needed.
            tokio::spawn(async move { counter.restock(&mut *counter.supplier.lock().await).await });
        }
        Some(id)
    }

    async fn restock(&self, supplier: &mut Supplier) -> Result<()> {
        let range = supplier.reserve().await?;
        let mut stock = self.stock.lock();
        stock.reorder_at =
            (range.end - range.start >= PREFETCH_SIZE).then(|| range.start.midpoint(range.end));
        stock.ranges.push_back(range);
        Ok(())
    }
}

impl Supplier {
    /// Redis only proposes a start. It can go back in a restart or a failover without any sign, so
    /// the database has the last word on every range.
    async fn reserve(&mut self) -> Result<Range<i64>> {
        let size = self.size;
        let proposed = self.advance_redis(size).await.map_or(FIRST_COUNTED, |end| end - size);
        self.mark = self.store.reserve_ids(proposed, size).await?;
        if self.mark > FIRST_SNOWFLAKE {
            return Err(Error::internal("the counter has run into the Snowflake IDs"));
        }
        if self.mark != proposed + size {
            self.advance_redis(0).await;
        }
        self.size = (size * 4).min(MAX_SIZE);
        Ok(self.mark - size..self.mark)
    }

    async fn advance_redis(&mut self, by: i64) -> Option<i64> {
        let resting = self.redis_failed_at.is_some_and(|at| at.elapsed() < REDIS_REST);
        let redis = self.redis.as_mut().filter(|_| !resting)?;
        let mut advance = script(ADVANCE, KEY);
        let answer = tokio::time::timeout(REDIS_TIMEOUT, redis.run(advance.arg(self.mark).arg(by)));
        let error = match answer.await {
            // The mark is never lowered, so a stray value must not use up the room above it.
            Ok(Ok(end)) if end < FIRST_SNOWFLAKE / 2 => return Some(end),
            Ok(Ok(_)) => Error::operator(format!("{KEY} is implausibly high; delete it")),
            Ok(Err(error)) => error,
            Err(elapsed) => Error::operator(elapsed),
        };
        tracing::warn!(%error, "cannot count in Redis; counting in the database alone");
        self.redis_failed_at = Some(Instant::now());
        None
    }
}
