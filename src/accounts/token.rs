//! Secrets that the server hands out once and keeps only as hashes.

use rand::distr::{Alphanumeric, SampleString};
use sha2::{Digest, Sha256};

/// About 238 random bits.
pub(super) fn generate() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), 40)
}

/// A fast hash is enough: unlike a password, a token cannot be guessed.
pub(super) fn hash(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}
