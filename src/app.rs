//! Builds the services from the settings.

use std::sync::Arc;

use crate::{
    Result,
    accounts::Accounts,
    admission::Budget,
    cache::Cache,
    certificates::Certificates,
    checks::Checks,
    clicks::Clicks,
    config::Settings,
    geo::Geo,
    id::Ids,
    links::Links,
    metrics::Metrics,
    model::site::base_url::BaseUrl,
    passwords::Passwords,
    site::Administration,
    sso::Sso,
    statistics::Statistics,
    store::{DatabaseUrl, Opener, Store},
    submissions::Submissions,
    transfer::{Backups, Transfer},
    webhooks::Webhooks,
};

pub struct App {
    pub settings: Settings,
    pub base_url: BaseUrl,
    pub store: Store,
    pub budget: Arc<Budget>,
    pub metrics: Arc<Metrics>,
    pub cache: Arc<Cache>,
    pub ids: Arc<Ids>,
    pub links: Arc<Links>,
    pub site: Administration,
    pub accounts: Accounts,
    pub submissions: Submissions,
    pub geo: Arc<Geo>,
    pub clicks: Arc<Clicks>,
    pub statistics: Arc<Statistics>,
    pub checks: Arc<Checks>,
    pub sso: Sso,
    pub certificates: Option<Arc<Certificates>>,
    pub transfer: Transfer,
    pub backups: Option<Backups>,
    pub webhooks: Arc<Webhooks>,
}

impl App {
    /// Opens and migrates the database. Nothing runs in the background yet, and there is no worker
    /// id: see [`Ids::open`].
    pub async fn open(settings: Settings, opener: Opener) -> Result<Arc<Self>> {
        let store = Store::open(&DatabaseUrl::of(&settings)?, opener).await?;
        let metrics = Arc::new(Metrics::default());
        let cache = Arc::new(Cache::open(&store, &settings).await?);
        let ids = Arc::new(Ids::open(&store, &settings.ids, metrics.ids.clone()).await?);
        let passwords = Arc::new(Passwords::open(&store).await?);
        let geo = Arc::new(Geo::new(&settings));
        let clicks = Arc::new(Clicks::open(&store, &geo, &metrics, &settings).await?);
        let links =
            Arc::new(Links::new(&store, &cache, &ids, &passwords, &clicks, &metrics, &settings));
        Ok(Arc::new(Self {
            budget: Arc::new(Budget::new(settings.request_memory_mb)),
            site: Administration::new(&store, &cache, &links),
            accounts: Accounts::new(&store, &cache, &passwords, &settings),
            submissions: Submissions::new(&store),
            statistics: Arc::new(Statistics::new(&store, &cache, &clicks, &links)),
            checks: Arc::new(Checks::new(&store, &cache, &links, &clicks, &settings)),
            sso: Sso::new(&store, &cache, &settings)?,
            transfer: Transfer::new(&store, &cache, &ids, &links, &clicks),
            certificates: Certificates::new(&store, &cache, &settings)?.map(Arc::new),
            backups: Backups::new(&store, &settings.upkeep)?,
            webhooks: Arc::new(Webhooks::new(&store, &cache, &clicks, &settings)),
            base_url: settings.base_url()?,
            settings,
            store,
            metrics,
            cache,
            ids,
            links,
            geo,
            clicks,
        }))
    }
}
