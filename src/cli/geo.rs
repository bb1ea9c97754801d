//! `geo`.

use std::time::Duration;

use clap::Subcommand;
use jiff::{ToSpan, tz::TimeZone};
use reqwest::{StatusCode, redirect::Policy};

use super::output;
use crate::{Error, Result, config::Settings, geo, model::time::Time, outbound};

#[derive(Debug, Subcommand)]
pub(super) enum Geo {
    /// Download DB-IP's free country database (CC BY 4.0); a running server picks it up by itself
    Download {
        /// Where to get it; {month} stands for this month, or else the last
        #[arg(
            long,
            default_value = "https://download.db-ip.com/free/dbip-country-lite-{month}.mmdb.gz"
        )]
        url: String,
    },
}

impl Geo {
    pub async fn run(self, settings: &Settings) -> Result<()> {
        let Self::Download { url } = self;
        let failed = |cause: reqwest::Error| {
            Error::operator("the download failed").because(cause.without_url())
        };
        let client = outbound::client(Duration::from_secs(600)).redirect(Policy::default());
        let client = client.build().map_err(failed)?;
        let get = |months_ago: i8| {
            let month = Time::now().wall_clock(&TimeZone::UTC).saturating_sub(months_ago.months());
            client.get(url.replace("{month}", &month.strftime("%Y-%m").to_string())).send()
        };
        // A month's edition appears some time after the month begins.
        let mut response = get(0).await.map_err(failed)?;
        if response.status() == StatusCode::NOT_FOUND {
            response = get(1).await.map_err(failed)?;
        }
        let gzipped = response.error_for_status().map_err(failed)?.bytes().await.map_err(failed)?;

        let geo = geo::Geo::new(&settings.statistics);
        geo.install(&gzipped)?;
        eprintln!("IP geolocation by DB-IP (https://db-ip.com), under CC BY 4.0.");
        output::line(geo.path().display())
    }
}
