//! Names the links that an earlier import brought, and that the server no longer lists.

use std::collections::BTreeSet;

use crate::{
    Result,
    i18n::Message,
    model::account::Caller,
    msg,
    store::Store,
    transfer::import::{
        code_set::CodeSet,
        entry::Entry,
        excerpts::{joined, mention},
        values::MAX_ITEMS,
    },
};

/// The short links that the server has listed.
pub struct ListedCodes {
    hosts: BTreeSet<String>,
    /// By their hosts there, not by their domains here.
    codes: CodeSet,
}

impl ListedCodes {
    pub async fn new() -> Result<Self> {
        Ok(Self { hosts: BTreeSet::new(), codes: CodeSet::new().await? })
    }

    pub async fn see(&mut self, entries: &[Entry]) -> Result<()> {
        let mut keys = Vec::new();
        for (host, entry) in entries.iter().filter_map(|entry| Some((entry.host()?, entry))) {
            keys.extend(entry.codes().map(|code| self.codes.key(host, code)));
            if self.hosts.len() < MAX_ITEMS && !self.hosts.contains(host) {
                self.hosts.insert(host.into());
            }
        }
        self.codes.add(keys).await
    }

    /// They are not closed, since a key with fewer rights would be given fewer links too.
    pub async fn departed(&self, store: &Store, caller: &Caller) -> Result<Option<Message>> {
        let (mut count, mut names) = (0_u64, BTreeSet::new());
        for host in &self.hosts {
            let mut after = i64::MIN;
            while let links = store.untouched_imports(host, caller.user, after).await?
                && let Some(last) = links.last()
            {
                after = last.0;
                let keys = Vec::from_iter(links.iter().map(|link| self.codes.key(host, &link.1)));
                for ((_, code), is_listed) in links.iter().zip(self.codes.has_each(keys).await?) {
                    if !is_listed {
                        count += 1;
                        mention(&mut names, &format!("{host}/{code}"));
                    }
                }
            }
        }
        Ok((count > 0).then(|| msg!("import-departed", count = count, names = joined(&names))))
    }
}
