//! Remembers for an hour what became of each form that was sent, for every node to see.
//!
//! An answer can hold a secret that the database otherwise has only a hash of. So each is encrypted
//! with a [`Key`] that only the browser can give.

use std::{fmt, io::Read, num::NonZeroU32, time::Duration};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::{
    Compression,
    read::{DeflateDecoder, DeflateEncoder},
};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{
    Error, Kind, Result,
    limiter::Limiter,
    model::{
        account::Caller,
        time::{HOUR, Time},
    },
    msg,
    store::Store,
};

pub const LIFE: i64 = HOUR;

/// Once compressed. The editor of a link with all the rules that it may have takes a quarter of this.
const MAX_CONTENT_BYTES: usize = 128 << 10;

/// How many forms a minute are remembered for one anonymous address.
const ANONYMOUS_RATE: NonZeroU32 = NonZeroU32::MIN.saturating_add(29);

/// A repeat looks this often, and this many times, for the answer to the first submission.
const LOOK_PERIOD: Duration = Duration::from_millis(50);
const LOOKS: usize = 400;

/// Names a submission, and opens what is kept of it.
#[derive(Clone, Copy)]
pub struct Key([u8; 32]);

impl Key {
    /// The key of a form that was sent to `address`. Its `fields` must hold something unguessable.
    pub fn of(address: &str, fields: &[u8]) -> Self {
        Self(
            Sha256::new()
                .chain_update(address)
                .chain_update(" ")
                .chain_update(fields)
                .finalize()
                .into(),
        )
    }

    pub fn random() -> Self {
        Self(rand::random())
    }

    pub fn parse(text: &str) -> Option<Self> {
        BASE64_URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok().map(Self)
    }

    pub(crate) fn id(&self) -> [u8; 32] {
        Sha256::digest(self.0).into()
    }

    fn cipher(&self) -> Option<LessSafeKey> {
        UnboundKey::new(&CHACHA20_POLY1305, &self.0).ok().map(LessSafeKey::new)
    }

    pub(crate) fn seal(&self, value: &impl Serialize) -> Option<Vec<u8>> {
        let (plain, mut sealed) = (postcard::to_stdvec(value).ok()?, Vec::new());
        DeflateEncoder::new(&plain[..], Compression::fast()).read_to_end(&mut sealed).ok()?;
        let nonce: [u8; NONCE_LEN] = rand::random();
        self.cipher()?
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::empty(),
                &mut sealed,
            )
            .ok()?;
        Some([&nonce[..], &sealed].concat())
    }

    pub(crate) fn open<T: DeserializeOwned>(&self, mut sealed: Vec<u8>) -> Option<T> {
        let (nonce, rest) = sealed.split_first_chunk_mut()?;
        let packed = self
            .cipher()?
            .open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), rest)
            .ok()?;
        let mut plain = Vec::new();
        DeflateDecoder::new(&packed[..]).read_to_end(&mut plain).ok()?;
        postcard::from_bytes(&plain).ok()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&BASE64_URL_SAFE_NO_PAD.encode(self.0))
    }
}

/// Where a submission stands among those with its key.
pub enum Turn<T> {
    First,
    /// With what was kept of the first.
    Repeat(T),
    /// The database does not answer, or an anonymous address has sent too many forms.
    Unrecorded,
}

pub struct Submissions {
    store: Store,
    limiter: Limiter,
}

impl Submissions {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), limiter: Limiter::per_minute(ANONYMOUS_RATE) }
    }

    /// Whoever is first must go on to [keep](Submissions::keep) or [forget](Submissions::forget).
    /// A repeat waits for that.
    pub async fn begin<T: DeserializeOwned>(&self, caller: &Caller, key: Key) -> Result<Turn<T>> {
        if caller.anonymous.is_some_and(|address| self.limiter.check(address).is_err()) {
            return Ok(Turn::Unrecorded);
        }
        let mut is_noted = false;
        for _ in 0..LOOKS {
            if !is_noted {
                match self.store.add_submission(&key.id(), Time::now().plus(LIFE)).await {
                    Ok(true) => return Ok(Turn::First),
                    Ok(false) => {}
                    Err(_) => return Ok(Turn::Unrecorded),
                }
            }
            let noted = self.store.submission(&key.id()).await?;
            is_noted = noted.is_some();
            if let Some(value) = noted.flatten().and_then(|content| key.open(content)) {
                return Ok(Turn::Repeat(value));
            }
            tokio::time::sleep(LOOK_PERIOD).await;
        }
        Err(Error::new(Kind::Conflict, msg!("form-outcome-unknown")))
    }

    /// Returns whether `value` could be kept.
    pub async fn keep(&self, key: Key, value: &impl Serialize) -> bool {
        match key.seal(value).filter(|content| content.len() <= MAX_CONTENT_BYTES) {
            Some(content) => self.store.fill_submission(&key.id(), content).await.is_ok(),
            None => false,
        }
    }

    /// Lets a repeat act.
    pub async fn forget(&self, key: Key) {
        if let Err(error) = self.store.remove_submission(&key.id()).await {
            tracing::debug!(%error, "cannot forget a form");
        }
    }

    pub async fn kept<T: DeserializeOwned>(&self, key: Key) -> Result<Option<T>> {
        Ok(self.store.submission(&key.id()).await?.flatten().and_then(|content| key.open(content)))
    }

    pub async fn prune(&self) -> Result<()> {
        self.limiter.prune();
        self.store.prune_submissions().await
    }
}
