//! IDs as Base62 text.

pub const ALPHABET: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The digits of the largest ID.
const MAX_LENGTH: usize = 11;

pub fn encode(id: i64) -> String {
    // base-x writes a `0` for each leading zero byte.
    let unused = (id.leading_zeros() as usize / 8).min(7);
    base_x::encode(ALPHABET, &id.to_be_bytes()[unused..])
}

/// `None` for anything but the Base62 form of a non-negative 64-bit integer.
pub fn decode(code: &str) -> Option<i64> {
    if code.is_empty() || code.len() > MAX_LENGTH {
        return None;
    }
    let bytes = base_x::decode(ALPHABET, code).ok()?;
    bytes.into_iter().try_fold(0_i64, |id, byte| id.checked_mul(256)?.checked_add(byte.into()))
}
