//! Decides the next ID from a clock reading and the grants in hand. It does no I/O and reads no
//! clock, so that a simulation can drive it.

use std::collections::VecDeque;

use super::{Grant, GrantRequest, MAX_LEAD, Node};
use crate::model::snowflake::{END_OF_TIME, IDS_PER_MILLISECOND, START_OF_TIME};

/// A clock that is back by no more than this is waited for.
pub const WAIT_LIMIT: i64 = 5;

/// The first grant is small, so that short-lived processes do not use up the lead.
const FIRST_WINDOW: i64 = 4;
const MAX_WINDOW: i64 = 5000;

/// Below this window, demand has not yet shown that reserving ahead is worth it.
const PREFETCH_WINDOW: i64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Id(i64),
    /// This millisecond's IDs are used up. Ask again as soon as the clock ticks.
    Exhausted,
    /// The clock is a little behind. Ask again in this many milliseconds.
    Wait(i64),
    /// Ask the fence, and hand over its answer.
    NeedGrant(GrantRequest),
    /// The clock is behind by this many milliseconds, which is too many to borrow.
    ClockBehind(i64),
    /// The clock shows a time that an ID cannot hold.
    ClockOutOfRange,
}

#[derive(Debug)]
pub struct Sequencer {
    node: Node,
    /// In order of time.
    grants: VecDeque<Grant>,
    /// The size of the next grant.
    window: i64,
    /// The last ID's timestamp, and how many IDs have it.
    timestamp: i64,
    used: u16,
    /// What the clock showed when `timestamp` last moved.
    moved_at: i64,
    /// The latest time that the clock showed when an ID was made.
    latest_clock: i64,
}

impl Sequencer {
    pub fn new(node: Node) -> Self {
        Self {
            node,
            grants: VecDeque::new(),
            window: FIRST_WINDOW,
            timestamp: -1,
            used: 0,
            moved_at: -1,
            latest_clock: 0,
        }
    }

    pub fn node(&self) -> Node {
        self.node
    }

    /// `now` is in milliseconds since the Snowflake epoch.
    pub fn step(&mut self, now: i64) -> Step {
        if !(START_OF_TIME..END_OF_TIME - MAX_LEAD - MAX_WINDOW).contains(&now) {
            return Step::ClockOutOfRange;
        }
        match self.latest_clock - now {
            behind @ 1..=WAIT_LIMIT => return Step::Wait(behind),
            behind if behind > MAX_LEAD => return Step::ClockBehind(behind),
            _ => {}
        }

        // Ahead of the clock, a full millisecond is left for the next one of the grant, though no
        // more often than the clock ticks: the lead must not grow.
        let full = self.used == IDS_PER_MILLISECOND;
        if full && now == self.moved_at {
            return Step::Exhausted;
        }
        let earliest = now.max(self.timestamp + i64::from(full));
        while self.grants.pop_front_if(|grant| grant.end <= earliest).is_some() {}
        let Some(grant) = self.grants.front() else { return Step::NeedGrant(self.request(now)) };

        let timestamp = earliest.max(grant.start);
        if timestamp != self.timestamp {
            (self.timestamp, self.used, self.moved_at) = (timestamp, 0, now);
        }
        self.latest_clock = self.latest_clock.max(now);
        self.used += 1;
        Step::Id(self.node.id(timestamp, self.used - 1))
    }

    /// The grant to ask for ahead of need, once half of the last one is used.
    pub fn prefetch(&self, now: i64) -> Option<GrantRequest> {
        let last = self.grants.back()?;
        let half_used = self.timestamp >= last.start.midpoint(last.end);
        (half_used && self.window >= PREFETCH_WINDOW).then(|| self.request(now))
    }

    /// Takes a grant. One for another node number, from before a change of worker id, is of no use.
    pub fn accept(&mut self, grant: Grant) {
        if grant.node == self.node {
            let position = self.grants.partition_point(|held| held.start < grant.start);
            self.grants.insert(position, grant);
            self.window = (self.window * 4).min(MAX_WINDOW);
        }
    }

    fn request(&self, now: i64) -> GrantRequest {
        GrantRequest { node: self.node, now, window: self.window }
    }
}
