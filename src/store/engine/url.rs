//! The setting that says where the database is.

mod postgres;

use std::{fmt, str::FromStr};

use sqlx::{postgres::PgConnectOptions, sqlite::SqliteConnectOptions};

use super::file::require_volume;
use crate::{Error, Result, config::Settings};

/// Where the database is. Printing it never shows a password.
#[derive(Clone)]
pub enum DatabaseUrl {
    Sqlite(Box<SqliteConnectOptions>),
    Postgres(Box<PgConnectOptions>),
}

impl DatabaseUrl {
    /// The database of these settings, if they allow it where it is.
    pub fn of(settings: &Settings) -> Result<Self> {
        let url =
            settings.database_url.expose().parse().map_err(|it: Error| it.at("DATABASE_URL"))?;
        if let Self::Sqlite(options) = &url
            && settings.upkeep.require_volume
        {
            require_volume(options.get_filename())?;
        }
        Ok(url)
    }
}

impl FromStr for DatabaseUrl {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self> {
        match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("sqlite") if url.contains(":memory:") || url.contains("mode=memory") => {
                Err(Error::operator("an in-memory database would lose every link"))
            }
            Some("sqlite") if !url.ends_with([':', '/']) => {
                url.parse().map(Box::new).map(Self::Sqlite).map_err(Error::operator)
            }
            Some("postgres" | "postgresql") => {
                postgres::parse(url).map(Box::new).map(Self::Postgres)
            }
            _ => {
                let expected = "expected sqlite://FILE or postgres://USER:PASSWORD@HOST/DATABASE";
                Err(Error::operator(expected))
            }
        }
    }
}

impl fmt::Display for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(options) => write!(f, "sqlite://{}", options.get_filename().display()),
            Self::Postgres(options) => {
                let (host, port) = (options.get_host(), options.get_port());
                write!(f, "postgres://{host}:{port}/{}", options.get_database().unwrap_or(""))
            }
        }
    }
}

impl fmt::Debug for DatabaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
