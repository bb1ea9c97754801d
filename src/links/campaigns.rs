//! The UTM values that were used before, for forms to suggest.

use super::Links;
use crate::{
    Result,
    admission::search,
    model::{account::Caller, link::query::Sort, utm::Utm},
    store::Start,
};

const RECENT_LINKS: usize = 256;

impl Links {
    /// The UTM values of the latest links that the caller may see, newest first.
    pub async fn recent_campaigns(&self, caller: &Caller) -> Result<Vec<Utm>> {
        let (filter, order) = (self.visible(caller)?, Sort::Newest.order());
        let read = async {
            let latest =
                self.store.list_links(&filter, order, Start::Skipping(0), RECENT_LINKS).await?;
            self.store.campaign_targets(latest.iter().map(|place| place.id)).await
        };
        Ok(search(read).await?.iter().map(|target| Utm::of_target(target)).collect())
    }
}
