//! Builds the services from the settings.

use std::sync::Arc;

use crate::{
    Error, Result, accounts::Accounts, analytics::Analytics, config::Settings, id::Ids,
    links::Links, metrics::Metrics, mirror::Mirror, model::base_url::BaseUrl, passwords::Passwords,
    sso::Sso, store::Store, transfer::Transfer, webhooks::Webhooks,
};

pub struct App {
    pub settings: Settings,
    pub base_url: BaseUrl,
    pub store: Store,
    pub metrics: Arc<Metrics>,
    pub mirror: Arc<Mirror>,
    pub ids: Arc<Ids>,
    pub links: Arc<Links>,
    pub accounts: Accounts,
    pub analytics: Arc<Analytics>,
    pub sso: Sso,
    pub transfer: Transfer,
    pub webhooks: Arc<Webhooks>,
}

impl App {
    /// Opens and migrates the database. Nothing runs in the background yet, and there is no worker
    /// id: see [`Ids::open`].
    pub async fn open(settings: Settings) -> Result<Arc<Self>> {
        let url =
            settings.database_url.expose().parse().map_err(|it: Error| it.at("DATABASE_URL"))?;
        let store = Store::open(&url).await?;
        let metrics = Arc::new(Metrics::default());
        let mirror = Arc::new(Mirror::open(&store, &settings).await?);
        let ids = Arc::new(Ids::open(&store, &settings.ids, metrics.ids.clone()).await?);
        let passwords = Arc::new(Passwords::open(&store).await?);
        let links = Arc::new(Links::new(&store, &mirror, &ids, &passwords, &metrics, &settings));
        Ok(Arc::new(Self {
            accounts: Accounts::new(&store, &mirror, &passwords, &settings),
            analytics: Arc::new(Analytics::new(&store, &mirror, &metrics, &settings)),
            sso: Sso::new(&store, &mirror, &settings)?,
            transfer: Transfer::new(&store, &mirror, &ids, &links),
            webhooks: Arc::new(Webhooks::new(&store, &mirror, &settings)),
            base_url: settings.base_url()?,
            settings,
            store,
            metrics,
            mirror,
            ids,
            links,
        }))
    }
}
