//! Reads the targets that may hold UTM parameters.

use crate::{
    Result,
    store::{Store, sql::sql},
};

/// Longer targets are left out, which bounds what is read.
const MAX_TARGET_CHARS: usize = 2048;

impl Store {
    /// Those targets of these links that have `utm` in them, newest first.
    pub async fn campaign_targets(
        &self,
        ids: impl IntoIterator<Item = i64>,
    ) -> Result<Vec<String>> {
        let select = sql!("SELECT url FROM url_mappings WHERE id IN").list(ids);
        let fits = "AND url LIKE '%utm%' AND length(url) <= ? ORDER BY created_at DESC";
        select.then(sql!(fits, MAX_TARGET_CHARS)).column(&self.reader).await
    }
}
