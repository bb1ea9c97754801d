//! `geo`.

use std::sync::Arc;

use clap::Subcommand;

use super::output;
use crate::{Result, config::Settings, geo};

#[derive(Debug, Subcommand)]
pub(super) enum Geo {
    /// Download DB-IP's free country database (CC BY 4.0); a running server picks it up by itself
    Download {
        /// Where to get it instead of SNOWLINK_GEO_URL
        #[arg(long)]
        url: Option<String>,
    },
}

impl Geo {
    pub async fn run(self, settings: &Settings) -> Result<()> {
        let (Self::Download { url }, geo) = (self, Arc::new(geo::Geo::new(settings)));
        geo.download(url.as_deref().unwrap_or(settings.upkeep.geo_url.expose())).await?;
        if geo.is_db_ip() {
            eprintln!("IP geolocation by DB-IP (https://db-ip.com), under CC BY 4.0.");
        }
        output::line(geo.path().display())
    }
}
