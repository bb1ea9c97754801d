//! Lists links by position and in any order, counts them, and finds one that is like a new one.

use super::{
    lists::MAX_PAGE_BYTES,
    numbered::{Direction, SUMS, Window},
    rows::links_where,
};
use crate::{
    Error, Kind, Result,
    model::{
        link::{Link, query::LinkFilter},
        time::Time,
    },
    msg,
    store::{
        LinkSet, Store,
        sql::{Sql, sql},
    },
};

#[derive(Clone, Copy, Debug)]
pub enum LinkOrder {
    Created,
    Target,
    Code,
    Title,
    /// People, not bots.
    Clicks,
    Random,
}

/// Tags of which a link has any, or all.
#[derive(Clone, Debug, Default)]
pub struct TagSet {
    pub tags: Vec<String>,
    pub all: bool,
}

/// What a search can ask beyond a [`LinkFilter`].
#[derive(Clone, Debug, Default)]
pub struct Refinement {
    pub with: TagSet,
    pub without: TagSet,
    pub created_from: Option<Time>,
    pub created_before: Option<Time>,
    pub without_used_up: bool,
    pub without_expired: bool,
}

const NOT_USED_UP: &str = "AND (m.max_clicks IS NULL OR m.used_clicks < m.max_clicks)";

impl Store {
    pub async fn links_at(
        &self,
        filter: &LinkFilter,
        refinement: &Refinement,
        (order, direction): (LinkOrder, Direction),
        window: Window,
    ) -> Result<Vec<Link>> {
        let (select, plus) = self.filtered(filter).await?;
        let plus = sql!(plus);
        let key = match order {
            LinkOrder::Created => plus.then("m.created_at"),
            LinkOrder::Clicks => plus.then("m.popularity"),
            LinkOrder::Target => sql!("m.url"),
            LinkOrder::Code => sql!("m.code"),
            // The engines put nulls at opposite ends.
            LinkOrder::Title => sql!("coalesce(m.title_folded, '')"),
            LinkOrder::Random => sql!("random()"),
        };
        let select = sql!("SELECT m.id").then(select).then(refined(refinement));
        let order = sql!("ORDER BY").then(key).then(direction).then(", m.id").then(direction);
        let ids = select.then(order).then(window).column(&self.reader).await?;
        // Pages that are numbered cannot end early.
        if self.fitting(&ids).await? < ids.len() {
            return Err(Error::new(
                Kind::Invalid,
                msg!("compat-page-too-large", max = MAX_PAGE_BYTES >> 20),
            ));
        }
        self.links_in_order(&ids).await
    }

    pub async fn count_links(&self, filter: &LinkFilter, refinement: &Refinement) -> Result<usize> {
        let refined = refined(refinement);
        let count = if filter.is_everything() && refined.text.is_empty() {
            // Without a condition, counting need not look at each row.
            sql!(
                "SELECT (SELECT count(*) FROM url_mappings) - count(*) FROM url_mappings WHERE url IS NULL"
            )
        } else {
            sql!("SELECT count(*)").then(self.filtered(filter).await?.0).then(refined)
        };
        Ok(count.scalar::<i64>(&self.reader).await? as usize)
    }

    /// The clicks of people, and of bots, on these links.
    pub async fn sum_clicks(&self, filter: &LinkFilter) -> Result<(i64, i64)> {
        let of_links = self.of_links(&LinkSet::Matching(filter.clone())).await?;
        let sums = sql!("SELECT").then(SUMS).then("FROM link_counts c WHERE").then(of_links);
        Ok(sums.optional(&self.reader).await?.unwrap_or_default())
    }

    /// The oldest few open links with the owner, domain, target and limits of `new`, its tags, and
    /// its code if it has one. Without one, a link with a typed code counts only if `typed_too`.
    pub async fn links_like(&self, new: &Link, typed_too: bool) -> Result<Vec<Link>> {
        let code = match new.typed {
            true => sql!("AND m.code = ?", &new.code),
            false => sql!(if typed_too { "" } else { "AND m.folded IS NULL" }),
        };
        // The `+` keeps the index of owners from being chosen over that of targets.
        let same = sql!(
            "AND m.url = ? AND +m.owner_id IS NOT DISTINCT FROM ?
             AND m.starts_at IS NOT DISTINCT FROM ? AND m.expires_at IS NOT DISTINCT FROM ?
             AND m.max_clicks IS NOT DISTINCT FROM ? AND m.password_hash IS NULL AND NOT m.disabled",
            &new.url,
            new.owner,
            new.starts_at,
            new.expires_at,
            new.max_clicks
        );
        let with = TagSet { tags: new.tags.clone(), all: true };
        let rest = Refinement { with, without_used_up: true, ..Refinement::default() };
        let all = self.has_target_of([new]).then(same).then(code).then(refined(&rest));
        links_where(&self.quick, all.then("ORDER BY m.id LIMIT 100")).await
    }
}

/// Further conditions on `url_mappings m`, each after an `AND`.
fn refined(refinement: &Refinement) -> Sql {
    let tagged = |comparison: &'static str, set: &TagSet| {
        let needed = if set.all { set.tags.len() } else { 1 };
        let count = sql!("AND (SELECT count(*) FROM link_tags WHERE link_id = m.id AND tag IN");
        let condition = count.list(&set.tags).then(sql!(comparison, needed));
        (!set.tags.is_empty()).then_some(condition)
    };
    let not_expired = || sql!("AND (m.expires_at IS NULL OR m.expires_at > ?)", Time::now());
    let conditions = [
        tagged(") >= ?", &refinement.with),
        tagged(") < ?", &refinement.without),
        refinement.created_from.map(|time| sql!("AND m.created_at >= ?", time)),
        refinement.created_before.map(|time| sql!("AND m.created_at < ?", time)),
        refinement.without_used_up.then(|| sql!(NOT_USED_UP)),
        refinement.without_expired.then(not_expired),
    ];
    conditions.into_iter().flatten().fold(Sql::default(), Sql::then)
}
