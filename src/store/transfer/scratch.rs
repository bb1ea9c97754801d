//! A map of numbers in a temporary file, for what an import must remember of any number of rows.

use foldhash::HashMap;
use sqlx::{
    ConnectOptions,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions},
};

use crate::{
    Result,
    store::{
        engine::Pool,
        sql::{row, sql},
    },
};

/// New entries wait in memory until there are this many. Their keys lie all over the file, so each
/// write passes through all of it.
const ENTRIES_PER_WRITE: usize = 200_000;

/// Of the Bloom filter, which spares most new keys a read. With eight million entries, one in twenty
/// is read in vain.
const FILTER_BITS: usize = 64 << 20;

/// The keys must be hashes. The file has no name, and vanishes when this is dropped or the process ends.
pub struct Scratch {
    file: Pool,
    unwritten: HashMap<i64, i64>,
    /// Has the [`filter_bits`] of every key in the file. Empty until the first write.
    filter: Vec<u8>,
}

/// Two places in the filter, each a byte's position and a mask.
fn filter_bits(key: i64) -> [(usize, u8); 2] {
    [key, key >> 32].map(|half| half as usize % FILTER_BITS).map(|bit| (bit / 8, 1 << (bit % 8)))
}

impl Scratch {
    pub async fn new() -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename("")
            .create_if_missing(true)
            .disable_statement_logging();
        let options = options
            .pragma("journal_mode", "OFF")
            .pragma("temp_store", "FILE")
            .pragma("cache_size", "-1000");
        // The file lives only as long as its one connection.
        let pool =
            SqlitePoolOptions::new().max_connections(1).idle_timeout(None).max_lifetime(None);
        let pool = Pool::Sqlite(pool.test_before_acquire(false).connect_lazy_with(options));
        sql!("CREATE TABLE map (key INTEGER PRIMARY KEY, value INTEGER NOT NULL)")
            .run(&pool)
            .await?;
        Ok(Self { file: pool, unwritten: HashMap::default(), filter: Vec::new() })
    }

    /// The entries that these keys have.
    pub async fn get(&self, mut keys: Vec<i64>) -> Result<HashMap<i64, i64>> {
        let unwritten = keys.iter().filter_map(|key| Some((*key, *self.unwritten.get(key)?)));
        let mut found: HashMap<_, _> = unwritten.collect();
        let is_set = |(byte, mask)| self.filter.get(byte).is_some_and(|it: &u8| it & mask != 0);
        keys.retain(|&key| !found.contains_key(&key) && filter_bits(key).into_iter().all(is_set));
        keys.sort_unstable();
        let select = sql!("SELECT key, value FROM map WHERE key IN");
        found.extend(select.all_of::<(i64, i64)>(&keys, &self.file).await?);
        Ok(found)
    }

    /// Adds entries, or gives them new values.
    pub async fn add(&mut self, entries: HashMap<i64, i64>) -> Result<()> {
        self.unwritten.extend(entries);
        if self.unwritten.len() < ENTRIES_PER_WRITE {
            return Ok(());
        }
        let mut entries = Vec::from_iter(std::mem::take(&mut self.unwritten));
        entries.sort_unstable();
        self.filter.resize(FILTER_BITS / 8, 0);
        for (byte, mask) in entries.iter().flat_map(|entry| filter_bits(entry.0)) {
            self.filter[byte] |= mask;
        }
        let replace = "ON CONFLICT (key) DO UPDATE SET value = excluded.value";
        let mut tx = self.file.begin().await?;
        for entries in entries.chunks(8192) {
            let rows = Vec::from_iter(entries.iter().map(|&(key, value)| row![key, value]));
            tx.insert("map (key, value)", rows, replace).await?;
        }
        tx.commit().await
    }
}

#[cfg(test)]
mod tests {
    use super::{ENTRIES_PER_WRITE, Scratch};

    #[tokio::test]
    async fn an_entry_is_found_in_the_file_and_before_it_is_written() -> crate::Result<()> {
        let key = |number: i64| number.wrapping_mul(0x9e37_79b9_7f4a_7c15_u64.cast_signed());
        let (mut scratch, many) = (Scratch::new().await?, ENTRIES_PER_WRITE as i64);
        for numbers in [0..many, many..many + 1] {
            scratch.add(numbers.map(|number| (key(number), number)).collect()).await?;
        }
        assert_eq!(scratch.unwritten.len(), 1);
        let found = scratch.get([1, 77, many, many + 1].map(key).into()).await?;
        assert_eq!(found, [1, 77, many].into_iter().map(|number| (key(number), number)).collect());
        // A new value holds, both before and after the next write.
        for count in [1, many] {
            scratch.add((0..count).map(|number| (key(number), -count)).collect()).await?;
            assert_eq!(scratch.get(vec![key(0)]).await?[&key(0)], -count);
        }
        Ok(())
    }
}
