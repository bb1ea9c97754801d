//! Remembers what requests with an `Idempotency-Key` were answered with, in the create's own transaction.

use foldhash::{HashMap, HashSet};

use super::{Insertion, NewLink};
use crate::{
    Error, Result,
    model::{
        link::{
            Link,
            idempotency::{KeyedRequest, RECEIPT_LIFE, Receipt, another_body, under_way},
        },
        time::Time,
    },
    store::{
        Counter, Store,
        engine::Tx,
        sql::{row, sql},
    },
};

const PRUNED_PER_STEP: usize = 1000;

/// What is stored of a request with the same caller and key.
#[derive(Clone, Copy, Debug)]
pub struct EarlierRequest {
    pub fingerprint: i64,
    pub links: usize,
    pub bytes: usize,
}

/// Refuses the links whose request has made them already, or has another body. Until `tx` ends, no
/// other node stores a receipt.
pub(super) async fn refuse_repeats(
    tx: &mut Tx,
    new: &[&NewLink],
    outcomes: &mut [Insertion],
) -> Result<()> {
    let requests = HashSet::from_iter(new.iter().filter_map(|it| Some(it.receipt?.request.id)));
    if requests.is_empty() {
        return Ok(());
    }
    Counter::Receipts.lock(tx).await?;
    let select = sql!("SELECT request, place, fingerprint FROM receipts WHERE request IN");
    let select = select.list(Vec::from_iter(requests.into_iter().map(Vec::from)));
    let stored: Vec<(Vec<u8>, i64, i64)> = select.all(tx).await?;
    let mut fingerprints = HashMap::from_iter(stored.iter().map(|it| (&it.0[..], it.2)));
    let mut taken = HashSet::from_iter(stored.iter().map(|it| (&it.0[..], it.1 as usize)));
    for (new, outcome) in new.iter().zip(outcomes) {
        let Some(Receipt { request, place }) = &new.receipt else { continue };
        if *fingerprints.entry(&request.id).or_insert(request.fingerprint) != request.fingerprint {
            *outcome = Insertion::Refused(another_body());
        } else if !taken.insert((&request.id, *place)) {
            *outcome = Insertion::Refused(under_way());
        }
    }
    Ok(())
}

pub(super) async fn insert_receipts(
    tx: &mut Tx,
    new: &[&NewLink],
    outcomes: &[Insertion],
) -> Result<()> {
    let mut rows = Vec::new();
    for (new, outcome) in new.iter().zip(outcomes) {
        let Some(Receipt { request, place }) = new.receipt else { continue };
        let (link, reused) = match outcome {
            Insertion::Inserted => (&new.link, false),
            Insertion::Reused(link) => (&**link, true),
            _ => continue,
        };
        // The answer says only whether there is a password, and aliases can fill a megabyte.
        let password_hash = link.password_hash.as_ref().map(|_| String::new());
        let link = Link { password_hash, aliases: Vec::new(), ..link.clone() };
        let json = serde_json::to_string(&link).map_err(Error::internal)?;
        rows.push(row![&request.id[..], place, request.fingerprint, Time::now(), reused, json]);
    }
    tx.insert("receipts (request, place, fingerprint, at, reused, link)", rows, "").await
}

impl Store {
    pub async fn earlier_requests(
        &self,
        requests: &[KeyedRequest],
    ) -> Result<Vec<Option<EarlierRequest>>> {
        let select = "SELECT request, min(fingerprint), count(*),
            CAST(sum(octet_length(link)) AS BIGINT) FROM receipts WHERE request IN";
        let select = sql!(select).list(Vec::from_iter(requests.iter().map(|it| it.id.to_vec())));
        let rows: Vec<(Vec<u8>, i64, i64, i64)> =
            select.then("GROUP BY request").all(&self.quick).await?;
        let earlier = |request: &KeyedRequest| {
            let &(_, fingerprint, links, bytes) = rows.iter().find(|row| row.0 == request.id)?;
            Some(EarlierRequest { fingerprint, links: links as usize, bytes: bytes as usize })
        };
        Ok(requests.iter().map(earlier).collect())
    }

    /// For each link that the request was answered with: its place, the link as it was, and whether it
    /// was reused.
    pub async fn receipts(&self, request: KeyedRequest) -> Result<Vec<(usize, Link, bool)>> {
        let select =
            "SELECT place, link, reused FROM receipts WHERE request = ? AND fingerprint = ?";
        let rows: Vec<(i64, String, bool)> =
            sql!(select, &request.id[..], request.fingerprint).all(&self.quick).await?;
        let read = |(place, json, reused): (i64, String, bool)| {
            Ok((place as usize, serde_json::from_str(&json).map_err(Error::internal)?, reused))
        };
        rows.into_iter().map(read).collect()
    }

    /// Forgets the requests that have had their day, in short steps.
    pub async fn prune_receipts(&self, now: Time) -> Result<()> {
        let step = sql!(
            "DELETE FROM receipts WHERE (request, place) IN
             (SELECT request, place FROM receipts WHERE at < ? ORDER BY at LIMIT ?)",
            now.plus(-RECEIPT_LIFE),
            PRUNED_PER_STEP
        );
        while step.clone().run(&self.writer).await? == PRUNED_PER_STEP as u64 {}
        Ok(())
    }
}
