//! Finds the stored links that can stand in for new ones.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    NewLink,
    rows::{TREATS_VISITORS_APART, links_by_id},
    target_hash,
};
use crate::{
    Result,
    model::{
        account::Reach,
        link::{
            Link,
            query::{LinkFilter, TagSet},
        },
    },
    store::{
        Counter, Store,
        engine::Tx,
        sql::{Sql, sql},
    },
};

/// SQLite joins at most 500 queries.
const LIKENESSES_PER_QUERY: usize = 256;

/// The twin of [`Link::is_reusable`].
const PLAIN: &str =
    "m.folded IS NULL AND NOT m.special AND m.external_id IS NULL AND m.metadata IS NULL";

/// Which stored link, of the same owner, domain and target, may be the answer to a create.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reuse {
    #[default]
    Never,
    /// One with a generated code, whose visitors simply get a 302.
    Plain,
    /// An open one with the same times and limit, the new link's tags, and its slug if it has one.
    Alike,
    /// As [`Reuse::Alike`], for a caller who must not learn of tags, or of a slug that they did not name.
    AlikeToAVisitor,
}

/// What a stored link must be like, apart from its target.
#[derive(PartialEq)]
pub(super) struct Likeness(Sql);

impl Store {
    pub(super) fn likeness(&self, NewLink { link, reuse, .. }: &NewLink) -> Option<Likeness> {
        let (tags, any_slug) = match reuse {
            Reuse::Never => return None,
            Reuse::Plain => return Some(Likeness(sql!(PLAIN))),
            Reuse::Alike => (link.tags.clone(), true),
            Reuse::AlikeToAVisitor => (Vec::new(), false),
        };
        let with_tags = TagSet { tags, all: true };
        let filter = LinkFilter { with_tags, without_used_up: true, ..LinkFilter::all(Reach::All) };
        let code = match link.typed {
            true => sql!("AND m.code = ?", &link.code),
            false => sql!(if any_slug { "" } else { "AND m.folded IS NULL" }),
        };
        let limits = sql!(
            "AND m.starts_at IS NOT DISTINCT FROM ? AND m.expires_at IS NOT DISTINCT FROM ?
             AND m.max_clicks IS NOT DISTINCT FROM ? AND m.password_hash IS NULL AND NOT m.disabled",
            link.starts_at, link.expires_at, link.max_clicks
        );
        let open = sql!("AND (routing IS NULL OR NOT").then(TREATS_VISITORS_APART).then(")");
        Some(Likeness(self.link_conditions(&filter).then(code).then(limits).then(open)))
    }

    /// For each link and its likeness, the oldest stored link that fits. Until `tx` ends, nobody else
    /// looks: no index can refuse a second link to one target, so nodes take turns.
    pub(super) async fn stored_like(
        &self,
        tx: &mut Tx,
        wanted: &[(&Link, &Likeness)],
    ) -> Result<Vec<Option<Arc<Link>>>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        Counter::Reuse.lock(tx).await?;
        let (mut groups, mut group_of) = (Vec::<(&Likeness, Vec<&Link>)>::new(), Vec::new());
        for &(link, likeness) in wanted {
            let group = groups.iter().take_while(|group| group.0 != likeness).count();
            groups.extend((group == groups.len()).then(|| (likeness, Vec::new())));
            groups[group].1.push(link);
            group_of.push(group as i64);
        }
        let oldest = groups.into_iter().enumerate().map(|(group, (Likeness(fits), links))| {
            sql!("SELECT ?, m.target_hash, min(m.id) FROM url_mappings m WHERE", group)
                .then(self.has_target_of(links))
                .then("AND")
                .then(fits.clone())
                .then("GROUP BY m.target_hash")
        });
        let mut ids = HashMap::default();
        for queries in Vec::from_iter(oldest).chunks(LIKENESSES_PER_QUERY) {
            let rows = sql!("")
                .joined("UNION ALL", queries.to_vec())
                .all::<(i64, i64, i64)>(&mut *tx)
                .await?;
            ids.extend(rows.into_iter().map(|(group, hash, id)| ((group, hash), id)));
        }
        let stored = links_by_id(tx, &Vec::from_iter(ids.values().copied())).await?;
        let stored: HashMap<_, _> =
            stored.into_iter().map(|link| (link.id, Arc::new(link))).collect();
        let found = wanted.iter().zip(group_of).map(|((link, _), group)| {
            let found = stored.get(ids.get(&(group, target_hash(link)))?)?;
            (target(found) == target(link)).then(|| found.clone())
        });
        Ok(found.collect())
    }
}

/// What [`target_hash`] stands for.
pub(super) fn target(link: &Link) -> (Option<i64>, &str, &str) {
    (link.owner, &link.domain, &link.url)
}
