//! Turns a [`LinkFilter`] into SQL, and chooses the way into the table. Without statistics, SQLite's
//! planner cannot know which part of a filter has few links.

use crate::{
    Result,
    model::{
        account::Reach,
        link::{State, query::LinkFilter},
        target::encode_like_target,
        text::fold,
        time::Time,
    },
    store::{
        Store,
        sql::{Sql, sql},
    },
};

/// Up to this many links are quicker to fetch and sort than to find along a sorted index.
const FEW: usize = 10_000;

impl Store {
    /// `FROM url_mappings m WHERE` for the links in `filter`, and what to put before a column to sort
    /// by: a `+`, which keeps its index from being used, if there is a better way in.
    pub(in crate::store) async fn filtered(
        &self,
        filter: &LinkFilter,
    ) -> Result<(Sql, &'static str)> {
        let few = self.narrow(filter).await?;
        let plus = if few.is_some() { "+" } else { "" };
        Ok((self.among(few, filter), plus))
    }

    /// `FROM url_mappings m WHERE` for the links in `filter`, found through `set` if there is one.
    pub(in crate::store) fn among(&self, set: Option<Sql>, filter: &LinkFilter) -> Sql {
        let way_in = set.map(|set| sql!("AND m.id IN (").then(set).then(")"));
        sql!("FROM url_mappings m WHERE")
            .then(self.link_conditions(filter))
            .then(way_in.unwrap_or_default())
    }

    /// A condition on `url_mappings m` for the links in `filter`. It is written so that no index
    /// serves it; [`Store::narrow`] decides when one should.
    pub(in crate::store) fn link_conditions(&self, filter: &LinkFilter) -> Sql {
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

    /// One of the filter's [`sets`] that has few links.
    pub(in crate::store) async fn narrow(&self, filter: &LinkFilter) -> Result<Option<Sql>> {
        self.set_below(FEW, filter).await
    }

    pub(super) async fn set_below(&self, size: usize, filter: &LinkFilter) -> Result<Option<Sql>> {
        for set in sets(filter) {
            let count =
                sql!("SELECT count(*) FROM (").then(set.clone()).then(sql!("LIMIT ?) few", size));
            if count.scalar::<i64>(&self.reader).await? < size as i64 {
                return Ok(Some(set));
            }
        }
        Ok(None)
    }
}

/// For each part of `filter` that an index serves, a query for the IDs that it allows.
fn sets(filter: &LinkFilter) -> impl Iterator<Item = Sql> {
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
            Reach::User(user) => {
                Some(sql!(IDS).then(sql!("owner_id = ? UNION ALL", user)).then(IDS).then("shared"))
            }
        },
    ];
    sets.into_iter().flatten()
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
