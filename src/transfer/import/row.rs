//! Reads the cells of one row as a link's fields.

use argon2::password_hash::phc::PasswordHash;

use super::{
    Program, Remark,
    codes::{codes_of, domain_of, host_of, own_code},
    dates::{is_never, parse_time},
    entities,
    entry::{Code, Drafter},
    formats::Record,
    sources::Field,
    spellings::wants_any_case,
    summary::excerpt,
    values::{
        MAX_ITEMS, array_length, is_nothing, is_open_status, is_set, parse_count, parse_list,
    },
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
        site::parse_host,
        slug::parse_exact_code,
        text::{fits_prose, fold},
        time::Time,
    },
    msg,
};

/// A row's codes in one of our domains.
pub(super) struct Place {
    pub domain: String,
    /// As a domain of that name would be stored; empty if the row names none.
    pub host: String,
    pub is_foreign: bool,
    pub codes: Vec<Code>,
}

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

    /// Keeps a link's password, or else disables a link that was not open at its source.
    fn guard(&mut self, link: &mut Link) {
        let record = self.record;
        let usable = |hash: &&str| self.drafter.trusts_hashes && PasswordHash::new(hash).is_ok();
        link.password_hash = self.value(Field::PasswordHash).filter(usable).map(String::from);
        let any = |fields: &[Field]| fields.iter().any(|&field| is_set(record.get(field)));
        let code = || own_code(record, &self.drafter.site).unwrap_or_default().1;
        let protected = any(&[Field::Guarded, Field::Password, Field::PasswordHash])
            || (record.layout.source == Program::Yourls
                && self.drafter.findings.protected.covers(&code()));
        link.banned = any(&[Field::Banned]);
        let reason = if link.banned {
            msg!("import-was-banned")
        } else if any(&[Field::Deleted]) {
            msg!("import-was-deleted")
        } else if !is_open_status(record.get(Field::Status)) {
            msg!("import-had-status", status = excerpt(record.get(Field::Status)))
        } else if protected && link.password_hash.is_none() {
            self.lost_password = !link.disabled;
            msg!("import-was-protected")
        } else {
            return;
        };
        link.disabled = true;
        self.note(&link.url, reason);
    }

    /// Names the rules that a row has at its source but not here.
    pub fn lost_rules(&mut self, link: &Link) -> Option<Message> {
        let hint = self.record.get(Field::HasRules);
        // Some programs write an object with a target, or a null, for each kind of device.
        let is_hinted =
            if hint.starts_with(['{', '[']) { hint.contains("://") } else { is_set(hint) };
        let message = match self.value(Field::LostRules) {
            Some(causes) => msg!("import-rules-lost", causes = causes),
            None if !is_hinted || !link.options.rules.is_empty() => return None,
            None if self.record.layout.source == Program::Shlink => msg!("import-had-shlink-rules"),
            None => msg!("import-had-rules"),
        };
        self.note(&link.url, message.clone());
        Some(message)
    }

    /// Whether the file itself says which codes match in any case, as our exports do.
    pub fn says_case(&self) -> bool {
        let layout = self.record.layout;
        let has = |field| layout.column(field).is_some();
        layout.source == Program::Snowlink && (has(Field::TypedCodes) || has(Field::UsedClicks))
    }

    fn is_off(&self, field: Field) -> bool {
        self.value(field).is_some_and(|text| !is_set(text))
    }

    /// The row's codes, by the domain that they go to. The very first is the link's own.
    pub fn places(&self) -> Result<Vec<Place>, Remark> {
        let (record, site) = (self.record, &*self.drafter.site);
        let too_many = || self.too_many(Field::Aliases);
        let codes = codes_of(record, site).ok_or_else(too_many)?;

        let place = |host: &str| {
            let domain = domain_of(host, site);
            let host = match domain {
                _ if host.is_empty() => String::new(),
                Some(name) if !name.is_empty() => name.into(),
                _ => parse_host("domain", host).unwrap_or_else(|_| excerpt(&host.to_lowercase())),
            };
            let (is_foreign, domain) = (domain.is_none(), domain.unwrap_or_default().into());
            Place { domain, host, is_foreign, codes: Vec::new() }
        };
        let typed_codes = parse_list(record.get(Field::TypedCodes), &[' ']).ok_or_else(too_many)?;
        let mut places =
            vec![place(codes.first().map_or_else(|| host_of(record, site), |(host, _)| host))];
        for (position, (host, code)) in codes.into_iter().enumerate() {
            if code.is_empty() {
                return Err(Remark::refusal(record.line, &host, msg!("import-bare-domain")));
            }
            let refuse = |error: Error| Remark::of_error(record.line, &code, error);
            let text = parse_exact_code(&code).map_err(refuse)?;
            let typed = match self.says_case() {
                true => typed_codes.contains(&text),
                false => wants_any_case(&text, record.layout.source),
            };
            let mut at = 0;
            if position > 0 {
                let wanted = place(&host);
                at = places.iter().take_while(|it| it.domain != wanted.domain).count();
                places.extend((at == places.len()).then_some(wanted));
            }
            places[at].codes.push(Code { text, typed });
        }
        Ok(places)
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

    pub fn time(&self, field: Field) -> Result<Option<Time>, Remark> {
        let Drafter { date_order, zone, .. } = self.drafter;
        let text = self.value(field).filter(|text| text.parse() != Ok(0.0));
        // Our own exports have no stand-in for "never".
        let may_be_never =
            field == Field::Expires && self.record.layout.source != Program::Snowlink;
        let text = text.filter(|text| !(may_be_never && is_never(text)));
        let time = text.map(|text| parse_time(text, *date_order, zone).ok_or(()));
        time.transpose().map_err(|()| self.refusal(field, msg!("import-bad-date")))
    }

    fn count(&self, field: Field) -> Result<Option<i64>, Remark> {
        let count = self.value(field).map(|text| parse_count(text).ok_or(()));
        count.transpose().map_err(|()| self.refusal(field, msg!("import-bad-count")))
    }

    fn read_options(&self, fields: &mut LinkFields) -> Result<(), Remark> {
        for (option, column) in self.record.layout.options() {
            let text = match self.record.cell(column) {
                text if is_nothing(text) => continue,
                text if option.is_switch => {
                    if is_set(text) {
                        "true"
                    } else {
                        "false"
                    }
                }
                text => text,
            };
            let refuse = |reason| self.refusal_in(column, reason);
            if text.starts_with('[') && array_length(text).is_ok_and(|length| length > MAX_ITEMS) {
                return Err(refuse(msg!("too-many", max = MAX_ITEMS)));
            }
            let bad = |cause: serde_json::Error| {
                msg!("import-bad-value", cause = excerpt(&cause.to_string()))
            };
            fields.set_option(option.name, text).map_err(bad).map_err(refuse)?;
        }
        Ok(())
    }

    fn value(&self, field: Field) -> Option<&str> {
        Some(self.record.get(field)).filter(|text| !is_nothing(text))
    }

    fn refusal(&self, field: Field, reason: Message) -> Remark {
        match self.record.layout.column(field) {
            Some(column) => self.refusal_in(column, reason),
            None => Remark::refusal(self.record.line, "", reason),
        }
    }

    fn refusal_in(&self, column: usize, reason: Message) -> Remark {
        let reason = reason.with("column", excerpt(&self.record.layout.names()[column]));
        Remark::refusal(self.record.line, self.record.cell(column), reason)
    }

    fn too_many(&self, field: Field) -> Remark {
        self.refusal(field, msg!("too-many", max = MAX_ITEMS))
    }

    fn note(&mut self, value: &str, reason: Message) {
        self.changes.push(Remark::change(self.record.line, value, reason));
    }
}

/// The first `max` characters, with a space for each that is not allowed.
fn tidy(text: &str, max: usize, allowed: impl Fn(char) -> bool) -> String {
    text.chars().take(max).map(|c| if allowed(c) { c } else { ' ' }).collect()
}
