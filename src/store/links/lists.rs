//! Lists and searches links, a page at a time, in a time that does not grow with the page number.

use foldhash::HashMap;

use crate::{
    Result,
    model::{
        account::Reach,
        link::{
            Link,
            query::{LinkFilter, Sort},
        },
        paging::{Cursor, Paged},
    },
    store::{
        Store,
        sql::{Sql, sql},
    },
};

/// The most that the targets and rules on one page may hold. Rendering takes several times as much.
pub(super) const MAX_PAGE_BYTES: usize = 8 << 20;

/// This many links are not measured, since even the largest would not take much more.
const ALWAYS_FITTING: usize = 50;

/// Unless a few of this many links along the sorted index fit a filter, a page would take most of
/// the index, and that is the slowest way through the table.
const SAMPLE: usize = 20_000;
const HITS: i64 = 3;

/// Up to this many links are quicker to reach through an index than by reading the whole table.
const SOME: usize = 500_000;

/// The tags of up to this many links are read link by link.
const LINKS_READ_FOR_TAGS: usize = 50_000;

impl Store {
    pub async fn list_links(
        &self,
        filter: &LinkFilter,
        sort: Sort,
        after: Option<Cursor>,
        limit: usize,
    ) -> Result<Paged<Link>> {
        let column = if sort == Sort::Clicks { "m.popularity" } else { "m.created_at" };
        let (beyond, direction) = if sort == Sort::Oldest { (">", "ASC") } else { ("<", "DESC") };
        let in_order = |from: Sql, plus, count: usize| {
            let key = || sql!(plus).then(column);
            let rest = after.map(|after| {
                let position = sql!("AND (").then(key()).then(", m.id)");
                position.then(beyond).then(sql!("(?, ?)", after.key, after.id))
            });
            let order = sql!("ORDER BY").then(key()).then(direction).then(", m.id").then(direction);
            from.then(rest.unwrap_or_default()).then(order).then(sql!("LIMIT ?", count))
        };

        let (mut from, mut plus) = self.filtered(filter).await?;
        if plus.is_empty() && !filter.is_everything() {
            let sample = in_order(sql!("FROM url_mappings m WHERE m.url IS NOT NULL"), "", SAMPLE);
            let hits = sql!("SELECT count(*) FROM (SELECT 1 FROM (SELECT *")
                .then(sample)
                .then(") m WHERE")
                .then(self.link_conditions(filter))
                .then(sql!("LIMIT ?) hits", HITS));
            if hits.scalar::<i64>(&self.reader).await? < HITS {
                (from, plus) = (self.among(self.set_below(SOME, filter).await?, filter), "+");
            }
        }
        let select =
            sql!("SELECT").then(column).then(", m.id").then(in_order(from, plus, limit + 1));
        let keys: Vec<(i64, i64)> = select.all(&self.reader).await?;

        let ids: Vec<_> = keys.iter().map(|key| key.1).collect();
        let page = Paged::from_rows(
            keys.iter().map(|&(key, id)| (Cursor { key, id }, id)).collect(),
            self.fitting(&ids[..limit.min(ids.len())]).await?,
        );
        Ok(Paged { items: self.links_in_order(&page.items).await?, next: page.next })
    }

    /// How many of these links, from the first on, fit in [`MAX_PAGE_BYTES`].
    pub(super) async fn fitting(&self, ids: &[i64]) -> Result<usize> {
        if ids.len() <= ALWAYS_FITTING {
            return Ok(ids.len());
        }
        let sizes = "SELECT id, CAST(coalesce(octet_length(url) + coalesce(octet_length(routing), 0), 0) AS BIGINT)
                     FROM url_mappings WHERE id IN";
        let sizes: HashMap<i64, i64> =
            sql!(sizes).all_of(ids, &self.reader).await?.into_iter().collect();
        let totals = ids.iter().scan(0, |total, id| {
            *total += sizes.get(id).map_or(0, |&size| size as usize);
            Some(*total)
        });
        Ok(totals.take_while(|&total| total <= MAX_PAGE_BYTES).count().max(1))
    }

    /// The links with these IDs, in that order, leaving out any that were deleted.
    pub async fn links_in_order(&self, ids: &[i64]) -> Result<Vec<Link>> {
        let links = self.links_by_id(ids).await?;
        let mut links: HashMap<_, _> = links.into_iter().map(|link| (link.id, link)).collect();
        Ok(ids.iter().filter_map(|id| links.remove(id)).collect())
    }

    /// The tags on links within `reach`, in alphabetical order.
    pub async fn tags(&self, reach: Reach, limit: usize) -> Result<Vec<String>> {
        let filter = LinkFilter::all(reach);
        if let Some(own) = self.set_below(LINKS_READ_FOR_TAGS, &filter).await? {
            let select = sql!("SELECT DISTINCT tag FROM link_tags WHERE link_id IN (").then(own);
            return select.then(sql!(") ORDER BY tag LIMIT ?", limit)).column(&self.reader).await;
        }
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
        .then(self.link_conditions(&filter))
        .then(sql!("LIMIT 1) IS NOT NULL LIMIT ?", limit))
        .column(&self.reader)
        .await
    }
}
