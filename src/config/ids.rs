//! The settings of IDs, codes and worker leases.

use clap::{Args, ValueEnum, value_parser};

use super::Secret;
use crate::id::{Layout, MIN_CODE_LENGTH};

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "ID settings")]
pub struct IdSettings {
    /// Whether codes can be guessed from the clock
    #[arg(long, env = "SNOWLINK_CODE_STYLE", default_value = "scrambled")]
    pub code_style: CodeStyle,

    /// Cut generated codes to this many characters, 4 or more [default: uncut]
    #[arg(long, env = "SNOWLINK_CODE_LENGTH")]
    #[arg(value_parser = value_parser!(u8).range(i64::from(MIN_CODE_LENGTH)..))]
    pub code_length: Option<u8>,

    /// Bits for the datacenter and the worker: 5+5, 3+7 or 0+10. Fixed at the first start
    #[arg(long, env = "SNOWLINK_ID_LAYOUT", default_value = "5+5")]
    pub id_layout: Layout,

    /// This node's datacenter
    #[arg(long, env = "SNOWLINK_DATACENTER_ID", default_value = "0")]
    pub datacenter_id: u16,

    /// A fixed worker id, for the static strategy
    #[arg(long, env = "SNOWLINK_WORKER_ID")]
    pub worker_id: Option<u16>,

    /// Lease worker ids from this Redis
    #[arg(long, env = "REDIS_URL")]
    pub redis_url: Option<Secret>,

    /// How long a worker id's lease lasts; it is renewed three times as often
    #[arg(long, env = "SNOWLINK_LEASE_SECONDS", default_value = "30")]
    #[arg(value_parser = value_parser!(u64).range(1..=3600))]
    pub lease_seconds: u64,

    /// How this node is known to the others [default: host name and port]
    #[arg(long, env = "SNOWLINK_NODE_NAME")]
    pub node_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum CodeStyle {
    Scrambled,
    Plain,
}
