//! Lists of numbers in whole bytes, which are quick to read.

use std::borrow::Cow;

use serde::{Deserialize, Serialize, Serializer};

/// Bytes that are written in one piece, and read without a copy.
#[derive(Default, Deserialize)]
pub struct Raw<'a>(#[serde(borrow)] pub Cow<'a, [u8]>);

impl Serialize for Raw<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl FromIterator<u8> for Raw<'_> {
    fn from_iter<Bytes: IntoIterator<Item = u8>>(bytes: Bytes) -> Self {
        Self(Vec::from_iter(bytes).into())
    }
}

/// Numbers of sixteen bits, most of which are expected to fit in eight.
#[derive(Serialize, Deserialize)]
pub enum Codes<'a> {
    Zeros,
    /// The low bytes, and for each larger number its position in two bytes and its high byte.
    Narrow(#[serde(borrow)] Raw<'a>, Raw<'a>),
    /// The low bytes and the high bytes.
    Broad(Raw<'a>, Raw<'a>),
}

impl Codes<'_> {
    pub fn pack(codes: &[u16]) -> Self {
        if codes.iter().all(|&code| code == 0) {
            return Self::Zeros;
        }
        let low = codes.iter().map(|&code| code as u8).collect();
        let large = codes.iter().filter(|&&code| code > 0xff).count();
        if large * 3 >= codes.len() {
            return Self::Broad(low, codes.iter().map(|code| (code >> 8) as u8).collect());
        }
        let large = codes.iter().enumerate().filter(|it| *it.1 > 0xff).take(large);
        let patches = large.flat_map(|(at, code)| [at as u8, (at >> 8) as u8, (code >> 8) as u8]);
        Self::Narrow(low, patches.collect())
    }

    /// `None` unless there are `count`.
    pub fn unpack(&self, count: usize) -> Option<Vec<u16>> {
        let codes = match self {
            Self::Zeros => vec![0; count],
            Self::Narrow(low, patches) => {
                let mut codes: Vec<_> = low.0.iter().map(|&low| u16::from(low)).collect();
                for &[at_low, at_high, high] in patches.0.as_chunks().0 {
                    let at = usize::from(u16::from_le_bytes([at_low, at_high]));
                    *codes.get_mut(at)? |= u16::from(high) << 8;
                }
                codes
            }
            Self::Broad(low, high) => {
                let both = low.0.iter().zip(high.0.iter());
                both.map(|(&low, &high)| u16::from(low) | u16::from(high) << 8).collect()
            }
        };
        (codes.len() == count).then_some(codes)
    }
}

/// Numbers in as many little-endian bytes as the largest needs. The default has only zeros.
#[derive(Default, Serialize, Deserialize)]
pub struct Wide<'a> {
    width: u8,
    /// Ends in eight spare bytes, so that every number can be read as a whole word.
    #[serde(borrow)]
    bytes: Raw<'a>,
}

impl Wide<'_> {
    pub fn pack(numbers: impl Iterator<Item = u64>) -> Self {
        let numbers = Vec::from_iter(numbers);
        let bits = u64::BITS - numbers.iter().fold(0, |all, number| all | number).leading_zeros();
        let width = bits.div_ceil(8) as usize;
        let mut bytes = vec![0; numbers.len() * width + 8];
        for (position, number) in numbers.iter().enumerate() {
            bytes[position * width..][..8].copy_from_slice(&number.to_le_bytes());
        }
        Self { width: width as u8, bytes: Raw(bytes.into()) }
    }

    pub fn has(&self, count: usize) -> bool {
        self.width <= 8 && self.bytes.0.len() == count * usize::from(self.width) + 8
    }

    pub fn get(&self, position: usize) -> u64 {
        let width = usize::from(self.width);
        let word = self.bytes.0[position * width..].first_chunk().copied().unwrap_or_default();
        u64::from_le_bytes(word) & u64::MAX.unbounded_shr(64 - 8 * width as u32)
    }
}
