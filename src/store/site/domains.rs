//! The domains.

use crate::{
    Result,
    model::site::Domain,
    store::{Change, Store, changes::publish, sql::sql},
};

impl Store {
    pub async fn domains(&self) -> Result<Vec<Domain>> {
        sql!("SELECT name, root_url, not_found_url FROM domains").all(&self.quick).await
    }

    /// Adds a domain, or sets the redirects of one that exists.
    pub async fn save_domain(&self, domain: &Domain) -> Result<()> {
        let save = sql!(
            "INSERT INTO domains (name, root_url, not_found_url) VALUES (?, ?, ?) ON CONFLICT (name)
             DO UPDATE SET root_url = excluded.root_url, not_found_url = excluded.not_found_url",
            &domain.name,
            domain.root_url.as_ref(),
            domain.not_found_url.as_ref()
        );
        self.change(save, Change::Site).await.map(drop)
    }

    /// Removes a domain that has no links, with its files. False if it has some.
    pub async fn remove_domain(&self, name: &str) -> Result<bool> {
        let remove = "DELETE FROM domains WHERE name = ? AND NOT EXISTS
            (SELECT 1 FROM url_mappings WHERE domain = ? AND url || '' IS NOT NULL)";
        let mut tx = self.writer.begin().await?;
        publish(&mut tx, &Change::Site).await?;
        if sql!(remove, name, name).run(&mut tx).await? == 0 {
            return Ok(false);
        }
        sql!("DELETE FROM served_files WHERE domain = ?", name).run(&mut tx).await?;
        tx.commit().await.map(|()| true)
    }
}
