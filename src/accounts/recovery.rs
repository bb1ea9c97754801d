//! Recovery codes, each of which stands in once for an authenticator app.

use rand::seq::IndexedRandom;

use super::token;

const COUNT: usize = 10;

/// Anything shorter was meant as a code from the app.
pub(super) const SHORTEST_ATTEMPT: usize = 10;

/// Without the characters that are taken for one another on paper.
const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";

/// Each has about 79 random bits, so that a fast hash keeps it safe.
pub(super) fn generate() -> Vec<String> {
    let character = |_| ALPHABET.choose(&mut rand::rng()).copied().map(char::from);
    let group = |_| String::from_iter((0..4).filter_map(character));
    (0..COUNT).map(|_| Vec::from_iter((0..4).map(group)).join("-")).collect()
}

pub(super) fn hash(code: &str) -> [u8; 32] {
    token::hash(&code.replace('-', ""))
}

pub(super) fn hashes(codes: &[String]) -> Vec<[u8; 32]> {
    codes.iter().map(|code| hash(code)).collect()
}
