//! Keeps each link's total of clicks, and the copy of it that lists sort by.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    store::{
        Counter, Store,
        engine::Tx,
        sql::{numbers_in, row, sql},
    },
};

/// So many links that get the same amount are worth a statement of their own.
const MANY_ALIKE: usize = 512;

/// What a batch adds to a row of `link_counts`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct LinkTotal {
    pub link_id: i64,
    /// People, including the undetailed.
    pub clicks: i64,
    pub bots: i64,
    pub undetailed: i64,
}

impl Store {
    /// The domains and codes of the links with the most clicks. They are read in the order in which they
    /// are stored, so that a system with a cold file cache reads ahead, and brings their neighbours too.
    pub async fn busiest_links(&self, count: usize) -> Result<Vec<(String, String)>> {
        let busiest = "SELECT string_agg(CAST(link_id AS TEXT), ' ')
            FROM (SELECT link_id FROM link_counts WHERE clicks > 0 ORDER BY clicks DESC LIMIT ?) busiest";
        let text: Option<String> = sql!(busiest, count).scalar(&self.reader).await?;
        let mut ids = Vec::from_iter(numbers_in(text.as_deref()));
        ids.sort_unstable();
        let select = sql!("SELECT domain, code FROM url_mappings WHERE url IS NOT NULL AND id IN");
        select.all_of(&ids, &self.reader).await
    }

    /// Brings the key that lists sort by up to date for these links.
    pub(crate) async fn refresh_popularity(&self, ids: &[i64]) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        // Keeps two nodes from locking the same rows in different orders.
        Counter::Changes.lock(&mut tx).await?;
        update_popularity(&mut tx, ids).await?;
        tx.commit().await
    }
}

pub(super) async fn add_totals(tx: &mut Tx, totals: &[LinkTotal]) -> Result<()> {
    if totals.is_empty() {
        return Ok(());
    }
    let totals = add_to_alike(tx, totals).await?;
    let add = "ON CONFLICT (link_id) DO UPDATE SET clicks = c.clicks + excluded.clicks,
        bots = c.bots + excluded.bots, undetailed = c.undetailed + excluded.undetailed";
    let rows = totals.iter().map(|it| row![it.link_id, it.clicks, it.bots, it.undetailed, true]);
    let into = "link_counts AS c (link_id, clicks, bots, undetailed, is_new)";
    tx.insert(into, Vec::from_iter(rows), add).await?;
    erase_for_deleted_links(tx).await
}

/// PostgreSQL adds one amount to many rows in half the time of an upsert, and in a busy second most
/// links get the same few clicks. Returns the totals that are still to be added, in their order. Those of
/// deleted links without a row are among them.
async fn add_to_alike<'a>(tx: &mut Tx, totals: &'a [LinkTotal]) -> Result<Vec<&'a LinkTotal>> {
    let (mut by_amount, mut done) = (HashMap::<_, Vec<i64>>::default(), HashSet::default());
    if matches!(tx, Tx::Postgres(_)) {
        for total in totals.iter().filter(|it| it.undetailed == 0) {
            by_amount.entry((total.clicks, total.bots)).or_default().push(total.link_id);
        }
    }
    for ((clicks, bots), links) in by_amount.into_iter().filter(|it| it.1.len() >= MANY_ALIKE) {
        let add = "WITH known AS (UPDATE link_counts SET clicks = clicks + $2, bots = bots + $3
                WHERE link_id = ANY($1) RETURNING link_id),
            fresh AS (INSERT INTO link_counts (link_id, clicks, bots) SELECT id, $2, $3 FROM url_mappings
                WHERE url IS NOT NULL AND id = ANY(ARRAY(SELECT unnest($1) EXCEPT TABLE known))
                ON CONFLICT DO NOTHING RETURNING link_id)
            SELECT ARRAY(TABLE known UNION ALL TABLE fresh)";
        done.extend(tx.along_index(add, &links, [clicks, bots]).await?);
    }
    Ok(totals.iter().filter(|total| !done.contains(&total.link_id)).collect())
}

/// A node that was cut off may bring clicks of a link that has been deleted and erased meanwhile. Such
/// a link has no totals any more, so only links whose totals are new need to be looked up.
pub(super) async fn erase_for_deleted_links(tx: &mut Tx) -> Result<()> {
    let erase_deleted = "INSERT INTO click_erasures (link_id) SELECT link_id FROM link_counts c
        WHERE is_new AND (SELECT url FROM url_mappings m WHERE m.id = c.link_id) IS NULL
        ON CONFLICT (link_id) DO UPDATE SET deleted = TRUE";
    sql!(erase_deleted).run(&mut *tx).await?;
    sql!("UPDATE link_counts SET is_new = FALSE WHERE is_new").run(tx).await.map(drop)
}

pub(super) async fn update_popularity(tx: &mut Tx, ids: &[i64]) -> Result<()> {
    let update = "UPDATE url_mappings
        SET popularity = coalesce((SELECT clicks FROM link_counts WHERE link_id = url_mappings.id), 0)
        WHERE id IN";
    sql!(update).list(ids.iter().copied()).run(tx).await.map(drop)
}
