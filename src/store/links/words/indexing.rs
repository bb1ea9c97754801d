//! Keeps the index of words up, a section at a time. Until then, a search reads the links that it lacks.

use super::{INDEXED_SO_FAR, LINKS_PER_SECTION, Mark, ROWS_PER_SECTION, RUNS_PER_SECTION, marks};
use crate::{
    Result,
    store::{
        Store,
        sql::{row, sql},
    },
};

/// Every search reads the changed links, so with more than this a section is indexed again.
const MAX_CHANGES: usize = 4096;

/// With the longest targets, these take 8 MB.
const LINKS_PER_READ: usize = 256;

#[derive(Clone, Copy, sqlx::FromRow)]
struct Section {
    number: i64,
    after_id: i64,
    last_id: i64,
    version: i64,
}

/// What is stored of a section's links.
struct Filters {
    /// The first and the last ID of each run.
    runs: Vec<(i64, i64)>,
    rows: Vec<[u8; RUNS_PER_SECTION]>,
}

impl Store {
    /// Indexes a section, if one is due, and says whether one was. Any number of nodes may do so at once.
    pub async fn index_words(&self) -> Result<bool> {
        let section = match self.new_section().await? {
            Some(section) => Some(section),
            None => self.most_changed_section().await?,
        };
        let Some(section) = section else { return Ok(false) };
        // Read before the links, so that these changes are all in what is read.
        let changes = "SELECT number FROM word_changes WHERE link_id > ? AND link_id <= ? LIMIT ?";
        let changes = sql!(changes, section.after_id, section.last_id, LINKS_PER_SECTION);
        let changes = changes.column(&self.reader).await?;
        let filters = self.filters_of(section).await?;
        self.store_filters(section, filters, changes).await.map(|()| true)
    }

    /// The next section, once there are enough links. From then on, changes to them are noted.
    async fn new_section(&self) -> Result<Option<Section>> {
        let (number, after_id) =
            sql!(INDEXED_SO_FAR).optional(&self.reader).await?.unwrap_or((0, i64::MIN));
        let last = "SELECT id FROM url_mappings WHERE id > ? ORDER BY id LIMIT 1 OFFSET ?";
        let last: Option<(i64,)> =
            sql!(last, after_id, LINKS_PER_SECTION - 1).optional(&self.reader).await?;
        let Some((last_id,)) = last else { return Ok(None) };
        let advance = "UPDATE word_horizon SET last_id = ? WHERE last_id IS NULL OR last_id < ?";
        sql!(advance, last_id, last_id).run(&self.writer).await?;
        Ok(Some(Section { number, after_id, last_id, version: 0 }))
    }

    async fn most_changed_section(&self) -> Result<Option<Section>> {
        let select = "SELECT number, after_id, last_id, version FROM word_sections s
            WHERE (SELECT count(*) FROM word_changes
                   WHERE link_id <= (SELECT max(last_id) FROM word_sections)) > ?
            ORDER BY (SELECT count(*) FROM word_changes
                      WHERE link_id > s.after_id AND link_id <= s.last_id) DESC LIMIT 1";
        sql!(select, MAX_CHANGES).optional(&self.reader).await
    }

    async fn filters_of(&self, Section { mut after_id, last_id, .. }: Section) -> Result<Filters> {
        let rest =
            |after_id: i64| sql!("FROM url_mappings WHERE id > ? AND id <= ?", after_id, last_id);
        let count: i64 = sql!("SELECT count(*)").then(rest(after_id)).scalar(&self.reader).await?;
        let links_per_run = (count as usize).div_ceil(RUNS_PER_SECTION).max(1);
        let mut filters =
            Filters { runs: Vec::new(), rows: vec![[0; RUNS_PER_SECTION]; ROWS_PER_SECTION] };
        let mut done = 0;
        loop {
            let select = "SELECT id, coalesce(url || ' ' || coalesce(folded, code) || ' ' || domain
                || coalesce(' ' || title_folded, ''), '')";
            let next = sql!(select).then(rest(after_id)).then("ORDER BY id");
            let links: Vec<(i64, String)> =
                next.then(sql!("LIMIT ?", LINKS_PER_READ)).all(&self.reader).await?;
            for (id, text) in &links {
                // Links may have been added since they were counted.
                filters.add((done / links_per_run).min(RUNS_PER_SECTION - 1), *id, text);
                (done, after_id) = (done + 1, *id);
            }
            if links.len() < LINKS_PER_READ {
                return Ok(filters);
            }
        }
    }

    /// Does nothing if another node has indexed the section meanwhile.
    async fn store_filters(
        &self,
        Section { number, after_id, last_id, version }: Section,
        Filters { runs, rows }: Filters,
        changes: Vec<i64>,
    ) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let claim = "INSERT INTO word_sections AS s (number, after_id, last_id, version)
            VALUES (?, ?, ?, ?) ON CONFLICT (number)
            DO UPDATE SET version = excluded.version WHERE s.version < excluded.version";
        if sql!(claim, number, after_id, last_id, version + 1).run(&mut tx).await? == 0 {
            return Ok(());
        }
        let numbers = |size: usize| number * size as i64..(number + 1) * size as i64;
        for (table, size) in [("word_runs", RUNS_PER_SECTION), ("word_marks", ROWS_PER_SECTION)] {
            let own =
                sql!("WHERE number >= ? AND number < ?", numbers(size).start, numbers(size).end);
            sql!("DELETE FROM").then(table).then(own).run(&mut tx).await?;
        }
        let runs = numbers(RUNS_PER_SECTION).zip(runs).map(|(at, ids)| row![at, ids.0, ids.1]);
        tx.insert("word_runs (number, first_id, last_id)", Vec::from_iter(runs), "").await?;
        let rows = numbers(ROWS_PER_SECTION).zip(rows).map(|(at, bytes)| row![at, &bytes[..]]);
        tx.insert("word_marks (number, runs)", Vec::from_iter(rows), "").await?;
        sql!("DELETE FROM word_changes WHERE number IN").list(changes).run(&mut tx).await?;
        tx.commit().await
    }
}

impl Filters {
    /// Links are added in the order of their IDs.
    fn add(&mut self, run: usize, id: i64, text: &str) {
        match self.runs.get_mut(run) {
            Some((_, last_id)) => *last_id = id,
            None => self.runs.push((id, id)),
        }
        for Mark { row, bits } in marks(text) {
            self.rows[row][run] |= bits;
        }
    }
}
