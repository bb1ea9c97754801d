//! Opens the database that a URL names, and migrates it.

mod postgres;
mod sqlite;

use sqlx::migrate::MigrateError;

use super::{DatabaseUrl, Store};
use crate::{Error, Result};

impl Store {
    /// Opens and migrates the database. Any number of processes may do so at once.
    pub async fn open(url: &DatabaseUrl) -> Result<Self> {
        let opened = match url {
            DatabaseUrl::Sqlite(options) => sqlite::open(options).await,
            DatabaseUrl::Postgres(options) => postgres::open(options).await,
        };
        opened.map_err(|cause| {
            let cause = match cause {
                MigrateError::VersionMissing(_) => {
                    "it was written by a newer version of Snowlink; upgrade this program".into()
                }
                MigrateError::Execute(cause) => cause.to_string(),
                cause => cause.to_string(),
            };
            Error::operator(format!("cannot open {url}: {cause}")).at("DATABASE_URL")
        })
    }
}
