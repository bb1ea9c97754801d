//! What import and export need beyond the everyday queries.

mod copy;

use foldhash::{HashMap, HashSet};

pub use self::copy::CopiedTable;
use super::{
    Store,
    links::rows::links_where,
    sql::{row, sql},
};
use crate::{
    Result,
    model::{
        account::UserId,
        link::{Link, query::LinkFilter},
        text::fold,
        time::Time,
    },
};

/// A code without a target of its own: an alias, or a deleted code.
#[derive(Clone, Debug)]
pub struct BareCode {
    /// To be drawn before it is inserted.
    pub id: i64,
    pub code: String,
    domain: String,
    typed: bool,
    /// A code of the link that this is an alias of.
    alias_of: Option<String>,
    owner: Option<UserId>,
    created_at: Time,
}

impl BareCode {
    /// A code for `link`; a deleted one if the link has no target.
    pub fn of(link: &Link, code: &str, typed: bool) -> Self {
        Self {
            id: 0,
            code: code.into(),
            domain: link.domain.clone(),
            typed,
            alias_of: (!link.url.is_empty()).then(|| link.code.clone()),
            owner: link.owner,
            created_at: link.created_at,
        }
    }
}

impl Store {
    /// Inserts the codes that are free, and returns their IDs.
    pub async fn insert_bare_codes(&self, codes: &[&BareCode]) -> Result<HashSet<i64>> {
        let mut tx = self.writer.begin().await?;
        let mut rows = Vec::new();
        for group in codes.chunk_by(|a, b| a.domain == b.domain) {
            let links: Vec<(String, i64, Option<i64>)> = sql!(
                "SELECT code, coalesce(alias_of, id), owner_id FROM url_mappings
                 WHERE (url IS NOT NULL OR alias_of IS NOT NULL) AND domain = ? AND code IN",
                &group[0].domain
            )
            .list(group.iter().filter_map(|code| code.alias_of.as_ref()))
            .all(&mut tx)
            .await?;
            let links: HashMap<_, _> =
                links.into_iter().map(|(code, id, owner)| (code, (id, owner))).collect();
            for code in group {
                let (link, owner) = match code.alias_of.as_ref().map(|it| links.get(it)) {
                    Some(Some(&(link, owner))) => (Some(link), owner),
                    Some(None) => continue,
                    None => (None, code.owner),
                };
                let folded = code.typed.then(|| fold(&code.code));
                rows.push(row![
                    code.id,
                    &code.domain,
                    &code.code,
                    folded,
                    link,
                    owner,
                    code.created_at
                ]);
            }
        }
        let into = "url_mappings (id, domain, code, folded, alias_of, owner_id, created_at)";
        let inserted: Vec<(i64,)> =
            tx.insert_returning(into, rows, "ON CONFLICT DO NOTHING RETURNING id").await?;
        tx.commit().await?;
        Ok(inserted.into_iter().map(|(id,)| id).collect())
    }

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

    /// Those of these links and deleted codes that belong to `owner`. A ban takes that away.
    pub async fn owned_among(&self, ids: &[i64], owner: Option<UserId>) -> Result<Vec<i64>> {
        sql!("SELECT id FROM url_mappings WHERE coalesce(owner_id, 0) = ?", owner.unwrap_or(0))
            .then("AND NOT banned AND id IN")
            .list(ids.iter().copied())
            .column(&self.reader)
            .await
    }

    /// Those of these links that are enabled and have neither a password nor a click limit.
    pub async fn open_among(&self, ids: &[i64]) -> Result<Vec<i64>> {
        sql!("SELECT id FROM url_mappings WHERE NOT disabled AND password_hash IS NULL")
            .then("AND max_clicks IS NULL AND id IN")
            .list(ids.iter().copied())
            .column(&self.reader)
            .await
    }

    /// The next links in `filter`, by ID.
    pub async fn links_after(
        &self,
        filter: &LinkFilter,
        id: i64,
        limit: usize,
    ) -> Result<Vec<Link>> {
        let page = sql!("AND m.id > ? ORDER BY m.id LIMIT ?", id, limit);
        links_where(&self.reader, self.link_conditions(filter).then(page)).await
    }

    /// The next deleted codes, by ID, as links without a target.
    pub async fn deleted_codes_after(&self, id: i64, limit: usize) -> Result<Vec<Link>> {
        let select = "SELECT id, domain, code, folded IS NOT NULL, owner_id, created_at
                      FROM url_mappings WHERE url IS NULL AND alias_of IS NULL AND id > ?
                      ORDER BY id LIMIT ?";
        let rows = sql!(select, id, limit).all(&self.reader).await?;
        let link = |(id, domain, code, typed, owner, created_at)| Link {
            id,
            domain,
            code,
            typed,
            owner,
            created_at,
            ..Link::default()
        };
        Ok(rows.into_iter().map(link).collect())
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
