//! Reads the routes that the cache lacks, for all waiting visitors at once.

use std::{
    collections::{BTreeMap, hash_map::Entry},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use foldhash::HashMap;
use futures_util::future::try_join_all;

use crate::{
    Result,
    batcher::Batcher,
    cache::{Cache, Route, Special},
    id::Ids,
    model::{
        link::{
            Link,
            reading::{Reading, Tail},
        },
        site::Site,
    },
    store::{Candidate, Found, Store, fitting},
};

/// A visitor gets a 503 rather than a longer wait.
pub(super) const LOOKUP_TIMEOUT: Duration = Duration::from_millis(1700);

/// After a slow batch the next is read in parts, so that a database that is not in memory has several
/// pages on their way at once. Otherwise one query costs less.
const SLOW_BATCH: Duration = Duration::from_millis(5);
const PARALLEL_READS: usize = 3;
const MIN_CODES_PER_READ: usize = 16;

/// The most text that the links of one batch may hold.
const BATCH_BYTES: usize = 2 << 20;

/// Takes a domain, and the readings of a path.
pub(super) type Lookups = Batcher<(String, Vec<Reading>), Result<Answer>>;

#[derive(Clone)]
pub(super) enum Answer {
    /// With the code as it is stored.
    Found {
        route: Route,
        code: String,
        tail: Tail,
    },
    Deleted,
    Unknown,
    /// The batch had no room for this link.
    AskAgain,
}

pub(super) fn spawn(store: Store, cache: Arc<Cache>, ids: Arc<Ids>) -> Lookups {
    let was_slow = Arc::new(AtomicBool::new(false));
    Batcher::spawn_fallible(256, move |requests| {
        let (store, cache, ids) = (store.clone(), cache.clone(), ids.clone());
        let was_slow = was_slow.clone();
        let work = async move {
            let started = Instant::now();
            let reads = if was_slow.load(Relaxed) { PARALLEL_READS } else { 1 };
            let all_found = find(&store, &ids, requests, reads).await?;
            was_slow.store(started.elapsed() > SLOW_BATCH, Relaxed);
            answers(&store, &cache, all_found).await
        };
        Store::within(2 * LOOKUP_TIMEOUT, work)
    })
}

async fn answers(
    store: &Store,
    cache: &Cache,
    all_found: Vec<Option<Found>>,
) -> Result<Vec<Answer>> {
    let wanted = all_found.iter().flatten().map(|found| &found.candidate);
    let wanted = wanted.filter(|it| it.plain_url.is_none() && !it.is_deleted());
    let room = fitting(wanted.clone().flat_map(|it| it.size), BATCH_BYTES);
    let ids: Vec<_> = wanted.take(room).map(|it| it.id).collect();
    let links = store.links_to_visit(&ids).await?;
    let links: HashMap<_, _> = links.into_iter().map(|link| (link.id, link)).collect();

    let (site, mut routes) = (cache.site(), HashMap::<_, Route>::default());
    let answer = |found: Option<Found>| {
        let Some(Found { candidate, tail }) = found else { return Answer::Unknown };
        let route = match (&candidate.plain_url, links.get(&candidate.id)) {
            (Some(url), _) => route(candidate.id, url, None, site.blocks(url)),
            // A crowd that waits for one large link shares one copy of it.
            (_, Some(link)) => match routes.entry((link.id, candidate.code.clone())) {
                Entry::Occupied(made) => made.get().clone(),
                Entry::Vacant(new) => new.insert(route_of_link(link, &candidate, &site)).clone(),
            },
            _ if candidate.is_deleted() || ids.contains(&candidate.id) => {
                return Answer::Deleted;
            }
            _ => return Answer::AskAgain,
        };
        Answer::Found { route, code: candidate.code, tail }
    };
    Ok(all_found.into_iter().map(answer).collect())
}

async fn find(
    store: &Store,
    ids: &Ids,
    requests: Vec<(String, Vec<Reading>)>,
    reads: usize,
) -> Result<Vec<Option<Found>>> {
    let mut all_found = vec![None; requests.len()];
    let mut by_domain = BTreeMap::<String, (Vec<usize>, Vec<Vec<Reading>>)>::new();
    for (position, (domain, readings)) in requests.into_iter().enumerate() {
        by_domain.entry(domain).or_default().extend([(position, readings)]);
    }
    for (domain, (positions, requests)) in by_domain {
        let parts = requests.chunks(requests.len().div_ceil(reads).max(MIN_CODES_PER_READ));
        let found =
            try_join_all(parts.map(|requests| find_in(store, ids, &domain, requests))).await?;
        for (position, found) in positions.into_iter().zip(found.into_iter().flatten()) {
            all_found[position] = found;
        }
    }
    Ok(all_found)
}

/// Most codes say which ID they have. Only what is not found that way is looked up by its code.
async fn find_in(
    store: &Store,
    ids: &Ids,
    domain: &str,
    requests: &[Vec<Reading>],
) -> Result<Vec<Option<Found>>> {
    let by_id =
        requests.iter().enumerate().filter_map(|(position, readings)| match &readings[..] {
            [Reading { code, tail: Tail::Nothing }] => {
                Some((position, (&**code, ids.likely_id(code)?)))
            }
            _ => None,
        });
    let (positions, codes): (Vec<_>, Vec<_>) = by_id.unzip();
    let mut found = vec![None; requests.len()];
    let targets = store.plain_targets(domain, &codes).await?;
    for ((position, (code, id)), url) in positions.into_iter().zip(codes).zip(targets) {
        found[position] = url
            .map(|url| Found { candidate: Candidate::plain(id, code, url), tail: Tail::Nothing });
    }

    let others = found.iter_mut().zip(requests).filter(|(found, _)| found.is_none());
    let (places, others): (Vec<_>, Vec<_>) = others.map(|(place, it)| (place, it.clone())).unzip();
    for (place, outcome) in places.into_iter().zip(store.look_up(domain, &others).await?) {
        *place = outcome;
    }
    Ok(found)
}

fn route_of_link(link: &Link, candidate: &Candidate, site: &Site) -> Route {
    let special = link.is_special().then(|| Special {
        link: Link { code: candidate.code.clone(), ..link.clone() },
        // The link was read later than its code, and an edit may lie between.
        longer_codes: candidate.longer_codes().filter(|_| link.options.takes_path()),
    });
    route(link.id, &link.url, special, link.is_stopped_by(&site.blocklist))
}

fn route(link_id: i64, url: &str, special: Option<Special>, blocked: bool) -> Route {
    Route { link_id, location: url.into(), special: special.map(Arc::new), blocked }
}
