//! What administrators manage for everyone.

mod appearance;
mod blocklist;
mod domains;
mod files;
mod reports;
mod utm_presets;

pub use self::reports::AbuseReport;
