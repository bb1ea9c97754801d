//! Whose links are whose, and the codes that change hands with them.

use foldhash::HashMap;

use crate::{
    Result,
    model::account::UserId,
    store::{Store, engine::Tx, sql::sql},
};

const CODES_PER_STEP: usize = 2000;

/// Once its link is deleted, an alias's own row says who may take the code again.
pub(super) async fn hand_over_aliases(tx: &mut Tx, links: Vec<i64>) -> Result<()> {
    if links.is_empty() {
        return Ok(());
    }
    let update = "UPDATE url_mappings
        SET owner_id = (SELECT l.owner_id FROM url_mappings l WHERE l.id = url_mappings.alias_of)
        WHERE alias_of IN";
    sql!(update).list(links).run(tx).await.map(drop)
}

impl Store {
    /// Lets `to` take the codes again that `from` deleted.
    pub async fn hand_over_deleted_codes(&self, from: UserId, to: UserId) -> Result<()> {
        let step = sql!(
            "UPDATE url_mappings SET owner_id = ? WHERE id IN (SELECT id FROM url_mappings
                WHERE owner_id = ? AND url IS NULL AND alias_of IS NULL LIMIT ?)",
            to,
            from,
            CODES_PER_STEP
        );
        while step.clone().run(&self.writer).await? == CODES_PER_STEP as u64 {}
        Ok(())
    }

    /// How many links each user has, if they have any.
    pub async fn links_per_owner(&self) -> Result<HashMap<UserId, i64>> {
        // Each part is read from an index alone.
        let select = "SELECT owner_id, CAST(sum(codes) AS BIGINT) FROM (
                SELECT owner_id, count(*) AS codes FROM url_mappings
                WHERE owner_id IS NOT NULL GROUP BY owner_id
                UNION ALL
                SELECT +owner_id, -count(*) FROM url_mappings
                WHERE url IS NULL AND +owner_id IS NOT NULL GROUP BY +owner_id) parts
            GROUP BY owner_id HAVING sum(codes) > 0";
        Ok(sql!(select).all(&self.reader).await?.into_iter().collect())
    }
}
