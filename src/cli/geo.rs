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
        /// Get the one with regions and cities, which a server needs over 100 MB more memory for
        #[arg(long)]
        cities: bool,
    },
}

impl Geo {
    pub async fn run(self, settings: &Settings) -> Result<()> {
        let (Self::Download { url, cities }, geo) = (self, Arc::new(geo::Geo::new(settings)));
        let url = url.as_deref().unwrap_or(settings.upkeep.geo_url.expose());
        geo.download(url, cities).await?;
        if cities && !geo.has_cities() {
            eprintln!("The file has no cities. Name one that does with --url.");
        }
        if geo.is_db_ip() {
            eprintln!("IP geolocation by DB-IP (https://db-ip.com), under CC BY 4.0.");
        }
        output::line(geo.path().display())
    }
}
