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

/// Ranges grow with demand, because a process that ends wastes what it has left.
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
    reserved: Mutex<Reserved>,
    /// Locked while a range is being reserved, so that one is reserved at a time.
    source: tokio::sync::Mutex<RangeSource>,
}

#[derive(Default)]
struct Reserved {
    ranges: VecDeque<Range<i64>>,
    /// The ID at which the next range is asked for ahead of need.
    prefetch_at: Option<i64>,
}

struct RangeSource {
    store: Store,
    redis: Option<Redis>,
    redis_failed_at: Option<Instant>,
    size: i64,
    /// The high-water mark, as last seen.
    mark: i64,
}

impl CounterIds {
    pub fn new(store: Store) -> Arc<Self> {
        let source = RangeSource {
            store,
            redis: None,
            redis_failed_at: None,
            size: FIRST_SIZE,
            mark: FIRST_COUNTED,
        };
        Arc::new(Self { reserved: Mutex::default(), source: source.into() })
    }

    /// From now on, Redis's `INCRBY` says where each range starts.
    pub async fn count_in(&self, redis: Redis) {
        self.source.lock().await.redis = Some(redis);
    }

    pub async fn next(self: &Arc<Self>) -> Result<i64> {
        loop {
            if let Some(id) = self.take() {
                return Ok(id);
            }
            let mut source = self.source.lock().await;
            if self.reserved.lock().ranges.is_empty() {
                self.add_range(&mut source).await?;
            }
        }
    }

    fn take(self: &Arc<Self>) -> Option<i64> {
        let mut reserved = self.reserved.lock();
        let id = reserved.ranges.front_mut()?.next()?;
        reserved.ranges.pop_front_if(|range| range.is_empty());
        if reserved.prefetch_at == Some(id) {
            let counter = self.clone();
            // A failure shows when the range is needed.
            tokio::spawn(async move { counter.add_range(&mut *counter.source.lock().await).await });
        }
        Some(id)
    }

    async fn add_range(&self, source: &mut RangeSource) -> Result<()> {
        let range = source.reserve().await?;
        let mut reserved = self.reserved.lock();
        reserved.prefetch_at =
            (range.end - range.start >= PREFETCH_SIZE).then(|| range.start.midpoint(range.end));
        reserved.ranges.push_back(range);
        Ok(())
    }
}

impl RangeSource {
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
