//! A JSON object that a program keeps with a link.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};
use serde_json::value::RawValue;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, schema::AdditionalProperties};

use crate::{Error, Kind, Result, i18n::Message, msg};

pub const MAX_METADATA_BYTES: usize = 4096;

/// Common JSON parsers give up at 64 levels, and a feed or an event adds some of its own.
const MAX_DEPTH: usize = 32;

/// It stays text, so that numbers of any size and the order of keys come back as they were given.
/// Never turn it into a `serde_json::Value`. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Metadata(Arc<RawValue>);

impl Metadata {
    /// The JSON, which has no line break.
    pub fn as_str(&self) -> &str {
        self.0.get()
    }
}

impl FromStr for Metadata {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let invalid = |message| Error::new(Kind::Invalid, message);
        if text.trim().len() > MAX_METADATA_BYTES {
            return Err(invalid(msg!("metadata-too-large", max = MAX_METADATA_BYTES)));
        }
        let not_json = |cause| invalid(msg!("metadata-not-json", cause = cause));
        let mut json: Box<RawValue> = serde_json::from_str(text).map_err(not_json)?;
        if !json.get().starts_with('{') {
            return Err(invalid(msg!("metadata-not-an-object")));
        }
        require_portable(json.get()).map_err(invalid)?;
        // In valid JSON a line break can only be spacing, and it would cut a line of JSON Lines in two.
        if json.get().contains(['\n', '\r']) {
            json = RawValue::from_string(json.get().replace(['\n', '\r'], "")).map_err(not_json)?;
        }
        Ok(Self(json.into()))
    }
}

/// Refuses valid JSON that other programs cannot parse: too deep, or with half a surrogate pair. One
/// link's metadata would stop everybody who reads the feed or an export that has its clicks.
fn require_portable(mut json: &str) -> Result<(), Message> {
    let mut depth = 0;
    while let Some(at) = json.find(['{', '[', ']', '}', '"']) {
        let mut length = 1;
        match json.as_bytes()[at] {
            b'{' | b'[' if depth == MAX_DEPTH => {
                return Err(msg!("metadata-too-deep", max = MAX_DEPTH));
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {
                let mut texts =
                    serde_json::Deserializer::from_str(&json[at..]).into_iter::<String>();
                texts.next().and_then(Result::ok).ok_or_else(|| msg!("metadata-not-unicode"))?;
                length = texts.byte_offset();
            }
        }
        json = &json[at + length..];
    }
    Ok(())
}

impl PartialEq for Metadata {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Metadata {}

impl fmt::Display for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for Metadata {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Metadata {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer)?.get().parse().map_err(D::Error::custom)
    }
}

impl utoipa::PartialSchema for Metadata {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .description(Some(
                "Any JSON object of up to 4 KiB and 32 levels. It is returned as it was given.",
            ))
            .additional_properties(Some(AdditionalProperties::FreeForm(true)))
            .into()
    }
}

impl utoipa::ToSchema for Metadata {}
