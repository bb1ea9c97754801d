//! What tells a repeated create from a new one, as the IETF's draft on `Idempotency-Key` has it.

use sha2::{Digest, Sha256};

use crate::{
    Error, Kind, Result,
    model::{account::Caller, time::DAY},
    msg,
};

/// How long a request is remembered.
pub const RECEIPT_LIFE: i64 = DAY;

const MAX_KEY_BYTES: usize = 255;

/// A request with an `Idempotency-Key`. The key itself is not kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyedRequest {
    /// Stands for the caller and the key.
    pub id: [u8; 16],
    /// Stands for the call and the body. The key goes into it, since a body may hold a password.
    pub fingerprint: i64,
}

/// One link of a [`KeyedRequest`].
#[derive(Clone, Copy, Debug)]
pub struct Receipt {
    pub request: KeyedRequest,
    /// Its position in the batch.
    pub place: usize,
}

impl KeyedRequest {
    /// `header` is the header's value. The draft puts it in quotation marks, and most clients do not.
    pub fn new(caller: &Caller, header: &[u8], call: &str, body: &[u8]) -> Result<Self> {
        let key =
            header.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\"")).unwrap_or(header);
        let is_printable = key.iter().all(|byte| matches!(byte, b' '..=b'~'));
        if !is_printable || !(1..=MAX_KEY_BYTES).contains(&key.len()) {
            return Err(malformed_key());
        }
        // A user's keys count as one caller, so that a retry can outlast a change of keys. But to
        // keys that are held to different domains, the same body means different links.
        let who = match (caller.user, caller.key, caller.anonymous) {
            (Some(user), ..) => format!("user {user} in {:?}", caller.limits.domain),
            (_, Some(key), _) => format!("key {key}"),
            (.., address) => format!("address {address:?}"),
        };
        Ok(Self {
            id: hash(&[who.as_bytes(), key]),
            fingerprint: i64::from_le_bytes(hash(&[key, call.as_bytes(), body])),
        })
    }
}

/// Only the last part may hold a line break.
fn hash<const BYTES: usize>(parts: &[&[u8]]) -> [u8; BYTES] {
    let add = |hasher: Sha256, part: &&[u8]| hasher.chain_update(part).chain_update("\n");
    let whole = parts.iter().fold(Sha256::new(), add).finalize();
    std::array::from_fn(|position| whole[position])
}

pub fn malformed_key() -> Error {
    Error::new(Kind::Malformed, msg!("idempotency-key-invalid", max = MAX_KEY_BYTES))
        .at("Idempotency-Key")
}

pub fn another_body() -> Error {
    Error::invalid("Idempotency-Key", msg!("idempotency-key-reused"))
}

pub fn under_way() -> Error {
    Error::new(Kind::Conflict, msg!("idempotency-key-under-way")).at("Idempotency-Key")
}
