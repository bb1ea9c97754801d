//! The country and the city of an address, from an MMDB file.

mod database;
mod download;

use std::{
    net::IpAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use arc_swap::ArcSwapOption;

use self::database::Database;

use crate::{
    Error, Result,
    config::Settings,
    model::click::{Country, place::Place},
};

const DEFAULT_FILE: &str = "snowlink-geo.mmdb";

pub struct Geo {
    path: PathBuf,
    /// Whether the operator named the file and no download is coming, so that it must exist.
    required: bool,
    has_header: bool,
    loaded: ArcSwapOption<(SystemTime, Database)>,
}

impl Geo {
    pub fn new(settings: &Settings) -> Self {
        let named = &settings.statistics.geo_database;
        Self {
            path: named.clone().unwrap_or_else(|| DEFAULT_FILE.into()),
            required: named.is_some() && !settings.upkeep.geo_refresh,
            has_header: settings.statistics.country_header.is_some(),
            loaded: ArcSwapOption::empty(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether clicks get a country at all.
    pub fn is_on(&self) -> bool {
        self.has_header || self.loaded.load().is_some()
    }

    /// Whether the file is DB-IP's, whose licence asks for a credit wherever its results are shown.
    pub fn is_db_ip(&self) -> bool {
        self.loaded.load().as_ref().is_some_and(|it| it.1.kind().starts_with("DBIP"))
    }

    pub fn country(&self, address: IpAddr) -> Option<Country> {
        self.loaded.load().as_ref()?.1.country(address)
    }

    pub fn has_cities(&self) -> bool {
        self.loaded.load().as_ref().is_some_and(|it| it.1.has_cities())
    }

    /// Unknown unless the file agrees that the address is in `country`, which a proxy may have named.
    pub fn place(&self, address: IpAddr, country: Option<Country>) -> Place {
        self.loaded.load().as_ref().and_then(|it| it.1.place(address, country?)).unwrap_or_default()
    }

    /// Reads the file, if it has changed since it was last read.
    pub async fn load(&self) -> Result<()> {
        let modified = match self.modified().await {
            Ok(modified) => modified,
            Err(cause) if self.required => return Err(self.unusable(cause)),
            Err(_) => return Ok(()),
        };
        if self.loaded.load().as_ref().is_none_or(|loaded| loaded.0 != modified) {
            let bytes = tokio::fs::read(&self.path).await.map_err(|cause| self.unusable(cause))?;
            let database = Database::new(bytes).map_err(|cause| self.unusable(cause))?;
            self.loaded.store(Some(Arc::new((modified, database))));
        }
        Ok(())
    }

    async fn modified(&self) -> std::io::Result<SystemTime> {
        tokio::fs::metadata(&self.path).await?.modified()
    }

    fn unusable(&self, cause: impl std::fmt::Display) -> Error {
        Error::operator(format!("cannot use {}: {cause}", self.path.display()))
            .at("SNOWLINK_GEO_DATABASE")
    }
}
