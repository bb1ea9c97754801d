//! Creates that may be sent again, because they carry an `Idempotency-Key`.

use foldhash::HashMap;

use super::{Created, Links, memory_for};
use crate::{
    Result, admission,
    batcher::Batcher,
    model::{
        account::{Caller, Scope},
        link::{
            fields::LinkFields,
            idempotency::{KeyedRequest, another_body},
        },
    },
    store::{EarlierRequest, Store},
};

/// Says whether a request was seen before. Nearly none was, so all that wait share one query.
pub(super) type EarlierRequests = Batcher<KeyedRequest, Result<Option<EarlierRequest>>>;

pub(super) fn spawn(store: Store) -> EarlierRequests {
    Batcher::spawn_fallible(256, move |requests: Vec<KeyedRequest>| {
        let store = store.clone();
        async move { store.earlier_requests(&requests).await }
    })
}

impl Links {
    /// [`Links::create_many`], except that a link which the same request has made before is answered
    /// as it was then. One that was refused before is tried again.
    pub async fn create_once(
        &self,
        caller: &Caller,
        request: KeyedRequest,
        links: impl ExactSizeIterator<Item = Result<LinkFields>>,
    ) -> Result<Vec<Result<Created>>> {
        caller.require(Scope::Create)?;
        // The transaction notices a repeat too. Asking first is for where one would cost a rate or much work.
        let has_rate = caller.limits.rate.is_some() || caller.anonymous.is_some();
        let made = match has_rate || links.len() != 1 {
            true => self.made_by(request).await?,
            false => HashMap::default(),
        };
        let known = made.len();
        let mut outcomes = self.create_missing(caller, links, made, Some(request)).await?;
        // The transaction has refused the links that a twin of this request had made.
        if outcomes.iter().any(Result::is_err)
            && self.earlier(request).await?.is_some_and(|earlier| earlier.links > known)
        {
            for (place, created) in self.made_by(request).await? {
                if let Some(outcome @ Err(_)) = outcomes.get_mut(place) {
                    *outcome = Ok(created);
                }
            }
        }
        Ok(outcomes)
    }

    async fn earlier(&self, request: KeyedRequest) -> Result<Option<EarlierRequest>> {
        match self.earlier_requests.ask(request).await?? {
            Some(earlier) if earlier.fingerprint != request.fingerprint => Err(another_body()),
            earlier => Ok(earlier),
        }
    }

    /// The links that the request has been answered with, by their places in it.
    async fn made_by(&self, request: KeyedRequest) -> Result<HashMap<usize, Created>> {
        let Some(earlier) = self.earlier(request).await? else { return Ok(HashMap::default()) };
        admission::reserve(memory_for(0, earlier.bytes)).await?;
        let receipts = self.store.receipts(request).await?.into_iter();
        Ok(receipts.map(|(place, link, reused)| (place, Created { link, reused })).collect())
    }
}
