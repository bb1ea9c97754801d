//! How a [`Link`] maps to rows, and reading links by ID.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::target_hash;
use crate::{
    Error, Result,
    model::{
        link::{Link, metadata::Metadata, options::Options},
        slug::fold_slug,
        text::fold,
        time::Time,
    },
    store::{
        Store,
        engine::{Tx, Via},
        sql::{Arg, Sql, row, sql},
    },
};

/// [`Link::is_guarded`], as a condition on `url_mappings`.
pub(in crate::store) const IS_GUARDED: &str =
    "(special AND (password_hash IS NOT NULL OR max_clicks IS NOT NULL))";

/// Conditions on `routing`, the column that holds the options. A quotation mark within a value is
/// escaped there, so no value can look like these.
pub(super) const TAKES_PATH: &str =
    r#"(routing LIKE '%"forward_path":true%' OR routing LIKE '%"template":true%')"#;
pub(super) const TREATS_VISITORS_APART: &str = r#"(routing LIKE '%"rules":[{%' OR routing LIKE '%"splits":[{%' OR routing LIKE '%"confirm":true%')"#;

/// Inserts and updates both take their columns from here. Only an insert sets the first two.
fn columns(link: &Link) -> [(&'static str, Arg); 25] {
    let Link {
        id,
        domain,
        code,
        typed: _,
        url,
        owner,
        owner_name: _,
        created_at,
        title,
        tags: _,
        aliases: _,
        external_id,
        metadata,
        shared,
        team_edit,
        disabled,
        banned,
        anonymous,
        broken: _,
        broken_reason: _,
        starts_at,
        expires_at,
        max_clicks,
        used_clicks,
        password_hash,
        options,
        clicks,
        bot_clicks: _,
    } = link;
    let options = (*options != Options::default()).then(|| serde_json::json!(options).to_string());
    [
        ("id", (*id).into()),
        ("popularity", (*clicks).into()),
        ("domain", domain.into()),
        ("code", code.into()),
        ("folded", folded(link).into()),
        ("owner_id", (*owner).into()),
        ("created_at", (*created_at).into()),
        ("shared", (*shared).into()),
        ("team_edit", (*team_edit).into()),
        ("special", link.is_special().into()),
        ("disabled", (*disabled).into()),
        ("banned", (*banned).into()),
        ("anonymous", (*anonymous).into()),
        ("starts_at", (*starts_at).into()),
        ("expires_at", (*expires_at).into()),
        ("max_clicks", (*max_clicks).into()),
        ("used_clicks", (*used_clicks).into()),
        ("target_hash", target_hash(link).into()),
        ("url", url.into()),
        ("title", title.as_ref().into()),
        ("title_folded", title.as_deref().map(fold).into()),
        ("external_id", external_id.as_ref().into()),
        ("metadata", metadata.as_ref().map(Metadata::as_str).into()),
        ("password_hash", password_hash.as_ref().into()),
        ("routing", options.into()),
    ]
}

static NAMES: LazyLock<Vec<&str>> =
    LazyLock::new(|| columns(&Link::default()).map(|(name, _)| name).into());

pub(super) fn folded(link: &Link) -> Option<String> {
    link.typed.then(|| fold_slug(&link.code))
}

/// What an insert does if a unique index already holds one of its values.
#[derive(Clone, Copy)]
pub(super) enum OnConflict {
    Fail,
    SkipTheRow,
}

/// Returns the ID and code of each row that went in.
pub(super) async fn insert_rows(
    tx: &mut Tx,
    links: &[&Link],
    on_conflict: OnConflict,
) -> Result<HashSet<(i64, String)>> {
    static INTO: LazyLock<String> =
        LazyLock::new(|| format!("url_mappings ({})", NAMES.join(", ")));
    let rows: Vec<_> = links.iter().map(|link| columns(link).map(|(_, value)| value)).collect();
    match on_conflict {
        OnConflict::Fail => {
            tx.insert(&INTO, rows, "").await?;
            Ok(links.iter().map(|link| (link.id, link.code.clone())).collect())
        }
        OnConflict::SkipTheRow => {
            let tail = "ON CONFLICT DO NOTHING RETURNING id, code";
            Ok(tx.insert_returning(&INTO, rows, tail).await?.into_iter().collect())
        }
    }
}

pub(super) async fn update_rows(tx: &mut Tx, links: &[&Link]) -> Result<()> {
    let rows = links.iter().map(|link| {
        let [id, _popularity, rest @ ..] = columns(link).map(|(_, value)| value);
        std::iter::once(id).chain(rest)
    });
    Sql::update("url_mappings", &NAMES[2..], rows).run(tx).await.map(drop)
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
    #[sqlx(default)]
    owner_name: Option<String>,
    created_at: Time,
    #[sqlx(default)]
    title: Option<String>,
    #[sqlx(default)]
    tags: Option<String>,
    #[sqlx(default)]
    aliases: Option<String>,
    #[sqlx(default)]
    external_id: Option<String>,
    #[sqlx(default)]
    metadata: Option<String>,
    shared: bool,
    #[sqlx(default)]
    team_edit: bool,
    disabled: bool,
    banned: bool,
    #[sqlx(default)]
    anonymous: bool,
    #[sqlx(default)]
    broken_reason: Option<String>,
    starts_at: Option<Time>,
    expires_at: Option<Time>,
    max_clicks: Option<i64>,
    used_clicks: i64,
    password_hash: Option<String>,
    routing: Option<String>,
    #[sqlx(default)]
    clicks: Option<i64>,
    #[sqlx(default)]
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
        let options = row.routing.as_deref().map(serde_json::from_str).transpose();
        Ok(Self {
            id: row.id,
            domain: row.domain,
            code: row.code,
            typed: row.typed,
            url: row.url,
            owner: row.owner_id,
            owner_name: row.owner_name,
            created_at: row.created_at,
            title: row.title,
            tags: sorted(row.tags, ','),
            aliases: sorted(row.aliases, ' '),
            external_id: row.external_id,
            metadata: row.metadata.as_deref().map(str::parse).transpose()?,
            shared: row.shared,
            team_edit: row.team_edit,
            disabled: row.disabled,
            banned: row.banned,
            anonymous: row.anonymous,
            broken: row.broken_reason.is_some(),
            broken_reason: row.broken_reason,
            starts_at: row.starts_at,
            expires_at: row.expires_at,
            max_clicks: row.max_clicks,
            used_clicks: row.used_clicks,
            password_hash: row.password_hash,
            options: options.map_err(Error::internal)?.unwrap_or_default(),
            clicks: row.clicks.unwrap_or(0),
            bot_clicks: row.bots.unwrap_or(0),
        })
    }
}

