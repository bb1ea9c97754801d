//! What a browser carries from the start of a login to its end, so that any node can finish it.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use openidconnect::{CsrfToken, Nonce, PkceCodeChallenge, PkceCodeVerifier};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A longer `next` is forgotten, because browsers drop a cookie of over 4,096 bytes.
const MAX_NEXT_BYTES: usize = 2048;

/// It needs no signature: whoever alters their own ticket only fails their own login.
#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub(super) state: CsrfToken,
    pub(super) nonce: Nonce,
    verifier: String,
    pub(super) next: String,
    /// Whether the provider is asked for a refresh token.
    pub(super) offline: bool,
    /// If the sign-on is to be connected to an account, the [`proof`] of that account's login.
    pub(super) connects: Option<[u8; 32]>,
}

/// Only the holder of a login can make this, so nobody can plant a ticket that would connect their
/// own sign-on to somebody else's account.
pub(super) fn proof(session: &str) -> [u8; 32] {
    Sha256::new().chain_update("connect ").chain_update(session).finalize().into()
}

impl Ticket {
    pub(super) fn new(next: &str, connects: Option<[u8; 32]>) -> Self {
        Self {
            state: CsrfToken::new_random(),
            nonce: Nonce::new_random(),
            verifier: PkceCodeChallenge::new_random_sha256().1.into_secret(),
            next: if next.len() <= MAX_NEXT_BYTES { next.into() } else { String::new() },
            offline: true,
            connects,
        }
    }

    pub(super) fn without_offline_access(self) -> Self {
        Self { offline: false, ..self }
    }

    pub(super) fn verifier(&self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.verifier.clone())
    }

    pub(super) fn encode(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(postcard::to_stdvec(self).unwrap_or_default())
    }

    pub(super) fn decode(text: &str) -> Option<Self> {
        postcard::from_bytes(&BASE64_URL_SAFE_NO_PAD.decode(text).ok()?).ok()
    }
}
