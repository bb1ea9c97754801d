//! The settings of click statistics.

use std::{num::NonZeroU16, path::PathBuf};

use axum::http::HeaderName;
use clap::Args;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Statistics settings")]
pub struct StatisticsSettings {
    /// Drop single clicks after this many days, keeping the totals [default: keep everything]
    #[arg(long, env = "SNOWLINK_RETENTION_DAYS")]
    pub retention_days: Option<NonZeroU16>,

    /// An MMDB file for visitors' countries or cities [default: snowlink-geo.mmdb, if it exists]
    #[arg(long, env = "SNOWLINK_GEO_DATABASE")]
    pub geo_database: Option<PathBuf>,

    /// A header in which a trusted proxy names the country, such as CF-IPCountry
    #[arg(long, env = "SNOWLINK_COUNTRY_HEADER")]
    pub country_header: Option<HeaderName>,

    /// A header in which a trusted proxy names the region, such as CF-Region
    #[arg(long, env = "SNOWLINK_REGION_HEADER")]
    pub region_header: Option<HeaderName>,

    /// A header in which a trusted proxy names the city, such as CF-IPCity
    #[arg(long, env = "SNOWLINK_CITY_HEADER")]
    pub city_header: Option<HeaderName>,

    /// Where clicks wait for the next start if the database is down at shutdown
    #[arg(long, env = "SNOWLINK_SPOOL_DIR", default_value = ".")]
    pub spool_dir: PathBuf,

    /// The most clicks in a stored block. Fewer take less memory to merge, and more time to count
    #[arg(long, env = "SNOWLINK_CLICKS_PER_BLOCK", default_value = "32768")]
    #[arg(value_parser = clap::value_parser!(u16).range(16..=32_768))]
    pub clicks_per_block: u16,
}
