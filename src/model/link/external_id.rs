//! A program's own name for a link, which no two links of one owner share.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use super::Link;
use crate::{
    Error, Kind, Result,
    model::{account::Caller, json::as_string, site::base_url::BaseUrl, text},
    msg,
};

pub const MAX_EXTERNAL_ID_CHARS: usize = 255;

/// An ID is compared byte for byte, so it is never trimmed. Spaces around one are refused instead.
pub fn parse_external_id(input: &str) -> Result<String> {
    if text::line("external_id", input, MAX_EXTERNAL_ID_CHARS)? != input {
        return Err(Error::invalid("external_id", msg!("external-id-spaces")));
    }
    Ok(input.to_owned())
}

/// Reads the ID that a query asks for. Unlike other filters, an empty one does not count as left out:
/// a program whose variable was unset would take the first of all links for its own.
pub fn even_if_empty<'de, D: Deserializer<'de>>(query: D) -> Result<Option<String>, D::Error> {
    String::deserialize(query).map(Some)
}

/// The refusal of an ID that the owner's link `holder` has. See [`name_holder`].
pub fn taken(holder: Option<Link>) -> Error {
    held_by(Error::new(Kind::Conflict, msg!("external-id-taken")).at("external_id"), holder)
}

/// The refusal to hand `link` over to somebody whose link `holder` has the same ID.
pub fn taken_at_new_owner(link: &Link, holder: Option<Link>) -> Error {
    let id = link.external_id.as_deref().unwrap_or_default();
    let message = msg!("external-id-hand-over", code = &link.code, id = id);
    held_by(Error::new(Kind::Conflict, message).at("owner"), holder)
}

fn held_by(error: Error, holder: Option<Link>) -> Error {
    match holder {
        Some(link) => error.because(Holder(link)),
        None => error,
    }
}

/// If the error is about an ID that another link has, and the caller may read that link, it says which.
pub fn name_holder(error: Error, caller: &Caller, base: &BaseUrl) -> Error {
    let Some(Holder(link)) = error.cause::<Holder>().filter(|holder| caller.sees(&holder.0)) else {
        return error;
    };
    let name = LinkName { id: link.id, code: link.code.clone(), short_url: link.short_url(base) };
    let message = match error.field.as_deref() {
        Some("external_id") => msg!("external-id-taken-by", link = &name.short_url),
        _ => error.message.clone(),
    };
    error.saying(message).because(name)
}

/// As an error's cause: the link in the way, with only its ID, domain, code, owner and sharing.
#[derive(Debug)]
struct Holder(Link);

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no two links of one owner share an external ID")
    }
}

impl std::error::Error for Holder {}

/// The link that is in a request's way.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct LinkName {
    #[serde(serialize_with = "as_string")]
    #[schema(value_type = String)]
    pub id: i64,
    pub code: String,
    pub short_url: String,
}

impl fmt::Display for LinkName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in the way: {}", self.code)
    }
}

impl std::error::Error for LinkName {}
