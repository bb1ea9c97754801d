//! The country that a visitor is in.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, Serializer};

use crate::{Error, Kind, Result, msg};

/// A two-letter ISO 3166-1 country code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, utoipa::ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, pattern = "^[A-Za-z]{2}$", example = "DE")]
pub struct Country([u8; 2]);

impl Country {
    pub fn from_letters(letters: &[u8]) -> Option<Self> {
        let letters: [u8; 2] = letters.try_into().ok()?;
        let valid = letters.iter().all(u8::is_ascii_alphabetic);
        valid.then(|| Self(letters.map(|letter| letter.to_ascii_uppercase())))
    }
}

impl FromStr for Country {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_letters(text.as_bytes())
            .ok_or_else(|| Error::new(Kind::Invalid, msg!("country-invalid")))
    }
}

impl TryFrom<String> for Country {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Country {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", char::from(self.0[0]), char::from(self.0[1]))
    }
}

impl Serialize for Country {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
