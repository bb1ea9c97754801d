//! Decides whether a row's code or target is free, here already, or somebody else's.

use std::{collections::BTreeMap, hash::BuildHasher};

use foldhash::{HashMap, HashSet, quality::RandomState};

use super::entry::Entry;
use crate::{
    Result,
    links::MAX_BATCH,
    model::{account::Caller, link::Link},
    store::{Found, Store, target_hash},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Free,
    /// It leads where the row does.
    Same,
    Taken,
    Deleted,
}

/// What the database holds of a batch's codes and targets, and what earlier rows have claimed.
/// It keeps hashes, so that a dry run can remember a million rows.
#[derive(Default)]
pub(super) struct Claims {
    hasher: RandomState,
    /// The stored code that each of the batch's codes reaches, and whether the caller owns it.
    stored: HashMap<u64, (Found, bool)>,
    /// The target of each code that an earlier row has.
    codes: HashMap<u64, u64>,
    targets: HashSet<u64>,
    /// The IDs of stored links that anyone may follow, if the batch has a row that needs to know.
    open: HashSet<i64>,
}

fn is_closed_elsewhere(entry: &Entry) -> bool {
    entry.foreign_domain.is_some()
        && (entry.link().disabled || entry.link().password_hash.is_some())
}

impl Claims {
    /// Forgets earlier rows, once the database can answer for them.
    pub fn forget(&mut self) {
        self.codes.clear();
        self.targets.clear();
    }

    pub async fn load(&mut self, store: &Store, caller: &Caller, entries: &[Entry]) -> Result<()> {
        let (mut by_domain, mut codeless) = (BTreeMap::<_, Vec<&str>>::new(), Vec::new());
        for entry in entries {
            let link = entry.link();
            if link.code.is_empty() {
                codeless.push(link);
            } else {
                let codes = by_domain.entry(&*link.domain).or_default();
                codes.push(&link.code);
                codes.extend(entry.aliases.iter().map(|alias| &*alias.text));
            }
        }
        // In the order of the indexes, each of their pages is read once.
        codeless.sort_by_cached_key(|link| target_hash(link));
        by_domain.values_mut().for_each(|codes| codes.sort_unstable());
        for links in codeless.chunks(MAX_BATCH) {
            for (owner, domain, url) in store.stored_targets(links).await? {
                self.targets.insert(self.hasher.hash_one((owner, &domain, &url)));
            }
        }

        self.stored.clear();
        self.open.clear();
        let has_closed = entries.iter().any(is_closed_elsewhere);
        for (domain, codes) in by_domain {
            for codes in codes.chunks(MAX_BATCH) {
                let found = store.look_up(domain, codes).await?;
                let mut own = HashSet::default();
                let ids: Vec<_> = found.iter().flatten().map(|it| it.candidate.id).collect();
                if !caller.is_admin() {
                    own.extend(store.owned_among(&ids, caller.user).await?);
                }
                if has_closed && !ids.is_empty() {
                    self.open.extend(store.open_among(&ids).await?);
                }
                for (code, found) in codes.iter().zip(found) {
                    let Some(found) = found else { continue };
                    let is_own = caller.is_admin() || own.contains(&found.candidate.id);
                    self.stored.insert(self.hasher.hash_one((domain, code)), (found, is_own));
                }
            }
        }
        Ok(())
    }

    /// Whether an open link answers at the address of a row that must not be open.
    pub fn is_exposed(&self, entry: &Entry) -> bool {
        let key = self.hasher.hash_one((&*entry.link().domain, &*entry.link().code));
        is_closed_elsewhere(entry)
            && self.stored.get(&key).is_some_and(|(it, _)| self.open.contains(&it.candidate.id))
    }

    /// Claims the link's own code or, if it has none, its target.
    pub fn link(&mut self, link: &Link) -> Standing {
        let target = self.hasher.hash_one((link.owner, &link.domain, &link.url));
        let standing = match self.targets.contains(&target) {
            _ if !link.code.is_empty() => self.code(link, &link.code, link.typed),
            true => Standing::Same,
            false => Standing::Free,
        };
        if standing == Standing::Free {
            self.targets.insert(target);
        }
        standing
    }

    /// Claims a code for the link.
    pub fn code(&mut self, link: &Link, code: &str, typed: bool) -> Standing {
        let key = self.hasher.hash_one((&*link.domain, code));
        if let Some((found, is_own)) = self.stored.get(&key) {
            match found.candidate.url.as_deref().unwrap_or_default() {
                // Another owner's target is not to be guessed at, and a new exact code must not
                // draw away the visitors who misspell theirs.
                _ if !is_own => return Standing::Taken,
                _ if !found.exact && !typed => {}
                url if found.exact && url == link.url => return Standing::Same,
                "" => return Standing::Deleted,
                _ => return Standing::Taken,
            }
        }
        let url = self.hasher.hash_one(&link.url);
        match self.codes.get(&key) {
            Some(&earlier) if earlier == url => Standing::Same,
            Some(_) => Standing::Taken,
            None => {
                self.codes.insert(key, url);
                Standing::Free
            }
        }
    }
}
