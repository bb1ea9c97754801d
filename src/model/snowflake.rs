//! The Snowflake format: 41 bits of time, 10 of node number and 12 of sequence.

use std::{fmt, str::FromStr};

use crate::{Error, Result, model::time::Time};

/// 2024-01-01T00:00:00Z.
pub const EPOCH: Time = Time(1_704_067_200_000);

/// The first millisecond since the epoch that no longer fits, in 2093.
pub const END_OF_TIME: i64 = 1 << 41;

/// Smaller IDs are left to the counters, so that the ID scheme can be switched at any time.
pub const FIRST_SNOWFLAKE: i64 = 1 << 47;

/// The millisecond of [`FIRST_SNOWFLAKE`], nine hours after the epoch.
pub const START_OF_TIME: i64 = FIRST_SNOWFLAKE >> (NODE_BITS + SEQUENCE_BITS);

pub const IDS_PER_MILLISECOND: u16 = 1 << SEQUENCE_BITS;

const NODE_BITS: u32 = 10;
const SEQUENCE_BITS: u32 = 12;

/// The datacenter and worker ids together, as they stand in an ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(u16);

impl Node {
    pub fn number(self) -> u16 {
        self.0
    }

    /// The ID for a millisecond since the epoch and a sequence number within it.
    pub fn id(self, timestamp: i64, sequence: u16) -> i64 {
        (timestamp << NODE_BITS | i64::from(self.0)) << SEQUENCE_BITS | i64::from(sequence)
    }
}

/// How the ten node bits are split between datacenter and worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdLayout {
    worker_bits: u32,
}

/// The fields of an ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Parts {
    pub time: Time,
    pub datacenter: u16,
    pub worker: u16,
    pub sequence: u16,
}

impl IdLayout {
    pub fn workers(self) -> u16 {
        1 << self.worker_bits
    }

    pub fn datacenters(self) -> u16 {
        1 << (NODE_BITS - self.worker_bits)
    }

    pub fn node(self, datacenter: u16, worker: u16) -> Result<Node> {
        let fits = |setting, value, count: u16| {
            let cause = || format!("the layout {self} allows 0 to {}, not {value}", count - 1);
            if value < count { Ok(()) } else { Err(Error::operator(cause()).at(setting)) }
        };
        fits("SNOWLINK_DATACENTER_ID", datacenter, self.datacenters())?;
        fits("SNOWLINK_WORKER_ID", worker, self.workers())?;
        Ok(Node(datacenter << self.worker_bits | worker))
    }

    pub fn parse(self, id: i64) -> Parts {
        let node = (id >> SEQUENCE_BITS) as u16 % (1 << NODE_BITS);
        Parts {
            time: EPOCH.plus(id >> (NODE_BITS + SEQUENCE_BITS)),
            datacenter: node / self.workers(),
            worker: node % self.workers(),
            sequence: id as u16 % IDS_PER_MILLISECOND,
        }
    }
}

/// 32 datacenters of 32 workers.
impl Default for IdLayout {
    fn default() -> Self {
        Self { worker_bits: 5 }
    }
}

impl FromStr for IdLayout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let layouts = [5, 7, 10].map(|worker_bits| Self { worker_bits });
        let layout = layouts.into_iter().find(|layout| layout.to_string() == text);
        layout.ok_or_else(|| Error::operator("expected 5+5, 3+7 or 0+10"))
    }
}

impl fmt::Display for IdLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}", NODE_BITS - self.worker_bits, self.worker_bits)
    }
}
