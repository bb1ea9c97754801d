//! Lists the tags in use, and counts the links and clicks under each.

use super::numbered::{Numbered, SUMS, Window};
use crate::{
    Result,
    model::link::query::{Direction, LinkFilter},
    store::{Store, sql::sql},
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
        if filter.domain.is_none()
            && let Some(own) = self.set_below(LINKS_READ_FOR_TAGS, filter).await?
        {
            let select = sql!("SELECT DISTINCT tag FROM link_tags WHERE link_id IN (").then(own);
            return select.then(sql!(") ORDER BY tag LIMIT ?", limit)).column(&self.reader).await;
        }
        sql!(KNOWN_TAGS)
            .then(
                "SELECT tag FROM known WHERE (
                SELECT 1 FROM link_tags t CROSS JOIN url_mappings m
                WHERE t.tag = known.tag AND m.id = t.link_id AND",
            )
            .then(self.link_conditions(filter))
            .then(sql!("LIMIT 1) IS NOT NULL LIMIT ?", limit))
            .column(&self.reader)
            .await
    }

    /// The tags that contain `part`, counted over the links in `filter`.
    pub async fn tag_counts(
        &self,
        filter: &LinkFilter,
        part: &str,
        (order, direction): (TagOrder, Direction),
        window: Window,
    ) -> Result<Numbered<TagCount>> {
        // `replace` tests for a part on both engines, and has no wildcards to escape.
        let tagged = sql!("FROM link_tags t LEFT JOIN link_counts c ON c.link_id = t.link_id")
            .then("CROSS JOIN url_mappings m WHERE m.id = t.link_id AND")
            .then(self.link_conditions(filter))
            .then(sql!("AND (? = '' OR replace(t.tag, ?, '') <> t.tag)", part, part));
        // By position, since `clicks` would also name a column of `link_counts`.
        let key = match order {
            TagOrder::Name => "t.tag",
            TagOrder::Links => "2",
            TagOrder::Clicks => "3",
            TagOrder::ClicksWithBots => "coalesce(sum(c.clicks + c.bots), 0)",
        };
        let select = sql!("SELECT t.tag, count(*) AS links,").then(SUMS);
        let order = sql!("GROUP BY t.tag ORDER BY").then(key).then(direction).then(", t.tag");
        let items = select.then(tagged.clone()).then(order).then(window).all(&self.reader).await?;
        let total = sql!("SELECT count(DISTINCT t.tag)").then(tagged);
        Ok(Numbered { items, total: total.scalar::<i64>(&self.reader).await? as usize })
    }
}
