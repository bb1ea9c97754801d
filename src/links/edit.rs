//! Editing and deleting links, one at a time or in bulk.

use serde_json::{Value, json};

use super::{Links, create::may_retake};
use crate::{
    Error, Result,
    model::{
        account::{Caller, Scope},
        link::{
            FieldChange, Link,
            fields::{LinkFields, parse_tag},
        },
        named::named_enum,
    },
    msg,
    store::Editor,
};

/// The most links that one bulk action may touch.
pub const MAX_BULK: usize = 200;

named_enum! {
    BulkAction {
        Tag = "tag",
        Untag = "untag",
        Disable = "disable",
        Enable = "enable",
        Delete = "delete",
    }
}

impl Links {
    /// A link by ID, if the caller may change it.
    pub async fn get_to_edit(&self, caller: &Caller, id: i64) -> Result<Link> {
        caller.require(Scope::Write)?;
        let link = self.get_by_id(caller, id).await?;
        caller.require_editor(&link).map(|()| link)
    }

    /// Edits a link that [`Links::get`] returned. It takes effect here before this returns.
    pub async fn edit(&self, caller: &Caller, link: &Link, fields: &LinkFields) -> Result<Link> {
        caller.require_editor(link)?;
        let fixed = [
            ("domain", fields.domain.is_some()),
            ("reuse", fields.reuse.is_some()),
            ("code_length", fields.code_length.is_some()),
        ];
        if let Some((field, _)) = fixed.into_iter().find(|&(_, given)| given) {
            return Err(Error::invalid(field, msg!("only-when-creating")));
        }
        let password_hash = match &fields.password {
            Some(Some(password)) => Some(Some(self.passwords.hash(password, 1).await?)),
            cleared_or_absent => cleared_or_absent.clone(),
        };
        if link.max_clicks.is_none() && matches!(fields.max_clicks, Some(Some(_))) {
            self.clicks.flush().await?;
        }
        let alias_id = if fields.slug.is_some() { Some(self.ids.next().await?) } else { None };
        self.change(caller, link.id, alias_id, |link| {
            link.password_hash = password_hash.unwrap_or(link.password_hash.take());
            fields.apply(link, &self.cache.site())
        })
        .await
    }

    /// Deletes a link that [`Links::get`] returned. Its codes answer 410 from now on.
    pub async fn delete(&self, caller: &Caller, link: &Link) -> Result<()> {
        caller.require_editor(link)?;
        // Or its owner could take the code again, for the same target.
        require_unbanned(caller, link)?;
        self.store.delete_link(link.id).await?;
        self.cache.catch_up().await;
        Ok(())
    }

    /// Does one thing to each of `links`, or nothing if any of them would refuse it.
    pub async fn bulk(
        &self,
        caller: &Caller,
        mut links: Vec<Link>,
        action: BulkAction,
        tag: Option<&str>,
    ) -> Result<()> {
        caller.require(Scope::Write)?;
        links.iter().try_for_each(|link| caller.require_editor(link))?;
        let tag = match action {
            BulkAction::Tag | BulkAction::Untag => parse_tag("tag", tag.unwrap_or_default())?,
            _ => String::new(),
        };
        links.sort_unstable_by_key(|link| link.id);
        links.dedup_by_key(|link| link.id);
        let edit = |link: &mut Link| {
            let mut tags = link.tags.clone();
            let fields = match action {
                BulkAction::Tag | BulkAction::Untag => {
                    tags.retain(|it| *it != tag);
                    tags.extend((action == BulkAction::Tag).then(|| tag.clone()));
                    LinkFields { tags: Some(Some(tags)), ..LinkFields::default() }
                }
                _ => LinkFields {
                    disabled: Some(action == BulkAction::Disable),
                    ..LinkFields::default()
                },
            };
            fields.apply(link, &self.cache.site())
        };
        // Deleting is tried as enabling, since a ban refuses both alike.
        for link in &links {
            edited(caller, &mut link.clone(), edit).map_err(|mut error| {
                error.message = msg!("bulk-refused", code = &link.code, cause = &error.message);
                error
            })?;
        }
        for link in &links {
            match action {
                BulkAction::Delete => self.delete(caller, link).await?,
                _ => drop(self.change(caller, link.id, None, edit).await?),
            }
        }
        Ok(())
    }

    /// Applies `edit` to the link as it is now, so that concurrent edits of other fields survive.
    pub(crate) async fn change(
        &self,
        caller: &Caller,
        id: i64,
        alias_id: Option<i64>,
        edit: impl FnOnce(&mut Link) -> Result<()>,
    ) -> Result<Link> {
        let editor = Editor { name: &caller.name, may_retake: may_retake(caller), alias_id };
        let link = self.store.edit_link(id, editor, |link| edited(caller, link, edit)).await?;
        self.cache.catch_up().await;
        Ok(link)
    }
}

fn require_unbanned(caller: &Caller, link: &Link) -> Result<()> {
    if link.banned && !caller.is_admin() {
        Err(Error::forbidden(msg!("link-banned")))
    } else {
        Ok(())
    }
}

/// Applies an edit, unless it lifts a ban that the caller may not, and says what it changed.
fn edited(
    caller: &Caller,
    link: &mut Link,
    edit: impl FnOnce(&mut Link) -> Result<()>,
) -> Result<Vec<FieldChange>> {
    let before = link.clone();
    edit(link)?;
    if !link.disabled {
        require_unbanned(caller, link).map_err(|error| error.at("disabled"))?;
        link.banned = false;
    }
    Ok(differences(&before, link))
}

/// What changed, under the API's field names. Of a password, only whether there is one is told.
fn differences(before: &Link, after: &Link) -> Vec<FieldChange> {
    let [before, after] = [before, after].map(|link| {
        let routing = &link.routing;
        [
            ("url", json!(link.url)),
            ("slug", json!(link.code)),
            ("title", json!(link.title)),
            ("tags", json!(link.tags)),
            ("shared", json!(link.shared)),
            ("disabled", json!(link.disabled)),
            ("banned", json!(link.banned)),
            ("starts_at", json!(link.starts_at)),
            ("expires_at", json!(link.expires_at)),
            ("max_clicks", json!(link.max_clicks)),
            ("password", json!(link.password_hash)),
            ("fallback_url", json!(routing.fallback_url)),
            ("forward_query", json!(routing.forward_query)),
            ("forward_path", json!(routing.forward_path)),
            ("redirect_status", json!(routing.redirect_status)),
            ("rules", json!(routing.rules)),
            ("splits", json!(routing.splits)),
        ]
    });
    let changed = before.into_iter().zip(after).filter(|(before, after)| before != after);
    let change = |((field, from), (_, to)): ((&str, Value), (_, Value))| {
        let shown =
            |value: Value| if field == "password" { json!(!value.is_null()) } else { value };
        FieldChange { field: field.into(), from: shown(from), to: shown(to) }
    };
    changed.map(change).collect()
}
