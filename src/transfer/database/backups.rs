//! Writes backups, and keeps the folder of the daily ones.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use jiff::{civil::DateTime, tz::TimeZone};

use crate::{
    Error, Result,
    config::UpkeepSettings,
    model::time::{DAY, HOUR, Time},
    store::{Store, file},
};

/// Files with any other name are left alone. The time is in UTC.
const NAME: &str = "snowlink-%Y%m%d-%H%M%S.db";

/// Writes a verified copy of a SQLite database. The file appears whole or not at all.
pub async fn write_backup(database: &Path, path: &Path) -> Result<()> {
    let write = async {
        if path.symlink_metadata().is_ok() {
            return Err(std::io::Error::other("it exists, and is never overwritten"));
        }
        file::CheckedCopy::of(database, path).await?.keep().await
    };
    write
        .await
        .map_err(|cause| Error::operator(format!("cannot write {}: {cause}", path.display())))
}

pub struct Backups {
    database: PathBuf,
    folder: PathBuf,
    keep: usize,
}

impl Backups {
    /// `None` if the settings ask for none.
    pub fn new(store: &Store, settings: &UpkeepSettings) -> Result<Option<Self>> {
        let Some(folder) = settings.backup_folder.clone() else { return Ok(None) };
        let database = store.file().ok_or_else(|| {
            Error::operator("only SQLite is backed up; for PostgreSQL, use pg_dump")
                .at("SNOWLINK_BACKUP_FOLDER")
        })?;
        Ok(Some(Self { database, folder, keep: settings.backup_keep.get().into() }))
    }

    /// When the latest backup was begun.
    pub fn latest(&self) -> Option<Time> {
        self.list().ok()?.last().map(|&(made_at, _)| made_at)
    }

    /// Old backups go only after a new one has been verified.
    pub async fn back_up_if_due(&self) -> Result<()> {
        let now = Time::now();
        if self.latest().is_some_and(|made_at| now < made_at.plus(DAY)) {
            return Ok(());
        }
        let failed =
            |cause| Error::operator(format!("cannot use {}: {cause}", self.folder.display()));
        self.prepare().map_err(failed)?;
        let path = self.folder.join(now.timestamp().strftime(NAME).to_string());
        write_backup(&self.database, &path).await?;
        tracing::info!(file = %path.display(), "wrote a backup");
        let all = self.list().map_err(failed)?;
        let mut old = all.iter().rev().skip(self.keep);
        old.try_for_each(|(_, path)| fs::remove_file(path)).map_err(failed)
    }

    fn prepare(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // Filling the disk to find out could stop the database, which may be on the same one.
        let has_room = file::make_room(&self.folder, &self.database, 1)?;
        has_room.then_some(()).ok_or_else(|| io::Error::other("there is no room for a backup"))
    }

    /// Oldest first. One that is dated ahead, by a clock that was wrong, must not put off the next.
    fn list(&self) -> io::Result<Vec<(Time, PathBuf)>> {
        let paths = fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path());
        let mut all = Vec::from_iter(paths.filter_map(|path| Some((made_at(&path)?, path))));
        all.retain(|&(made_at, _)| made_at < Time::now().plus(HOUR));
        all.sort_unstable();
        Ok(all)
    }
}

fn made_at(path: &Path) -> Option<Time> {
    let time = DateTime::strptime(NAME, path.file_name()?.to_str()?).ok()?;
    Some(Time(TimeZone::UTC.to_timestamp(time).ok()?.as_millisecond()))
}
