//! Webhooks.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::{Result, config::Settings, mirror::Mirror, store::Store};

pub struct Webhooks;

impl Webhooks {
    pub fn new(_store: &Store, _mirror: &Arc<Mirror>, _settings: &Settings) -> Result<Self> {
        Ok(Self)
    }

    /// Delivers events until `stop`.
    pub async fn run(self: Arc<Self>, _stop: CancellationToken) {}
}
