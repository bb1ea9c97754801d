//! Finds the links that imported clicks belong to.

use std::hash::BuildHasher;

use foldhash::{HashMap, quality::RandomState};

use super::sorter::SortedClick;
use crate::{
    Result,
    model::account::Caller,
    store::{Scratch, Store},
    transfer::import::domain_batches::by_domain,
};

/// Stands for a link that a dry run would have added.
pub const FUTURE_LINK: i64 = 0;

/// The codes whose rows an import has taken, or found here already.
pub struct Landed {
    hasher: RandomState,
    codes: Scratch,
}

impl Landed {
    pub async fn new() -> Result<Self> {
        Ok(Self { hasher: RandomState::default(), codes: Scratch::new().await? })
    }

    pub fn key(&self, domain: &str, code: &str) -> i64 {
        self.hasher.hash_one((domain, code)).cast_signed()
    }

    pub async fn add(&mut self, keys: impl IntoIterator<Item = i64>) -> Result<()> {
        self.codes.add(keys.into_iter().map(|key| (key, 0)).collect()).await
    }

    pub async fn among(&self, keys: Vec<i64>) -> Result<HashMap<i64, i64>> {
        self.codes.get(keys).await
    }
}

pub struct Finder {
    pub store: Store,
    pub caller: Caller,
    /// If the source has links too, only their clicks are taken: a link here that has the code of a
    /// refused or deleted row is another link.
    pub landed: Option<Landed>,
    pub is_dry_run: bool,
    pub hasher: RandomState,
    /// By a hash of the domain and the code. It starts over once it has `max_known` entries.
    pub known: HashMap<u64, Option<i64>>,
    pub max_known: usize,
}

impl Finder {
    /// Each click's link, and the positions of the clicks that are the first of an unknown code.
    pub async fn links_of(
        &mut self,
        clicks: &[SortedClick],
    ) -> Result<(Vec<Option<i64>>, Vec<usize>)> {
        if self.known.len() + clicks.len() > self.max_known {
            self.known.clear();
        }
        let keys =
            Vec::from_iter(clicks.iter().map(|it| self.hasher.hash_one((&it.domain, &it.code))));
        let mut new = Vec::new();
        for (position, &key) in keys.iter().enumerate() {
            self.known.entry(key).or_insert_with(|| {
                new.push((position, &clicks[position]));
                None
            });
        }
        new.sort_unstable_by_key(|&(_, click)| &click.code);
        let mut unknown = Vec::new();
        for (domain, new) in by_domain(new, |(_, click)| &click.domain) {
            let codes = Vec::from_iter(new.iter().map(|(_, click)| &*click.code));
            for (&(at, _), link) in new.iter().zip(self.look_up(&domain, &codes).await?) {
                self.known.insert(keys[at], link);
                unknown.extend(link.is_none().then_some(at));
            }
        }
        Ok((keys.iter().map(|key| self.known[key]).collect(), unknown))
    }

    async fn look_up(&self, domain: &str, codes: &[&str]) -> Result<Vec<Option<i64>>> {
        let mut links = self.store.links_with_codes(domain, codes).await?;
        links.retain(|link| link.is_within_reach_of(&self.caller));
        let ids: HashMap<_, _> = links.iter().map(|link| (&*link.code, link.id)).collect();
        let ids = codes.iter().map(|code| ids.get(code).copied());
        let Some(landed) = &self.landed else { return Ok(ids.collect()) };
        let keys = Vec::from_iter(codes.iter().map(|code| landed.key(domain, code)));
        let taken = landed.among(keys.clone()).await?;
        let future = self.is_dry_run.then_some(FUTURE_LINK);
        Ok(ids
            .zip(keys)
            .map(|(id, key)| id.or(future).filter(|_| taken.contains_key(&key)))
            .collect())
    }
}
