//! The tokens that visitors take to a site. One holds a click's link, time and mark, encrypted as one
//! AES block, and then 64 bits that only a holder of the key can work out. So any node can read one
//! without asking anybody, and nobody else can read or make one.

use std::num::NonZeroU32;

use aes::{
    Aes256,
    cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit},
};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use sha2::{Digest, Sha256};

use crate::model::{conversion::MarkedClick, time::Time};

/// Of the 64 bits beside the link's ID. The others hold milliseconds until the year 2109.
const MARK_BITS: u32 = 22;

pub struct Tokens {
    hiding: Aes256,
    signing: Aes256,
}

impl Tokens {
    pub fn new(secret: &str) -> Self {
        let cipher = |purpose: &str| {
            let key: [u8; 32] = Sha256::digest([purpose, secret].concat()).into();
            Aes256::new(&key.into())
        };
        Self { hiding: cipher("hiding"), signing: cipher("signing") }
    }

    /// The mark that a random number stands for.
    pub fn mark(random: i64) -> NonZeroU32 {
        NonZeroU32::new(random as u32 % (1 << MARK_BITS)).unwrap_or(NonZeroU32::MIN)
    }

    pub fn seal(&self, MarkedClick { link_id, at, mark }: MarkedClick) -> String {
        let rest = at.0.cast_unsigned() << MARK_BITS | u64::from(mark.get());
        let plain = u128::from(link_id.cast_unsigned()) << 64 | u128::from(rest);
        let hidden = encrypt(&self.hiding, plain.to_be_bytes());
        BASE64_URL_SAFE_NO_PAD.encode([&hidden[..], &self.signature(hidden).to_be_bytes()].concat())
    }

    /// `None` unless the token is one of ours.
    pub fn open(&self, token: &str) -> Option<MarkedClick> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(token).ok()?;
        let (&hidden, signature) = bytes.split_first_chunk()?;
        // Compared as one number, which takes as long however much of it is right.
        if u64::from_be_bytes(signature.try_into().ok()?) != self.signature(hidden) {
            return None;
        }
        let mut block = hidden.into();
        self.hiding.decrypt_block(&mut block);
        let plain = u128::from_be_bytes(block.into());
        Some(MarkedClick {
            link_id: (plain >> 64) as i64,
            at: Time((plain as u64 >> MARK_BITS).cast_signed()),
            mark: Self::mark(plain as i64),
        })
    }

    fn signature(&self, hidden: [u8; 16]) -> u64 {
        u128::from_be_bytes(encrypt(&self.signing, hidden)) as u64
    }
}

fn encrypt(cipher: &Aes256, bytes: [u8; 16]) -> [u8; 16] {
    let mut block = bytes.into();
    cipher.encrypt_block(&mut block);
    block.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_gives_its_click_back_and_no_changed_one_gives_any() {
        let tokens = Tokens::new("secret");
        let click = MarkedClick { link_id: i64::MAX, at: Time(4 << 39), mark: Tokens::mark(-1) };
        let token = tokens.seal(click);
        assert_eq!((token.len(), tokens.open(&token)), (32, Some(click)));
        assert_eq!(Tokens::new("another").open(&token), None);
        for at in 0..token.len() {
            let other = if token[at..].starts_with('A') { "B" } else { "A" };
            assert_eq!(tokens.open(&[&token[..at], other, &token[at + 1..]].concat()), None);
            assert_eq!(tokens.open(&token[..at]), None);
        }
    }
}
