//! Every setting, declared once as a flag and an environment variable.

mod https;
mod ids;
mod sso;
mod statistics;
mod upkeep;
mod webhooks;

use std::{convert::Infallible, fmt, net::SocketAddr, num::NonZeroU32, str::FromStr};

use axum::http::HeaderName;
use clap::{Args, ValueEnum, builder::BoolishValueParser};
use ipnet::IpNet;

pub use self::{https::*, ids::*, sso::*, statistics::*, upkeep::*, webhooks::*};
use crate::{
    Error, Result,
    model::{
        link::{rule::parse_network, sharing::Sharing},
        site::base_url::BaseUrl,
        target::DANGEROUS_SCHEMES,
    },
};

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Server settings")]
pub struct Settings {
    /// sqlite://FILE or postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, env = "DATABASE_URL", default_value = "sqlite://snowlink.db")]
    pub database_url: Secret,

    /// The address and port to serve on; if unset, PORT gives a port to serve on at all addresses
    #[arg(long, env = "SNOWLINK_LISTEN", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,

    /// The address that short links start with; may have a path [default: the listen address]
    #[arg(long, env = "SNOWLINK_BASE_URL")]
    pub base_url: Option<BaseUrl>,

    /// Let anyone shorten without a key or login [default: only from this machine]
    #[arg(long, env = "SNOWLINK_PUBLIC", value_parser = BoolishValueParser::new())]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub public: Option<bool>,

    /// Links that one anonymous address may create in a minute
    #[arg(long, env = "SNOWLINK_ANONYMOUS_RATE", default_value = "60")]
    pub anonymous_rate: NonZeroU32,

    /// What the team may do with a new link unless its maker says otherwise: private, view or edit
    #[arg(long, env = "SNOWLINK_DEFAULT_SHARING", default_value = "private")]
    pub default_sharing: Sharing,

    /// Addresses or CIDR ranges whose X-Forwarded-For header is believed, joined by commas
    #[arg(long, env = "SNOWLINK_TRUSTED_PROXIES", value_delimiter = ',')]
    #[arg(value_parser = parse_network)]
    pub trusted_proxies: Vec<IpNet>,

    /// A header in which a trusted proxy names the visitor's address, such as Fly-Client-IP
    #[arg(long, env = "SNOWLINK_CLIENT_IP_HEADER")]
    pub client_ip_header: Option<HeaderName>,

    /// The schemes that targets may have, joined by commas
    #[arg(long, env = "SNOWLINK_ALLOWED_SCHEMES", value_delimiter = ',')]
    #[arg(default_value = "http,https,mailto,tel", value_parser = parse_scheme)]
    pub allowed_schemes: Vec<String>,

    /// Megabytes of memory for cached links
    #[arg(long, env = "SNOWLINK_CACHE_MB", default_value = "40")]
    pub cache_mb: NonZeroU32,

    /// Megabytes of memory for the requests under way, 48 or more; connections get half that amount besides
    #[arg(long, env = "SNOWLINK_REQUEST_MEMORY_MB", default_value = "48")]
    #[arg(value_parser = clap::value_parser!(u16).range(48..))]
    pub request_memory_mb: u16,

    /// The address and port to serve Prometheus metrics on [default: none]
    #[arg(long, env = "SNOWLINK_METRICS_LISTEN")]
    pub metrics_listen: Option<SocketAddr>,

    /// error, warn, info, or debug (which logs each request to the pages and APIs)
    #[arg(long, env = "SNOWLINK_LOG_LEVEL", default_value = "info")]
    pub log_level: tracing::Level,

    /// How log lines are written
    #[arg(long, env = "SNOWLINK_LOG_FORMAT", default_value = "text")]
    pub log_format: LogFormat,

    #[command(flatten)]
    pub https: HttpsSettings,

    #[command(flatten)]
    pub upkeep: UpkeepSettings,

    #[command(flatten)]
    pub ids: IdSettings,

    #[command(flatten)]
    pub statistics: StatisticsSettings,

    #[command(flatten)]
    pub sso: SsoSettings,

    #[command(flatten)]
    pub webhooks: WebhookSettings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

impl Settings {
    pub fn base_url(&self) -> Result<BaseUrl> {
        match &self.base_url {
            Some(url) => Ok(url.clone()),
            None => format!("http://{}", self.local_address()).parse(),
        }
    }

    /// Where a program on this machine reaches the server.
    pub fn local_address(&self) -> SocketAddr {
        // Listening on all addresses includes IPv4's, and a container may have no other loopback.
        let is_everywhere = self.listen.ip().is_unspecified();
        if is_everywhere { ([127, 0, 0, 1], self.listen.port()).into() } else { self.listen }
    }
}

fn parse_scheme(text: &str) -> Result<String> {
    let scheme = text.trim().to_ascii_lowercase();
    if DANGEROUS_SCHEMES.contains(&scheme.as_str()) {
        return Err(Error::operator("this scheme would run or read things on visitors' machines"));
    }
    let valid =
        url::Url::parse(&format!("{scheme}://host")).is_ok_and(|url| url.scheme() == scheme);
    valid.then_some(scheme).ok_or_else(|| Error::operator("expected a scheme such as https"))
}

/// A setting that may hold a password. It is parsed late, because clap would repeat a bad value.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl FromStr for Secret {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}
