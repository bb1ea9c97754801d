//! Decides which imported codes may match in any letter case: those from which no other code, in the
//! file or here, differs only by case.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::BuildHasher,
};

use foldhash::quality::RandomState;

use super::{Program, entry::Entry};
use crate::{
    Result,
    model::slug::fold_slug,
    store::{Scratch, Store},
};

const CODES_PER_STEP: usize = 20_000;

/// Whether a code that has no rival is to match in any case. On Dub, every code does.
pub(super) fn wants_any_case(code: &str, source: Program) -> bool {
    let has_case = code.chars().any(|c| c.is_lowercase() || c.is_uppercase());
    has_case && (source == Program::Dub || fold_slug(code) == code)
}

pub(super) struct Spellings {
    hasher: RandomState,
    /// By a code's folded form, the first spelling that was seen. If there is a second, the
    /// complement of that key is there too. All are hashes.
    seen: Scratch,
    waiting: Vec<(i64, i64)>,
    /// By domain, the lengths of the codes that want to match in any case.
    lengths: BTreeMap<String, BTreeSet<usize>>,
}

impl Spellings {
    pub async fn new() -> Result<Self> {
        let (hasher, seen) = (RandomState::default(), Scratch::new().await?);
        Ok(Self { hasher, seen, waiting: Vec::new(), lengths: BTreeMap::new() })
    }

    /// Takes note of one of the file's codes. Returns whether it is time to [settle](Self::settle).
    pub fn see(&mut self, domain: &str, code: &str, source: Program) -> bool {
        if wants_any_case(code, source) {
            self.lengths.entry(domain.into()).or_default().insert(code.chars().count());
        }
        // A code in small letters is the rival only of one with capitals that wants any case.
        if source == Program::Dub || fold_slug(code) != code {
            self.waiting.push(self.hashes(domain, code));
        }
        self.waiting.len() >= CODES_PER_STEP
    }

    pub async fn settle(&mut self) -> Result<()> {
        let mut seen = self.seen.get(self.waiting.iter().map(|it| it.0).collect()).await?;
        for (key, spelling) in self.waiting.drain(..) {
            if *seen.entry(key).or_insert(spelling) != spelling {
                seen.insert(!key, 0);
            }
        }
        self.seen.add(seen).await
    }

    /// Takes note of the stored codes that could be rivals. No index finds a code by its small
    /// letters unless it matches in any case already, so this reads through the index of codes, once.
    pub async fn see_stored(&mut self, store: &Store) -> Result<()> {
        for (domain, lengths) in std::mem::take(&mut self.lengths) {
            let mut after = String::new();
            loop {
                let mut codes = store.codes_with_capitals(&domain, &lengths, &after).await?;
                let hashes = Vec::from_iter(codes.iter().map(|code| self.hashes(&domain, code)));
                self.waiting.extend(hashes);
                self.settle().await?;
                let Some(last) = codes.pop() else { break };
                after = last;
            }
        }
        self.settle().await
    }

    /// Leaves only their own spelling to the codes that have a rival.
    pub async fn apply(&self, entries: &mut [Entry]) -> Result<()> {
        let mut wishes = Vec::new();
        for entry in entries.iter_mut().filter(|entry| entry.case_is_open) {
            let link = &mut entry.draft.new.link;
            let aliases = entry.aliases.iter_mut().map(|alias| (&alias.text, &mut alias.typed));
            let codes = [(&link.code, &mut link.typed)].into_iter().chain(aliases);
            for (code, typed) in codes.filter(|(_, typed)| **typed) {
                wishes.push((self.hashes(&link.domain, code), typed));
            }
        }
        let keys = wishes.iter().flat_map(|&((key, _), _)| [key, !key]).collect();
        let seen = self.seen.get(keys).await?;
        for ((key, spelling), typed) in wishes {
            *typed = !seen.contains_key(&!key) && seen.get(&key).is_none_or(|it| *it == spelling);
        }
        Ok(())
    }

    fn hashes(&self, domain: &str, code: &str) -> (i64, i64) {
        let key = self.hasher.hash_one((domain, fold_slug(code)));
        (key.cast_signed(), self.hasher.hash_one(code).cast_signed())
    }
}
