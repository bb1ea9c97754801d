//! The tests that use Snowlink from outside. Each has a database of its own: SQLite, or a new one on
//! the PostgreSQL server that `TEST_POSTGRES_URL` names. Ignored tests start other servers.

#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]

mod support;

mod cluster;
mod compat;
mod smoke;
mod sso;
mod transfer;
mod webhooks;
