//! IDs as Base62 text.

pub const ALPHABET: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The digits of the largest ID.
const MAX_LENGTH: usize = 11;

pub fn encode(id: i64) -> String {
    encode_wide(id.cast_unsigned().into())
}

/// `None` for anything but the Base62 form of a non-negative 64-bit integer.
pub fn decode(code: &str) -> Option<i64> {
    decode_wide(code)?.try_into().ok()
}

/// A scrambled code of eleven digits can stand for more than 64 bits.
pub(super) fn encode_wide(number: u128) -> String {
    // base-x writes a `0` for each leading zero byte.
    let unused = (number | 1).leading_zeros() as usize / 8;
    base_x::encode(ALPHABET, &number.to_be_bytes()[unused..])
}

pub(super) fn decode_wide(code: &str) -> Option<u128> {
    if code.is_empty() || code.len() > MAX_LENGTH {
        return None;
    }
    let bytes = base_x::decode(ALPHABET, code).ok()?;
    Some(bytes.into_iter().fold(0, |number, byte| number << 8 | u128::from(byte)))
}
