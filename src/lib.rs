//! A self-hosted URL shortener that records every click and never repeats an ID.
//!
//! The [`id`] module is usable on its own. The rest is the server, in layers that import only
//! downwards: [`cli`], [`server`], [`http`], [`app`], the services, [`id`], [`store`], [`model`].

pub mod accounts;
pub mod admission;
pub mod app;
mod batcher;
pub mod cache;
pub mod certificates;
pub mod checks;
pub mod cli;
pub mod clicks;
pub mod config;
mod error;
pub mod geo;
pub mod http;
pub mod i18n;
pub mod id;
mod limiter;
pub mod links;
pub mod metrics;
pub mod model;
pub mod outbound;
pub mod passwords;
pub mod server;
pub mod site;
pub mod sso;
pub mod statistics;
pub mod store;
pub mod submissions;
pub mod transfer;
pub mod webhooks;

pub use self::error::{Error, Kind, Result};
