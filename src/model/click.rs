//! A click as it is stored.

pub mod client;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, Serializer};

use self::client::{Browser, Client, Device, System};
use super::time::Time;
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

    /// Ten bits, never zero.
    pub fn number(self) -> u32 {
        let [first, second] = self.0.map(|letter| u32::from(letter - b'@'));
        first << 5 | second
    }

    pub fn from_number(number: u32) -> Option<Self> {
        Self::from_letters(&[number >> 5, number].map(|letter| b'@' + (letter & 31) as u8))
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

/// A run of bits in [`Facets`].
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    shift: u32,
    width: u32,
}

impl Facet {
    pub const BOT: Self = Self { shift: 0, width: 1 };
    pub const QR: Self = Self { shift: 1, width: 1 };
    pub const DEVICE: Self = Self { shift: 2, width: 2 };
    pub const SYSTEM: Self = Self { shift: 4, width: 4 };
    pub const BROWSER: Self = Self { shift: 8, width: 6 };
    pub const COUNTRY: Self = Self { shift: 14, width: 10 };
    /// The label of the referrer's host, or zero.
    pub const REFERRER: Self = Self { shift: 24, width: 32 };

    pub const fn mask(self) -> u64 {
        ((1 << self.width) - 1) << self.shift
    }
}

/// Everything that statistics group or filter a click by, in one integer. This layout is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facets(pub u64);

impl Facets {
    pub fn of(client: Client) -> Self {
        Self::default()
            .with(Facet::BOT, client.bot.into())
            .with(Facet::DEVICE, client.device as u32)
            .with(Facet::SYSTEM, client.system as u32)
            .with(Facet::BROWSER, client.browser as u32)
    }

    pub fn with(self, facet: Facet, value: u32) -> Self {
        Self(self.0 & !facet.mask() | u64::from(value) << facet.shift)
    }

    pub fn get(self, facet: Facet) -> u32 {
        ((self.0 & facet.mask()) >> facet.shift) as u32
    }

    pub fn is_bot(self) -> bool {
        self.get(Facet::BOT) == 1
    }

    pub fn is_qr(self) -> bool {
        self.get(Facet::QR) == 1
    }

    pub fn country(self) -> Option<Country> {
        Country::from_number(self.get(Facet::COUNTRY))
    }

    pub fn client(self) -> Client {
        fn variant<T: Copy>(all: &[T], position: u32) -> T {
            *all.get(position as usize).unwrap_or(&all[0])
        }
        Client {
            device: variant(Device::ALL, self.get(Facet::DEVICE)),
            system: variant(System::ALL, self.get(Facet::SYSTEM)),
            browser: variant(Browser::ALL, self.get(Facet::BROWSER)),
            bot: self.is_bot(),
        }
    }
}

/// One row of `clicks`. Texts are labels: numbers that stand for them, with zero for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Click {
    pub link_id: i64,
    pub at: Time,
    pub facets: Facets,
    pub agent: u32,
    pub referrer: u32,
    /// The target that a rule or split chose.
    pub destination: u32,
}

/// A single click, as the API shows it.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct ClickView {
    pub at: Time,
    pub code: String,
    /// Null for the default domain.
    pub domain: Option<String>,
    /// The referring page, without its query.
    pub referrer: Option<String>,
    pub user_agent: Option<String>,
    pub country: Option<Country>,
    pub browser: Browser,
    pub system: System,
    pub device: Device,
    pub bot: bool,
    /// Whether the visit came from the link's QR code.
    pub qr: bool,
    /// Where a link with rules or splits sent the visitor.
    pub destination: Option<String>,
}
