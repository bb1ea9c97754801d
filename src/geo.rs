//! The country of an address, from an MMDB file.

use std::{
    io::Read,
    net::IpAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use arc_swap::ArcSwapOption;
use maxminddb::{PathElement, Reader};

use crate::{Error, Result, config::StatisticsSettings, model::click::Country};

const DEFAULT_FILE: &str = "snowlink-geo.mmdb";

/// Far above the largest city database.
const MAX_FILE_BYTES: u64 = 512 << 20;

pub struct Geo {
    path: PathBuf,
    /// Whether the operator named the file, which must then exist.
    required: bool,
    has_header: bool,
    loaded: ArcSwapOption<(SystemTime, Reader<Vec<u8>>)>,
}

impl Geo {
    pub fn new(settings: &StatisticsSettings) -> Self {
        Self {
            path: settings.geo_database.clone().unwrap_or_else(|| DEFAULT_FILE.into()),
            required: settings.geo_database.is_some(),
            has_header: settings.country_header.is_some(),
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
        self.loaded
            .load()
            .as_ref()
            .is_some_and(|it| it.1.metadata().database_type.starts_with("DBIP"))
    }

    pub fn country(&self, address: IpAddr) -> Option<Country> {
        let loaded = self.loaded.load();
        let found = loaded.as_ref()?.1.lookup(address).ok()?;
        let path = [PathElement::Key("country"), PathElement::Key("iso_code")];
        Country::from_letters(found.decode_path::<&str>(&path).ok()??.as_bytes())
    }

    /// Reads the file, if it has changed since it was last read.
    pub async fn load(&self) -> Result<()> {
        let modified = match tokio::fs::metadata(&self.path).await.and_then(|it| it.modified()) {
            Ok(modified) => modified,
            Err(cause) if self.required => return Err(self.unusable(cause)),
            Err(_) => return Ok(()),
        };
        if self.loaded.load().as_ref().is_none_or(|loaded| loaded.0 != modified) {
            let bytes = tokio::fs::read(&self.path).await.map_err(|cause| self.unusable(cause))?;
            let reader = Reader::from_source(bytes).map_err(|cause| self.unusable(cause))?;
            self.loaded.store(Some(Arc::new((modified, reader))));
        }
        Ok(())
    }

    /// Unpacks a downloaded database and, if it is sound, puts it in place of the file.
    pub fn install(&self, gzipped: &[u8]) -> Result<()> {
        let unsound = |cause: &dyn std::fmt::Display| {
            Error::operator(format!("the download is not a gzipped MMDB file: {cause}"))
        };
        let mut bytes = Vec::new();
        let mut unpacked = flate2::read::GzDecoder::new(gzipped).take(MAX_FILE_BYTES);
        unpacked.read_to_end(&mut bytes).map_err(|cause| unsound(&cause))?;
        Reader::from_source(&bytes).map_err(|cause| unsound(&cause))?;
        let partial = self.path.with_extension("partial");
        std::fs::write(&partial, &bytes).map_err(|cause| self.unusable(cause))?;
        std::fs::rename(&partial, &self.path).map_err(|cause| self.unusable(cause))
    }

    fn unusable(&self, cause: impl std::fmt::Display) -> Error {
        Error::operator(format!("cannot use {}: {cause}", self.path.display()))
            .at("SNOWLINK_GEO_DATABASE")
    }
}
