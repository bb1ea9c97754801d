//! Where imported links came from.

use crate::{
    Result,
    model::{account::UserId, link::Link},
    store::{
        IMPORT_EDITOR, Store,
        engine::Tx,
        sql::{row, sql},
    },
};

/// How many of the links with one target are compared with a row that has no code.
const CANDIDATES_PER_TARGET: usize = 8;

#[derive(Clone, Debug)]
pub struct Provenance {
    /// Of the old short link; empty if the row named none.
    pub host: String,
    /// A hash of the row, if it had no code.
    pub row_key: Option<i64>,
}

pub(in crate::store) async fn insert_provenances(
    tx: &mut Tx,
    links: Vec<(i64, &Provenance)>,
) -> Result<()> {
    let rows = Vec::from_iter(links.into_iter().map(|(id, it)| row![id, &it.host, it.row_key]));
    tx.insert("imported_links (link_id, host, row_key)", rows, "").await
}

impl Store {
    pub async fn record_import_base_path(&self, path: &str) -> Result<()> {
        self.constant(&format!("import base /{path}"), path).await.map(drop)
    }

    /// Every path that the base URL has had during an import.
    pub async fn import_base_paths(&self) -> Result<Vec<String>> {
        let select = "SELECT value FROM constants WHERE name = 'import base /' || value";
        sql!(select).then("ORDER BY name").column(&self.reader).await
    }

    /// The first few links that share a target with one of these, the plain ones first. Each is
    /// given by its ID and its target's hash.
    pub async fn first_links_like(&self, links: &[&Link]) -> Result<Vec<(i64, i64)>> {
        let select = "SELECT id, target_hash FROM (SELECT id, target_hash,
                row_number() OVER (PARTITION BY target_hash ORDER BY special, id) AS place
            FROM url_mappings m WHERE url IS NOT NULL AND";
        sql!(select)
            .then(self.has_target_of(links.iter().copied()))
            .then(sql!(") alike WHERE place <= ?", CANDIDATES_PER_TARGET))
            .all(&self.reader)
            .await
    }

    /// Those of the rows from which a link was made that still has the target of one of `links`,
    /// each with that link's ID.
    pub async fn imported_rows_among(
        &self,
        links: &[&Link],
        rows: Vec<i64>,
    ) -> Result<Vec<(i64, i64)>> {
        let select = "SELECT row_key, id FROM (
            SELECT id, (SELECT row_key FROM imported_links WHERE link_id = m.id) AS row_key
            FROM url_mappings m WHERE url IS NOT NULL AND";
        sql!(select)
            .then(self.has_target_of(links.iter().copied()))
            .then(") made WHERE row_key IN")
            .list(rows)
            .all(&self.reader)
            .await
    }

    /// Those of these links that were imported from `host`.
    pub async fn imported_from(&self, host: &str, ids: &[i64]) -> Result<Vec<i64>> {
        sql!("SELECT link_id FROM imported_links WHERE host = ? AND link_id IN", host)
            .list(ids.iter().copied())
            .column(&self.reader)
            .await
    }

    /// The next IDs and codes of an owner's links from `host` that are enabled, and that nothing but an
    /// import has changed.
    pub async fn untouched_imports(
        &self,
        host: &str,
        owner: Option<UserId>,
        after: i64,
    ) -> Result<Vec<(i64, String)>> {
        let select =
            "SELECT m.id, m.code FROM imported_links i JOIN url_mappings m ON m.id = i.link_id
            WHERE i.host = ? AND i.link_id > ? AND coalesce(m.owner_id, 0) = ?
                AND m.url IS NOT NULL AND NOT m.disabled
                AND NOT EXISTS (SELECT 1 FROM link_edits WHERE link_id = m.id AND editor <> ?)
            ORDER BY i.link_id LIMIT 1000";
        sql!(select, host, after, owner.unwrap_or(0), IMPORT_EDITOR).all(&self.reader).await
    }

    /// Whether a link that was imported from `host` is in another domain.
    pub async fn has_strays_of(&self, host: &str) -> Result<bool> {
        let select =
            "SELECT EXISTS (SELECT 1 FROM imported_links i JOIN url_mappings m ON m.id = i.link_id
            WHERE i.host = ? AND m.domain <> i.host AND m.url IS NOT NULL)";
        sql!(select, host).scalar(&self.reader).await
    }
}
