//! Finds the links that a search for rare words could mean, without reading the others.

use super::{INDEXED_SO_FAR, Mark, ROWS_PER_SECTION, RUNS_PER_SECTION, marks};
use crate::{
    Result,
    model::link::query::LinkFilter,
    store::{
        Store,
        engine::Tx,
        links::search::Spellings,
        sql::{Sql, numbers_in, sql},
    },
};

/// The most IDs that are gathered. A search that has more reads the table instead.
const MAX_LINKS: usize = 16_000;

/// Each mark takes a query, so a long word is looked up by this many of them.
const MARKS_PER_WORD: usize = 24;

/// So few runs are quicker to read than to sift further.
const FEW_RUNS: usize = 16;

const RUNS_PER_READ: usize = 256;

impl Store {
    /// A query for the IDs of the links in `filter` and a few more, if it has words that few links hold.
    pub(in crate::store) async fn set_by_words(&self, filter: &LinkFilter) -> Result<Option<Sql>> {
        if filter.words.is_empty() {
            return Ok(None);
        }
        let tx = &mut self.reader.snapshot().await?;
        let Some((sections, last_id)) =
            sql!(INDEXED_SO_FAR).optional::<(i64, i64)>(&mut *tx).await?
        else {
            return Ok(None);
        };
        let all = sections as usize * RUNS_PER_SECTION;
        let mut runs = Vec::from_iter(0..all);
        for word in &filter.words {
            runs = runs_with_word(tx, &runs, word).await?;
        }
        if runs.len() > all / 2 {
            return Ok(None);
        }

        // A link has all the words in a run's text, or it is one of these.
        let newer = sql!("SELECT m.id").then(self.among(None, filter));
        let others =
            [sql!("SELECT link_id FROM word_changes"), newer.then(sql!("AND m.id > ?", last_id))];
        let apart = filter.words.iter().flat_map(|word| self.with_word_apart(word));
        let mut ids = Vec::<i64>::new();
        for select in apart.chain(others) {
            ids.extend(select.then(sql!("LIMIT ?", MAX_LINKS)).column::<i64>(&mut *tx).await?);
            if ids.len() >= MAX_LINKS {
                return Ok(None);
            }
        }
        for runs in runs.chunks(RUNS_PER_READ) {
            ids.extend(self.found_in_runs(tx, runs, filter).await?);
            if ids.len() >= MAX_LINKS {
                return Ok(None);
            }
        }
        Ok(Some(sql!("SELECT id FROM url_mappings WHERE id IN").list(ids)))
    }

    /// It is not a join, for which either planner might read the whole table.
    async fn found_in_runs(
        &self,
        tx: &mut Tx,
        runs: &[usize],
        filter: &LinkFilter,
    ) -> Result<Vec<i64>> {
        let select = sql!("SELECT (SELECT string_agg(CAST(m.id AS TEXT), ' ')")
            .then(self.among(None, filter))
            .then("AND m.id BETWEEN r.first_id AND r.last_id) FROM word_runs r WHERE r.number IN");
        let found: Vec<Option<String>> = select.list(runs.iter().copied()).column(tx).await?;
        Ok(found.iter().flat_map(|ids| numbers_in(ids.as_deref())).collect())
    }
}

/// Those of `runs`, which are in order, that may hold the word in one of its spellings.
async fn runs_with_word(tx: &mut Tx, runs: &[usize], word: &str) -> Result<Vec<usize>> {
    let Spellings { in_target, in_code, in_text } = Spellings::of(word);
    let mut spellings = Vec::from([in_target, in_code, in_text].map(|it| it.to_ascii_lowercase()));
    spellings.dedup();
    let mut found = Vec::new();
    for spelling in spellings {
        let (mut runs, step) = (runs.to_vec(), spelling.len().div_ceil(MARKS_PER_WORD).max(1));
        for mark in marks(&spelling).step_by(step) {
            if runs.len() > FEW_RUNS {
                keep_marked(tx, &mut runs, mark).await?;
            }
        }
        found.extend(runs);
    }
    found.sort();
    found.dedup();
    Ok(found)
}

async fn keep_marked(tx: &mut Tx, runs: &mut Vec<usize>, Mark { row, bits }: Mark) -> Result<()> {
    let section = |run: &usize| run / RUNS_PER_SECTION;
    let by_section = || runs.chunk_by(move |a, b| section(a) == section(b));
    let numbers = by_section().map(|runs| section(&runs[0]) * ROWS_PER_SECTION + row);
    let select = sql!("SELECT runs FROM word_marks WHERE number IN").list(numbers);
    let rows: Vec<Vec<u8>> = select.then("ORDER BY number").column(tx).await?;
    let mut kept = Vec::new();
    for (runs, bytes) in by_section().zip(rows) {
        kept.extend(runs.iter().filter(|&run| bytes[run % RUNS_PER_SECTION] & bits == bits));
    }
    *runs = kept;
    Ok(())
}
