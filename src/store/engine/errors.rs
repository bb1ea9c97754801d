//! What the engines' errors mean, and how long to wait before one stands.

use std::time::Duration;

use sqlx::{error::DatabaseError, postgres::PgDatabaseError, sqlite::SqliteError};
use tokio::time::Instant;

use crate::{Error, store::Store};

/// How long SQLite waits for another process's write lock.
pub const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// Gives up on work that is not done in time, as if the connection had failed.
pub async fn within<T, E: From<sqlx::Error>>(
    limit: Duration,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, E> {
    let answer = tokio::time::timeout(limit, work).await;
    answer.map_err(|elapsed| sqlx::Error::Io(elapsed.into()))?
}

/// Repeats what finds SQLite locked. There is no queue for its write lock: whoever finds it free gets
/// it, and SQLite's own waiting soon looks too rarely to find the gaps that an import leaves.
pub async fn retry_while_busy<T, Attempt: Future<Output = sqlx::Result<T>>>(
    attempt: impl Fn() -> Attempt,
) -> sqlx::Result<T> {
    let started = Instant::now();
    loop {
        match attempt().await {
            Err(error) if is_busy(&error) && started.elapsed() < BUSY_TIMEOUT => {}
            outcome => return outcome,
        }
    }
}

/// SQLite's extended result code. Its low byte is the primary one.
fn sqlite_code(error: &sqlx::Error) -> Option<i32> {
    error.as_database_error()?.try_downcast_ref::<SqliteError>()?.code()?.parse().ok()
}

pub fn is_busy(error: &sqlx::Error) -> bool {
    const SQLITE_BUSY: i32 = 5;
    sqlite_code(error).is_some_and(|code| code & 0xff == SQLITE_BUSY)
}

pub fn is_read_only_file(error: &sqlx::Error) -> bool {
    const SQLITE_READONLY: i32 = 8;
    sqlite_code(error).is_some_and(|code| code & 0xff == SQLITE_READONLY)
}

/// Whether SQLite could not grow its `-shm` file, which it reports only as a "disk I/O error".
pub fn has_no_room_to_open(error: &sqlx::Error) -> bool {
    const SQLITE_IOERR_SHMSIZE: i32 = 4874;
    sqlite_code(error) == Some(SQLITE_IOERR_SHMSIZE)
}

fn refusal(error: &Error) -> Option<&(dyn DatabaseError + 'static)> {
    error.cause::<sqlx::Error>()?.as_database_error()
}

/// Whether a statement failed because a unique index already holds its value.
pub fn is_duplicate(error: &Error) -> bool {
    refusal(error).is_some_and(|cause| cause.is_unique_violation())
}

impl Store {
    /// Whether the database works, but refused a statement for its values or for a deadlock.
    pub fn refused_the_data(error: &Error) -> bool {
        const POSTGRES_CLASSES: [&str; 4] = ["22", "23", "40", "54"];
        refusal(error).is_some_and(|cause| match cause.try_downcast_ref::<PgDatabaseError>() {
            Some(cause) => POSTGRES_CLASSES.iter().any(|class| cause.code().starts_with(class)),
            None => cause.kind() != sqlx::error::ErrorKind::Other,
        })
    }
}
