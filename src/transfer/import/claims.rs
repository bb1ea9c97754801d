//! Decides whether a row's code is free, here already, or somebody else's.

use std::{hash::BuildHasher, sync::Arc};

use foldhash::{HashMap, quality::RandomState};
use tokio::{runtime::Handle, task::spawn_blocking};

use super::{
    codeless::Likenesses,
    codes::{codes_of, domain_of},
    domain_batches::by_domain,
    entry::Entry,
    formats::{ImportFile, Wanted},
    sources::Field,
};
use crate::{
    Result,
    model::{
        account::Caller,
        link::{Link, reading::Tail},
        site::Site,
    },
    store::{Found, Holder, Scratch, Store, target_hash_for},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Free,
    /// It leads where the row does.
    Same,
    Taken,
    /// No link has just this code, but its visitors reach one, in other letters or by a path.
    Diverts,
    Deleted,
}

/// What the database holds of a batch's codes and targets, and what earlier rows have claimed.
pub(super) struct Claims {
    hasher: RandomState,
    /// What a visitor to each of the batch's codes reaches now.
    stored: HashMap<i64, Reached>,
    /// By the codes of a registered domain, the links that an import left in the default domain.
    strays: HashMap<i64, i64>,
    /// The codes that rows have, each with its target, and the rows' likenesses. All are hashes.
    claimed: HashMap<i64, i64>,
    /// By their keys, the links that an earlier import made of the batch's rows without a code.
    made: HashMap<i64, i64>,
    /// The claims of earlier batches. Only a dry run needs them: otherwise they are in the database.
    earlier: Option<Scratch>,
    file: Arc<ImportFile>,
    site: Arc<Site>,
    /// Every code of the file with its target. Few imports need this, so it is read when one does.
    file_codes: Option<Scratch>,
}

struct Reached {
    holder: Holder,
    is_exact: bool,
    /// The code is read as a shorter one, with a path to forward or that of its pixel.
    is_below: bool,
    /// Whether it is the caller's. A ban takes that away.
    is_own: bool,
    /// The file has that link too, so the two stood side by side at the source.
    is_in_file: bool,
}

impl Claims {
    pub async fn new(file: &Arc<ImportFile>, site: &Arc<Site>, is_dry_run: bool) -> Result<Self> {
        Ok(Self {
            hasher: RandomState::default(),
            stored: HashMap::default(),
            strays: HashMap::default(),
            claimed: HashMap::default(),
            made: HashMap::default(),
            earlier: if is_dry_run { Some(Scratch::new().await?) } else { None },
            file: file.clone(),
            site: site.clone(),
            file_codes: None,
        })
    }

