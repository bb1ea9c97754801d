//! What an edit changed, under the API's field names.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::Link;
use crate::model::time::Time;

/// One entry of a link's history.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Edit {
    pub at: Time,
    /// The user or key that made the edit.
    pub editor: String,
    pub changes: Vec<FieldChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FieldChange {
    pub field: String,
    pub from: Value,
    pub to: Value,
}

/// Of a password, only whether there is one is told.
pub fn differences(before: &Link, after: &Link) -> Vec<FieldChange> {
    let changed = editable(before).zip(editable(after)).filter(|(before, after)| before != after);
    let change = |((field, from), (_, to)): ((String, Value), (_, Value))| {
        let shown =
            |value: Value| if field == "password" { json!(!value.is_null()) } else { value };
        FieldChange { from: shown(from), to: shown(to), field }
    };
    changed.map(change).collect()
}

fn editable(link: &Link) -> impl Iterator<Item = (String, Value)> {
    let Link {
        id: _,
        domain,
        code,
        typed: _,
        url,
        owner: _,
        owner_name,
        created_at: _,
        title,
        tags,
        aliases: _,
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
        used_clicks: _,
        password_hash,
        options,
        clicks: _,
        bot_clicks: _,
    } = link;
    let fields = [
        ("url", json!(url)),
        ("slug", json!(code)),
        ("domain", json!(Some(domain).filter(|name| !name.is_empty()))),
        ("title", json!(title)),
        ("tags", json!(tags)),
        ("external_id", json!(external_id)),
        // As text, which keeps its numbers whole.
        ("metadata", json!(metadata.as_ref().map(ToString::to_string))),
        ("owner", json!(owner_name)),
        ("shared", json!(shared)),
        ("team_edit", json!(team_edit)),
        ("disabled", json!(disabled)),
        ("banned", json!(banned)),
        ("starts_at", json!(starts_at)),
        ("expires_at", json!(expires_at)),
        ("max_clicks", json!(max_clicks)),
        ("password", json!(password_hash)),
    ];
    let options = json!(options).as_object_mut().map(std::mem::take).unwrap_or_default();
    fields.into_iter().map(|(name, value)| (name.into(), value)).chain(options)
}
