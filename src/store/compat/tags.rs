//! Counts the links and clicks under each tag.

use super::{Direction, Numbered, Window};
use crate::{
    Result,
    model::link_query::LinkFilter,
    store::{Store, sql::sql},
};

#[derive(Clone, Copy, Debug)]
pub enum TagOrder {
    Name,
    Links,
    Clicks,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct TagCount {
    pub tag: String,
    pub links: i64,
    /// People, not bots.
    pub clicks: i64,
}

impl Store {
    /// The tags that contain `part`, counted over the links in `filter`.
    pub async fn tag_counts(
        &self,
        filter: &LinkFilter,
        part: &str,
        (order, direction): (TagOrder, Direction),
        window: Window,
    ) -> Result<Numbered<TagCount>> {
        // `replace` tests for a part on both engines, and has no wildcards to escape.
        let tagged = sql!("FROM link_tags t CROSS JOIN url_mappings m WHERE m.id = t.link_id AND")
            .then(self.link_conditions(filter))
            .then(sql!("AND (? = '' OR replace(t.tag, ?, '') <> t.tag)", part, part));
        let key = match order {
            TagOrder::Name => "t.tag",
            TagOrder::Links => "links",
            TagOrder::Clicks => "clicks",
        };
        let select = sql!(
            "SELECT t.tag, count(*) AS links, CAST(coalesce(
                sum((SELECT c.clicks FROM link_counts c WHERE c.link_id = m.id)), 0
             ) AS BIGINT) AS clicks"
        );
        let order = sql!("GROUP BY t.tag ORDER BY").then(key).then(direction).then(", t.tag");
        let items = select.then(tagged.clone()).then(order).then(window).all(&self.reader).await?;
        let total = sql!("SELECT count(DISTINCT t.tag)").then(tagged);
        Ok(Numbered { items, total: total.scalar::<i64>(&self.reader).await? as usize })
    }

    /// Each of these links' IDs with each of its tags.
    pub async fn tags_of(&self, ids: &[i64]) -> Result<Vec<(i64, String)>> {
        let select = sql!("SELECT link_id, tag FROM link_tags WHERE link_id IN");
        select.list(ids.iter().copied()).all(&self.reader).await
    }
}
