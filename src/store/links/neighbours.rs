//! Finds the slugs among which one that somebody half remembers may be.

use crate::{
    Result,
    model::link::query::LinkFilter,
    store::{Store, sql::sql},
};

/// How many slugs are looked at on each side of a word. With no more in a domain, none is passed over.
const EACH_SIDE: usize = 4000;

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Neighbour {
    pub id: i64,
    pub folded: String,
    pub is_in_title: bool,
}

impl Store {
    /// The links in `filter` whose slugs stand near a folded word in the alphabet of a domain.
    pub async fn slugs_around(
        &self,
        filter: &LinkFilter,
        domain: &str,
        word: &str,
    ) -> Result<Vec<Neighbour>> {
        let side = |beyond| {
            let slugs = "SELECT id FROM (SELECT id FROM url_mappings
                         WHERE domain = ? AND folded IS NOT NULL AND";
            sql!(slugs, domain).then(sql!(beyond, word, EACH_SIDE)).then(") side")
        };
        let around = side("folded >= ? ORDER BY folded LIMIT ?")
            .then("UNION ALL")
            .then(side("folded < ? ORDER BY folded DESC LIMIT ?"));
        let select = sql!("SELECT m.id, m.folded, coalesce(")
            .then(self.contains("m.title_folded", word))
            .then(", FALSE) AS is_in_title");
        select.then(self.among(Some(around), filter)).all(&self.reader).await
    }
}
