//! The UTM parameters of the URL that a visitor is sent to.

use memchr::memchr;
use percent_encoding::percent_decode;

pub const NAMES: [&str; 5] =
    ["utm_source", "utm_medium", "utm_campaign", "utm_content", "utm_term"];

/// A value is cut here, once it is decoded.
const MAX_VALUE_BYTES: usize = 200;

/// The values of source, medium, campaign, content and term, still encoded. Empty for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Campaign<'a>(pub [&'a [u8]; 5]);

impl<'a> Campaign<'a> {
    /// Of two values under one name, the first counts.
    pub fn of(url: &'a [u8]) -> Self {
        let address = &url[..memchr(b'#', url).unwrap_or(url.len())];
        memchr(b'?', address).map(|at| Self::of_query(&address[at + 1..])).unwrap_or_default()
    }

    pub fn of_query(query: &'a [u8]) -> Self {
        let mut campaign = Self::default();
        for pair in query.split(|&byte| byte == b'&').filter(|pair| pair.starts_with(b"utm")) {
            let mut halves = pair.splitn(2, |&byte| byte == b'=');
            let (Some(name), Some(value)) = (halves.next(), halves.next()) else { continue };
            let is_named = |known: &&str| match name.contains(&b'%') {
                true => percent_decode(name).eq(known.bytes()),
                false => name == known.as_bytes(),
            };
            if let Some(at) = NAMES.iter().position(is_named)
                && campaign.0[at].is_empty()
            {
                campaign.0[at] = &value[..value.len().min(3 * MAX_VALUE_BYTES)];
            }
        }
        campaign
    }

    /// Appends the query that [`Campaign::of_query`] reads back.
    pub fn write(&self, query: &mut Vec<u8>) {
        for (name, value) in NAMES.into_iter().zip(self.0).filter(|it| !it.1.is_empty()) {
            [name.as_bytes(), b"=", value, b"&"]
                .into_iter()
                .for_each(|part| query.extend_from_slice(part));
        }
    }

    /// The value at this position, as a form would have meant it.
    pub fn value(&self, position: usize) -> Option<String> {
        let spaced = self.0[position].iter().map(|&byte| if byte == b'+' { b' ' } else { byte });
        let value = tidy(&percent_decode(&Vec::from_iter(spaced)).decode_utf8_lossy());
        (!value.is_empty()).then_some(value)
    }
}

/// A decoded value as it is stored: one short line.
pub fn tidy(value: &str) -> String {
    value[..value.floor_char_boundary(MAX_VALUE_BYTES)].replace(char::is_control, " ").trim().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_from_the_query_alone_and_are_decoded() {
        let long = format!("https://a.example/?utm_source={}", "%E9%9B%AA".repeat(500));
        for (url, source) in [
            ("https://a.example/?x=1&utm_source=a+b%2Bc%20%E9%9B%AA#utm_source=no", "a b+c 雪"),
            ("https://a.example/?utm_source=&utm%5Fsource=1=2&utm_source=3", "1=2"),
            ("https://a.example/?utm_source=%00a%ff%", "a\u{fffd}%"),
            ("https://a.example/#?utm_source=no", ""),
            ("https://a.example/?next=/?utm_source=no&utm_sources=no", ""),
            (&long, &"雪".repeat(66)),
        ] {
            let (campaign, mut query) = (Campaign::of(url.as_bytes()), Vec::new());
            assert_eq!(campaign.value(0).unwrap_or_default(), source, "{url}");
            campaign.write(&mut query);
            assert_eq!(Campaign::of_query(&query), campaign);
        }
    }
}
