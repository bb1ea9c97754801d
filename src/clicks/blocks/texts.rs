//! A dictionary's texts. Sorted user agents and URLs mostly repeat the start of the one before, which
//! is therefore left out.

use serde::{Deserialize, Serialize};

use super::numbers::Raw;

#[derive(Serialize, Deserialize)]
pub struct PackedTexts<'a> {
    /// For each text, how many bytes it shares with the one before, and how many follow.
    lengths: Vec<(u32, u32)>,
    #[serde(borrow)]
    rests: Raw<'a>,
}

impl PackedTexts<'_> {
    pub fn pack(texts: &[&str]) -> Self {
        let (mut lengths, mut rests, mut previous) = (Vec::new(), Vec::new(), "");
        for text in texts {
            let shared = text.bytes().zip(previous.bytes()).take_while(|(a, b)| a == b).count();
            lengths.push((shared as u32, (text.len() - shared) as u32));
            rests.extend_from_slice(&text.as_bytes()[shared..]);
            previous = text;
        }
        Self { lengths, rests: Raw(rests.into()) }
    }

    /// `None` if they are damaged.
    pub fn unpack(&self) -> Option<Texts> {
        let mut all = Vec::with_capacity(4 * self.rests.0.len());
        let mut bounds = Vec::with_capacity(self.lengths.len() + 1);
        let (mut rests, mut previous) = (&self.rests.0[..], 0..0);
        for &(shared, more) in &self.lengths {
            let (start, rest) = (all.len(), rests.split_off(..more as usize)?);
            if shared as usize > previous.len() {
                return None;
            }
            all.extend_from_within(previous.start..previous.start + shared as usize);
            all.extend_from_slice(rest);
            bounds.push(start);
            previous = start..all.len();
        }
        bounds.push(all.len());
        let all = String::from_utf8(all).ok()?;
        bounds.iter().all(|&at| all.is_char_boundary(at)).then_some(Texts { all, bounds })
    }
}

pub struct Texts {
    all: String,
    bounds: Vec<usize>,
}

impl Texts {
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn get(&self, position: usize) -> &str {
        &self.all[self.bounds[position]..self.bounds[position + 1]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.count()).map(|position| self.get(position))
    }
}