    /// Turns to the next batch.
    pub async fn load(&mut self, store: &Store, caller: &Caller, entries: &[Entry]) -> Result<()> {
        let (mut codes, mut codeless) = (Vec::new(), Vec::new());
        for entry in entries {
            if entry.link().code.is_empty() {
                codeless.push(entry);
            } else {
                codes.extend(entry.codes().map(|code| (&*entry.link().domain, code)));
            }
        }
        // In the order of the index, each of its pages is read once.
        codes.sort_unstable();
        let (last, likenesses) =
            (std::mem::take(&mut self.claimed), Likenesses(self.hasher.clone()));
        if let Some(earlier) = &mut self.earlier {
            earlier.add(last).await?;
        }
        if let Some(earlier) = &self.earlier {
            let codes = codes.iter().map(|(domain, code)| self.code_key(domain, code));
            let keys = Vec::from_iter(codes.chain(codeless.iter().map(|it| likenesses.needed(it))));
            self.claimed = earlier.get(keys).await?;
        }
        let (here, made) = likenesses.stored(store, codeless).await?;
        self.claimed.extend(here.into_iter().map(|it| (it, 0)));
        self.made = made;
        self.stored.clear();
        self.strays.clear();
        for (domain, codes) in by_domain(codes, |(domain, _)| domain) {
            let codes = Vec::from_iter(codes.into_iter().map(|(_, code)| code));
            self.load_codes(store, caller, &domain, &codes).await?;
            self.load_strays(store, caller, &domain, &codes).await?;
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
        let found = store.reached_at(domain, codes).await?;
        let holders = store
            .holders(&Vec::from_iter(found.iter().flatten().map(|it| it.candidate.id)))
            .await?;
        let holders: HashMap<_, _> = holders.iter().map(|holder| (holder.id, holder)).collect();
        let mut neighbours = HashMap::<i64, Vec<_>>::default();
        for (code, found) in codes.iter().zip(found) {
            let Some(Found { candidate, tail }) = found else { continue };
            let Some(&holder) = holders.get(&candidate.id) else { continue };
            let (key, is_exact) = (self.code_key(domain, code), candidate.code == *code);
            let is_own = caller.is_admin() || (holder.owner_id == caller.user && !holder.banned);
            if is_own && !is_exact {
                neighbours.entry(holder.id).or_default().push((key, candidate.code));
            }
            let (holder, is_below) = (holder.clone(), tail != Tail::Nothing);
            self.stored
                .insert(key, Reached { holder, is_exact, is_below, is_own, is_in_file: false });
        }
        if neighbours.is_empty() {
            return Ok(());
        }
        let mut places = Vec::new();
        let ids = Vec::from_iter(neighbours.keys().copied());
        store
            .for_each_link(&ids, |link| {
                let place = |code| self.hasher.hash_one((domain, code, &link.url)).cast_signed();
                places.extend(neighbours[&link.id].iter().map(|(key, code)| (*key, place(code))));
            })
            .await?;
        let in_file = self.file_codes().await?.get(places.iter().map(|it| it.1).collect()).await?;
        for (key, _) in places.into_iter().filter(|(_, place)| in_file.contains_key(place)) {
            self.stored.entry(key).and_modify(|reached| reached.is_in_file = true);
        }
        Ok(())
    }

    async fn file_codes(&mut self) -> Result<&Scratch> {
        let (file, site, hasher) = (self.file.clone(), self.site.clone(), self.hasher.clone());
        let read = move || {
            let runtime = Handle::current();
            let mut codes = runtime.block_on(Scratch::new())?;
            file.read(Wanted::Links, &mut |record| {
                let url = site.target("url", record.get(Field::Url)).unwrap_or_default();
                let place = |(host, code): (String, String)| {
                    let domain = domain_of(&host, &site).unwrap_or_default();
                    (hasher.hash_one((domain, code, &url)).cast_signed(), 0)
                };
                let places = codes_of(&record, &site).into_iter().flatten().map(place);
                runtime.block_on(codes.add(places.collect()))
            })
            .map(|_| codes)
        };
        let codes = match self.file_codes.take() {
            Some(codes) => codes,
            None => spawn_blocking(read).await??,
        };
        Ok(self.file_codes.insert(codes))
    }

    async fn load_strays(
        &mut self,
        store: &Store,
        caller: &Caller,
        domain: &str,
        codes: &[&str],
    ) -> Result<()> {
        if !domain.is_empty() {
            let mut strays = store.links_with_codes("", codes).await?;
            strays.retain(|it| {
                it.domain.is_empty()
                    && it.is_within_reach_of(caller)
                    && it.came_from.as_deref() == Some(domain)
            });
            let strays =
                Vec::from_iter(strays.iter().map(|it| (self.code_key(domain, &it.code), it.id)));
            self.strays.extend(strays);
        }
        Ok(())
    }

    fn reached(&self, link: &Link) -> Option<&Reached> {
        self.stored.get(&self.code_key(&link.domain, &link.code))
    }

    /// The caller's own link that has just this row's code.
    pub fn holder(&self, link: &Link) -> Option<&Holder> {
        let reached = self.reached(link).filter(|it| it.is_exact && it.is_own);
        reached.map(|it| &it.holder).filter(|holder| holder.target_hash.is_some())
    }

    /// The link that an earlier import made of this row, before the row's domain was registered.
    pub fn stray(&self, link: &Link) -> Option<i64> {
        self.strays.get(&self.code_key(&link.domain, &link.code)).copied()
    }

    /// The link that an earlier import made of this row, which has no code.
    pub fn made_of(&self, entry: &Entry) -> Option<i64> {
        self.made.get(&entry.row_key()?).copied()
    }

    /// Whether an open link answers at the address of a row that must not be open.
    pub fn is_exposed(&self, entry: &Entry) -> bool {
        entry.is_closed() && self.reached(entry.link()).is_some_and(|it| it.holder.is_open)
    }

    /// Claims the link's own code or, if it has none, its likeness.
    pub fn link(&mut self, entry: &Entry) -> Standing {
        let (link, likenesses) = (entry.link(), Likenesses(self.hasher.clone()));
        let standing = match &*link.code {
            "" if self.claimed.contains_key(&likenesses.needed(entry)) => Standing::Same,
            "" => Standing::Free,
            code => self.code(link, code, link.typed),
        };
        if standing == Standing::Free {
            self.claimed.extend(likenesses.offered(entry).map(|likeness| (likeness, 0)));
        }
        standing
    }

    /// Claims a code for the link.
    pub fn code(&mut self, link: &Link, code: &str, typed: bool) -> Standing {
        let key = self.code_key(&link.domain, code);
        if let Some(Reached { holder, is_exact, is_below, is_own, is_in_file }) =
            self.stored.get(&key)
        {
            let wanted = (!link.url.is_empty()).then(|| target_hash_for(holder.owner_id, link));
            match holder.target_hash {
                _ if *is_below && !is_in_file => return Standing::Diverts,
                // Another owner's target is not to be guessed at.
                _ if !is_own => return Standing::Taken,
                _ if *is_in_file => {}
                None if !is_exact && !typed => {}
                target if target == wanted => return Standing::Same,
                None => return Standing::Deleted,
                Some(_) if *is_exact => return Standing::Taken,
                Some(_) => return Standing::Diverts,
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
}
