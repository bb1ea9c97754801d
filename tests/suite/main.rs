//! The tests that use Snowlink from outside. Each has a database of its own: SQLite, or a new one on
//! the PostgreSQL server that `TEST_POSTGRES_URL` names. Ignored tests start other servers.

#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]

mod support;

mod abuse;
mod access;
mod accounts;
mod api;
mod appearance;
mod cards;
mod checks;
mod classification;
mod cli;
mod clicks;
mod cluster;
mod compat;
mod domains;
mod durability;
mod forms;
mod geo;
mod guards;
mod hosting;
mod layers;
mod locales;
mod manual;
mod pages;
mod parsers;
mod permissions;
mod programs;
mod qr;
mod redirects;
mod rules;
mod scale;
mod sso;
mod statistics;
mod sturdiness;
mod targets;
mod teams;
mod transfer;
mod webhooks;
