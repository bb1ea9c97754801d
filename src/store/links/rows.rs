//! How a [`Link`] maps to rows, and reading links by code or ID.

use crate::{
    Error, Result,
    model::{
        link::{Link, routing::Routing},
        text::fold,
        time::Time,
    },
    store::{
        Store,
        engine::{Tx, Via},
        sql::{Arg, Sql, row, sql},
        target_hash,
    },
};

/// The columns that [`values`] fills, in its order.
pub(super) const INSERT_COLUMNS: &str = "url_mappings (
    id, domain, code, folded, owner_id, created_at, popularity, shared, special, disabled, banned,
    starts_at, expires_at, max_clicks, used_clicks, target_hash, url, title, title_folded,
    password_hash, routing)";

pub(super) fn values(link: &Link) -> [Arg; 21] {
    row![
        link.id,
        &link.domain,
        &link.code,
        folded(link),
        link.owner,
        link.created_at,
        link.clicks,
        link.shared,
        link.is_special(),
        link.disabled,
        link.banned,
        link.starts_at,
        link.expires_at,
        link.max_clicks,
        link.used_clicks,
        target_hash(link),
        &link.url,
        link.title.as_ref(),
        link.title.as_deref().map(fold),
        link.password_hash.as_ref(),
        routing_json(link),
    ]
}

pub(super) fn folded(link: &Link) -> Option<String> {
    link.typed.then(|| fold(&link.code))
}

pub(super) fn routing_json(link: &Link) -> Option<String> {
    (link.routing != Routing::default()).then(|| serde_json::json!(link.routing).to_string())
}

pub(super) async fn insert_tags(tx: &mut Tx, links: &[&Link]) -> Result<()> {
    let tags = links.iter().flat_map(|link| link.tags.iter().map(|tag| row![link.id, tag]));
    let tags: Vec<_> = tags.collect();
    tx.insert("link_tags (link_id, tag)", tags, "").await
}

#[derive(sqlx::FromRow)]
struct LinkRow {
    id: i64,
    domain: String,
    code: String,
    typed: bool,
    url: String,
    owner_id: Option<i64>,
    created_at: Time,
    title: Option<String>,
    tags: Option<String>,
    aliases: Option<String>,
    shared: bool,
    disabled: bool,
    banned: bool,
    starts_at: Option<Time>,
    expires_at: Option<Time>,
    max_clicks: Option<i64>,
    used_clicks: i64,
    password_hash: Option<String>,
    routing: Option<String>,
    clicks: Option<i64>,
    bots: Option<i64>,
}

impl TryFrom<LinkRow> for Link {
    type Error = Error;

    fn try_from(row: LinkRow) -> Result<Self> {
        let sorted = |joined: Option<String>, separator| {
            let parts = joined.iter().flat_map(|joined| joined.split(separator));
            let mut parts: Vec<_> = parts.map(String::from).collect();
            parts.sort_unstable();
            parts
        };
        let routing = row.routing.as_deref().map(serde_json::from_str).transpose();
        Ok(Self {
            id: row.id,
            domain: row.domain,
            code: row.code,
            typed: row.typed,
            url: row.url,
            owner: row.owner_id,
            created_at: row.created_at,
            title: row.title,
            tags: sorted(row.tags, ','),
            aliases: sorted(row.aliases, ' '),
            shared: row.shared,
            disabled: row.disabled,
            banned: row.banned,
            starts_at: row.starts_at,
            expires_at: row.expires_at,
            max_clicks: row.max_clicks,
            used_clicks: row.used_clicks,
            password_hash: row.password_hash,
            routing: routing.map_err(Error::internal)?.unwrap_or_default(),
            clicks: row.clicks.unwrap_or(0),
            bot_clicks: row.bots.unwrap_or(0),
        })
    }
}

/// Reads the links, aliased `m`, for which `condition` holds. It may end in `ORDER BY` or `LIMIT`.
pub(in crate::store) async fn links_where(
    via: impl Into<Via<'_>>,
    condition: Sql,
) -> Result<Vec<Link>> {
    // Given a join, PostgreSQL would read all earlier counts again for each page of an export.
    let select = sql!(
        "SELECT m.id, m.domain, m.code, m.folded IS NOT NULL AS typed, m.url, m.owner_id,
            m.created_at, m.title, m.shared, m.disabled, m.starts_at, m.expires_at, m.max_clicks,
            m.banned, m.used_clicks, m.password_hash, m.routing,
            (SELECT clicks FROM link_counts WHERE link_id = m.id) AS clicks,
            (SELECT bots FROM link_counts WHERE link_id = m.id) AS bots,
            (SELECT string_agg(tag, ',') FROM link_tags WHERE link_id = m.id) AS tags,
            (SELECT string_agg(a.code, ' ') FROM url_mappings a WHERE a.alias_of = m.id) AS aliases
         FROM url_mappings m WHERE m.url IS NOT NULL AND"
    );
    let rows: Vec<LinkRow> = select.then(condition).all(via).await?;
    rows.into_iter().map(Link::try_from).collect()
}

impl Store {
    /// The links with these IDs, in no order, leaving out any that were deleted.
    pub async fn links_by_id(&self, ids: &[i64]) -> Result<Vec<Link>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        links_where(&self.quick, sql!("m.id IN").list(ids.iter().copied())).await
    }
}
