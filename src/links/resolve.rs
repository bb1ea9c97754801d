//! From a requested code to its [`Route`]: out of the cache, or with one read shared by all misses.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use axum::http::HeaderValue;
use foldhash::HashMap;
use futures_util::future::try_join_all;

use super::Links;
use crate::{
    Error, Result,
    batcher::Batcher,
    cache::{Cache, Route, route_key},
    model::slug::MAX_SLUG_CHARS,
    store::{Found, Store},
};

/// A visitor gets a 503 rather than a longer wait.
const LOOKUP_TIMEOUT: Duration = Duration::from_millis(1700);

/// A large batch is read in parts, so that a database that is not in memory has several pages on
/// their way at once.
const PARALLEL_READS: usize = 3;
const MIN_CODES_PER_READ: usize = 16;

#[derive(Clone, Debug)]
pub enum Resolution {
    Found(Route),
    Deleted,
    Unknown,
}

/// Takes a domain and a code. The answer says whether the code matched exactly.
pub(super) type Lookups = Batcher<(String, String), Result<(Resolution, bool)>>;

/// Whether it is worth asking the database. Punctuation and decomposed letters may add length.
pub(super) fn could_be_code(code: &str) -> bool {
    code.len() <= 12 * MAX_SLUG_CHARS && !code.contains(char::is_control)
}

impl Links {
    pub async fn resolve(&self, domain: &str, code: &str) -> Result<Resolution> {
        if !could_be_code(code) {
            return Ok(Resolution::Unknown);
        }
        if let Some(route) = self.cache.routes.get(&route_key(domain, code)) {
            self.metrics.cache_hits.inc();
            return Ok(Resolution::Found(route));
        }
        self.metrics.cache_misses.inc();
        // Boxed, to keep the future of a cache hit small.
        Box::pin(Store::within(LOOKUP_TIMEOUT, self.load(domain, code))).await
    }

    async fn load(&self, domain: &str, code: &str) -> Result<Resolution> {
        let key = route_key(domain, code);
        // Whoever holds the guard fills the cache. The others do not queue behind it, which for a
        // code that cannot be cached would take a read each; they join the same batch.
        let guard = match self.cache.routes.get_value_or_guard(&key, Some(Duration::ZERO)) {
            quick_cache::sync::GuardResult::Value(route) => return Ok(Resolution::Found(route)),
            quick_cache::sync::GuardResult::Guard(guard) => Some(guard),
            quick_cache::sync::GuardResult::Timeout => None,
        };
        let (resolution, exact) = self.lookups.ask((domain.to_owned(), code.to_owned())).await??;
        if let (Some(guard), Resolution::Found(route), true) = (guard, &resolution, exact) {
            // This fails if the link changed meanwhile, and then it must not be cached.
            let _ = guard.insert(route.clone());
        }
        Ok(resolution)
    }
}

pub(super) fn spawn(store: Store, cache: Arc<Cache>) -> Lookups {
    Batcher::spawn(256, move |requests: Vec<(String, String)>| {
        let (store, cache) = (store.clone(), cache.clone());
        async move {
            match Store::within(2 * LOOKUP_TIMEOUT, read(&store, &cache, &requests)).await {
                Ok(answers) => answers.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error); requests.len()],
            }
        }
    })
}

async fn read(
    store: &Store,
    cache: &Cache,
    requests: &[(String, String)],
) -> Result<Vec<(Resolution, bool)>> {
    let mut by_domain = BTreeMap::<&str, (Vec<usize>, Vec<&str>)>::new();
    for (position, (domain, code)) in requests.iter().enumerate() {
        by_domain.entry(domain).or_default().extend([(position, code.as_str())]);
    }
    let mut all_found = vec![None; requests.len()];
    for (domain, (positions, codes)) in by_domain {
        let parts = codes.chunks(codes.len().div_ceil(PARALLEL_READS).max(MIN_CODES_PER_READ));
        let found = try_join_all(parts.map(|codes| store.look_up(domain, codes))).await?;
        for (position, found) in positions.into_iter().zip(found.into_iter().flatten()) {
            all_found[position] = found;
        }
    }

    let special = all_found.iter().flatten().filter(|found| found.candidate.special);
    let ids: Vec<_> = special.map(|found| found.candidate.id).collect();
    let links = store.links_by_id(&ids).await?;
    let links: HashMap<_, _> = links.into_iter().map(|link| (link.id, Arc::new(link))).collect();

    let site = cache.site();
    let answer = |found: Option<Found>| {
        let Some(Found { candidate, exact }) = found else {
            return Ok((Resolution::Unknown, false));
        };
        let special = links.get(&candidate.id).cloned();
        let Some(url) = candidate.url.filter(|_| special.is_some() || !candidate.special) else {
            return Ok((Resolution::Deleted, false));
        };
        let blocked = match &special {
            Some(link) => link.targets().any(|url| site.blocks(url)),
            None => site.blocks(&url),
        };
        // The link was read later than `url`, and an edit may lie between.
        let url = special.as_ref().map_or(&url, |link| &link.url);
        let location = HeaderValue::from_str(url).map_err(Error::internal)?;
        Ok((Resolution::Found(Route { link_id: candidate.id, location, special, blocked }), exact))
    };
    all_found.into_iter().map(answer).collect()
}
