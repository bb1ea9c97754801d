//! The operator's own certificate, which follows its files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rustls::sign::CertifiedKey;

use super::{Cause, Failure, Status, pair::Pair};
use crate::{Error, Result, model::time::Time};

pub(super) struct Own {
    chain: PathBuf,
    key: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The last good pair, with what the files held then.
    loaded: Option<(Pair, Vec<u8>)>,
    fault: Option<String>,
}

impl Own {
    pub fn new(chain: &Path, key: &Path) -> Self {
        Self { chain: chain.into(), key: key.into(), state: Mutex::default() }
    }

    /// The two files cannot change at the same moment, so the former pair stays until they agree.
    pub async fn reload(&self) -> Result<()> {
        let outcome = self.read().await.and_then(|pem| {
            if self.state.lock().loaded.as_ref().is_none_or(|(_, known)| *known != pem) {
                let pair = Pair::parse(&pem).map_err(|it| it.at("SNOWLINK_TLS_CERT"))?;
                tracing::info!(expires_at = %pair.expires_at, "using the certificate in its file");
                self.state.lock().loaded = Some((pair, pem));
            }
            Ok(())
        });
        self.state.lock().fault = outcome.as_ref().err().map(ToString::to_string);
        outcome
    }

    async fn read(&self) -> Result<Vec<u8>> {
        let mut pem = Vec::new();
        for (path, setting) in [(&self.chain, "SNOWLINK_TLS_CERT"), (&self.key, "SNOWLINK_TLS_KEY")]
        {
            let failed =
                |cause| Error::operator(format!("cannot read {}: {cause}", path.display()));
            pem.extend(tokio::fs::read(path).await.map_err(|cause| failed(cause).at(setting))?);
            pem.push(b'\n');
        }
        Ok(pem)
    }

    pub fn certificate(&self) -> Option<Arc<CertifiedKey>> {
        self.state.lock().loaded.as_ref().map(|(pair, _)| pair.certified.clone())
    }

    pub fn status(&self, name: String) -> Status {
        let state = self.state.lock();
        let pair = state.loaded.as_ref().map(|(pair, _)| pair).filter(|pair| pair.covers(&name));
        let failure = match (&state.fault, pair) {
            (Some(fault), _) => Some(Failure::new(Cause::Files, fault)),
            (None, None) => Some(Failure::new(Cause::NotCovered, "")),
            (None, Some(pair)) => {
                (pair.expires_at < Time::now()).then(|| Failure::new(Cause::Expired, ""))
            }
        };
        Status { name, expires_at: pair.map(|pair| pair.expires_at), failure, due_at: None }
    }
}
