//! What administrators manage for everyone: domains, the blocklist and reported links.

mod appearance;
mod blocklist;
mod domains;
mod files;
mod reports;
mod utm_presets;

use std::sync::Arc;

pub use self::reports::ReportedLink;
use crate::{cache::Cache, links::Links, store::Store};

pub struct Administration {
    store: Store,
    cache: Arc<Cache>,
    links: Arc<Links>,
}

impl Administration {
    pub fn new(store: &Store, cache: &Arc<Cache>, links: &Arc<Links>) -> Self {
        Self { store: store.clone(), cache: cache.clone(), links: links.clone() }
    }
}
