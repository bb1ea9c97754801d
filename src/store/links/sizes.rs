//! Says how large links are before they are read, so that memory can be set aside or a page cut short.

use foldhash::HashMap;

use crate::{
    Result,
    store::{Store, sql::sql},
};

/// The bytes of text in the link `m`.
pub(super) const SIZE: &str = "CAST(octet_length(m.url) + coalesce(octet_length(m.routing), 0)
    + coalesce(octet_length(m.title), 0) + coalesce(octet_length(m.external_id), 0)
    + coalesce(octet_length(m.metadata), 0)
    + (SELECT coalesce(sum(octet_length(tag)), 0) FROM link_tags WHERE link_id = m.id)
    + (SELECT coalesce(sum(octet_length(a.code)), 0) FROM url_mappings a WHERE a.alias_of = m.id)
    AS BIGINT)";

/// How many things of these sizes, from the first on, fit in `max` bytes. The first always does.
pub fn fitting(sizes: impl IntoIterator<Item = i64>, max: usize) -> usize {
    let mut total = 0;
    let fits = |&(position, size): &(usize, i64)| {
        total += size as usize;
        position == 0 || total <= max
    };
    sizes.into_iter().enumerate().take_while(fits).count()
}

impl Store {
    /// The bytes of text in each of these links; zero for one that was deleted.
    pub async fn link_sizes(&self, ids: &[i64]) -> Result<Vec<i64>> {
        let select = sql!("SELECT m.id,")
            .then(SIZE)
            .then("FROM url_mappings m WHERE m.url IS NOT NULL AND m.id IN");
        let sizes: HashMap<i64, i64> = select.all_of(ids, &self.quick).await?.into_iter().collect();
        Ok(ids.iter().map(|id| sizes.get(id).copied().unwrap_or(0)).collect())
    }
}
