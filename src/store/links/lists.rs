//! Lists, searches and counts links.

use super::{filters::sets, fitting, numbered::SUMS, rows::links_by_id, sizes::SIZE};
use crate::{
    Result,
    model::{
        link::{
            Link, State,
            query::{Direction, LinkFilter, LinkOrder},
        },
        paging::{Cursor, MAX_PAGE},
    },
    store::{
        LinkSet, Store,
        sql::{Sql, sql},
    },
};

/// Unless a few of this many links along the sorted index fit a filter, a page would take most of
/// the index, and that is the slowest way through the table.
const SAMPLE: usize = 20_000;
const HITS: i64 = 3;

/// Up to this many links are quicker to reach through an index than by reading the whole table.
const SOME: usize = 500_000;

/// The most text that one step of a walk through all links reads.
const BYTES_PER_STEP: usize = 512 << 10;

/// Where a page of a list begins.
#[derive(Clone, Copy, Debug)]
pub enum Start {
    /// In a time that does not grow with the page's number. Only for the orders that have an index.
    After(Cursor),
    Skipping(usize),
}

impl Store {
    /// The places of up to `limit` links in a list.
    pub async fn list_links(
        &self,
        filter: &LinkFilter,
        order: (LinkOrder, Direction),
        mut start: Start,
        limit: usize,
    ) -> Result<Vec<Cursor>> {
        let Some((state, blocklist)) = filter.state.as_ref().filter(|(_, it)| !it.is_empty())
        else {
            return self.places(filter, order, start, limit).await;
        };
        // SQL cannot tell exactly which links are blocked, so those that it offers are read and sifted.
        let (mut kept, mut step) = (Vec::new(), limit);
        loop {
            let places = self.places(filter, order, start, step).await?;
            let ids: Vec<_> = places.iter().map(|place| place.id).collect();
            let sizes = self.link_sizes(&ids).await?;
            let mut done = 0;
            while done < ids.len() && kept.len() < limit {
                let part = done..done + fitting(sizes[done..].iter().copied(), BYTES_PER_STEP);
                let mut links = self.links_to_visit(&ids[part.clone()]).await?;
                links.retain(|link| link.is_stopped_by(blocklist) == (*state == State::Blocked));
                done = part.end;
                kept.extend(
                    places[part].iter().filter(|it| links.iter().any(|link| link.id == it.id)),
                );
            }
            if kept.len() >= limit || places.len() < step {
                kept.truncate(limit);
                return Ok(kept);
            }
            (start, step) = (Start::After(places[step - 1]), MAX_PAGE);
        }
    }

    async fn places(
        &self,
        filter: &LinkFilter,
        (order, direction): (LinkOrder, Direction),
        start: Start,
        limit: usize,
    ) -> Result<Vec<Cursor>> {
        let (key, has_index) = match order {
            LinkOrder::Created => ("m.created_at", true),
            LinkOrder::Clicks => ("m.popularity", true),
            LinkOrder::ClicksWithBots => {
                ("coalesce((SELECT clicks + bots FROM link_counts WHERE link_id = m.id), 0)", false)
            }
            LinkOrder::Target => ("m.url", false),
            LinkOrder::Code => ("m.code", false),
            // The engines put nulls at opposite ends.
            LinkOrder::Title => ("coalesce(m.title_folded, '')", false),
            LinkOrder::Random => ("random()", false),
        };
        let in_order = |along_index: bool, limit: usize| {
            // A `+` keeps a column's index from being used.
            let key = sql!(if has_index && !along_index { "+" } else { "" }).then(key);
            let (rest, skip) = match start {
                Start::After(Cursor { key: after, id }) => {
                    let beyond = if direction == Direction::Ascending { ">" } else { "<" };
                    (
                        sql!("AND (")
                            .then(key.clone())
                            .then(", m.id)")
                            .then(beyond)
                            .then(sql!("(?, ?)", after, id)),
                        0,
                    )
                }
                Start::Skipping(count) => (Sql::default(), count),
            };
            let sorted =
                rest.then("ORDER BY").then(key).then(direction).then(", m.id").then(direction);
            sorted.then(sql!("LIMIT ? OFFSET ?", limit, skip))
        };

        let mut way_in = match has_index {
            true => self.narrow(filter).await?,
            false => self.way_to_all(filter).await?,
        };
        let mut along_index = has_index && way_in.is_none();
        if along_index && !filter.is_everything() {
            let hits = sql!("SELECT count(*) FROM (SELECT 1 FROM (SELECT m.* FROM url_mappings m WHERE m.url IS NOT NULL")
                .then(in_order(true, SAMPLE))
                .then(") m WHERE")
                .then(self.link_conditions(filter))
                .then(sql!("LIMIT ?) hits", HITS));
            if hits.scalar::<i64>(&self.reader).await? < HITS {
                way_in = match self.set_by_words(filter).await? {
                    None => self.set_below(SOME, filter).await?,
                    by_words => by_words,
                };
                // So large a set fills a page somewhere, and the order by date is about the table's own.
                let has_large_set = filter.words.is_empty() && sets(filter).next().is_some();
                along_index =
                    way_in.is_none() && has_large_set && matches!(order, LinkOrder::Created);
            }
        }
        let select = sql!("SELECT").then(if has_index { key } else { "m.id" }).then(", m.id");
        let select = select.then(self.among(way_in, filter)).then(in_order(along_index, limit));
        let keys: Vec<(i64, i64)> = select.all(&self.reader).await?;
        Ok(keys.into_iter().map(|(key, id)| Cursor { key, id }).collect())
    }

    /// [`Store::narrow`], for a query that would otherwise read the whole table.
    async fn way_to_all(&self, filter: &LinkFilter) -> Result<Option<Sql>> {
        match self.narrow(filter).await? {
            None => self.set_by_words(filter).await,
            few => Ok(few),
        }
    }

    /// One step of a walk through the links in `filter`: the next ones by ID. It is empty at the end.
    pub async fn links_after(&self, filter: &LinkFilter, mut id: i64) -> Result<Vec<Link>> {
        loop {
            let next = sql!("SELECT m.id,").then(SIZE).then(self.among(None, filter));
            let next = next.then(sql!("AND m.id > ? ORDER BY m.id LIMIT ?", id, MAX_PAGE));
            let (mut ids, sizes): (Vec<i64>, Vec<i64>) =
                next.all::<(i64, i64)>(&self.reader).await?.into_iter().unzip();
            ids.truncate(fitting(sizes, BYTES_PER_STEP));
            let links = links_by_id(&self.reader, &ids).await?;
            match ids.last() {
                // They have all been deleted just now.
                Some(&last) if links.is_empty() => id = last,
                _ => return Ok(links),
            }
        }
    }

    pub async fn count_links(&self, filter: &LinkFilter) -> Result<usize> {
        let count = if filter.is_everything() {
            // Without a condition, counting need not look at each row.
            sql!(
                "SELECT (SELECT count(*) FROM url_mappings) - count(*) FROM url_mappings WHERE url IS NULL"
            )
        } else {
            sql!("SELECT count(*)").then(self.among(self.way_to_all(filter).await?, filter))
        };
        Ok(count.scalar::<i64>(&self.reader).await? as usize)
    }

    /// The clicks of people, and of bots, on these links.
    pub async fn sum_clicks(&self, filter: &LinkFilter) -> Result<(i64, i64)> {
        let of_links = self.of_links(&LinkSet::Matching(filter.clone().into())).await?;
        let sums = sql!("SELECT").then(SUMS).then("FROM link_counts c WHERE").then(of_links);
        Ok(sums.optional(&self.reader).await?.unwrap_or_default())
    }
}
