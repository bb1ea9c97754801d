//! What programs build on, and what a company needs for go links.

mod external_ids;
mod feed;
mod files;
mod go_links;
mod idempotency;
mod keys;
mod purging;
mod slugs;
mod templates;

const LINKS: &str = "/api/v1/links";
const BATCH: &str = "/api/v1/links/batch";
