//! Finds the links that imported clicks belong to.

use std::hash::BuildHasher;

use foldhash::{HashMap, quality::RandomState};

use super::sorter::SortedClick;
use crate::{
    Result,
    model::account::Caller,
    store::Store,
    transfer::import::{code_set::CodeSet, domain_batches::by_domain},
};

/// Stands for a link that a dry run would have added.
pub const FUTURE_LINK: i64 = 0;

pub struct Finder {
    pub store: Store,
    pub caller: Caller,
    /// If the source has links too, only their clicks are taken: a link here that has the code of a
    /// refused or deleted row is another link.
    pub taken_codes: Option<CodeSet>,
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
        let Some(taken_codes) = &self.taken_codes else { return Ok(ids.collect()) };
        let are_taken = taken_codes
            .has_each(codes.iter().map(|code| taken_codes.key(domain, code)).collect())
            .await?;
        let future = self.is_dry_run.then_some(FUTURE_LINK);
        Ok(ids.zip(are_taken).map(|(id, is_taken)| id.or(future).filter(|_| is_taken)).collect())
    }
}
