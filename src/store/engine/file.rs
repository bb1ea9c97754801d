//! A SQLite database as a file: where it lies, and checked copies of it.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use sqlx::{ConnectOptions, Connection, sqlite::SqliteConnectOptions};
use tempfile::{NamedTempFile, TempDir};

use super::Pool;
use crate::{Error, Result, store::Store};

/// How the folders of unfinished copies are named.
const SCRATCH_PREFIX: &str = ".snowlink-backup-";

/// The file in such a folder that is locked for as long as its process lives.
const IN_USE: &str = "in-use";

/// A whole and sound copy, which is removed again unless it is given a name.
pub struct CheckedCopy {
    file: NamedTempFile,
    _in_use: File,
    /// SQLite puts a journal beside the copy, so they have a folder to themselves.
    _scratch: TempDir,
    destination: PathBuf,
}

impl Store {
    /// `None` on PostgreSQL.
    pub fn file(&self) -> Option<PathBuf> {
        let Pool::Sqlite(pool) = &self.reader else { return None };
        Some(pool.connect_options().get_filename().into())
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `path` with more at the end of its name.
pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Removes the copies that killed processes left unfinished in `folder`, and says whether it could
/// then take the database `times` over.
pub fn make_room(folder: &Path, database: &Path, times: u64) -> io::Result<bool> {
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(SCRATCH_PREFIX)
            && File::open(entry.path().join(IN_USE)).is_ok_and(|it| it.try_lock_shared().is_ok())
        {
            fs::remove_dir_all(entry.path())?;
        }
    }
    let log = beside(database, "-wal").metadata().map_or(0, |it| it.len());
    Ok(fs4::available_space(folder)? >= times * (database.metadata()?.len() + log))
}

/// In a container, whatever is on the root file system goes when the container is replaced.
pub fn require_volume(database: &Path) -> Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;

        let folder = std::path::absolute(folder_of(database))?;
        let root = Path::new("/").metadata()?.dev();
        if folder.metadata().is_ok_and(|it| it.dev() == root) {
            return Err(Error::operator(format!(
                "{0} is on no volume, so every link would be lost with this container; mount a \
                 volume at {0}, or use PostgreSQL, or set SNOWLINK_REQUIRE_VOLUME=false for a trial",
                folder.display()
            ))
            .at("DATABASE_URL"));
        }
    }
    Ok(())
}

impl CheckedCopy {
    /// Copies one moment of `source`, without holding up its writers or taking a pool's connection.
    pub async fn of(source: &Path, destination: &Path) -> io::Result<Self> {
        let scratch =
            tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(folder_of(destination))?;
        let in_use = File::create(scratch.path().join(IN_USE))?;
        // Where files cannot be locked, nobody else can lock this one to remove it either.
        let _ = in_use.lock();
        // A temporary file has mode 0600.
        let file = NamedTempFile::new_in(&scratch)?;
        let name = file.path().to_str().ok_or_else(|| io::Error::other("the path is not UTF-8"))?;
        let read = |path| SqliteConnectOptions::new().filename(path).read_only(true);
        let copy_and_check = async {
            let mut original = read(source).disable_statement_logging().connect().await?;
            sqlx::query("VACUUM INTO ?").bind(name).execute(&mut original).await?;
            original.close().await?;
            let mut copy = read(file.path()).disable_statement_logging().connect().await?;
            let check = sqlx::query_scalar::<_, String>("PRAGMA integrity_check(1)");
            let verdict = check.fetch_one(&mut copy).await?;
            copy.close().await.map(|()| verdict)
        };
        match copy_and_check.await.map_err(io::Error::other)?.as_str() {
            "ok" => Ok(Self {
                file,
                _in_use: in_use,
                _scratch: scratch,
                destination: destination.into(),
            }),
            fault => Err(io::Error::other(format!("the database is damaged: {fault}"))),
        }
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Puts the copy at its destination, where nothing may be yet.
    pub async fn keep(self) -> io::Result<()> {
        self.persist(|file, path| file.persist_noclobber(path)).await
    }

    /// Puts the copy in the place of whatever is at its destination.
    pub async fn replace(self) -> io::Result<()> {
        self.persist(|file, path| file.persist(path)).await
    }

    async fn persist(
        self,
        rename: fn(NamedTempFile, &Path) -> Result<File, tempfile::PersistError>,
    ) -> io::Result<()> {
        let work = move || {
            // The folder is bound first, so that it is removed after its lock has been closed.
            let Self { _scratch, _in_use, file, destination } = self;
            file.as_file().sync_all()?;
            rename(file, &destination)?;
            // Or a power cut could take the new name back.
            #[cfg(unix)]
            File::open(folder_of(&destination))?.sync_all()?;
            Ok(())
        };
        tokio::task::spawn_blocking(work).await?
    }
}
