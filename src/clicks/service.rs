//! What recording, reading and upkeep share.

use std::{
    collections::BTreeMap,
    num::NonZeroU16,
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use parking_lot::Mutex;
use tokio::sync::Mutex as AsyncMutex;

use super::{
    blocks::Limits,
    conversions::Tokens,
    record::{
        clients::Clients, forwarded::ForwardedValues, lagging::Lagging, state::WriterState,
        visits::Visits,
    },
};
use crate::{
    Result,
    admission::{Grant, Pool, Spender},
    config::Settings,
    geo::Geo,
    metrics::Metrics,
    model::time::{DAY, Time},
    store::Store,
};

pub struct Clicks {
    pub clients: Clients,
    pub forwarded: ForwardedValues,
    pub tokens: Tokens,
    pub(super) store: Store,
    pub(super) geo: Arc<Geo>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) limits: Limits,
    retention_days: Option<NonZeroU16>,
    pub(super) spool_dir: PathBuf,
    pub(super) database_id: String,
    pub(super) buffer: Mutex<Visits>,
    pub(super) writer: AsyncMutex<WriterState>,
    pub(super) lagging: Mutex<Lagging>,
    /// The salts of today and later, by day.
    pub(super) salts: Mutex<BTreeMap<i64, [u8; 16]>>,
    /// Whether clicks were stored since the last [`Clicks::merge_new_blocks`].
    pub(super) has_grown: AtomicBool,
    /// Two rounds of upkeep in one process would only undo each other's work.
    pub(super) upkeep: AsyncMutex<()>,
    /// Whether the clicks of version 0.1 are all converted, and the turn to work on that.
    pub(super) is_upgraded: AtomicBool,
    pub(super) upgrading: AsyncMutex<()>,
    /// Statistics and merging take time and memory that redirects must not miss, so only two run at
    /// once, and one for each caller. The list of links and webhooks have turns of their own.
    pub(super) heavy_turns: Pool,
    pub(super) series_turns: Pool,
    pub(super) follow_turns: Pool,
}

impl Clicks {
    pub async fn open(
        store: &Store,
        geo: &Arc<Geo>,
        metrics: &Arc<Metrics>,
        settings: &Settings,
    ) -> Result<Self> {
        Ok(Self {
            clients: Clients::default(),
            forwarded: ForwardedValues::default(),
            tokens: Tokens::new(&store.random_constant("token secret").await?),
            store: store.clone(),
            geo: geo.clone(),
            metrics: metrics.clone(),
            limits: Limits::of_block(settings.statistics.clicks_per_block),
            retention_days: settings.statistics.retention_days,
            spool_dir: settings.statistics.spool_dir.clone(),
            database_id: store.random_constant("database id").await?,
            buffer: Mutex::default(),
            writer: AsyncMutex::default(),
            lagging: Mutex::default(),
            salts: Mutex::default(),
            has_grown: AtomicBool::new(false),
            is_upgraded: AtomicBool::new(!store.has_old_clicks().await?),
            upkeep: AsyncMutex::default(),
            upgrading: AsyncMutex::default(),
            heavy_turns: Pool::new(2, 1),
            series_turns: Pool::new(1, 1),
            follow_turns: Pool::new(1, 1),
        })
    }

    /// Earlier clicks are past retention: they are still counted, but no longer listed.
    pub fn listed_from(&self, now: Time) -> Option<Time> {
        self.retention_days.map(|days| Time((now.day() - i64::from(days.get())) * DAY))
    }
}

/// A turn for work that no request waits for, however long that takes.
pub(super) async fn background_turn(turns: &Pool) -> Grant {
    loop {
        if let Ok(turn) = turns.take(&Spender::Nobody, 1).await {
            return turn;
        }
    }
}
