//! Puts clicks aside on the local disk when the database is down at shutdown, and stores them at the
//! next start. A file holds whole batches, so it has no address in it, and each is stored only once.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use tokio::task::spawn_blocking;

use super::{append::days_of, state::TakenVisits};
use crate::{
    Error, Result,
    clicks::{
        blocks::{decode, encode},
        service::Clicks,
    },
    store::{ClickBatch, Totals},
};

impl Clicks {
    /// How many clicks are not known to be stored.
    pub async fn unstored(&self) -> usize {
        let taken: usize = self.writer.lock().await.taken.iter().map(|it| it.visits.count()).sum();
        taken + self.buffer.lock().count()
    }

    /// Writes what is not stored to a new file, and returns its path. Nothing may be recorded after it.
    pub async fn put_aside(self: &Arc<Self>) -> Result<PathBuf> {
        let mut writer = self.writer.lock().await;
        self.take_buffer(&mut writer);
        let name = format!("{}{:016x}.spool", self.spool_prefix(), writer.last_id.writer);
        let (this, waiting, path) = (self.clone(), writer.taken.clone(), self.spool_dir.join(name));
        let write = move || {
            this.write_spool(&path, &waiting).map_err(|it| unusable(&path, it)).map(|()| path)
        };
        let path = spawn_blocking(write).await??;
        writer.taken.clear();
        Ok(path)
    }

    /// The file appears whole or not at all, and only its owner can read it.
    fn write_spool(&self, path: &Path, waiting: &[TakenVisits]) -> io::Result<()> {
        let mut file = BufWriter::new(tempfile::NamedTempFile::new_in(&self.spool_dir)?);
        let mut salts = self.salts.lock().clone();
        for taken in waiting {
            // Without the day's salt, these visitors count as new ones.
            for day in days_of(&taken.visits) {
                salts.entry(day).or_insert_with(rand::random);
            }
            for batch in self.batches(taken, &salts) {
                let bytes = encode(&batch);
                file.write_all(&(bytes.len() as u64).to_le_bytes())?;
                file.write_all(&bytes)?;
            }
        }
        let file = file.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        #[cfg(unix)]
        File::open(&self.spool_dir)?.sync_all()?;
        Ok(())
    }

    /// Stores the clicks that were put aside for this database, and deletes their files. One that
    /// cannot be read stays, and holds up no other.
    pub async fn store_put_aside(&self) -> Result<()> {
        let prefix = self.spool_prefix();
        let files = fs::read_dir(&self.spool_dir).into_iter().flatten().flatten();
        let own = files.filter(|file| file.file_name().to_string_lossy().starts_with(&prefix));
        let mut outcome = Ok(());
        for path in Vec::from_iter(own.map(|file| file.path())) {
            outcome = outcome.and(self.store_spool(&path).await);
        }
        outcome
    }

    async fn store_spool(&self, path: &Path) -> Result<()> {
        let mut file = BufReader::new(File::open(path).map_err(|cause| unusable(path, cause))?);
        let mut clicks = 0;
        while let Some(bytes) = next_batch(&mut file).map_err(|cause| unusable(path, cause))? {
            let batch: ClickBatch = decode(&bytes).map_err(|cause| unusable(path, cause))?;
            clicks += batch.size;
            self.store_batch(batch, Totals::AtOnce).await?;
        }
        tracing::info!(clicks, file = %path.display(), "stored the clicks that were put aside");
        fs::remove_file(path).map_err(|cause| unusable(path, cause))
    }

    fn spool_prefix(&self) -> String {
        format!("snowlink-clicks-{}-", self.database_id)
    }
}

fn next_batch(file: &mut BufReader<File>) -> io::Result<Option<Vec<u8>>> {
    if file.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    file.read_exact(&mut length)?;
    file.take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::operator(format!("cannot use {}: {cause}", path.display())).at("SNOWLINK_SPOOL_DIR")
}
