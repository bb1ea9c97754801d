//! Webhooks: the endpoints that administrators manage, and what is delivered to them.

mod dispatch;
mod message;
mod sender;

use std::sync::Arc;

use serde::Deserialize;
use url::Url;
use utoipa::{IntoParams, ToSchema};

use self::sender::Sender;
use crate::{
    Error, Kind, Result,
    cache::Cache,
    clicks::Clicks,
    config::Settings,
    model::{
        account::{Caller, Scope},
        paging::{Paged, page_size},
        target::is_web,
        text,
    },
    msg,
    store::{Delivery, DeliveryState, Endpoint, Event, Store},
};

const MAX_ENDPOINTS: usize = 50;
const MAX_URL_CHARS: usize = 2048;

pub struct Webhooks {
    store: Store,
    cache: Arc<Cache>,
    clicks: Arc<Clicks>,
    sender: Sender,
    backlog: i64,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeliveryQuery {
    #[param(inline)]
    pub state: Option<DeliveryState>,
    /// If true, only those that were given up on, or were refused and will be tried again.
    pub failing: Option<bool>,
    #[param(minimum = 1, maximum = 1000)]
    pub limit: Option<usize>,
    /// `next_cursor` of the page before.
    pub cursor: Option<String>,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = WebhookChange)]
pub struct EndpointChange {
    pub url: Option<String>,
    #[schema(min_items = 1)]
    pub events: Option<Vec<Event>>,
}

impl Webhooks {
    pub fn new(
        store: &Store,
        cache: &Arc<Cache>,
        clicks: &Arc<Clicks>,
        settings: &Settings,
    ) -> Self {
        Self {
            store: store.clone(),
            cache: cache.clone(),
            clicks: clicks.clone(),
            sender: Sender::new(settings.webhooks.webhook_allow_private),
            backlog: settings.webhooks.webhook_backlog.into(),
        }
    }

    /// Adds an endpoint. Its secret is returned only here.
    pub async fn add(
        &self,
        caller: &Caller,
        url: &str,
        events: &[Event],
    ) -> Result<(Endpoint, String)> {
        if self.list(caller).await?.len() >= MAX_ENDPOINTS {
            return Err(Error::new(Kind::Conflict, msg!("webhook-limit", max = MAX_ENDPOINTS)));
        }
        let (url, events) = (self.parse_url(url).await?, parse_events(events)?);
        let secret = message::new_secret();
        let id = self.store.add_endpoint(url.as_str(), &secret, &events).await?;
        self.cache.catch_up().await;
        Ok((self.get(caller, id).await?, secret))
    }

    pub async fn list(&self, caller: &Caller) -> Result<Vec<Endpoint>> {
        caller.require(Scope::Admin)?;
        self.store.endpoints().await
    }

    pub async fn get(&self, caller: &Caller, id: i64) -> Result<Endpoint> {
        caller.require(Scope::Admin)?;
        self.store.endpoint(id).await?.ok_or_else(unknown_endpoint)
    }

    /// Changes an endpoint, and tries what is waiting for it at once.
    pub async fn change(
        &self,
        caller: &Caller,
        id: i64,
        change: EndpointChange,
    ) -> Result<Endpoint> {
        caller.require(Scope::Admin)?;
        let url = match &change.url {
            Some(url) => Some(self.parse_url(url).await?),
            None => None,
        };
        let events = change.events.as_deref().map(parse_events).transpose()?;
        self.store.change_endpoint(id, url.as_ref().map(Url::as_str), events.as_deref()).await?;
        self.cache.catch_up().await;
        self.get(caller, id).await
    }

    /// Removes an endpoint, with its deliveries and all that was waiting for it.
    pub async fn remove(&self, caller: &Caller, id: i64) -> Result<()> {
        caller.require(Scope::Admin)?;
        let removed = self.store.remove_endpoint(id).await?;
        self.cache.catch_up().await;
        removed.then_some(()).ok_or_else(unknown_endpoint)
    }

    pub async fn deliveries(
        &self,
        caller: &Caller,
        endpoint: i64,
        query: &DeliveryQuery,
    ) -> Result<Paged<Delivery>> {
        self.get(caller, endpoint).await?;
        let after = query.cursor.as_deref().map(str::parse).transpose()?;
        let (only_failing, limit) = (query.failing == Some(true), page_size(query.limit)?);
        self.store.deliveries(endpoint, query.state, only_failing, after, limit).await
    }

    /// A delivery, and the body that it would be sent with now.
    pub async fn delivery(
        &self,
        caller: &Caller,
        endpoint: i64,
        id: i64,
    ) -> Result<(Delivery, String)> {
        caller.require(Scope::Admin)?;
        let delivery = self.store.delivery(endpoint, id).await?.ok_or_else(unknown_delivery)?;
        let body = message::body(&self.clicks, &delivery).await?;
        Ok((delivery, body))
    }

    /// Sends a delivery again, whatever became of it, with the same `webhook-id`.
    pub async fn resend(&self, caller: &Caller, endpoint: i64, id: i64) -> Result<Delivery> {
        caller.require(Scope::Admin)?;
        self.store.resend_delivery(endpoint, id).await?.ok_or_else(unknown_delivery)
    }

    async fn parse_url(&self, url: &str) -> Result<Url> {
        let url = Url::parse(text::line("url", url, MAX_URL_CHARS)?).ok();
        let url = url.filter(is_web);
        let url = url.ok_or_else(|| Error::invalid("url", msg!("webhook-url-invalid")))?;
        self.sender.vet(&url).await.map_err(|error| error.at("url"))?;
        Ok(url)
    }
}

/// Each event once, and in one order, which is the order in which their counters are locked.
fn parse_events(events: &[Event]) -> Result<Vec<Event>> {
    if events.is_empty() {
        return Err(Error::invalid("events", msg!("webhook-events-empty")));
    }
    Ok(Event::ALL.iter().copied().filter(|event| events.contains(event)).collect())
}

fn unknown_endpoint() -> Error {
    Error::not_found(msg!("webhook-unknown"))
}

fn unknown_delivery() -> Error {
    Error::not_found(msg!("webhook-delivery-unknown"))
}
