//! Reads the cells of one row as a link's fields.

mod access;
mod cells;
mod domain_codes;

use super::{
    Program, Remark, entities,
    entry::Drafter,
    formats::Record,
    sources::Field,
    values::{is_set, parse_list},
};
use crate::{
    Error,
    i18n::Message,
    links::Draft,
    model::{
        account::UserId,
        link::{
            Link,
            fields::{LinkFields, MAX_TAG_CHARS, MAX_TAGS, MAX_TITLE_CHARS},
            metadata::Metadata,
        },
        text::{fits_prose, fold},
    },
    msg,
};

pub(super) struct Row<'a> {
    pub record: &'a Record<'a>,
    pub drafter: &'a Drafter,
    pub lost_password: bool,
    pub changes: Vec<Remark>,
}

impl Row<'_> {
    pub async fn draft(&mut self) -> Result<Draft, Remark> {
        let record = self.record;
        let flag = |field| Some(is_set(record.get(field)));
        // Our own exports leave out what is off. Other files leave it to the server's default.
        let is_ours = record.layout.source == Program::Snowlink;
        let sharing = |field| flag(field).filter(|_| is_ours || !record.get(field).is_empty());
        let mut fields = LinkFields {
            title: Some(Some(self.title())),
            tags: Some(Some(self.tags()?)),
            shared: sharing(Field::Shared),
            team_edit: sharing(Field::TeamEdit),
            external_id: Some(self.external_id()),
            metadata: Some(self.metadata()),
            disabled: Some(is_set(record.get(Field::Disabled)) || self.is_off(Field::Enabled)),
            starts_at: Some(self.time(Field::Starts)?),
            expires_at: Some(self.time(Field::Expires)?),
            max_clicks: Some(self.count(Field::MaxClicks)?.filter(|&max| max > 0)),
            // These forward the query unless a link says otherwise.
            forward_query: Some(matches!(record.layout.source, Program::Shlink | Program::Dub)),
            noindex: Some(self.is_off(Field::Crawlable)),
            ..LinkFields::for_url(record.get(Field::Url))
        };
        self.read_options(&mut fields)?;
        let draft = self.drafter.links.draft(&self.drafter.caller, &fields).await;
        let mut draft = draft.map_err(|error| {
            let other_field = error.field.clone().filter(|field| &**field != "url");
            Remark::of_error(
                record.line,
                other_field.as_deref().unwrap_or(record.get(Field::Url)),
                error,
            )
        })?;

        // A new field of a link stops the build here, until it is read too.
        let Link {
            id: _,
            domain: _,
            code: _,
            typed: _,
            url: _,
            owner: _,
            owner_name: _,
            created_at: _,
            title: _,
            tags: _,
            aliases: _,
            external_id: _,
            metadata: _,
            shared: _,
            team_edit: _,
            disabled: _,
            banned: _,
            anonymous: _,
            broken: _,
            broken_reason: _,
            starts_at: _,
            expires_at: _,
            max_clicks,
            used_clicks,
            password_hash: _,
            options: _,
            clicks,
            bot_clicks: _,
        } = &mut draft.new.link;
        *clicks = self.count(Field::Clicks)?.unwrap_or(0);
        *used_clicks = self.count(Field::UsedClicks)?.unwrap_or(max_clicks.map_or(0, |_| *clicks));
        self.guard(&mut draft.new.link);
        Ok(draft)
    }

    fn external_id(&self) -> Option<String> {
        Some(self.record.get(Field::ExternalId)).filter(|id| !id.is_empty()).map(String::from)
    }

    /// Another program's column of this name may hold anything, which is no reason to lose the link.
    fn metadata(&mut self) -> Option<Metadata> {
        let text = self.value(Field::Metadata)?.to_owned();
        text.parse().map_err(|error: Error| self.note(&text, error.message)).ok()
    }

    pub fn owner(&mut self) -> Option<(UserId, String)> {
        let name = self.record.get(Field::Owner);
        let Drafter { caller, owners, .. } = self.drafter;
        let own = || caller.user.zip(caller.user_name.clone());
        let is_ours = self.record.layout.source == Program::Snowlink;
        if !is_ours || name.is_empty() || own().is_some_and(|(_, own)| fold(&own) == fold(name)) {
            return own();
        }
        match owners.as_ref().map(|owners| owners.get(&fold(name))) {
            Some(Some(&id)) => return Some((id, name.into())),
            Some(None) if caller.user.is_none() => self.note(name, msg!("import-owner-unknown")),
            Some(None) => self.note(name, msg!("import-owner-unknown-yours")),
            None => self.note(name, msg!("import-owner-changed")),
        }
        own()
    }

    fn title(&mut self) -> String {
        let title = self.record.get(Field::Title);
        let is_html = self.record.layout.source == Program::Yourls && title.contains('&');
        let decoded = is_html.then(|| entities::decode(title));
        let title = decoded.as_deref().unwrap_or(title);
        let kept = tidy(title, MAX_TITLE_CHARS, fits_prose);
        if kept != title {
            self.note(title, msg!("import-title-changed", max = MAX_TITLE_CHARS));
        }
        kept
    }

    fn tags(&mut self) -> Result<Vec<String>, Remark> {
        let text = self.record.get(Field::Tags);
        let separators: &[char] = match self.record.layout.source {
            Program::Snowlink | Program::Dub => &[','],
            _ if text.contains(',') && self.record.layout.source != Program::Shlink => &[','],
            _ => &[',', '|'],
        };
        let tags = parse_list(text, separators).ok_or_else(|| self.too_many(Field::Tags))?;
        let tidied =
            tags.iter().map(|tag| tidy(tag, MAX_TAG_CHARS, |c| !c.is_control() && c != ','));
        let kept: Vec<_> = tidied.filter(|tag| !tag.trim().is_empty()).take(MAX_TAGS).collect();
        if kept != tags {
            self.note(text, msg!("import-tags-changed", count = MAX_TAGS, max = MAX_TAG_CHARS));
        }
        Ok(kept)
    }

    fn note(&mut self, value: &str, reason: Message) {
        self.changes.push(Remark::change(self.record.line, value, reason));
    }
}

/// The first `max` characters, with a space for each that is not allowed.
fn tidy(text: &str, max: usize, allowed: impl Fn(char) -> bool) -> String {
    text.chars().take(max).map(|c| if allowed(c) { c } else { ' ' }).collect()
}
