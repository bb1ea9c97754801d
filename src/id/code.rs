//! Turns IDs into codes that cannot be guessed, and back.
//!
//! Plain codes follow the clock, so a thousand guesses a second would find every new link on a quiet
//! server. FF1 permutes the codes of each length instead: none gets longer and no two collide.

use aes::Aes256Enc;
use fpe::ff1::{FF1, NumeralString, Operations};

use super::base62::{self, ALPHABET};
use crate::{Error, Result};

const MIN_SCRAMBLED_LENGTH: usize = 6;

const RADIX: u128 = ALPHABET.len() as u128;

pub struct Coder(FF1<Aes256Enc>);

impl Coder {
    pub fn new(key: &[u8; 32]) -> Result<Self> {
        FF1::new(key, RADIX as u32).map(Self).map_err(Error::internal)
    }

    pub fn scramble(&self, id: i64) -> String {
        let (value, length) = (id.cast_unsigned().into(), length_for(id));
        let scrambled = self.0.encrypt(&[], &Digits { value, length });
        let Digits { value, .. } = scrambled.expect("six or more digits are within FF1's domain");
        format!("{:0>length$}", base62::encode_wide(value))
    }

    /// The ID that [`Coder::scramble`] turns into `code`, if there is one.
    pub fn unscramble(&self, code: &str) -> Option<i64> {
        let digits = Digits { value: base62::decode_wide(code)?, length: code.len() };
        let id = self.0.decrypt(&[], &digits).ok()?.value.try_into().ok()?;
        (length_for(id) == code.len()).then_some(id)
    }
}

fn length_for(id: i64) -> usize {
    (id.cast_unsigned().max(1).ilog(RADIX as u64) as usize + 1).max(MIN_SCRAMBLED_LENGTH)
}

/// A code, or half of one, as a number. `fpe`'s own type for this takes any length, and spends four
/// times as long as the cipher on allocating big integers.
struct Digits {
    value: u128,
    length: usize,
}

/// How many strings of this many digits there are.
fn strings(length: usize) -> u128 {
    RADIX.pow(length as u32)
}

/// FF1 hands over at most twelve bytes for codes of up to eleven digits.
fn remainder(bytes: impl Iterator<Item = u8>, length: usize) -> u128 {
    bytes.fold(0, |number, byte| number << 8 | u128::from(byte)) % strings(length)
}

impl NumeralString for Digits {
    type Ops = Self;

    fn is_valid(&self, _: u32) -> bool {
        self.value < strings(self.length)
    }

    fn numeral_count(&self) -> usize {
        self.length
    }

    fn split(&self) -> (Self, Self) {
        let (high, low) = (self.length / 2, self.length.div_ceil(2));
        (
            Self { value: self.value / strings(low), length: high },
            Self { value: self.value % strings(low), length: low },
        )
    }

    fn concat(high: Self, low: Self) -> Self {
        Self {
            value: high.value * strings(low.length) + low.value,
            length: high.length + low.length,
        }
    }
}

impl Operations for Digits {
    type Bytes = Vec<u8>;

    fn numeral_count(&self) -> usize {
        self.length
    }

    fn to_be_bytes(&self, _: u32, count: usize) -> Vec<u8> {
        self.value.to_be_bytes()[size_of::<u128>() - count..].into()
    }

    fn add_mod_exp(self, other: impl Iterator<Item = u8>, _: u32, length: usize) -> Self {
        Self { value: (self.value + remainder(other, length)) % strings(length), length }
    }

    fn sub_mod_exp(self, other: impl Iterator<Item = u8>, _: u32, length: usize) -> Self {
        let value = self.value + strings(length) - remainder(other, length);
        Self { value: value % strings(length), length }
    }
}
