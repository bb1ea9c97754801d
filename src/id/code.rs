//! Turns IDs into codes that cannot be guessed, and back.
//!
//! Plain codes follow the clock, so a thousand guesses a second would find every new link on a quiet
//! server. FF1 permutes the codes of each length instead: none gets longer and no two collide.

use aes::Aes256;
use fpe::ff1::{FF1, FlexibleNumeralString};

use super::base62::{self, ALPHABET};
use crate::{Error, Result};

/// The shortest length that a code may be cut to.
pub const MIN_CODE_LENGTH: u8 = 4;

const MIN_SCRAMBLED_LENGTH: usize = 6;

pub struct Coder(FF1<Aes256>);

impl Coder {
    pub fn new(key: &[u8; 32]) -> Result<Self> {
        FF1::new(key, ALPHABET.len() as u32).map(Self).map_err(Error::internal)
    }

    pub fn scramble(&self, id: i64) -> String {
        let plain = format!("{:0>MIN_SCRAMBLED_LENGTH$}", base62::encode(id));
        let scrambled = numerals(&plain).and_then(|digits| self.0.encrypt(&[], &digits).ok());
        text(scrambled.expect("six or more Base62 digits are within FF1's domain"))
    }

    /// The ID that [`Coder::scramble`] turns into `code`, if there is one.
    pub fn unscramble(&self, code: &str) -> Option<i64> {
        // Base62 decoding refuses what is too long, and cheaply.
        base62::decode(code.get(1..)?)?;
        let id = base62::decode(&text(self.0.decrypt(&[], &numerals(code)?).ok()?))?;
        (self.scramble(id) == code).then_some(id)
    }
}

fn numerals(code: &str) -> Option<FlexibleNumeralString> {
    let digits = code.chars().map(|digit| ALPHABET.find(digit).map(|value| value as u16));
    digits.collect::<Option<Vec<_>>>().map(Into::into)
}

fn text(numerals: FlexibleNumeralString) -> String {
    let digit = |value: u16| char::from(ALPHABET.as_bytes()[usize::from(value)]);
    Vec::from(numerals).into_iter().map(digit).collect()
}