/// The columns of a [`LinkRow`] that a visit needs.
const ESSENTIALS: &str = "SELECT m.id, m.domain, m.code, m.folded IS NOT NULL AS typed, m.url,
    m.owner_id, m.created_at, m.shared, m.disabled, m.banned, m.starts_at, m.expires_at,
    m.max_clicks, m.used_clicks, m.password_hash, m.routing";

/// The others. Given a join, PostgreSQL would read all earlier counts again for each page of an export.
const DETAILS: &str = ", m.title, m.external_id, m.metadata, m.team_edit, m.anonymous,
    (SELECT broken_reason FROM target_checks WHERE link_id = m.id) AS broken_reason,
    (SELECT name FROM users WHERE id = m.owner_id) AS owner_name,
    (SELECT clicks FROM link_counts WHERE link_id = m.id) AS clicks,
    (SELECT bots FROM link_counts WHERE link_id = m.id) AS bots,
    (SELECT string_agg(tag, ',') FROM link_tags WHERE link_id = m.id) AS tags,
    (SELECT string_agg(a.code, ' ') FROM url_mappings a WHERE a.alias_of = m.id) AS aliases";

async fn read(via: impl Into<Via<'_>>, details: &'static str, ids: &[i64]) -> Result<Vec<Link>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let select = sql!(ESSENTIALS)
        .then(details)
        .then("FROM url_mappings m WHERE m.url IS NOT NULL AND m.id IN");
    let rows: Vec<LinkRow> = select.list(ids.iter().copied()).all(via).await?;
    let mut rows: HashMap<_, _> = rows.into_iter().map(|row| (row.id, row)).collect();
    ids.iter().filter_map(|id| rows.remove(id)).map(Link::try_from).collect()
}

/// The links with these IDs, each once and in that order, leaving out any that were deleted.
pub(in crate::store) async fn links_by_id(
    via: impl Into<Via<'_>>,
    ids: &[i64],
) -> Result<Vec<Link>> {
    read(via, DETAILS, ids).await
}

impl Store {
    /// The links with these IDs, each once and in that order, leaving out any that were deleted.
    pub async fn links_in_order(&self, ids: &[i64]) -> Result<Vec<Link>> {
        links_by_id(&self.quick, ids).await
    }

    /// [`Store::links_in_order`], with only what a visit needs.
    pub async fn links_to_visit(&self, ids: &[i64]) -> Result<Vec<Link>> {
        read(&self.quick, "", ids).await
    }
}
