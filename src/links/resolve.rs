//! From a requested path to its [`Route`]: out of the cache, or with one read shared by all misses.

use std::time::Duration;

use quick_cache::sync::GuardResult;

use super::{
    Links,
    lookups::{Answer, LOOKUP_TIMEOUT},
};
use crate::{
    Result,
    cache::{Route, route_key},
    model::{
        link::reading::{Reading, Tail, could_be_code, decode},
        slug::fold_slug,
    },
    store::Store,
};

#[derive(Clone, Debug)]
pub enum Resolution {
    /// With what follows the code.
    Found(Route, Tail),
    Deleted,
    Unknown,
}

impl Links {
    /// Finds what a visitor means by a percent-encoded path, without its first slash.
    pub async fn resolve(&self, domain: &str, path: &str) -> Result<Resolution> {
        if let Some(route) = self.cached(domain, &decode(path)) {
            self.metrics.cache_hits.inc();
            return Ok(Resolution::Found(route, Tail::Nothing));
        }
        // Boxed, to keep the future of a cache hit small.
        Box::pin(self.resolve_readings(domain, path)).await
    }

    fn cached(&self, domain: &str, code: &str) -> Option<Route> {
        could_be_code(code).then(|| self.cache.routes.get(&route_key(domain, code)))?
    }

    async fn resolve_readings(&self, domain: &str, path: &str) -> Result<Resolution> {
        let readings = Reading::of_path(path);
        let forwards_it = |route: &Route| {
            let longer = route.special.as_ref().and_then(|it| it.longer_codes.as_ref());
            longer.is_some_and(|codes| {
                let whole = fold_slug(&decode(path));
                !codes.iter().any(|code| whole.starts_with(code))
            })
        };
        for Reading { code, tail } in readings.iter().filter(|it| matches!(it.tail, Tail::Path(_)))
        {
            if let Some(route) = self.cached(domain, code).filter(forwards_it) {
                self.metrics.cache_hits.inc();
                return Ok(Resolution::Found(route, *tail));
            }
        }
        if readings.is_empty() {
            return Ok(Resolution::Unknown);
        }
        self.metrics.cache_misses.inc();
        Store::within(LOOKUP_TIMEOUT, self.load(domain, readings)).await
    }

    pub(super) async fn load(&self, domain: &str, readings: Vec<Reading>) -> Result<Resolution> {
        // Whoever holds a code's guard fills the cache. The others do not queue behind it, which for a
        // code that cannot be cached would take a read each; they join the same batch.
        let guard = |Reading { code, .. }: &Reading| match self
            .cache
            .routes
            .get_value_or_guard(&route_key(domain, code), Some(Duration::ZERO))
        {
            GuardResult::Guard(guard) => Some((code.clone(), guard)),
            _ => None,
        };
        let guards: Vec<_> = readings.iter().filter_map(guard).collect();
        loop {
            match self.lookups.ask((domain.to_owned(), readings.clone())).await?? {
                Answer::Found { route, code, tail } => {
                    if let Some((_, guard)) = guards.into_iter().find(|guard| guard.0 == code) {
                        // This fails if the link changed meanwhile, and then it must not be cached.
                        let _ = guard.insert(route.clone());
                    }
                    return Ok(Resolution::Found(route, tail));
                }
                Answer::Deleted => return Ok(Resolution::Deleted),
                Answer::Unknown => return Ok(Resolution::Unknown),
                Answer::AskAgain => {}
            }
        }
    }
}
