//! The settings of IDs, codes and worker leases.

use std::{fmt, net::IpAddr};

use clap::{Args, ValueEnum, builder::BoolishValueParser, value_parser};

use super::Secret;
use crate::{
    Error, Result,
    model::{slug::MIN_CODE_LENGTH, snowflake::IdLayout},
};

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "ID settings")]
pub struct IdSettings {
    /// How IDs are made. snowflake gives codes of ten characters, the others of six
    #[arg(long, env = "SNOWLINK_ID_SCHEME", default_value = "snowflake")]
    pub id_scheme: IdScheme,

    /// Whether codes can be guessed from the clock
    #[arg(long, env = "SNOWLINK_CODE_STYLE", default_value = "scrambled")]
    pub code_style: CodeStyle,

    /// Cut generated codes to this many characters, 4 or more [default: uncut]
    #[arg(long, env = "SNOWLINK_CODE_LENGTH")]
    #[arg(value_parser = value_parser!(u8).range(i64::from(MIN_CODE_LENGTH)..))]
    pub code_length: Option<u8>,

    /// Bits for the datacenter and the worker: 5+5, 3+7 or 0+10. Fixed at the first start
    #[arg(long, env = "SNOWLINK_ID_LAYOUT", default_value = "5+5")]
    pub id_layout: IdLayout,

    /// This node's datacenter
    #[arg(long, env = "SNOWLINK_DATACENTER_ID", default_value = "0")]
    pub datacenter_id: u16,

    /// Where this node's worker id comes from [default: redis if REDIS_URL is set, else static if
    /// SNOWLINK_WORKER_ID is set, else database]
    #[arg(long, env = "SNOWLINK_WORKER_ID_STRATEGY")]
    pub worker_id_strategy: Option<Strategy>,

    /// A fixed worker id, for the static strategy
    #[arg(long, env = "SNOWLINK_WORKER_ID")]
    pub worker_id: Option<u16>,

    /// Lease worker ids from this Redis: redis://USER:PASSWORD@HOST:PORT, or rediss:// for TLS
    #[arg(long, env = "REDIS_URL")]
    pub redis_url: Option<Secret>,

    /// The URLs of Redis Sentinels, joined by commas. The host in REDIS_URL is then the master's name
    #[arg(long, env = "SNOWLINK_REDIS_SENTINELS")]
    pub redis_sentinels: Option<Secret>,

    /// REDIS_URL holds the URLs of one or more nodes of a Redis Cluster, joined by commas
    #[arg(long, env = "SNOWLINK_REDIS_CLUSTER", value_parser = BoolishValueParser::new())]
    pub redis_cluster: bool,

    /// For the etcd strategy: http://USER:PASSWORD@HOST:2379 or https://, joined by commas
    #[arg(long, env = "SNOWLINK_ETCD_URLS")]
    pub etcd_urls: Option<Secret>,

    /// For the zookeeper strategy: HOST:PORT, joined by commas
    #[arg(long, env = "SNOWLINK_ZOOKEEPER_HOSTS", value_delimiter = ',')]
    #[arg(value_parser = parse_host_and_port)]
    pub zookeeper_hosts: Vec<String>,

    /// USER:PASSWORD for ZooKeeper's digest scheme; only that user may then touch the leases
    #[arg(long, env = "SNOWLINK_ZOOKEEPER_LOGIN")]
    pub zookeeper_login: Option<Secret>,

    /// For the ip strategy, which takes its low bits [default: the host name's address]
    #[arg(long, env = "SNOWLINK_NODE_IP")]
    pub node_ip: Option<IpAddr>,

    /// How long a worker id's lease lasts; it is renewed at least three times as often
    #[arg(long, env = "SNOWLINK_LEASE_SECONDS", default_value = "30")]
    #[arg(value_parser = value_parser!(u64).range(1..=3600))]
    pub lease_seconds: u64,

    /// How this node is known to the others [default: host name and port]
    #[arg(long, env = "SNOWLINK_NODE_NAME")]
    pub node_name: Option<String>,
}

impl IdSettings {
    pub fn strategy(&self) -> Strategy {
        self.worker_id_strategy.unwrap_or(match (&self.redis_url, self.worker_id) {
            (Some(_), _) => Strategy::Redis,
            (None, Some(_)) => Strategy::Static,
            (None, None) => Strategy::Database,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum IdScheme {
    Snowflake,
    Segment,
    RedisCounter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Strategy {
    Database,
    Redis,
    Etcd,
    Zookeeper,
    Static,
    Ip,
    Ordinal,
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum CodeStyle {
    Scrambled,
    Plain,
}

fn parse_host_and_port(text: &str) -> Result<String> {
    let text = text.trim();
    let valid = text.rsplit_once(':').is_some_and(|(host, port)| {
        url::Host::parse(host).is_ok() && port.parse::<std::num::NonZeroU16>().is_ok()
    });
    valid.then(|| text.to_owned()).ok_or_else(|| Error::operator("expected HOST:PORT"))
}
