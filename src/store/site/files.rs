//! The files that domains serve.

use crate::{
    Result,
    model::site::files::{MAX_BYTES_OF_ALL_FILES, MAX_FILES, ServedFile},
    store::{Change, Store, changes::publish, sql::sql},
};

impl Store {
    pub async fn served_files(&self) -> Result<Vec<ServedFile>> {
        let rows: Vec<(String, String, String)> =
            sql!("SELECT domain, path, content FROM served_files").all(&self.quick).await?;
        let file = |(domain, path, content): (_, _, String)| ServedFile {
            domain,
            path,
            content: content.into(),
        };
        Ok(rows.into_iter().map(file).collect())
    }

    /// Adds or replaces a file. False if there would be too many, or they would be too large together.
    pub async fn save_file(&self, file: &ServedFile) -> Result<bool> {
        let save = "INSERT INTO served_files (domain, path, content) VALUES (?, ?, ?)
                    ON CONFLICT (domain, path) DO UPDATE SET content = excluded.content";
        let fit = "SELECT count(*) <= ? AND sum(octet_length(content)) <= ? FROM served_files";
        let content = String::from_utf8_lossy(&file.content).into_owned();
        let mut tx = self.writer.begin().await?;
        publish(&mut tx, &Change::Site).await?;
        sql!(save, &file.domain, &file.path, content).run(&mut tx).await?;
        let fits = sql!(fit, MAX_FILES, MAX_BYTES_OF_ALL_FILES).scalar(&mut tx).await?;
        if fits {
            tx.commit().await?;
        }
        Ok(fits)
    }

    pub async fn remove_file(&self, file: &ServedFile) -> Result<()> {
        let remove = "DELETE FROM served_files WHERE domain = ? AND path = ?";
        self.change(sql!(remove, &file.domain, &file.path), Change::Site).await.map(drop)
    }
}
