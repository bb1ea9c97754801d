//! A fresh database, and an empty folder beside it.

use std::path::{Path, PathBuf};

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;

pub struct Database {
    pub url: String,
    folder: TempDir,
}

impl Database {
    /// On the engine that this run of the suite is about.
    pub async fn new() -> Self {
        match std::env::var("TEST_POSTGRES_URL") {
            Ok(server) => Self::postgres(&server).await,
            Err(_) => Self::sqlite(),
        }
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { url: format!("sqlite://{}", folder.path().join("snowlink.db").display()), folder }
    }

    /// A new database on the server that `server_url` leads to.
    pub async fn postgres(server_url: &str) -> Self {
        let name = format!("test_{:016x}", rand::random::<u64>());
        let mut admin = PgConnection::connect(server_url).await.unwrap();
        let create = AssertSqlSafe(format!("CREATE DATABASE {name}"));
        sqlx::raw_sql(create).execute(&mut admin).await.unwrap();
        let mut url: url::Url = server_url.parse().unwrap();
        url.set_path(&name);
        Self { url: url.into(), folder: TempDir::new().unwrap() }
    }

    pub fn is_sqlite(&self) -> bool {
        self.url.starts_with("sqlite")
    }

    /// Makes the schema that an earlier version had.
    pub async fn migrate_to(&self, version: i64) {
        if self.is_sqlite() {
            let creating = format!("{}?mode=rwc", self.url);
            let mut connection = SqliteConnection::connect(&creating).await.unwrap();
            sqlx::migrate!("migrations/sqlite").run_to(version, &mut connection).await.unwrap();
        } else {
            let mut connection = PgConnection::connect(&self.url).await.unwrap();
            sqlx::migrate!("migrations/postgres").run_to(version, &mut connection).await.unwrap();
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder().join(name);
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Runs a statement behind the server's back, and returns the integers in its first column.
    pub async fn sql(&self, statement: &str) -> Vec<i64> {
        if self.is_sqlite() {
            let mut connection = SqliteConnection::connect(&self.url).await.unwrap();
            sqlx::query_scalar(AssertSqlSafe(statement)).fetch_all(&mut connection).await.unwrap()
        } else {
            let mut connection = PgConnection::connect(&self.url).await.unwrap();
            sqlx::query_scalar(AssertSqlSafe(statement)).fetch_all(&mut connection).await.unwrap()
        }
    }

    /// How many clicks are stored with their details, bots' too.
    pub async fn clicks(&self) -> i64 {
        let sum = "SELECT CAST(coalesce(sum(size), 0) AS BIGINT) FROM click_blocks";
        self.sql(&format!("{sum} WHERE stage IN ('open', 'sealed')")).await[0]
    }

    /// How many rows there are in `from`: a table, perhaps with a `WHERE` clause.
    pub async fn count(&self, from: &str) -> i64 {
        self.sql(&format!("SELECT count(*) FROM {from}")).await[0]
    }
}

/// Another program's transaction, behind which every write waits.
pub enum Stall {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl Database {
    pub async fn stall_writes(&self) -> Stall {
        if self.is_sqlite() {
            let mut connection = SqliteConnection::connect(&self.url).await.unwrap();
            sqlx::raw_sql("BEGIN IMMEDIATE").execute(&mut connection).await.unwrap();
            Stall::Sqlite(connection)
        } else {
            let mut connection = PgConnection::connect(&self.url).await.unwrap();
            let lock = "BEGIN; LOCK TABLE url_mappings IN SHARE MODE";
            sqlx::raw_sql(lock).execute(&mut connection).await.unwrap();
            Stall::Postgres(connection)
        }
    }
}

impl Stall {
    pub async fn end(self) {
        match self {
            Self::Sqlite(connection) => connection.close().await.unwrap(),
            Self::Postgres(connection) => connection.close().await.unwrap(),
        }
    }
}
