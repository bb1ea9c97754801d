//! Makes IDs: it reads the clock, fetches grants and waits as its [`Sequencer`] says.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{
    EPOCH, Fence, GrantRequest, Node,
    sequencer::{Sequencer, Step},
};
use crate::{Error, Result, metrics::IdMetrics, model::time::Time, msg};

/// After a grant could not be fetched ahead of need, how long until that is tried again.
const PREFETCH_REST: Duration = Duration::from_millis(200);

/// A Snowflake generator, safe to share between threads. Clones share their state.
#[derive(Clone)]
pub struct Generator(Arc<Shared>);

struct Shared {
    fence: Arc<dyn Fence>,
    clock: Box<dyn Fn() -> Time + Send + Sync>,
    metrics: IdMetrics,
    state: Mutex<State>,
    /// Held while a grant is being fetched, so that one is fetched at a time.
    fetching: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Default)]
struct State {
    /// `None` while there is no worker id.
    sequencer: Option<Sequencer>,
    last_reading: i64,
    /// Since when IDs have been refused because the clock is behind.
    stalled_since: Option<Instant>,
    /// When fetching a grant ahead of need last failed.
    prefetch_failed_at: Option<Instant>,
}

impl Generator {
    /// A generator on the system clock.
    pub fn new(fence: Arc<dyn Fence>, node: Node) -> Self {
        let generator = Self::without_node(fence, Time::now, IdMetrics::default());
        generator.set_node(node);
        generator
    }

    /// A generator that refuses to make IDs until [`Generator::set_node`] is called.
    pub fn without_node(
        fence: Arc<dyn Fence>,
        clock: impl Fn() -> Time + Send + Sync + 'static,
        metrics: IdMetrics,
    ) -> Self {
        let (state, fetching) = Default::default();
        Self(Arc::new(Shared { fence, clock: Box::new(clock), metrics, state, fetching }))
    }

    /// Moves to a node number, leaving the grants of any other behind.
    pub fn set_node(&self, node: Node) {
        let mut state = self.0.state.lock();
        if state.sequencer.as_ref().map(Sequencer::node) != Some(node) {
            state.sequencer = Some(Sequencer::new(node));
            self.end_stall(&mut state);
        }
    }

    pub fn node(&self) -> Option<Node> {
        self.0.state.lock().sequencer.as_ref().map(Sequencer::node)
    }

    /// How long IDs have been refused because the clock is behind this node number's past.
    pub fn stalled_for(&self) -> Option<Duration> {
        self.0.state.lock().stalled_since.map(|since| since.elapsed())
    }

    /// Ends the alarm without waiting for the next ID to show that the clock has caught up.
    pub(super) fn clear_stall(&self) {
        self.end_stall(&mut self.0.state.lock());
    }

    /// The next ID. While the node number stays the same, each is greater than the last.
    pub async fn next(&self) -> Result<i64> {
        let mut fetching = None;
        loop {
            match self.step()? {
                Step::Id(id) => return Ok(id),
                // A timer cannot sleep for less than the millisecond that is left.
                Step::Exhausted => tokio::task::yield_now().await,
                Step::Wait(ms) => {
                    tokio::time::sleep(Duration::from_millis(ms.unsigned_abs())).await
                }
                // Whoever had the lock may have fetched the grant, so look again before asking.
                Step::NeedGrant(_) if fetching.is_none() => {
                    fetching = Some(self.0.fetching.lock().await);
                }
                Step::NeedGrant(request) => {
                    if !self.fetch(request).await? {
                        return Err(self.stall());
                    }
                }
                Step::ClockBehind(_) | Step::ClockOutOfRange => return Err(self.stall()),
            }
        }
    }

    fn step(&self) -> Result<Step> {
        let mut guard = self.0.state.lock();
        let state = &mut *guard;
        // Read under the lock, or a thread that was overtaken would look like a clock step.
        let now = (self.0.clock)().0 - EPOCH.0;
        let stepped_back = std::mem::replace(&mut state.last_reading, now) - now;
        if stepped_back > 0 {
            self.0.metrics.clock_steps.observe(stepped_back as f64 / 1000.0);
            tracing::warn!(milliseconds = stepped_back, "the clock stepped back");
        }
        let Some(sequencer) = &mut state.sequencer else {
            return Err(Error::unavailable(msg!("no-worker-id")));
        };
        let step = sequencer.step(now);
        if let Step::Id(_) = step {
            if let Some(request) = sequencer.prefetch(now)
                && state.prefetch_failed_at.is_none_or(|at| at.elapsed() > PREFETCH_REST)
            {
                self.fetch_ahead(request);
            }
            self.end_stall(state);
        }
        Ok(step)
    }

    fn fetch_ahead(&self, request: GrantRequest) {
        let Ok(fetching) = self.0.fetching.clone().try_lock_owned() else { return };
        let generator = self.clone();
        tokio::spawn(async move {
            // A failure shows when the grant is needed.
            if !matches!(generator.fetch(request).await, Ok(true)) {
                generator.0.state.lock().prefetch_failed_at = Some(Instant::now());
            }
            drop(fetching);
        });
    }

    /// False if the fence refused.
    async fn fetch(&self, request: GrantRequest) -> Result<bool> {
        let grant = self.0.fence.grant(request).await?;
        if let (Some(grant), Some(sequencer)) = (grant, &mut self.0.state.lock().sequencer) {
            sequencer.accept(grant);
        }
        Ok(grant.is_some())
    }

    fn end_stall(&self, state: &mut State) {
        if state.stalled_since.take().is_some() {
            self.0.metrics.clock_behind.set(0);
        }
    }

    fn stall(&self) -> Error {
        let mut state = self.0.state.lock();
        state.stalled_since.get_or_insert_with(|| {
            tracing::error!("the clock is behind the IDs already issued; no links can be created");
            Instant::now()
        });
        self.0.metrics.clock_behind.set(1);
        Error::unavailable(msg!("clock-behind"))
    }
}
