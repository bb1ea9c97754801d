//! Fetches a new MMDB file, and puts it in place only if it is sound.

use std::{
    io::{self, Read, Write},
    sync::Arc,
    time::Duration,
};

use jiff::{ToSpan, tz::TimeZone};
use reqwest::{StatusCode, redirect::Policy};

use super::{Database, Geo};
use crate::{Error, Result, model::time::Time, outbound, store::file::folder_of};

/// Far above the largest city database.
const MAX_FILE_BYTES: usize = 512 << 20;

const RENEW_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

impl Geo {
    /// Downloads the file if it is missing or a month old. One with cities is followed by its like.
    pub async fn refresh(self: &Arc<Self>, url: &str) -> Result<()> {
        let age = self.modified().await.map(|at| at.elapsed().unwrap_or_default());
        if age.is_ok_and(|age| age < RENEW_AFTER) {
            return Ok(());
        }
        self.download(url, self.has_cities()).await?;
        tracing::info!(file = %self.path.display(), "downloaded the database of countries");
        Ok(())
    }

    /// `with_cities` turns the address of DB-IP's countries into that of its cities, and leaves any other.
    pub async fn download(self: &Arc<Self>, url: &str, with_cities: bool) -> Result<()> {
        let edition = if with_cities { "dbip-city-lite" } else { "dbip-country-lite" };
        let url = &url.replace("dbip-country-lite", edition);
        let (geo, bytes) = (self.clone(), fetch(url).await?);
        tokio::task::spawn_blocking(move || geo.install(bytes)).await??;
        self.load().await
    }

    fn install(&self, download: Vec<u8>) -> Result<()> {
        let unsound = |cause: &dyn std::fmt::Display| {
            Error::operator(format!(
                "the download is not a gzipped MMDB file or a plain one with countries: {cause}"
            ))
        };
        let bytes = unpacked(download).map_err(|cause| unsound(&cause))?;
        let write = || {
            let mut partial = tempfile::NamedTempFile::new_in(folder_of(&self.path))?;
            // The server may run as another user than the command does.
            #[cfg(unix)]
            partial
                .as_file()
                .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
            partial.write_all(&bytes)?;
            partial.as_file().sync_all().map(|()| partial)
        };
        let partial = write().map_err(|cause| self.unusable(cause))?;
        Database::new(bytes).map_err(|cause| unsound(&cause))?;
        partial.persist(&self.path).map(drop).map_err(|cause| self.unusable(cause))
    }
}

async fn fetch(url: &str) -> Result<Vec<u8>> {
    // The URL may hold a token.
    let failed = |cause: reqwest::Error| {
        Error::operator("the download failed").because(outbound::explain(&cause.without_url()))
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
    outbound::body(&mut response.error_for_status().map_err(failed)?, MAX_FILE_BYTES).await
}

fn unpacked(download: Vec<u8>) -> io::Result<Vec<u8>> {
    const GZIP: [u8; 2] = [0x1f, 0x8b];
    if !download.starts_with(&GZIP) {
        return Ok(download);
    }
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(&*download).take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
