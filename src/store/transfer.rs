//! What import and export need beyond the everyday queries.

mod copy;
mod scratch;

pub use self::{copy::CopiedTable, scratch::Scratch};
use super::{Store, sql::sql};
use crate::{
    Result,
    model::{account::UserId, link::Link},
};

/// What an import must know of the link or deleted code that has one of its codes.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct Holder {
    pub id: i64,
    pub owner_id: Option<UserId>,
    pub banned: bool,
    /// `None` for a deleted code.
    pub target_hash: Option<i64>,
    /// Whether it is enabled, and has neither a password nor a click limit.
    pub is_open: bool,
}

impl Store {
    /// The owners, domains and targets that stored links may share with these, in whatever state.
    pub async fn stored_targets(
        &self,
        links: &[&Link],
    ) -> Result<Vec<(Option<UserId>, String, String)>> {
        sql!("SELECT DISTINCT owner_id, domain, url FROM url_mappings m WHERE")
            .then(self.has_target_of(links.iter().copied()))
            .all(&self.reader)
            .await
    }

    pub async fn holders(&self, ids: &[i64]) -> Result<Vec<Holder>> {
        let select = "SELECT id, owner_id, banned, target_hash,
                NOT disabled AND password_hash IS NULL AND max_clicks IS NULL AS is_open
            FROM url_mappings WHERE id IN";
        sql!(select).all_of(ids, &self.reader).await
    }

    /// The aliases of these links that match in any letter case, each after its link's ID.
    pub async fn typed_aliases(&self, links: &[Link]) -> Result<Vec<(i64, String)>> {
        let ids: Vec<_> =
            links.iter().filter(|it| !it.aliases.is_empty()).map(|it| it.id).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        sql!("SELECT alias_of, code FROM url_mappings WHERE folded IS NOT NULL AND alias_of IN")
            .list(ids)
            .then("ORDER BY code")
            .all(&self.reader)
            .await
    }
}
