//! Events for webhooks, written in the transaction that causes them so that none is lost.

use std::sync::Arc;

use serde::Serialize;

use super::{Store, engine::Tx, sql::sql};
use crate::{
    Error, Result,
    model::{link::Link, named::named_enum, time::Time},
};

named_enum! {
    Event {
        LinkCreated = "link.created",
        LinkChanged = "link.changed",
        LinkDeleted = "link.deleted",
        Clicks = "clicks.recorded",
    }
}

impl Store {
    /// Reads again which events any endpoint wants.
    pub async fn reload_subscriptions(&self) -> Result<()> {
        let lists: Vec<String> =
            sql!("SELECT DISTINCT events FROM webhook_endpoints").column(&self.reader).await?;
        let names = lists.iter().flat_map(|list| list.split(','));
        self.subscribed.store(Arc::new(names.filter_map(|name| name.parse().ok()).collect()));
        Ok(())
    }

    /// Announces links as a JSON array of [`Link`], in one row however many they are.
    pub(super) async fn announce_links(
        &self,
        tx: &mut Tx,
        event: Event,
        links: &[&Link],
    ) -> Result<()> {
        if links.is_empty() { Ok(()) } else { self.announce(tx, event, &links).await }
    }

    pub(super) async fn announce(
        &self,
        tx: &mut Tx,
        event: Event,
        payload: &(impl Serialize + Sync),
    ) -> Result<()> {
        if self.subscribed.load().contains(&event) {
            let json = serde_json::to_string(payload).map_err(Error::internal)?;
            let insert = "INSERT INTO outbox (event, at, payload) VALUES (?, ?, ?)";
            sql!(insert, event.name(), Time::now(), json).run(tx).await?;
        }
        Ok(())
    }
}
