//! Takes clicks from links that have a limit. Waiting visitors share a commit, and a click that was
//! taken for a visitor who never got the redirect is given back.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::Duration,
};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{
    Result,
    batcher::Batcher,
    store::{Store, Ticket},
};

const MAX_BATCH: usize = 256;

/// Longer than any wait for a lock, so that only a database that has stopped answering meets it.
const CLAIM_TIMEOUT: Duration = Duration::from_secs(15);

const REFUND_RETRY: Duration = Duration::from_millis(250);

/// A link's ID, and the number of the form that the visitor sent, if they did.
type Visit = (i64, Option<i64>);

/// Without a visit, a request only has the refunds made.
type Queue = Batcher<Option<Visit>, Result<Option<Claim>>>;

pub(super) struct Claims(Arc<Queue>);

/// A click that was taken for one visitor. Dropping it unused gives the click back.
pub(super) struct Claim {
    spent: Arc<Spent>,
    /// Whether the link has no clicks left.
    pub was_last: bool,
}

struct Spent {
    ticket: Ticket,
    served: AtomicI64,
    refunds: Arc<Refunds>,
}

#[derive(Default)]
struct Refunds {
    /// Each with the clicks that were served.
    due: Mutex<Vec<Ticket>>,
    added: Notify,
}

impl Claim {
    /// Lets the visitor through. False if this repeats a form whose click is counted already.
    pub fn serve(self) -> bool {
        self.spent.served.fetch_add(1, Relaxed) < self.spent.ticket.clicks
    }
}

impl Drop for Spent {
    fn drop(&mut self) {
        let served = *self.served.get_mut();
        if served < self.ticket.clicks {
            self.refunds.due.lock().push(Ticket { clicks: served, ..self.ticket });
            self.refunds.added.notify_one();
        }
    }
}

impl Claims {
    pub fn spawn(store: Store) -> Self {
        let refunds = Arc::<Refunds>::default();
        let shared = refunds.clone();
        let queue = Arc::new(Batcher::spawn_fallible(MAX_BATCH, move |requests: Vec<_>| {
            let (store, refunds) = (store.clone(), shared.clone());
            async move { settle(&store, &refunds, &requests).await }
        }));
        tokio::spawn(keep_refunding(Arc::downgrade(&queue), refunds));
        Self(queue)
    }

    /// `None` if the link is used up.
    pub async fn claim(&self, link_id: i64, form: Option<i64>) -> Result<Option<Claim>> {
        Store::within(CLAIM_TIMEOUT, self.0.ask(Some((link_id, form)))).await?
    }
}

/// Has refunds made even if no further visitor comes to this node.
async fn keep_refunding(queue: Weak<Queue>, refunds: Arc<Refunds>) {
    loop {
        refunds.added.notified().await;
        while !refunds.due.lock().is_empty() {
            let Some(queue) = queue.upgrade() else { return };
            if !matches!(queue.ask(None).await, Ok(Ok(_))) {
                tokio::time::sleep(REFUND_RETRY).await;
            }
        }
    }
}

/// Refunds come first, so that the next visitor finds the click that the last one did not get.
async fn settle(
    store: &Store,
    refunds: &Arc<Refunds>,
    requests: &[Option<Visit>],
) -> Result<Vec<Option<Claim>>> {
    while let due = { Vec::from_iter(refunds.due.lock().iter().copied().take(MAX_BATCH)) }
        && !due.is_empty()
    {
        store.refund_clicks(&due).await?;
        refunds.due.lock().drain(..due.len());
    }
    let visits: Vec<_> = requests.iter().flatten().copied().collect();
    let mut claims =
        if visits.is_empty() { Vec::new() } else { spend(store, refunds, &visits).await? }
            .into_iter();
    Ok(requests.iter().map(|request| request.and_then(|_| claims.next().flatten())).collect())
}

async fn spend(
    store: &Store,
    refunds: &Arc<Refunds>,
    visits: &[Visit],
) -> Result<Vec<Option<Claim>>> {
    let mut spending =
        store.begin_spending(Vec::from_iter(visits.iter().map(|visit| visit.0))).await?;
    let forms = visits.iter().filter_map(|&(link_id, form)| Some((link_id, form?)));
    let repeated = spending.repeated_forms(forms.collect()).await?;

    // A link's visitors who sent no form share one ticket.
    let (shared_number, mut clicks) = (rand::random(), HashMap::default());
    let mut grant = |&(link_id, form): &Visit| {
        let (key, usage) =
            ((link_id, form.unwrap_or(shared_number)), spending.usage.get_mut(&link_id)?);
        let is_repeat = form.is_some() && (repeated.contains(&key) || clicks.contains_key(&key));
        if !is_repeat && !usage.spend() {
            return None;
        }
        *clicks.entry(key).or_default() += i64::from(!is_repeat);
        Some((key, usage.is_used_up()))
    };
    let granted: Vec<_> = visits.iter().map(&mut grant).collect();
    let tickets =
        clicks.into_iter().map(|((link_id, number), clicks)| Ticket { link_id, number, clicks });
    let tickets = Vec::from_iter(tickets);
    let recorded = spending.record(&tickets).await?;

    // Made before the commit, so that one which fails, but may have arrived, is refunded too.
    let spent = |ticket: Ticket| {
        let spent = Spent { ticket, served: 0.into(), refunds: refunds.clone() };
        ((ticket.link_id, ticket.number), Arc::new(spent))
    };
    let spent: HashMap<_, _> = tickets.into_iter().map(spent).collect();
    recorded.commit().await?;
    let claim = |(key, was_last)| Claim { spent: spent[&key].clone(), was_last };
    Ok(granted.into_iter().map(|granted| granted.map(claim)).collect())
}
