//! Numbers that stand for user agents, referrers and destinations, so that each is stored once.

use std::hash::Hasher;

use foldhash::{HashMap, HashSet};
use siphasher::sip::SipHasher13;
use url::{Position, Url};

use super::OTHERS;
use crate::{Result, model::time::Time, store::Store};

/// The writer forgets its labels when it knows more than this many.
const MAX_REMEMBERED: usize = 100_000;

/// Statistics hold every referring host of their range in memory, so a node names only this many in
/// a day, and counts further ones together.
const MAX_HOSTS_PER_DAY: usize = 10_000;

/// What a text is. The position is part of the stored hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Agent,
    ReferringPage,
    ReferringHost,
    Destination,
}

pub(crate) fn hash(kind: Kind, text: &str) -> i64 {
    let mut hasher = SipHasher13::new_with_keys(kind as u64, 0);
    hasher.write(text.as_bytes());
    hasher.finish().cast_signed()
}

/// A user agent as text that any database and terminal can take.
pub(crate) fn agent(header: &[u8]) -> Option<String> {
    (!header.is_empty()).then(|| String::from_utf8_lossy(header).replace(char::is_control, " "))
}

/// A referrer's page, without credentials or query, and its host, without `www.`.
pub(crate) fn referrer(header: &[u8]) -> Option<(String, String)> {
    let url = Url::parse(str::from_utf8(header).ok()?).ok()?;
    let host = url.host_str().filter(|host| !host.is_empty())?.to_ascii_lowercase();
    let page = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath]);
    Some((page, host.strip_prefix("www.").unwrap_or(&host).to_owned()))
}

/// The labels that the writer has used today. Using one on a new day renews it, which is how
/// retention knows the labels that no click needs any more.
#[derive(Debug, Default)]
pub(crate) struct Labels {
    day: i64,
    by_hash: HashMap<i64, u32>,
    hosts: HashSet<i64>,
}

impl Labels {
    /// The label of each text; zero for `None`.
    pub async fn resolve(
        &mut self,
        store: &Store,
        kind: Kind,
        texts: &[Option<String>],
    ) -> Result<Vec<u32>> {
        let today = Time::now().day();
        if self.day != today {
            *self = Self { day: today, ..Self::default() };
        } else if self.by_hash.len() > MAX_REMEMBERED {
            self.by_hash.clear();
        }
        let last_day = matches!(kind, Kind::Agent | Kind::ReferringPage).then_some(today);
        let mut admit = |text| {
            let own = hash(kind, text);
            if kind == Kind::ReferringHost && self.hosts.len() < MAX_HOSTS_PER_DAY {
                self.hosts.insert(own);
            }
            let named = kind != Kind::ReferringHost || self.hosts.contains(&own);
            if named { (own, text) } else { (hash(kind, OTHERS), OTHERS) }
        };
        let hashed: Vec<_> = texts.iter().map(|text| text.as_deref().map(&mut admit)).collect();
        let unknown = hashed.iter().flatten().filter(|(hash, _)| !self.by_hash.contains_key(hash));
        let mut unknown: Vec<_> = unknown.map(|&(hash, text)| (hash, text, last_day)).collect();
        unknown.sort_unstable_by_key(|entry| entry.0);
        unknown.dedup_by_key(|entry| entry.0);
        for entries in unknown.chunks(4096) {
            let labels = store.intern_labels(entries).await?.into_iter();
            self.by_hash.extend(labels.map(|(hash, id)| (hash, u32::try_from(id).unwrap_or(0))));
        }
        let label = |entry: Option<(i64, _)>| self.by_hash.get(&entry?.0).copied();
        Ok(hashed.into_iter().map(|entry| label(entry).unwrap_or(0)).collect())
    }
}
