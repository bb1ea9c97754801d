//! Decides whether a row without a code is here already: if an earlier import made it, or if a link
//! has all that it says.

use std::hash::{BuildHasher, Hasher};

use foldhash::{HashMap, quality::RandomState};
use siphasher::sip::SipHasher13;

use super::entry::Entry;
use crate::{
    Result,
    links::MAX_BATCH,
    model::{link::Link, time::Time},
    store::{Scratch, Store, target_hash},
};

/// A hash of all that a row says but its clicks, which is the same in every import. Its link has not
/// been stored.
pub(super) fn row_key(link: &Link, has_date: bool) -> i64 {
    let link = Link { clicks: 0, used_clicks: 0, ..link.clone() };
    let mut hasher = SipHasher13::new();
    hasher.write(&target_hash(&link).to_le_bytes());
    if !is_bare(&link, has_date) {
        let created_at = if has_date { link.created_at } else { Time::default() };
        // What the server's defaults or a user's name make of a row is no part of it.
        let said = Link { created_at, owner_name: None, shared: false, team_edit: false, ..link };
        hasher.write(&serde_json::to_vec(&said).unwrap_or_default());
    }
    hasher.finish().cast_signed()
}

/// Rows of one file that differ only in their clicks are different links. They are told apart by their
/// order, since a later file has other totals.
pub(super) struct Twins {
    hasher: RandomState,
    /// By a row's key, how many totals it has come with, and by the key and a total, which that was.
    seen: Scratch,
}

impl Twins {
    pub async fn new() -> Result<Self> {
        Ok(Self { hasher: RandomState::default(), seen: Scratch::new().await? })
    }

    /// Gives each twin but the first a key of its own.
    pub async fn tell_apart(&mut self, entries: &mut [Entry]) -> Result<()> {
        let mut rows = Vec::new();
        for entry in entries.iter_mut().filter(|entry| entry.has_total) {
            let with_total = self.hasher.hash_one((entry.row_key(), entry.link().clicks));
            let key = entry.draft.new.provenance.as_mut().and_then(|it| it.row_key.as_mut());
            rows.extend(key.map(|key| (key, with_total.cast_signed())));
        }
        let keys = rows.iter().flat_map(|(key, with_total)| [**key, *with_total]).collect();
        let mut seen = self.seen.get(keys).await?;
        for (key, with_total) in rows {
            let count = seen.get(key).copied().unwrap_or(0);
            let place = *seen.entry(with_total).or_insert(count);
            seen.insert(*key, count.max(place + 1));
            *key = key.wrapping_add(place);
        }
        self.seen.add(seen).await
    }
}

/// Whether a row says nothing but its target.
pub(super) fn is_bare(link: &Link, has_date: bool) -> bool {
    link.title.is_none() && link.tags.is_empty() && !has_more_than_words(link, has_date)
}

fn has_more_than_words(link: &Link, has_date: bool) -> bool {
    let is_named = link.external_id.is_some() || link.metadata.is_some();
    has_date || is_named || link.clicks > 0 || link.is_special()
}

fn adds_nothing(entry: &Entry, link: &Link) -> bool {
    fn has<T: PartialEq>(said: &Option<T>, stored: &Option<T>) -> bool {
        said.is_none() || said == stored
    }
    let row = entry.link();
    let visit =
        |it: &Link| (it.disabled, it.starts_at, it.expires_at, it.max_clicks, it.is_guarded());
    (row.owner, &row.domain, &row.url, &row.options)
        == (link.owner, &link.domain, &link.url, &link.options)
        && visit(row) == visit(link)
        && has(&row.title, &link.title)
        && has(&row.external_id, &link.external_id)
        && has(&row.metadata, &link.metadata)
        && row.tags.iter().all(|tag| link.tags.contains(tag))
        && [0, link.clicks].contains(&row.clicks)
        && (!entry.has_date || row.created_at == link.created_at)
}

/// Hashes by which a row is matched with the rows before it, which may not be stored yet.
pub(super) struct Likenesses(pub RandomState);

impl Likenesses {
    /// What an earlier row or a link must offer for this row to be left out.
    pub fn needed(&self, entry: &Entry) -> i64 {
        match entry.row_key().filter(|_| has_more_than_words(entry.link(), entry.has_date)) {
            Some(key) => key,
            None => self.of(entry.link(), true),
        }
    }

    pub fn offered(&self, entry: &Entry) -> impl Iterator<Item = i64> + use<> {
        let link = entry.link();
        let plain = (!link.is_special()).then(|| [self.of(link, true), self.of(link, false)]);
        let own = entry.row_key().map(|_| self.needed(entry));
        plain.into_iter().flatten().chain(own)
    }

    fn of(&self, link: &Link, with_words: bool) -> i64 {
        let (title, tags) =
            if with_words { (&link.title, &link.tags[..]) } else { (&None, &[][..]) };
        self.0.hash_one((link.owner, &link.domain, &link.url, title, tags)).cast_signed()
    }

    /// What those of the rows need that are here already, and by their keys the links made of them.
    pub async fn stored(
        &self,
        store: &Store,
        mut entries: Vec<&Entry>,
    ) -> Result<(Vec<i64>, HashMap<i64, i64>)> {
        // In the order of the index, each of its pages is read once.
        entries.sort_by_cached_key(|entry| target_hash(entry.link()));
        let (mut found, mut made) = (Vec::new(), HashMap::default());
        for entries in entries.chunks(MAX_BATCH) {
            let links = Vec::from_iter(entries.iter().map(|entry| entry.link()));
            let candidates = store.first_links_like(&links).await?;
            if candidates.is_empty() {
                continue;
            }
            let keys = Vec::from_iter(entries.iter().filter_map(|entry| entry.row_key()));
            made.extend(store.imported_rows_among(&links, keys).await?);
            let mut open = HashMap::<_, Vec<_>>::default();
            for &entry in entries {
                match entry.row_key().is_some_and(|key| made.contains_key(&key)) {
                    true => found.push(self.needed(entry)),
                    false => open.entry(target_hash(entry.link())).or_default().push(entry),
                }
            }
            let ids = candidates.iter().filter(|(_, hash)| open.contains_key(hash)).map(|it| it.0);
            let compare = |link: Link| {
                let rows = open.get(&target_hash(&link)).into_iter().flatten();
                found.extend(rows.filter(|it| adds_nothing(it, &link)).map(|it| self.needed(it)));
            };
            store.for_each_link(&Vec::from_iter(ids), compare).await?;
        }
        Ok((found, made))
    }
}
