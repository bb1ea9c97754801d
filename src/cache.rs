//! What this process remembers of the database, kept true by following the change table.

use std::{
    collections::BTreeSet,
    sync::{Arc, atomic::AtomicI64},
    time::Duration,
};

use arc_swap::{ArcSwap, Guard};
use compact_str::{CompactString, format_compact};
use quick_cache::{Weighter, sync::Cache as Bounded};

use crate::{
    Error, Result,
    config::Settings,
    model::{
        account::Caller,
        link::Link,
        site::{Blocklist, Domain, Site},
        time::Time,
    },
    store::{Change, Store},
};

/// A database that takes longer to say whether anything changed counts as down.
const POLL_TIMEOUT: Duration = Duration::from_secs(2);

/// A link may have a megabyte of aliases.
const LINKS_PER_ALIAS_READ: usize = 32;

/// What a cache entry costs beyond its text, in bytes.
const ENTRY_OVERHEAD: usize = 136;
pub const USUAL_ENTRY_BYTES: usize = ENTRY_OVERHEAD + 88;

/// All that a redirect needs.
#[derive(Clone, Debug)]
pub struct Route {
    pub link_id: i64,
    /// Not a `HeaderValue`, whose count of clones lies apart from its text: a second wait for memory.
    pub location: Arc<str>,
    /// What a visit needs beyond a 302 to `location`, if anything.
    pub special: Option<Arc<Special>>,
    /// Whether the blocklist stops the link. A change to the blocklist empties the cache.
    pub blocked: bool,
}

#[derive(Debug)]
pub struct Special {
    /// Without title, tags and aliases, and with the code that it was found by.
    pub link: Link,
    /// For a link that forwards paths: a path that starts with one of these may be another link's.
    pub longer_codes: Option<Vec<String>>,
}

/// Whom an API key stands for, and until when.
#[derive(Debug)]
pub struct KeyHolder {
    pub id: i64,
    /// When its use was last noted, in milliseconds.
    pub noted_at: AtomicI64,
    pub caller: Arc<Caller>,
    pub expires_at: Option<Time>,
}

#[derive(Clone)]
pub struct RouteSize;

impl Weighter<CompactString, Route> for RouteSize {
    fn weight(&self, key: &CompactString, route: &Route) -> u64 {
        let special = route.special.as_deref().map_or(0, |Special { link, longer_codes }| {
            let codes = longer_codes.iter().flatten().map(|code| size_of::<String>() + code.len());
            link.weight() + codes.sum::<usize>()
        });
        (ENTRY_OVERHEAD + key.len() + route.location.len() + special) as u64
    }
}

/// Fill the caches only through their guards: a removal then cancels a load that raced with an edit.
pub struct Cache {
    store: Store,
    site: ArcSwap<Site>,
    /// By [`route_key`]. Only exact hits are kept, so a new link works at once on every node.
    pub routes: Bounded<CompactString, Route, RouteSize>,
    /// By the key's hash.
    pub keys: Bounded<[u8; 32], Arc<KeyHolder>>,
    /// The number of the last change applied.
    seen: tokio::sync::Mutex<i64>,
}

pub fn route_key(domain: &str, code: &str) -> CompactString {
    if domain.is_empty() { code.into() } else { format_compact!("{domain}\n{code}") }
}

impl Cache {
    pub async fn open(store: &Store, settings: &Settings) -> Result<Self> {
        let bytes = u64::from(settings.cache_mb.get()) << 20;
        let cache = Self {
            store: store.clone(),
            site: ArcSwap::from_pointee(Site {
                base_url: settings.base_url()?,
                schemes: settings.allowed_schemes.clone(),
                domains: Default::default(),
                blocklist: Arc::default(),
                appearance: Arc::default(),
                logo: None,
                files: Arc::default(),
            }),
            routes: Bounded::with_weighter(bytes as usize / USUAL_ENTRY_BYTES, bytes, RouteSize),
            keys: Bounded::new(10_000),
            seen: store.latest_change().await?.into(),
        };
        cache.load_site().await?;
        let site = cache.site.load_full();
        if let Some(name) = site.domains.keys().find(|name| site.is_default_host(name)) {
            if !store.remove_domain(name).await? {
                let cause = format!(
                    "{name} is a registered domain with links of its own, which would hide the \
                     default domain's; keep the former base URL, or delete those links first"
                );
                return Err(Error::operator(cause).at("SNOWLINK_BASE_URL"));
            }
            cache.sync().await?;
        }
        Ok(cache)
    }

    pub fn site(&self) -> Guard<Arc<Site>> {
        self.site.load()
    }

    /// Applies the changes that any process has committed since the last call.
    pub async fn sync(&self) -> Result<()> {
        let mut seen = self.seen.lock().await;
        let latest = Store::within(POLL_TIMEOUT, self.store.latest_change()).await?;
        if latest == *seen {
            return Ok(());
        }
        let changes = self.store.changes_between(*seen, latest).await?;
        let (mut site_changed, mut aliased) = (false, BTreeSet::new());
        for change in changes.unwrap_or_else(|| vec![Change::Access, Change::Site]) {
            match change {
                Change::Links { codes, with_aliases } => {
                    self.forget(codes);
                    aliased.extend(with_aliases);
                }
                Change::Access => self.keys.clear(),
                Change::Site => site_changed = true,
            }
        }
        for links in Vec::from_iter(aliased).chunks(LINKS_PER_ALIAS_READ) {
            self.forget(self.store.aliases_of(links).await?);
        }
        // Once, and last: a long blocklist is slow to read, and a revoked key must not wait for it.
        if site_changed {
            self.load_site().await?;
        }
        *seen = latest;
        Ok(())
    }

    /// Makes this process's own commit take effect at once. Should that fail, the next poll does it.
    pub async fn catch_up(&self) {
        if let Err(error) = self.sync().await {
            tracing::warn!(%error, "cannot read back a change");
        }
    }

    fn forget(&self, codes: Vec<(String, String)>) {
        for (domain, code) in codes {
            self.routes.remove(&route_key(&domain, &code));
        }
    }

    async fn load_site(&self) -> Result<()> {
        let domains = [Domain::default()].into_iter().chain(self.store.domains().await?);
        let (appearance, logo) = self.store.appearance().await?;
        let site = Site {
            appearance: Arc::new(appearance),
            logo,
            files: Arc::new(self.store.served_files().await?.into_iter().collect()),
            domains: domains.map(|domain| (domain.name.clone(), domain)).collect(),
            blocklist: Arc::new(Blocklist(self.store.blocked_hosts().await?.into_iter().collect())),
            ..Site::clone(&self.site.load_full())
        };
        self.site.store(Arc::new(site));
        self.routes.clear();
        self.store.reload_subscriptions().await
    }
}
