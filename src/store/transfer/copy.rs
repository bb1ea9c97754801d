//! Copies a whole SQLite database to PostgreSQL. The tables and columns are read from the schema,
//! so that a new one cannot be forgotten.

use futures_util::TryStreamExt;
use serde::Serialize;
use sqlx::{AssertSqlSafe, PgConnection, SqliteConnection};

use crate::{
    Error, Result,
    store::{
        Store,
        engine::{Pool, Tx},
        links::targets,
    },
};

/// The tables that people fill. Without any of these, the others hold only a server's own notes.
const CONTENT_TABLES: [&str; 6] =
    ["url_mappings", "users", "api_keys", "domains", "blocked_hosts", "webhook_endpoints"];

const CHUNK_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, Serialize)]
pub struct CopiedTable {
    pub table: String,
    pub rows: i64,
}

impl Store {
    pub fn is_sqlite(&self) -> bool {
        matches!(self.reader, Pool::Sqlite(_))
    }

    /// Copies everything or nothing, while neither database can be written to.
    pub async fn copy_to(&self, target: &Store) -> Result<Vec<CopiedTable>> {
        let (Tx::Sqlite(mut from), Tx::Postgres(mut to)) =
            (self.writer.begin().await?, target.writer.begin().await?)
        else {
            return Err(Error::internal("a copy goes from SQLite to PostgreSQL"));
        };
        for limit in ["idle_in_transaction_session_timeout", "statement_timeout"] {
            execute(&mut to, format!("SET LOCAL {limit} = 0")).await?;
        }
        // In order of creation, so that a table comes before those that refer to it. The index of
        // words is left out, since a server makes it anew.
        let mut tables: Vec<String> = sqlx::query_scalar(
            "SELECT name FROM sqlite_schema WHERE type = 'table'
             AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'word_*' AND name <> '_sqlx_migrations'
             ORDER BY rowid",
        )
        .fetch_all(&mut *from)
        .await?;
        tables.retain(|table| !targets::SQLITE_TABLES.contains(&table.as_str()));
        let all = quoted(&tables).join(", ");
        execute(&mut to, format!("LOCK TABLE {all} IN EXCLUSIVE MODE")).await?;
        for table in CONTENT_TABLES {
            if count(table).fetch_one(&mut *to).await? > 0 {
                return Err(Error::operator(format!("the database is not empty: it has {table}"))
                    .at("--to"));
            }
        }
        execute(&mut to, format!("TRUNCATE {all}")).await?;

        let mut copied = Vec::new();
        for table in tables {
            let failed = |cause| Error::operator(format!("cannot copy {table}")).because(cause);
            copy_table(&mut from, &mut to, &table).await.map_err(failed)?;
            let rows = count(&table).fetch_one(&mut *from).await?;
            let arrived = count(&table).fetch_one(&mut *to).await?;
            if arrived != rows {
                let cause =
                    format!("{table} has {rows} rows, but {arrived} arrived; nothing was kept");
                return Err(Error::operator(cause));
            }
            copied.push(CopiedTable { table, rows });
        }
        execute(&mut to, format!("ANALYZE {all}")).await?;
        to.commit().await?;
        Ok(copied)
    }
}

async fn copy_table(
    from: &mut SqliteConnection,
    to: &mut PgConnection,
    name: &str,
) -> sqlx::Result<()> {
    let names: Vec<String> = sqlx::query_scalar("SELECT name FROM pragma_table_info(?)")
        .bind(name)
        .fetch_all(&mut *from)
        .await?;
    let (table, columns) = (quote(name), quoted(&names));

    // SQLite writes each row as CSV, in which PostgreSQL reads 0 and 1 as booleans where need be.
    let cell = |column: &String| {
        format!(
            r#"CASE typeof({column}) WHEN 'null' THEN '' WHEN 'blob' THEN '\x' || hex({column})
               ELSE '"' || replace({column}, '"', '""') || '"' END"#
        )
    };
    let cells = columns.iter().map(cell).collect::<Vec<_>>().join(" || ',' || ");
    let select = AssertSqlSafe(format!("SELECT {cells} || char(10) FROM {table}"));
    let mut lines = sqlx::query_scalar::<_, String>(select).fetch(from);
    let copy = format!("COPY {table} ({}) FROM STDIN (FORMAT csv)", columns.join(", "));
    let (mut copy, mut chunk) = (to.copy_in_raw(&copy).await?, String::new());
    while let Some(line) = lines.try_next().await? {
        chunk.push_str(&line);
        if chunk.len() >= CHUNK_BYTES {
            copy.send(chunk.as_bytes()).await?;
            chunk.clear();
        }
    }
    copy.send(chunk.as_bytes()).await?;
    copy.finish().await?;
    Ok(())
}

async fn execute(connection: &mut PgConnection, statement: String) -> sqlx::Result<()> {
    sqlx::query(AssertSqlSafe(statement)).execute(connection).await.map(drop)
}

fn count<'q, DB: sqlx::Database>(
    table: &str,
) -> sqlx::query::QueryScalar<'q, DB, i64, DB::Arguments>
where
    (i64,): for<'r> sqlx::FromRow<'r, DB::Row>,
{
    sqlx::query_scalar(AssertSqlSafe(format!("SELECT count(*) FROM {}", quote(table))))
}

fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn quoted(names: &[String]) -> Vec<String> {
    names.iter().map(|name| quote(name)).collect()
}
