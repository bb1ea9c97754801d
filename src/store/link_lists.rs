//! Lists and searches links, a page at a time, in a time that does not grow with the page number.

use foldhash::HashMap;

use super::{
    Store,
    sql::{Sql, sql},
};
use crate::{
    Result,
    model::{
        account::Reach,
        link::{Link, State},
        link_query::{Cursor, LinkFilter, Page, Sort},
        target::encode_like_target,
        text::fold,
        time::Time,
    },
};

/// Up to this many links are quicker to fetch and sort than to find along a sorted index.
const FEW: usize = 10_000;

impl Store {
    pub async fn list_links(
        &self,
        filter: &LinkFilter,
        sort: Sort,
        after: Option<Cursor>,
        limit: usize,
    ) -> Result<Page<Link>> {
        let narrowed = self.narrow(filter).await?;
        // A `+` keeps the sorted index from being used when there is a better way in.
        let plus = if narrowed.is_some() { "+" } else { "" };
        let key =
            || sql!(plus).then(if sort == Sort::Clicks { "m.popularity" } else { "m.created_at" });
        let (beyond, direction) = if sort == Sort::Oldest { (">", "ASC") } else { ("<", "DESC") };

        let mut select = sql!("SELECT")
            .then(key())
            .then(", m.id FROM url_mappings m WHERE")
            .then(self.link_conditions(filter))
            .then(narrowed.unwrap_or_default());
        if let Some(after) = after {
            let position = sql!("AND (").then(key()).then(", m.id)");
            select = select.then(position).then(beyond).then(sql!("(?, ?)", after.key, after.id));
        }
        let order = sql!("ORDER BY").then(key()).then(direction).then(", m.id").then(direction);
        let keys: Vec<(i64, i64)> =
            select.then(order).then(sql!("LIMIT ?", limit + 1)).all(&self.reader).await?;

        let page = Page::from_rows(
            keys.iter().map(|&(key, id)| (Cursor { key, id }, id)).collect(),
            limit,
        );
        Ok(Page { items: self.links_in_order(&page.items).await?, next: page.next })
    }

    /// The links with these IDs, in that order, leaving out any that were deleted.
    pub async fn links_in_order(&self, ids: &[i64]) -> Result<Vec<Link>> {
        let links = self.links_by_id(ids).await?;
        let mut links: HashMap<_, _> = links.into_iter().map(|link| (link.id, link)).collect();
        Ok(ids.iter().filter_map(|id| links.remove(id)).collect())
    }

    /// The tags on links within `reach`, in alphabetical order.
    pub async fn tags(&self, reach: Reach, limit: usize) -> Result<Vec<String>> {
        // Steps from tag to tag in the index, instead of reading every link's entry.
        sql!(
            "WITH RECURSIVE known (tag) AS (
                SELECT min(tag) FROM link_tags
                UNION ALL
                SELECT (SELECT min(tag) FROM link_tags WHERE tag > known.tag)
                FROM known WHERE tag IS NOT NULL)
             SELECT tag FROM known WHERE (
                SELECT 1 FROM link_tags t CROSS JOIN url_mappings m
                WHERE t.tag = known.tag AND m.id = t.link_id AND"
        )
        .then(within(reach))
        .then(sql!("LIMIT 1) IS NOT NULL LIMIT ?", limit))
        .column(&self.reader)
        .await
    }

    /// A condition on `url_mappings m` for the links in `filter`. It is written so that no index
    /// serves it; [`Store::narrow`] decides when one should.
    pub(super) fn link_conditions(&self, filter: &LinkFilter) -> Sql {
        let mut all = sql!("m.url IS NOT NULL AND").then(within(filter.reach));
        if let Some(domain) = &filter.domain {
            all = all.then(sql!("AND m.domain || '' = ?", domain));
        }
        if let Some(state) = filter.state {
            all = all.then("AND").then(in_state(state));
        }
        if let Some(tag) = &filter.tag {
            all = all.then(sql!(
                "AND (SELECT 1 FROM link_tags WHERE link_id = m.id AND tag = ?) = 1",
                tag
            ));
        }
        for word in &filter.words {
            let contains = |column: &'static str, text: &str| {
                let escaped = text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
                sql!(column)
                    .then(self.reader.like())
                    .then(sql!(r"? ESCAPE '\'", format!("%{escaped}%")))
            };
            all = all
                .then(contains("AND (m.url", &encode_like_target(word)))
                .then(contains("OR coalesce(m.folded, m.code)", &fold(word)))
                .then(contains("OR m.title_folded", &fold(word)))
                .then(")");
        }
        all
    }

    /// A further condition that leads straight to the links in `filter`, if some part of the
    /// filter has few. Without statistics, SQLite's planner cannot know that.
    pub(super) async fn narrow(&self, filter: &LinkFilter) -> Result<Option<Sql>> {
        const IDS: &str = "SELECT id FROM url_mappings m WHERE";
        let sets = [
            filter.tag.as_ref().map(|tag| sql!("SELECT link_id FROM link_tags WHERE tag = ?", tag)),
            filter.domain.as_ref().map(|domain| sql!(IDS).then(sql!("domain = ?", domain))),
            filter
                .state
                .filter(|&state| state != State::Active)
                .map(|state| sql!(IDS).then("special AND").then(in_state(state))),
            match filter.reach {
                Reach::All => None,
                Reach::Unowned => Some(sql!(IDS).then("owner_id IS NULL")),
                Reach::User(user) => Some(
                    sql!(IDS).then(sql!("owner_id = ? UNION ALL", user)).then(IDS).then("shared"),
                ),
            },
        ];
        for set in sets.into_iter().flatten() {
            let count =
                sql!("SELECT count(*) FROM (").then(set.clone()).then(sql!("LIMIT ?) few", FEW));
            if count.scalar::<i64>(&self.reader).await? < FEW as i64 {
                return Ok(Some(sql!("AND m.id IN (").then(set).then(")")));
            }
        }
        Ok(None)
    }
}

fn within(reach: Reach) -> Sql {
    match reach {
        Reach::All => sql!("TRUE"),
        Reach::User(user) => sql!("(+m.owner_id = ? OR m.shared)", user),
        Reach::Unowned => sql!("+m.owner_id IS NULL"),
    }
}

/// The twin of [`Link::state`].
fn in_state(state: State) -> Sql {
    sql!(
        "CASE WHEN m.disabled THEN 'disabled'
              WHEN m.expires_at <= ? OR m.used_clicks >= m.max_clicks THEN 'ended'
              WHEN m.starts_at > ? THEN 'scheduled'
              ELSE 'active' END = ?",
        Time::now(),
        Time::now(),
        state.name()
    )
}
