//! The settings by which a server looks after its own data.

use std::{num::NonZeroU16, path::PathBuf};

use clap::{ArgAction, Args, builder::BoolishValueParser};

use super::Secret;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Upkeep settings")]
pub struct UpkeepSettings {
    /// Write a backup of the SQLite database to this folder each day [default: no backups]
    #[arg(long, env = "SNOWLINK_BACKUP_FOLDER")]
    pub backup_folder: Option<PathBuf>,

    /// How many of the daily backups are kept
    #[arg(long, env = "SNOWLINK_BACKUP_KEEP", default_value = "7")]
    pub backup_keep: NonZeroU16,

    /// Delete links this many days after they expire [default: never]
    #[arg(long, env = "SNOWLINK_PURGE_AFTER_DAYS")]
    pub purge_after_days: Option<NonZeroU16>,

    /// Refuse a SQLite file that is on no mounted volume; the image turns this on
    #[arg(long, env = "SNOWLINK_REQUIRE_VOLUME", default_value = "false")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    pub require_volume: bool,

    /// Fetch links' targets, to fill in missing titles and to mark links whose targets are broken
    #[arg(long, env = "SNOWLINK_CHECK_TARGETS", default_value = "false")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    pub check_targets: bool,

    /// Download the database of countries if it is missing, and again each month
    #[arg(long, env = "SNOWLINK_GEO_REFRESH", default_value = "false")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    pub geo_refresh: bool,

    /// Where that MMDB file comes from; {month} stands for this month, or else the last
    #[arg(long, env = "SNOWLINK_GEO_URL")]
    #[arg(default_value = "https://download.db-ip.com/free/dbip-country-lite-{month}.mmdb.gz")]
    pub geo_url: Secret,
}
