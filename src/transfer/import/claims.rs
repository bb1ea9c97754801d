//! Decides whether a row's code or target is free, here already, or somebody else's.

use std::{collections::BTreeMap, hash::BuildHasher};

use foldhash::{HashMap, quality::RandomState};

use super::entry::Entry;
use crate::{
    Result,
    links::MAX_BATCH,
    model::{
        account::Caller,
        link::{Link, reading::Reading},
        slug::encode_path,
    },
    store::{Found, Holder, Scratch, Store, target_hash, target_hash_for},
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
#[derive(Default)]
pub(super) struct Claims {
    hasher: RandomState,
    /// What a visitor to each of the batch's codes reaches now.
    stored: HashMap<i64, Reached>,
    /// The codes that rows have, each with its target, and the targets themselves. All are hashes.
    claimed: HashMap<i64, i64>,
    /// The claims of earlier batches. Only a dry run needs them: otherwise they are in the database.
    earlier: Option<Scratch>,
}

struct Reached {
    holder: Holder,
    is_exact: bool,
    /// Whether it is the caller's. A ban takes that away.
    is_own: bool,
}

fn is_closed_elsewhere(entry: &Entry) -> bool {
    entry.foreign_domain.is_some()
        && (entry.link().disabled || entry.link().password_hash.is_some())
}

impl Claims {
    pub async fn new(is_dry_run: bool) -> Result<Self> {
        let earlier = if is_dry_run { Some(Scratch::new().await?) } else { None };
        Ok(Self { earlier, ..Self::default() })
    }

    /// Turns to the next batch.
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
        let last = std::mem::take(&mut self.claimed);
        if let Some(earlier) = &mut self.earlier {
            earlier.add(last).await?;
        }
        if let Some(earlier) = &self.earlier {
            let codes = by_domain
                .iter()
                .flat_map(|(domain, codes)| codes.iter().map(|code| self.code_key(domain, code)));
            let keys =
                Vec::from_iter(codes.chain(codeless.iter().map(|link| self.target_key(link))));
            self.claimed = earlier.get(keys).await?;
        }
        for links in codeless.chunks(MAX_BATCH) {
            for (owner, domain, url) in store.stored_targets(links).await? {
                self.claimed
                    .insert(self.target_key(&Link { owner, domain, url, ..Link::default() }), 0);
            }
        }
        self.stored.clear();
        for (domain, codes) in by_domain {
            for codes in codes.chunks(MAX_BATCH) {
                self.load_codes(store, caller, domain, codes).await?;
            }
        }
        Ok(())
    }

    async fn load_codes(
        &mut self,
        store: &Store,
        caller: &Caller,
        domain: &str,
        codes: &[&str],
    ) -> Result<()> {
        let readings: Vec<_> =
            codes.iter().map(|code| Reading::of_path(&encode_path(code))).collect();
        let found = store.look_up(domain, &readings).await?;
        let holders = store
            .holders(&Vec::from_iter(found.iter().flatten().map(|it| it.candidate.id)))
            .await?;
        let holders: HashMap<_, _> =
            holders.into_iter().map(|holder| (holder.id, holder)).collect();
        for (code, found) in codes.iter().zip(found) {
            let Some(Found { candidate, .. }) = found else { continue };
            let Some(&holder) = holders.get(&candidate.id) else { continue };
            let is_own = caller.is_admin() || (holder.owner_id == caller.user && !holder.banned);
            self.stored.insert(
                self.code_key(domain, code),
                Reached { holder, is_exact: candidate.code == *code, is_own },
            );
        }
        Ok(())
    }

    /// Whether an open link answers at the address of a row that must not be open.
    pub fn is_exposed(&self, entry: &Entry) -> bool {
        let reached = self.stored.get(&self.code_key(&entry.link().domain, &entry.link().code));
        is_closed_elsewhere(entry) && reached.is_some_and(|it| it.holder.is_open)
    }

    /// Claims the link's own code or, if it has none, its target.
    pub fn link(&mut self, link: &Link) -> Standing {
        let target = self.target_key(link);
        let standing = match self.claimed.contains_key(&target) {
            _ if !link.code.is_empty() => self.code(link, &link.code, link.typed),
            true => Standing::Same,
            false => Standing::Free,
        };
        if standing == Standing::Free {
            self.claimed.insert(target, 0);
        }
        standing
    }

    /// Claims a code for the link.
    pub fn code(&mut self, link: &Link, code: &str, typed: bool) -> Standing {
        let key = self.code_key(&link.domain, code);
        if let Some(&Reached { holder, is_exact, is_own }) = self.stored.get(&key) {
            let wanted = (!link.url.is_empty()).then(|| target_hash_for(holder.owner_id, link));
            match holder.target_hash {
                // Another owner's target is not to be guessed at, and a new exact code must not
                // draw away the visitors who misspell theirs, or whose path it forwards.
                _ if !is_own => return Standing::Taken,
                _ if !is_exact && !typed => {}
                target if is_exact && target == wanted => return Standing::Same,
                None => return Standing::Deleted,
                Some(_) => return Standing::Taken,
            }
        }
        let url = self.hasher.hash_one(&link.url).cast_signed();
        match self.claimed.get(&key) {
            Some(&earlier) if earlier == url => Standing::Same,
            Some(_) => Standing::Taken,
            None => {
                self.claimed.insert(key, url);
                Standing::Free
            }
        }
    }

    fn code_key(&self, domain: &str, code: &str) -> i64 {
        self.hasher.hash_one((domain, code)).cast_signed()
    }

    fn target_key(&self, link: &Link) -> i64 {
        self.hasher.hash_one((link.owner, &link.domain, &link.url)).cast_signed()
    }
}
