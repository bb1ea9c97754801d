//! The small files that each domain serves beside its links.

use super::Administration;
use crate::{
    Error, Kind, Result,
    links::Resolution,
    model::{
        account::{Caller, Scope},
        site::files::{MAX_BYTES_OF_ALL_FILES, MAX_FILES, ServedFile},
    },
    msg,
};

impl Administration {
    /// The files of a domain, which is named as people know it.
    pub fn files(&self, caller: &Caller, domain: &str) -> Result<Vec<ServedFile>> {
        let domain = self.domain_of_files(caller, domain)?;
        Ok(self.cache.site().files.of(&domain).cloned().collect())
    }

    pub fn file(&self, caller: &Caller, domain: &str, path: &str) -> Result<ServedFile> {
        let domain = self.domain_of_files(caller, domain)?;
        let file = self.cache.site().files.get(&domain, path.trim_start_matches('/')).cloned();
        file.ok_or_else(|| Error::not_found(msg!("file-unknown")))
    }

    /// Adds a file or replaces its content, unless a link answers at its path.
    pub async fn save_file(
        &self,
        caller: &Caller,
        domain: &str,
        path: &str,
        content: &[u8],
    ) -> Result<ServedFile> {
        let file = ServedFile::new(&self.domain_of_files(caller, domain)?, path, content)?;
        if let Resolution::Found(..) = self.links.resolve(&file.domain, &file.path).await? {
            return Err(Error::new(Kind::Conflict, msg!("file-is-link")).at("path"));
        }
        if !self.store.save_file(&file).await? {
            let message = msg!("files-full", count = MAX_FILES, max = MAX_BYTES_OF_ALL_FILES >> 20);
            return Err(Error::invalid("content", message));
        }
        self.cache.catch_up().await;
        Ok(file)
    }

    pub async fn remove_file(&self, caller: &Caller, domain: &str, path: &str) -> Result<()> {
        self.store.remove_file(&self.file(caller, domain, path)?).await?;
        self.cache.catch_up().await;
        Ok(())
    }

    fn domain_of_files(&self, caller: &Caller, name: &str) -> Result<String> {
        caller.require(Scope::Admin)?;
        let known = self.cache.site().domain_named(Some(name)).map(String::from);
        known.map_err(|_| Error::not_found(msg!("domain-unknown")).at("domain"))
    }
}
