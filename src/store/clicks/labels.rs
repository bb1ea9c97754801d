//! The texts that clicks refer to by number: user agents, referrers and destinations.

use foldhash::{HashMap, HashSet};

use crate::{
    Result,
    store::{
        Counter, Store,
        sql::{row, sql},
    },
};

/// How many labels one statement deletes, so that creates need not wait long.
const LABELS_PER_DELETE: usize = 4096;

impl Store {
    /// The label for each hash, adding those that are new. An entry is a hash, its text, and the day
    /// of its use, or `None` for a label that is kept for good.
    pub async fn intern_labels(
        &self,
        entries: &[(i64, &str, Option<i64>)],
    ) -> Result<HashMap<i64, i64>> {
        let mut tx = self.writer.begin().await?;
        let ids = Counter::Labels.ids(&mut tx, entries.len()).await?;
        let rows =
            entries.iter().zip(ids).map(|(&(hash, text, day), id)| row![id, hash, day, text]);
        let tail =
            "ON CONFLICT (hash) DO UPDATE SET last_day = excluded.last_day RETURNING hash, id";
        let rows: Vec<_> = rows.collect();
        let labels = tx.insert_returning("labels (id, hash, last_day, text)", rows, tail).await?;
        tx.commit().await?;
        Ok(labels.into_iter().collect())
    }

    /// The texts that labels stand for.
    pub async fn labels(&self, ids: HashSet<i64>) -> Result<HashMap<i64, String>> {
        let select = sql!("SELECT id, text FROM labels WHERE id IN");
        Ok(select.all_of(&Vec::from_iter(ids), &self.reader).await?.into_iter().collect())
    }

    pub async fn label_with_hash(&self, hash: i64) -> Result<Option<i64>> {
        Ok(sql!("SELECT id FROM labels WHERE hash = ?", hash).column(&self.reader).await?.pop())
    }

    /// Deletes the labels that were last used before `day`.
    pub(super) async fn drop_labels_before(&self, day: i64) -> Result<()> {
        let unused = "SELECT id FROM labels WHERE last_day < ? AND id > ? ORDER BY id LIMIT ?";
        let mut after = 0;
        while let ids =
            sql!(unused, day, after, LABELS_PER_DELETE).column::<i64>(&self.reader).await?
            && let Some(&last) = ids.last()
        {
            let delete = sql!("DELETE FROM labels WHERE last_day < ? AND id IN", day);
            delete.list(ids).run(&self.writer).await?;
            after = last;
        }
        Ok(())
    }
}
