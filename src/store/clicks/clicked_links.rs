//! Reads what single clicks say of their links.

use foldhash::{HashMap, HashSet};

use super::Snapshot;
use crate::{
    Result,
    model::{click::ClickedLink, link::query::LinkFilter},
    store::{Store, engine::Via, sql::sql},
};

/// The most links that one call of [`Store::clicked_links`] may ask for.
pub const CLICKED_LINKS_PER_READ: usize = 512;

/// One row of joined lines is many times quicker to fetch than a row for each link. No field holds a
/// line break, and only the last may hold a tab.
const LINES: &str = "SELECT string_agg(CAST(id AS TEXT) || '\t' || code || '\t' || domain || '\t'
        || coalesce(external_id, '') || '\t' || coalesce(metadata, ''), '\n')
    FROM url_mappings WHERE url IS NOT NULL AND id IN";

async fn read(via: impl Into<Via<'_>>, ids: &[i64]) -> Result<HashMap<i64, ClickedLink>> {
    let lines: Option<String> = sql!(LINES).list(ids.to_vec()).scalar(via).await?;
    let parse = |line: &str| {
        let mut fields = line.splitn(5, '\t');
        let mut next = || fields.next().filter(|field| !field.is_empty());
        let (id, code) = (next()?.parse().ok()?, next()?.to_owned());
        let (domain, external_id) = (next().map(String::from), next().map(String::from));
        let metadata = next().and_then(|json| json.parse().ok());
        Some((id, ClickedLink { code, domain, external_id, metadata }))
    };
    Ok(lines.unwrap_or_default().split('\n').filter_map(parse).collect())
}

impl Snapshot {
    /// [`Store::clicked_links`], as they were at the snapshot's moment.
    pub async fn clicked_links(&mut self, ids: &[i64]) -> Result<HashMap<i64, ClickedLink>> {
        read(&mut self.0, ids).await
    }
}

impl Store {
    /// The links with these IDs, without those that are deleted.
    pub async fn clicked_links(&self, ids: &[i64]) -> Result<HashMap<i64, ClickedLink>> {
        read(&self.reader, ids).await
    }

    /// Those of the IDs whose links are in `filter`.
    pub(crate) async fn links_within(
        &self,
        snapshot: &mut Snapshot,
        filter: &LinkFilter,
        ids: &[i64],
    ) -> Result<HashSet<i64>> {
        let mut found = HashSet::default();
        for ids in ids.chunks(1024) {
            let select = sql!("SELECT m.id").then(self.among(None, filter)).then("AND m.id IN");
            found.extend(select.list(ids.to_vec()).column::<i64>(&mut snapshot.0).await?);
        }
        Ok(found)
    }
}
