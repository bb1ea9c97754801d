//! Turns a [`LinkFilter`] into SQL, and chooses the way into the table. Without statistics, SQLite's
//! planner cannot know which part of a filter has few links.

use crate::{
    Result,
    model::{
        account::Reach,
        link::{
            State,
            query::{LinkFilter, TagSet},
        },
        site::Blocklist,
        time::Time,
    },
    store::{
        Store,
        sql::{Sql, sql},
    },
};

/// Up to this many links are quicker to fetch and sort than to find along a sorted index.
const FEW: usize = 10_000;

/// Searching the targets for more hosts than this takes longer than parsing them all.
const MAX_HOSTS_SEARCHED: usize = 32;

const BROKEN: &str = "SELECT link_id FROM target_checks WHERE broken_reason IS NOT NULL";

const NOT_USED_UP: &str = "AND (m.max_clicks IS NULL OR m.used_clicks < m.max_clicks)";

impl Store {
    /// `FROM url_mappings m WHERE` for the links in `filter`, found through `set` if there is one.
    pub(in crate::store) fn among(&self, set: Option<Sql>, filter: &LinkFilter) -> Sql {
        let way_in = set.map(|set| sql!("AND m.id IN (").then(set).then(")"));
        sql!("FROM url_mappings m WHERE")
            .then(self.link_conditions(filter))
            .then(way_in.unwrap_or_default())
    }

    /// A condition on `url_mappings m` for the links in `filter`. It is written so that no index
    /// serves it; [`Store::narrow`] decides when one should. Of a state, it leaves the last word on what
    /// is blocked to the caller.
    pub(in crate::store) fn link_conditions(&self, filter: &LinkFilter) -> Sql {
        let mut all = sql!("m.url IS NOT NULL AND").then(within(filter.reach));
        if let Some(domain) = &filter.domain {
            all = all.then(sql!("AND m.domain || '' = ?", domain));
        }
        match &filter.state {
            Some((State::Blocked, blocklist)) => {
                all = all.then("AND").then(self.may_be_blocked(blocklist))
            }
            Some((state, _)) => all = all.then("AND").then(in_state(*state)),
            None => {}
        }
        if let Some(tag) = &filter.tag {
            all = all.then(sql!(
                "AND (SELECT 1 FROM link_tags WHERE link_id = m.id AND tag = ?) = 1",
                tag
            ));
        }
        for word in &filter.words {
            all = all.then("AND").then(self.has_word(word));
        }
        let not_expired = || sql!("AND (m.expires_at IS NULL OR m.expires_at > ?)", Time::now());
        let others = [
            filter.id.map(|id| sql!("AND m.id = ?", id)),
            filter.external_id.as_ref().map(|id| sql!("AND m.external_id || '' = ?", id)),
            filter.owner.as_ref().map(|name| sql!("AND +m.owner_id").then(is_user(name))),
            filter.broken.map(|broken| {
                sql!("AND EXISTS (").then(BROKEN).then(sql!("AND link_id = m.id) = ?", broken))
            }),
            tagged(&filter.with_tags, ">="),
            tagged(&filter.without_tags, "<"),
            filter.created_from.map(|time| sql!("AND m.created_at >= ?", time)),
            filter.created_before.map(|time| sql!("AND m.created_at < ?", time)),
            filter.without_used_up.then(|| sql!(NOT_USED_UP)),
            filter.without_expired.then(not_expired),
        ];
        others.into_iter().flatten().fold(all, Sql::then)
    }

    /// Only a URL parser can tell a target's host, so this lets more links through than are blocked:
    /// those that mention a blocked name, and those in which a percent sign could hide one.
    fn may_be_blocked(&self, Blocklist(hosts): &Blocklist) -> Sql {
        // An address has many spellings.
        let is_name = |host: &String| matches!(url::Host::parse(host), Ok(url::Host::Domain(_)));
        if hosts.is_empty() || hosts.len() > MAX_HOSTS_SEARCHED || !hosts.iter().all(is_name) {
            return sql!("?", !hosts.is_empty());
        }
        let texts = hosts.iter().map(String::as_str).chain(["%"]);
        let mentions =
            texts.flat_map(|text| ["m.url", "m.routing"].map(|column| self.contains(column, text)));
        sql!("(").joined("OR", mentions).then(")")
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
pub(super) fn sets(filter: &LinkFilter) -> impl Iterator<Item = Sql> {
    const IDS: &str = "SELECT id FROM url_mappings m WHERE";
    let sets = [
        filter.id.map(|id| sql!("SELECT ?", id)),
        filter.external_id.as_ref().map(|id| sql!(IDS).then(sql!("external_id = ?", id))),
        filter.tag.as_ref().map(|tag| sql!("SELECT link_id FROM link_tags WHERE tag = ?", tag)),
        (filter.broken == Some(true)).then(|| sql!(BROKEN)),
        filter.domain.as_ref().map(|domain| sql!(IDS).then(sql!("domain = ?", domain))),
        filter.owner.as_ref().map(|name| sql!(IDS).then("owner_id").then(is_user(name))),
        filter
            .state
            .as_ref()
            .filter(|(state, _)| !matches!(state, State::Active | State::Blocked))
            .map(|(state, _)| sql!(IDS).then("special AND").then(in_state(*state))),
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

/// Compares how many of the tags a link has with how many the set asks for.
fn tagged(set: &TagSet, comparison: &'static str) -> Option<Sql> {
    let needed = if set.all { set.tags.len() } else { 1 };
    let count = || {
        sql!("AND (SELECT count(*) FROM link_tags WHERE link_id = m.id AND tag IN").list(&set.tags)
    };
    (!set.tags.is_empty()).then(|| count().then(")").then(comparison).then(sql!("?", needed)))
}

/// Follows an owner's ID: it is that of the user with this folded name.
fn is_user(name: &str) -> Sql {
    sql!("= (SELECT id FROM users WHERE folded = ?)", name)
}

fn within(reach: Reach) -> Sql {
    match reach {
        Reach::All => sql!("TRUE"),
        Reach::User(user) => sql!("(+m.owner_id = ? OR m.shared)", user),
        Reach::Unowned => sql!("+m.owner_id IS NULL"),
    }
}

/// The twin of [`Link::own_state`](crate::model::link::Link::own_state).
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
