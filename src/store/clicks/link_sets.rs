//! Which links a statistic covers.

use super::waiting::ARE_WAITING;
use crate::{
    Result,
    model::{account::UserId, link::query::LinkFilter, time::Time},
    store::{
        Store,
        sql::{Sql, numbers_in, sql},
    },
};

/// How many links with clicks one statement looks at.
const LINKS_PER_READ: usize = 200_000;

const UNDETAILED: &str = "CAST(coalesce(sum(undetailed), 0) AS BIGINT)";

/// Stands in for `link_counts` while a link may have clicks, but no row there yet.
const ALL_LINKS: &str = "(SELECT id AS link_id,
    (SELECT undetailed FROM link_counts WHERE link_id = url_mappings.id) AS undetailed FROM url_mappings)";

/// A condition on a row of `url_mappings`: the twin of `statistics::reports::keeps_targets_secret`.
fn keeps_targets_secret() -> Sql {
    let is_secret = r#"special AND (password_hash IS NOT NULL OR max_clicks IS NOT NULL OR disabled
                                    OR starts_at > ? OR routing LIKE '%"confirm":true%')"#;
    sql!(is_secret, Time::now())
}

/// The links whose clicks are wanted.
#[derive(Clone, Debug)]
pub enum LinkSet {
    One(i64),
    Matching(Box<LinkFilter>),
    /// What a shared report covers: those that match, but for the private links of other users than its
    /// maker. With `only_open`, also not those that keep their targets secret.
    Reported {
        links: Box<LinkFilter>,
        maker: Option<UserId>,
        only_open: bool,
    },
}

/// What statistics show of a link.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct LinkLabel {
    pub id: i64,
    pub domain: String,
    pub code: String,
    pub title: Option<String>,
    pub owner: Option<String>,
}

/// People's clicks of all time on a link, some of which are known only as a total.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct UndetailedLink {
    pub id: i64,
    pub detailed: i64,
    pub undetailed: i64,
}

impl Store {
    /// Of a set's links that have undetailed clicks, those with the most clicks of both kinds.
    pub async fn undetailed_links(
        &self,
        links: &LinkSet,
        limit: usize,
    ) -> Result<Vec<UndetailedLink>> {
        let select = "SELECT link_id AS id, clicks - undetailed AS detailed, undetailed
                      FROM link_counts c WHERE undetailed > 0 AND";
        let select = sql!(select).then(self.of_links(links).await?);
        select.then(sql!("ORDER BY clicks DESC, link_id LIMIT ?", limit)).all(&self.reader).await
    }

    /// In no order, and without the links that are deleted.
    pub async fn link_labels(&self, ids: &[i64]) -> Result<Vec<LinkLabel>> {
        let select = "SELECT id, domain, code, title,
            (SELECT name FROM users WHERE id = m.owner_id) AS owner
            FROM url_mappings m WHERE url IS NOT NULL AND id IN";
        sql!(select).all_of(ids, &self.reader).await
    }

    /// The sorted IDs of a set's links that may have clicks, or `None` for all links, and how many of
    /// their clicks have no details.
    pub async fn select_links(&self, links: &LinkSet) -> Result<(Option<Vec<i64>>, i64)> {
        let (of_links, are_few) = self.condition_for(links).await?;
        if matches!(links, LinkSet::Matching(filter) if filter.is_everything()) {
            let sum =
                sql!("SELECT").then(UNDETAILED).then("FROM link_counts c WHERE undetailed > 0 AND");
            let undetailed = sum.then(of_links).scalar(&self.reader).await?;
            return Ok((None, undetailed));
        }
        let are_waiting = sql!("SELECT").then(ARE_WAITING).scalar(&self.reader).await?;
        let from = sql!("FROM").then(if are_waiting { ALL_LINKS } else { "link_counts" }).then("c");
        let joined = sql!("SELECT string_agg(CAST(link_id AS TEXT), ' '),")
            .then(UNDETAILED)
            .then(from.clone())
            .then("WHERE")
            .then(of_links);
        let (mut ids, mut undetailed, mut next) = (Vec::new(), 0, Some(0));
        while let Some(first) = next {
            let later =
                sql!("WHERE link_id >= ? ORDER BY link_id LIMIT 1 OFFSET ?", first, LINKS_PER_READ);
            let ahead = sql!("SELECT link_id").then(from.clone()).then(later);
            next = match are_few {
                true => None,
                false => ahead.column(&self.reader).await?.pop(),
            };
            let last = next.map_or(i64::MAX, |next: i64| next - 1);
            let stretch = joined.clone().then(sql!("AND c.link_id BETWEEN ? AND ?", first, last));
            let (text, sum): (Option<String>, i64) =
                stretch.optional(&self.reader).await?.unwrap_or_default();
            ids.extend(numbers_in(text.as_deref()));
            undetailed += sum;
        }
        ids.sort_unstable();
        Ok((Some(ids), undetailed))
    }

    /// Whether any of these links keeps its targets secret.
    pub async fn any_secret(&self, filter: &LinkFilter) -> Result<bool> {
        let select = sql!("SELECT m.id").then(self.among(self.narrow(filter).await?, filter));
        let first = select.then("AND").then(keeps_targets_secret()).then("LIMIT 1");
        Ok(!first.column::<i64>(&self.reader).await?.is_empty())
    }

    /// A condition on `c.link_id`.
    pub(in crate::store) async fn of_links(&self, links: &LinkSet) -> Result<Sql> {
        Ok(self.condition_for(links).await?.0)
    }

    /// [`Store::of_links`], and whether it leads straight to a few links.
    async fn condition_for(&self, links: &LinkSet) -> Result<(Sql, bool)> {
        match links {
            LinkSet::One(id) => Ok((sql!("c.link_id = ?", *id), true)),
            LinkSet::Matching(filter) => self.condition_for_matching(filter).await,
            LinkSet::Reported { links, maker, only_open } => {
                let (matches, are_few) = self.condition_for_matching(links).await?;
                let unless =
                    "AND NOT EXISTS (SELECT 1 FROM url_mappings WHERE id = c.link_id AND (";
                let is_private = sql!("NOT shared AND owner_id <> ?", maker.unwrap_or(0));
                let or_secret = only_open.then(|| sql!("OR").then(keeps_targets_secret()));
                let left_out = is_private.then(or_secret.unwrap_or_default());
                Ok((matches.then(unless).then(left_out).then("))"), are_few))
            }
        }
    }

    async fn condition_for_matching(&self, filter: &LinkFilter) -> Result<(Sql, bool)> {
        if let Some(few) = self.narrow(filter).await? {
            let ids = sql!("c.link_id IN (SELECT m.id").then(self.among(Some(few), filter));
            return Ok((ids.then(")"), true));
        }
        // The tag is tested apart, and the link's own row is read only if something else needs it.
        let rest = LinkFilter { tag: None, ..filter.clone() };
        let tagged = filter.tag.as_ref().map(|tag| {
            sql!(
                "EXISTS (SELECT 1 FROM link_tags t WHERE t.link_id = c.link_id AND tag = ?) AND",
                tag
            )
        });
        let others = match rest.is_everything() {
            true => sql!("c.link_id NOT IN (SELECT link_id FROM click_erasures WHERE deleted)"),
            false => {
                sql!("EXISTS (SELECT 1").then(self.among(None, &rest)).then("AND m.id = c.link_id)")
            }
        };
        Ok((tagged.unwrap_or_default().then(others), false))
    }
}
