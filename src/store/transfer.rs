//! What import and export need beyond the everyday queries.

mod copy;
mod provenance;
mod scratch;
mod turns;
mod uploads;

use std::collections::BTreeSet;

pub(super) use self::provenance::insert_provenances;
pub use self::{copy::CopiedTable, provenance::Provenance, scratch::Scratch};
use super::{
    Store, fitting,
    links::rows::{IS_GUARDED, links_by_id},
    sql::sql,
};
use crate::{
    Result,
    model::{
        account::{Caller, UserId},
        link::Link,
    },
};

/// The name that a link's history gives to an import. No user or key can have it.
pub const IMPORT_EDITOR: &str = " import";

/// How many links, and how much of their text, [`Store::for_each_link`] holds at a time.
const LINKS_PER_READ: usize = 1000;
const BYTES_PER_READ: usize = 2 << 20;

const CODES_PER_READ: usize = 20_000;

/// What an import must know of the link or deleted code that has one of its codes.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Holder {
    pub id: i64,
    pub owner_id: Option<UserId>,
    pub banned: bool,
    /// `None` for a deleted code.
    pub target_hash: Option<i64>,
    /// Whether it is enabled, and has neither a password nor a click limit.
    pub is_open: bool,
    /// The host that it was imported from.
    pub came_from: Option<String>,
    /// Whether anything but an import has changed it.
    pub is_edited: bool,
    /// The clicks that it brought along, singly or as a total.
    pub brought: i64,
}

/// The link that has just this code, as its own or as an alias, or had it before it moved.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct CodedLink {
    pub code: String,
    pub is_alias: bool,
    pub id: i64,
    /// The one that it is in now.
    pub domain: String,
    pub target_hash: i64,
    pub owner_id: Option<UserId>,
    pub came_from: Option<String>,
    /// How many of its clicks were imported singly.
    pub imported: i64,
}

impl CodedLink {
    pub fn is_within_reach_of(&self, caller: &Caller) -> bool {
        caller.is_admin() || self.owner_id == caller.user
    }
}

impl Store {
    pub async fn holders(&self, ids: &[i64]) -> Result<Vec<Holder>> {
        let select = sql!("SELECT id, owner_id, banned, target_hash, NOT disabled AND NOT");
        let rest = "AS is_open,
                (SELECT host FROM imported_links WHERE link_id = m.id) AS came_from,
                EXISTS (SELECT 1 FROM link_edits WHERE link_id = m.id AND editor <> ?) AS is_edited,
                coalesce((SELECT undetailed + imported FROM link_counts WHERE link_id = m.id), 0) AS brought
            FROM url_mappings m WHERE id IN";
        select.then(IS_GUARDED).then(sql!(rest, IMPORT_EDITOR)).all_of(ids, &self.reader).await
    }

    /// The links that have these codes, or were the last to have them and have moved.
    pub async fn links_with_codes(&self, domain: &str, codes: &[&str]) -> Result<Vec<CodedLink>> {
        let present = "FROM url_mappings c JOIN url_mappings m ON m.id = coalesce(c.alias_of, c.id)
            WHERE m.url IS NOT NULL AND c.domain = ? AND c.code";
        let mut links = self.coded_links(present, domain, codes).await?;
        if links.len() < codes.len() {
            links.extend(self.links_moved_from(domain, codes).await?);
        }
        Ok(links)
    }

    /// The links that have left these codes behind in `domain`, where no other has taken them.
    pub async fn links_moved_from(&self, domain: &str, codes: &[&str]) -> Result<Vec<CodedLink>> {
        let moved = "FROM moved_codes c JOIN url_mappings m ON m.id = c.link_id
            WHERE m.url IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM url_mappings t WHERE t.domain = c.domain AND t.code = c.code)
            AND c.domain = ? AND c.code";
        self.coded_links(moved, domain, codes).await
    }

    /// `from` joins a code `c` to its link `m`, and asks for a domain and a list of codes.
    async fn coded_links(
        &self,
        from: &'static str,
        domain: &str,
        codes: &[&str],
    ) -> Result<Vec<CodedLink>> {
        let select = "SELECT c.code, c.code <> m.code AS is_alias, m.id, m.domain, m.target_hash, m.owner_id,
            (SELECT host FROM imported_links WHERE link_id = m.id) AS came_from,
            coalesce((SELECT imported FROM link_counts WHERE link_id = m.id), 0) AS imported";
        sql!(select)
            .then(sql!(from, domain))
            .in_codes(codes.iter().copied())
            .all(&self.reader)
            .await
    }

    /// The next codes, in their order, that have one of these lengths and may have a capital letter.
    pub async fn codes_with_capitals(
        &self,
        domain: &str,
        lengths: &BTreeSet<usize>,
        after: &str,
    ) -> Result<Vec<String>> {
        let select = "SELECT code FROM url_mappings WHERE domain = ? AND code > ?
            AND (code <> lower(code) OR octet_length(code) <> length(code)) AND length(code) IN";
        sql!(select, domain, after)
            .list(lengths.iter().copied())
            .then(sql!("ORDER BY code LIMIT ?", CODES_PER_READ))
            .column(&self.reader)
            .await
    }

    /// Hands over each of these links that exists, holding only a few in memory at a time.
    pub async fn for_each_link(&self, mut ids: &[i64], mut each: impl FnMut(Link)) -> Result<()> {
        while !ids.is_empty() {
            let sizes = self.link_sizes(&ids[..ids.len().min(LINKS_PER_READ)]).await?;
            let (some, rest) = ids.split_at(fitting(sizes, BYTES_PER_READ));
            links_by_id(&self.reader, some).await?.into_iter().for_each(&mut each);
            ids = rest;
        }
        Ok(())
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
