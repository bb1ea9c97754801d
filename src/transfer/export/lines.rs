//! Writes links as JSON Lines.

use serde::Serialize;

use super::TypedCodes;
use crate::{
    Error, Result,
    model::{
        json::is_default,
        link::{Link, metadata::Metadata, options::Options},
        site::base_url::BaseUrl,
        time::Time,
    },
};

pub(super) fn write(
    links: &[Link],
    typed: &TypedCodes,
    base_url: &BaseUrl,
    lossless: bool,
) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for link in links {
        let Link {
            id,
            domain,
            code,
            typed: _,
            url,
            owner: _,
            owner_name,
            created_at,
            title,
            tags,
            aliases,
            external_id,
            metadata,
            shared,
            team_edit,
            disabled,
            banned,
            anonymous: _,
            broken: _,
            broken_reason: _,
            starts_at,
            expires_at,
            max_clicks,
            used_clicks,
            password_hash,
            options,
            clicks,
            bot_clicks: _,
        } = link;
        let private = lossless.then_some(Private {
            deleted: url.is_empty(),
            banned: *banned,
            password_hash: password_hash.as_deref(),
        });
        let line = Line {
            code,
            domain,
            short_url: link.short_url(base_url),
            url: Some(&**url).filter(|url| !url.is_empty()),
            created_at: *created_at,
            clicks: *clicks,
            title: title.as_deref(),
            tags,
            aliases,
            external_id: external_id.as_deref(),
            metadata: metadata.as_ref(),
            owner: owner_name.as_deref(),
            shared: *shared,
            team_edit: *team_edit,
            disabled: *disabled,
            guarded: private.is_none() && password_hash.is_some(),
            starts_at: *starts_at,
            expires_at: *expires_at,
            max_clicks: *max_clicks,
            used_clicks: *used_clicks,
            typed_codes: typed.get(id).map_or(&[], Vec::as_slice),
            options: Some(options).filter(|options| !is_default(*options)),
            private,
        };
        serde_json::to_writer(&mut lines, &line).map_err(Error::internal)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

/// One line of JSON Lines. What most links lack is left out.
#[derive(Serialize)]
struct Line<'a> {
    code: &'a str,
    #[serde(skip_serializing_if = "is_default")]
    domain: &'a str,
    short_url: String,
    url: Option<&'a str>,
    created_at: Time,
    clicks: i64,
    title: Option<&'a str>,
    tags: &'a [String],
    #[serde(skip_serializing_if = "is_default")]
    aliases: &'a [String],
    #[serde(skip_serializing_if = "is_default")]
    external_id: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    metadata: Option<&'a Metadata>,
    owner: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    shared: bool,
    #[serde(skip_serializing_if = "is_default")]
    team_edit: bool,
    #[serde(skip_serializing_if = "is_default")]
    disabled: bool,
    /// The link has a password that this export cannot restore.
    #[serde(skip_serializing_if = "is_default")]
    guarded: bool,
    #[serde(skip_serializing_if = "is_default")]
    starts_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    expires_at: Option<Time>,
    #[serde(skip_serializing_if = "is_default")]
    max_clicks: Option<i64>,
    /// Always there, which tells an import that no `typed_codes` means none.
    used_clicks: i64,
    #[serde(skip_serializing_if = "is_default")]
    typed_codes: &'a [String],
    #[serde(flatten)]
    options: Option<&'a Options>,
    #[serde(flatten)]
    private: Option<Private<'a>>,
}

/// What only the lossless export has.
#[derive(Serialize)]
struct Private<'a> {
    #[serde(skip_serializing_if = "is_default")]
    deleted: bool,
    #[serde(skip_serializing_if = "is_default")]
    banned: bool,
    #[serde(skip_serializing_if = "is_default")]
    password_hash: Option<&'a str>,
}
