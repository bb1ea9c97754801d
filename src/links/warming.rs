//! Fills the cache with the busiest links, so that a new process need not wait for their visitors.

use futures_util::future::try_join_all;

use super::Links;
use crate::{
    Result,
    cache::{USUAL_ENTRY_BYTES, route_key},
    model::link::reading::Reading,
};

/// However large the cache, the list of links takes little memory beside it.
const MAX_LINKS: usize = 200_000;

/// These share their reads with visitors, and leave them most of each batch.
const LINKS_AT_ONCE: usize = 64;

impl Links {
    pub async fn warm_cache(&self) -> Result<()> {
        let routes = &self.cache.routes;
        // The rest is for links that are busy now, but were not before.
        let room = routes.capacity() / 4 * 3;
        let count = (room as usize / USUAL_ENTRY_BYTES).min(MAX_LINKS);
        let links = self.store.busiest_links(count).await?;
        for links in links.chunks(LINKS_AT_ONCE).take_while(|_| routes.weight() < room) {
            let missing = links.iter().filter(|it| !routes.contains_key(&route_key(&it.0, &it.1)));
            try_join_all(missing.map(|(domain, code)| self.load(domain, Reading::of_code(code))))
                .await?;
        }
        Ok(())
    }
}
