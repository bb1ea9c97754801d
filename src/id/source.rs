//! Where this process's IDs and codes come from, as the settings choose.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;

use super::{
    Coder, EPOCH, Generator, IdLayout, MAX_LEAD, Parts, base62, counter::CounterIds, redis::Redis,
};
use crate::{
    Error, Result,
    config::{CodeStyle, IdScheme, IdSettings},
    metrics::IdMetrics,
    model::{json::as_string, link::reading::Reading, snowflake::FIRST_SNOWFLAKE, time::Time},
    msg,
    store::Store,
};

pub struct Ids {
    pub(super) generator: Generator,
    pub(super) settings: IdSettings,
    pub(super) store: Store,
    pub metrics: IdMetrics,
    /// Takes the place of the generator under a counting scheme.
    counter: Option<Arc<CounterIds>>,
    coder: Coder,
    /// Whether several nodes were alive when this one last looked.
    pub(super) is_cluster: AtomicBool,
}

/// What an ID says about itself.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Inspection {
    #[serde(serialize_with = "as_string")]
    pub id: i64,
    /// `None` for an ID from a counter, which has no fields.
    #[serde(flatten)]
    pub parts: Option<Parts>,
}

impl Inspection {
    /// Each field's name and value, for showing to people.
    pub fn fields(&self) -> Vec<(&'static str, String)> {
        let parts = self.parts.iter().flat_map(|parts| {
            [
                ("time", parts.time.to_string()),
                ("datacenter", parts.datacenter.to_string()),
                ("worker", parts.worker.to_string()),
                ("sequence", parts.sequence.to_string()),
            ]
        });
        [("id", self.id.to_string())].into_iter().chain(parts).collect()
    }
}

impl Ids {
    /// Checks the settings against what the database has recorded. There is no worker id yet: a
    /// server leases one, and a command calls [`Ids::borrow_worker`].
    pub async fn open(store: &Store, settings: &IdSettings, metrics: IdMetrics) -> Result<Self> {
        let layout = settings.id_layout;
        layout.node(settings.datacenter_id, settings.worker_id.unwrap_or(0))?;
        let format = format!("{layout} since {EPOCH}");
        let recorded = store.constant("id_format", &format).await?;
        if recorded != format {
            let cause = format!("this database's IDs are {recorded}, but this node's are {format}");
            return Err(Error::operator(cause).at("SNOWLINK_ID_LAYOUT"));
        }

        let fresh = BASE64_STANDARD.encode(rand::random::<[u8; 32]>());
        let key = BASE64_STANDARD.decode(store.constant("code_key", &fresh).await?).ok();
        let key = key.and_then(|key| key.try_into().ok());
        let coder = Coder::new(&key.ok_or_else(|| Error::internal("the code key is damaged"))?)?;
        let generator =
            Generator::without_node(Arc::new(store.clone()), Time::now, metrics.clone());
        let counts = settings.id_scheme != IdScheme::Snowflake;
        let counter = counts.then(|| CounterIds::new(store.clone()));
        let (settings, store) = (settings.clone(), store.clone());
        Ok(Self { generator, settings, store, metrics, counter, coder, is_cluster: false.into() })
    }

    pub fn is_cluster(&self) -> bool {
        self.is_cluster.load(Ordering::Relaxed)
    }

    pub fn layout(&self) -> IdLayout {
        self.settings.id_layout
    }

    /// Uses a worker id without leasing it. The fence makes that safe even if a server has it.
    pub async fn borrow_worker(&self) -> Result<()> {
        if self.counter.is_some() {
            return Ok(());
        }
        let worker = self.usable_workers().await?.pop();
        let worker = worker.ok_or_else(|| Error::unavailable(msg!("clock-behind")))?;
        self.generator.set_node(self.layout().node(self.settings.datacenter_id, worker)?);
        Ok(())
    }

    /// Only a server counts in Redis, so that a command never waits for it.
    pub(super) async fn prepare_to_serve(&self) -> Result<()> {
        if let (Some(counter), IdScheme::RedisCounter) = (&self.counter, self.settings.id_scheme) {
            counter.count_in(Redis::new(&self.settings)?).await;
        }
        Ok(())
    }

    /// This datacenter's worker ids, but for those that a clock far ahead of ours has used.
    pub(super) async fn usable_workers(&self) -> Result<Vec<u16>> {
        let blocked = self.store.nodes_fenced_past(Time::now().0 - EPOCH.0 + MAX_LEAD).await?;
        let usable = |&worker: &u16| {
            let node = self.layout().node(self.settings.datacenter_id, worker);
            node.is_ok_and(|node| !blocked.contains(&node.number().into()))
        };
        Ok((0..self.layout().workers()).filter(usable).collect())
    }

    /// A new ID. Never call this inside a write transaction: on SQLite a grant needs the writer.
    pub async fn next(&self) -> Result<i64> {
        match &self.counter {
            Some(counter) => counter.next().await,
            None => self.generator.next().await,
        }
    }

    /// The length that codes are cut to, if a request does not say.
    pub fn default_length(&self) -> Option<u8> {
        self.settings.code_length
    }

    /// The code for an ID. One that is cut is always scrambled: plain codes all start alike.
    pub fn code(&self, id: i64, length: Option<u8>) -> String {
        if self.settings.code_style == CodeStyle::Plain && length.is_none() {
            return base62::encode(id);
        }
        let mut code = self.coder.scramble(id);
        code.truncate(length.map_or(usize::MAX, usize::from));
        code
    }

    fn decode(&self, code: &str) -> Option<i64> {
        match self.settings.code_style {
            CodeStyle::Plain => base62::decode(code),
            CodeStyle::Scrambled => self.coder.unscramble(code),
        }
    }

    /// The ID that a code stands for, if this datacenter may have made it. Few other texts have one.
    pub fn likely_id(&self, code: &str) -> Option<i64> {
        self.decode(code).filter(|&id| {
            let Parts { time, datacenter, .. } = self.layout().parse(id);
            id >= FIRST_SNOWFLAKE
                && datacenter == self.settings.datacenter_id
                && time <= Time::now()
        })
    }

    /// Takes apart the ID behind a stored code, a decimal ID, or a code in the current style.
    pub async fn inspect(&self, domain: &str, text: &str) -> Result<Inspection> {
        let stored = self.store.look_up(domain, &[Reading::of_code(text)]).await?.pop().flatten();
        let id = stored.map(|found| found.candidate.id);
        let id =
            id.or_else(|| text.parse().ok().filter(|&id| id >= 0)).or_else(|| self.decode(text));
        let id = id.ok_or_else(|| Error::invalid("code", msg!("inspect-unknown")))?;
        Ok(Inspection { id, parts: (id >= FIRST_SNOWFLAKE).then(|| self.layout().parse(id)) })
    }
}
