//! Writes links as CSV.

use std::borrow::Cow;

use super::TypedCodes;
use crate::{
    Error, Result,
    model::{
        link::{Link, options::OPTIONS},
        site::base_url::BaseUrl,
        text::spreadsheet_cell,
    },
};

/// The options follow these.
const COLUMNS: [&str; 21] = [
    "code",
    "domain",
    "short_url",
    "url",
    "title",
    "tags",
    "created_at",
    "clicks",
    "aliases",
    "shared",
    "disabled",
    "guarded",
    "starts_at",
    "expires_at",
    "max_clicks",
    "external_id",
    "metadata",
    "owner",
    "team_edit",
    "used_clicks",
    "typed_codes",
];

pub(super) fn header() -> String {
    Vec::from_iter(COLUMNS.into_iter().chain(OPTIONS.iter().map(|it| it.name))).join(",") + "\n"
}

pub(super) fn write(links: &[Link], typed: &TypedCodes, base_url: &BaseUrl) -> Result<Vec<u8>> {
    fn text(value: Option<impl ToString>) -> Cow<'static, str> {
        value.map(|value| value.to_string().into()).unwrap_or_default()
    }
    /// Joined, unless the importer would take that for JSON.
    fn joined(list: &[String], separator: &str) -> Cow<'static, str> {
        let joined = list.join(separator);
        if joined.starts_with('[') {
            serde_json::json!(list).to_string().into()
        } else {
            joined.into()
        }
    }
    let flag = |set: bool| Cow::from(if set { "true" } else { "false" });

    let mut table = csv::Writer::from_writer(Vec::new());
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
            banned: _,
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
        let cells: [_; COLUMNS.len()] = [
            Cow::from(code),
            Cow::from(domain),
            link.short_url(base_url).into(),
            Cow::from(url),
            title.as_deref().unwrap_or_default().into(),
            joined(tags, ", "),
            text(Some(created_at)),
            text(Some(clicks)),
            joined(aliases, " "),
            flag(*shared),
            flag(*disabled),
            flag(password_hash.is_some()),
            text(*starts_at),
            text(*expires_at),
            text(*max_clicks),
            text(external_id.as_ref()),
            text(metadata.as_ref()),
            text(owner_name.as_ref()),
            flag(*team_edit),
            text(max_clicks.map(|_| used_clicks)),
            joined(typed.get(id).map_or(&[], Vec::as_slice), " "),
        ];
        for cell in cells.into_iter().chain(options.texts().map(Cow::from)) {
            table.write_field(spreadsheet_cell(&cell).as_bytes()).map_err(Error::internal)?;
        }
        table.write_record(None::<&[u8]>).map_err(Error::internal)?;
    }
    table.into_inner().map_err(|cause| cause.into_error().into())
}
