//! Keys that only a browser has, and the encryption of what is kept under one.

use std::{fmt, io::Read};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::{
    Compression,
    read::{DeflateDecoder, DeflateEncoder},
};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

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
