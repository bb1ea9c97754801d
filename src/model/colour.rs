//! Colours, and how well one stands out from another.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Kind, Result, msg};

/// An sRGB colour, written `#1a56d6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String, example = "#1a56d6")]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub const BLACK: Self = Self([0; 3]);
    pub const WHITE: Self = Self([255; 3]);

    /// From 0 for black to 1 for white, as WCAG defines it.
    pub fn luminance(self) -> f64 {
        let [red, green, blue] = self.0.map(|channel| match f64::from(channel) / 255.0 {
            dim @ ..=0.04045 => dim / 12.92,
            bright => ((bright + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }

    /// WCAG's ratio: from 1 for the same colour to 21 for black and white.
    pub fn contrast(self, other: Self) -> f64 {
        let ratio = (self.luminance() + 0.05) / (other.luminance() + 0.05);
        ratio.max(ratio.recip())
    }

    /// Black or white, whichever reads better on this colour.
    pub fn ink(self) -> Self {
        if self.contrast(Self::WHITE) >= self.contrast(Self::BLACK) {
            Self::WHITE
        } else {
            Self::BLACK
        }
    }

    /// This colour under a layer of another, whose `opacity` is out of 255.
    pub fn under(self, layer: Self, opacity: u8) -> Self {
        let (top, bottom) = (u16::from(opacity), u16::from(255 - opacity));
        let mix = |at: usize| (u16::from(layer.0[at]) * top + u16::from(self.0[at]) * bottom) / 255;
        Self(std::array::from_fn(|at| mix(at) as u8))
    }

    /// This colour, made just dark or light enough for text on `background`.
    pub fn readable_on(self, background: Self) -> Self {
        let mut shades = (0..=255).map(|opacity| self.under(background.ink(), opacity));
        shades.find(|shade| shade.contrast(background) >= 4.5).unwrap_or(background.ink())
    }
}

/// Takes three or six hexadecimal digits. The `#` is optional, since a URL would have to encode it.
impl FromStr for Colour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let digits = text.strip_prefix('#').unwrap_or(text).chars().take(7);
        let digits: Option<Vec<u8>> = digits.map(|it| Some(it.to_digit(16)? as u8)).collect();
        match digits.as_deref() {
            Some(&[red, green, blue]) => Ok(Self([red, green, blue].map(|digit| digit * 17))),
            Some(six) if six.len() == 6 => {
                Ok(Self(std::array::from_fn(|at| six[2 * at] * 16 + six[2 * at + 1])))
            }
            _ => Err(Error::new(Kind::Invalid, msg!("colour-invalid"))),
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl TryFrom<String> for Colour {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Colour> for String {
    fn from(colour: Colour) -> Self {
        colour.to_string()
    }
}
