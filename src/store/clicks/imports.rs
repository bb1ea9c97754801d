//! Stores imported clicks and totals. A link's `undetailed` and `imported` together are what it has
//! brought along, so a click that arrives singly moves from the first to the second.

use std::ops::RangeInclusive;

use super::{
    appends::ClickBatch,
    blocks::insert_blocks,
    totals::{erase_for_deleted_links, update_popularity},
};
use crate::{
    Result,
    model::time::Time,
    store::{
        Change, Counter, Store,
        changes::publish,
        sql::{row, sql},
    },
};

/// A row of `imported_clicks`.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct ImportedKeys {
    /// Rows are numbered from one, without gaps.
    pub id: i64,
    pub first_at: Time,
    pub last_at: Time,
    /// Eight bytes for each click.
    pub keys: Vec<u8>,
}

impl Store {
    pub(crate) async fn latest_imported_keys(&self) -> Result<i64> {
        sql!("SELECT coalesce(max(id), 0) FROM imported_clicks").scalar(&self.reader).await
    }

    /// The first few rows with these IDs that may have keys of these times.
    pub(crate) async fn imported_keys(
        &self,
        times: RangeInclusive<Time>,
        ids: RangeInclusive<i64>,
    ) -> Result<Vec<ImportedKeys>> {
        let select = "SELECT id, first_at, last_at, keys FROM imported_clicks
            WHERE id BETWEEN ? AND ? AND last_at >= ? AND first_at <= ? ORDER BY id LIMIT 4";
        sql!(select, *ids.start(), *ids.end(), *times.start(), *times.end()).all(&self.reader).await
    }

    /// Stores clicks with their keys. False, with nothing stored, if that row's number is taken.
    pub(crate) async fn add_imported_clicks(
        &self,
        batches: Vec<ClickBatch>,
        keys: ImportedKeys,
    ) -> Result<bool> {
        let mut tx = self.writer.begin().await?;
        let size = batches.iter().map(|batch| batch.size).sum();
        let mut first_id = Counter::Clicks.raise(&mut tx, size).await?.start;
        let claim = "INSERT INTO imported_clicks (id, first_at, last_at, keys) VALUES (?, ?, ?, ?)
            ON CONFLICT DO NOTHING";
        if sql!(claim, keys.id, keys.first_at, keys.last_at, keys.keys).run(&mut tx).await? == 0 {
            return Ok(false);
        }
        let into = "link_counts AS c (link_id, clicks, bots, imported, is_new)";
        let add = "ON CONFLICT (link_id) DO UPDATE SET
            clicks = c.clicks + excluded.clicks
                - CASE WHEN c.undetailed < excluded.imported THEN c.undetailed ELSE excluded.imported END,
            undetailed = CASE WHEN c.undetailed < excluded.imported THEN 0
                ELSE c.undetailed - excluded.imported END,
            bots = c.bots + excluded.bots, imported = c.imported + excluded.imported";
        for ClickBatch { size, mut blocks, totals, .. } in batches {
            blocks.iter_mut().for_each(|block| block.number_from(first_id));
            first_id += size as i64;
            let rows = totals
                .iter()
                .map(|it| row![it.link_id, it.clicks, it.bots, it.clicks + it.bots, true]);
            tx.insert(into, Vec::from_iter(rows), add).await?;
            insert_blocks(&mut tx, blocks).await?;
        }
        erase_for_deleted_links(&mut tx).await?;
        tx.commit().await.map(|()| true)
    }

    /// Brings links up to the totals that they have reached at their source, each given after the
    /// link's ID. A link with a click limit has used that many more.
    pub(crate) async fn raise_imported_totals(&self, totals: &[(i64, i64)]) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        Counter::Clicks.lock(&mut tx).await?;
        let ids = Vec::from_iter(totals.iter().map(|total| total.0));
        let select = "SELECT id, domain, code, max_clicks IS NOT NULL,
                coalesce((SELECT undetailed + imported FROM link_counts WHERE link_id = m.id), 0)
            FROM url_mappings m WHERE url IS NOT NULL AND id IN";
        let links: Vec<(i64, String, String, bool, i64)> =
            sql!(select).list(ids.clone()).all(&mut tx).await?;
        let totals: foldhash::HashMap<_, _> = totals.iter().copied().collect();
        let (mut rows, mut codes, mut with_aliases) = (Vec::new(), Vec::new(), Vec::new());
        for (id, domain, code, is_limited, brought) in links {
            let more = totals[&id] - brought;
            rows.extend((more > 0).then(|| row![id, more, more]));
            if more > 0 && is_limited {
                let spend = "UPDATE url_mappings SET used_clicks = used_clicks + ? WHERE id = ?";
                sql!(spend, more, id).run(&mut tx).await?;
                codes.push((domain, code));
                with_aliases.push(id);
            }
        }
        let add = "ON CONFLICT (link_id) DO UPDATE
            SET clicks = c.clicks + excluded.clicks, undetailed = c.undetailed + excluded.undetailed";
        tx.insert("link_counts AS c (link_id, clicks, undetailed)", rows, add).await?;
        update_popularity(&mut tx, &ids).await?;
        if !codes.is_empty() {
            publish(&mut tx, &Change::Links { codes, with_aliases }).await?;
        }
        tx.commit().await
    }
}
