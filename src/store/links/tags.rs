//! Lists the tags in use, and counts the links and clicks under each.

use super::numbered::{Numbered, SUMS, Window};
use crate::{
    Result,
    model::link::query::{Direction, LinkFilter},
    store::{
        Store,
        sql::{Sql, sql},
    },
};

#[derive(Clone, Copy, Debug)]
pub enum TagOrder {
    Name,
    Links,
    Clicks,
    ClicksWithBots,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct TagCount {
    pub tag: String,
    pub links: i64,
    /// People, not bots.
    pub clicks: i64,
    pub bots: i64,
}

/// The tags of up to this many links are read link by link.
const LINKS_READ_FOR_TAGS: usize = 50_000;

/// Every tag, as the table `known`. It steps from tag to tag in the index, instead of reading every
/// link's entry.
pub(super) const KNOWN_TAGS: &str = "WITH RECURSIVE known (tag) AS (
    SELECT min(tag) FROM link_tags
    UNION ALL
    SELECT (SELECT min(tag) FROM link_tags WHERE tag > known.tag) FROM known WHERE tag IS NOT NULL)";

impl Store {
    /// The tags on links within the reach and the domain of `filter`, in alphabetical order.
    pub async fn tags(&self, filter: &LinkFilter, limit: usize) -> Result<Vec<String>> {
        self.tags_in(filter).await?.then(sql!("LIMIT ?", limit)).column(&self.reader).await
    }

    /// Those of the [tags](Store::tags) that contain `part`.
    pub async fn numbered_tags(
        &self,
        filter: &LinkFilter,
        part: &str,
        direction: Direction,
        window: Window,
    ) -> Result<Numbered<String>> {
        let from = self.matching_tags(filter, part).await?;
        let names = sql!("SELECT t.tag").then(from.clone()).then("ORDER BY t.tag").then(direction);
        let items = names.then(window).column(&self.reader).await?;
        Ok(Numbered { items, total: self.count_of(from).await? })
    }

    /// The tags that contain `part`, counted over the links in `filter`.
    pub async fn tag_counts(
        &self,
        filter: &LinkFilter,
        part: &str,
        (order, direction): (TagOrder, Direction),
        window: Window,
    ) -> Result<Numbered<TagCount>> {
        let tagged =
            sql!("FROM link_tags t LEFT JOIN link_counts c ON c.link_id = t.link_id WHERE")
                .then(match self.is_on_few_links(filter).await? {
                    Some(of_few) => of_few,
                    None => self.is_on_link_in(filter),
                })
                .then("AND")
                .then(contains(part));
        // By position, since `clicks` would also name a column of `link_counts`.
        let key = match order {
            TagOrder::Name => "t.tag",
            TagOrder::Links => "2",
            TagOrder::Clicks => "3",
            TagOrder::ClicksWithBots => "coalesce(sum(c.clicks + c.bots), 0)",
        };
        let select = sql!("SELECT t.tag, count(*) AS links,").then(SUMS);
        let order = sql!("GROUP BY t.tag ORDER BY").then(key).then(direction).then(", t.tag");
        let items = select.then(tagged).then(order).then(window).all(&self.reader).await?;
        Ok(Numbered { items, total: self.count_of(self.matching_tags(filter, part).await?).await? })
    }

    /// The query for [`Store::tags`].
    async fn tags_in(&self, filter: &LinkFilter) -> Result<Sql> {
        if let Some(of_few) = self.is_on_few_links(filter).await? {
            let select = sql!("SELECT DISTINCT t.tag FROM link_tags t WHERE");
            return Ok(select.then(of_few).then("ORDER BY t.tag"));
        }
        let select = "SELECT tag FROM known WHERE (
            SELECT 1 FROM link_tags t CROSS JOIN url_mappings m
            WHERE t.tag = known.tag AND m.id = t.link_id AND";
        let in_use = sql!(select).then(self.link_conditions(filter)).then("LIMIT 1) IS NOT NULL");
        Ok(sql!(KNOWN_TAGS).then(in_use))
    }

    /// A `FROM` clause that has each of the tags `t` that contain `part` once.
    async fn matching_tags(&self, filter: &LinkFilter, part: &str) -> Result<Sql> {
        Ok(sql!("FROM (").then(self.tags_in(filter).await?).then(") t WHERE").then(contains(part)))
    }

    async fn count_of(&self, from: Sql) -> Result<usize> {
        Ok(sql!("SELECT count(*)").then(from).scalar::<i64>(&self.reader).await? as usize)
    }

    /// A condition on `link_tags t`: its link is in `filter`.
    fn is_on_link_in(&self, filter: &LinkFilter) -> Sql {
        if filter.is_everything() {
            return sql!("TRUE");
        }
        let link = sql!("EXISTS (SELECT 1 FROM url_mappings m WHERE m.id = t.link_id AND");
        link.then(self.link_conditions(filter)).then(")")
    }

    /// The same as a way into the table, if the reach or the domain of `filter` has few links.
    async fn is_on_few_links(&self, filter: &LinkFilter) -> Result<Option<Sql>> {
        let Some(few) = self.set_below(LINKS_READ_FOR_TAGS, filter).await? else { return Ok(None) };
        let of_few = sql!("t.link_id IN (").then(few).then(")");
        // Without a domain, those are just the links within reach.
        Ok(Some(match filter.domain {
            Some(_) => of_few.then("AND").then(self.is_on_link_in(filter)),
            None => of_few,
        }))
    }
}

/// `replace` tests for a part on both engines, and has no wildcards to escape.
fn contains(part: &str) -> Sql {
    sql!("(? = '' OR replace(t.tag, ?, '') <> t.tag)", part, part)
}
