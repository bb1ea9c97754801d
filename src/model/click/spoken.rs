//! The language that a visitor's browser asks for.

use std::fmt;

use crate::{Error, Kind, Result, model::language, msg};

/// The first part of a language tag, such as `pt` of `pt-BR`. A zero fills it up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spoken([u8; 3]);

impl Spoken {
    /// The favourite of an `Accept-Language` header.
    pub fn of_header(header: &[u8]) -> Option<Self> {
        // Browsers put their favourite first, and give it no weight.
        let first = header.split(|&byte| byte == b',').next().filter(|it| !it.contains(&b';'));
        let weighed =
            || Self::of_tag(language::favourite(str::from_utf8(header).ok()?)?.as_bytes());
        first.and_then(Self::of_tag).or_else(weighed)
    }

    pub fn parse(tag: &str) -> Result<Self> {
        Self::of_tag(tag.as_bytes())
            .ok_or_else(|| Error::new(Kind::Invalid, msg!("spoken-invalid")))
    }

    fn of_tag(tag: &[u8]) -> Option<Self> {
        let primary = tag.split(|byte| matches!(byte, b'-' | b'_')).next()?;
        let letters = match *primary {
            [a, b] => [a, b, 0],
            [a, b, c] => [a, b, c],
            _ => return None,
        };
        let is_valid = primary.iter().all(u8::is_ascii_alphabetic);
        is_valid.then(|| Self(letters.map(|letter| letter.to_ascii_lowercase())))
    }
}

impl fmt::Display for Spoken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(String::from_utf8_lossy(&self.0).trim_end_matches('\0'))
    }
}
