//! Amounts of money, which are never converted from one currency to another.

use std::{fmt, str::FromStr};

use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use crate::{Error, Kind, Result, msg};

/// The currencies of ISO 4217, by how many decimal places their minor unit is.
const CURRENCIES: [(u32, &str); 4] = [
    (0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"),
    (
        2,
        "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN \
         BZD CAD CDF CHE CHF CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP \
         GBP GEL GHS GIP GMD GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT \
         LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO \
         NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS \
         SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST XCD \
         XCG YER ZAR ZMW ZWG ZWL",
    ),
    (3, "BHD IQD JOD KWD LYD OMR TND"),
    (4, "CLF UYW"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Currency {
    code: &'static str,
    decimals: u32,
}

impl Currency {
    /// How many minor units make a whole one.
    pub fn unit(self) -> i64 {
        10_i64.pow(self.decimals)
    }
}

impl FromStr for Currency {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut all = CURRENCIES.into_iter().flat_map(|(decimals, codes)| {
            codes.split(' ').map(move |code| Self { code, decimals })
        });
        all.find(|currency| currency.code.eq_ignore_ascii_case(text))
            .ok_or_else(|| Error::new(Kind::Invalid, msg!("currency-invalid")))
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code)
    }
}

impl Serialize for Currency {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Money {
    #[schema(value_type = String, example = "EUR")]
    pub currency: Currency,
    /// In minor units, such as cents.
    pub amount: i64,
}

impl Money {
    /// The whole units, and the rest with its point: `12` and `.50`.
    pub fn parts(&self) -> (i64, String) {
        let (places, unit) = (self.currency.decimals as usize, self.currency.unit());
        let rest =
            if places == 0 { String::new() } else { format!(".{:0places$}", self.amount % unit) };
        (self.amount / unit, rest)
    }

    /// The amount in whole units, such as `12.50`.
    pub fn decimal(&self) -> String {
        let (whole, rest) = self.parts();
        format!("{whole}{rest}")
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.decimal(), self.currency)
    }
}
