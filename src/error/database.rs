//! Tells the database's outages from our own mistakes.

use super::Error;
use crate::msg;

impl From<sqlx::Error> for Error {
    fn from(cause: sqlx::Error) -> Self {
        match may_pass(&cause) {
            true => Self::unavailable(msg!("database-unavailable")).because(cause),
            false => Self::internal(cause),
        }
    }
}

/// Whether trying again can help: the database is out of reach, busy, full or read-only. A wrong
/// schema, statement or stored value stays wrong.
fn may_pass(error: &sqlx::Error) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls, WorkerCrashed};

    /// Connection, transaction state, login, missing database, rollback, resources, locks, operator
    /// intervention, and the server's own I/O.
    const POSTGRES_CLASSES: [&str; 9] = ["08", "25", "28", "3D", "40", "53", "55", "57", "58"];
    /// PERM, BUSY, LOCKED, NOMEM, READONLY, INTERRUPT, IOERR, FULL, CANTOPEN and PROTOCOL.
    const SQLITE_CODES: [u8; 10] = [3, 5, 6, 7, 8, 9, 10, 13, 14, 15];
    match error {
        Database(refusal) => match refusal.try_downcast_ref::<sqlx::postgres::PgDatabaseError>() {
            Some(refusal) => POSTGRES_CLASSES.iter().any(|class| refusal.code().starts_with(class)),
            // The low byte of an extended code is the primary one.
            None => refusal
                .code()
                .and_then(|code| code.parse::<u32>().ok())
                .is_some_and(|code| SQLITE_CODES.contains(&(code as u8))),
        },
        other => matches!(
            other,
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed
        ),
    }
}
