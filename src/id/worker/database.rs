//! Worker ids leased from the database: a row each, which lapses by the database's clock.

use futures_util::future::BoxFuture;

use super::coordinator::{Coordinator, Terms};
use crate::{
    Result,
    id::{IdLayout, Ids},
    store::Store,
};

pub(super) struct DatabaseLeases {
    store: Store,
    layout: IdLayout,
    terms: Terms,
}

impl DatabaseLeases {
    pub fn new(ids: &Ids, terms: &Terms) -> Self {
        Self { store: ids.store.clone(), layout: ids.layout(), terms: terms.clone() }
    }

    fn node(&self, worker: u16) -> Result<u16> {
        Ok(self.layout.node(self.terms.datacenter, worker)?.number())
    }
}

impl Coordinator for DatabaseLeases {
    fn claim(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        Box::pin(async move {
            let Terms { token, name, life, .. } = &self.terms;
            self.store.claim_lease(self.node(worker)?, token, name, life.as_millis() as i64).await
        })
    }

    fn renew(&mut self, worker: u16) -> BoxFuture<'_, Result<bool>> {
        self.claim(worker)
    }

    fn release(&mut self, worker: u16) -> BoxFuture<'_, Result<()>> {
        Box::pin(
            async move { self.store.release_lease(self.node(worker)?, &self.terms.token).await },
        )
    }
}
