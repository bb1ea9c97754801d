//! A map of numbers in a temporary file, for what an import must remember of any number of rows.

use foldhash::HashMap;
use sqlx::{
    ConnectOptions,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions},
};

use crate::{
    Result,
    store::{
        engine::Pool,
        sql::{row, sql},
    },
};

/// The file has no name, and vanishes when this is dropped or the process ends.
pub struct Scratch(Pool);

impl Scratch {
    pub async fn new() -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename("")
            .create_if_missing(true)
            .disable_statement_logging();
        let options = options
            .pragma("journal_mode", "OFF")
            .pragma("temp_store", "FILE")
            .pragma("cache_size", "-4000");
        // The file lives only as long as its one connection.
        let pool =
            SqlitePoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
        let pool = Pool::Sqlite(pool.test_before_acquire(false).connect_lazy_with(options));
        sql!("CREATE TABLE map (key INTEGER PRIMARY KEY, value INTEGER NOT NULL)")
            .run(&pool)
            .await?;
        Ok(Self(pool))
    }

    /// The entries that these keys have.
    pub async fn get(&self, mut keys: Vec<i64>) -> Result<HashMap<i64, i64>> {
        keys.sort_unstable();
        Ok(sql!("SELECT key, value FROM map WHERE key IN")
            .all_of(&keys, &self.0)
            .await?
            .into_iter()
            .collect())
    }

    /// Adds the entries whose keys are new.
    pub async fn add(&self, entries: HashMap<i64, i64>) -> Result<()> {
        let mut entries = Vec::from_iter(entries);
        entries.sort_unstable();
        let rows: Vec<_> = entries.into_iter().map(|(key, value)| row![key, value]).collect();
        let mut tx = self.0.begin().await?;
        tx.insert("map (key, value)", rows, "ON CONFLICT DO NOTHING").await?;
        tx.commit().await
    }
}
