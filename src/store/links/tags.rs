//! Counts the links and clicks under each tag.

use super::numbered::{Direction, Numbered, SUMS, Window};
use crate::{
    Result,
    model::link::query::LinkFilter,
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
    pub bots: i64,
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
        let tagged = sql!("FROM link_tags t LEFT JOIN link_counts c ON c.link_id = t.link_id")
            .then("CROSS JOIN url_mappings m WHERE m.id = t.link_id AND")
            .then(self.link_conditions(filter))
            .then(sql!("AND (? = '' OR replace(t.tag, ?, '') <> t.tag)", part, part));
        // By position, since `clicks` would also name a column of `link_counts`.
        let key = match order {
            TagOrder::Name => "t.tag",
            TagOrder::Links => "2",
            TagOrder::Clicks => "3",
        };
        let select = sql!("SELECT t.tag, count(*) AS links,").then(SUMS);
        let order = sql!("GROUP BY t.tag ORDER BY").then(key).then(direction).then(", t.tag");
        let items = select.then(tagged.clone()).then(order).then(window).all(&self.reader).await?;
        let total = sql!("SELECT count(DISTINCT t.tag)").then(tagged);
        Ok(Numbered { items, total: total.scalar::<i64>(&self.reader).await? as usize })
    }
}
