//! Turns a record into a checked link, with its other codes and what had to be changed.

use std::sync::Arc;

use argon2::password_hash::phc::PasswordHash;
use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::{
    DateOrder, Program, Remark,
    codes::{codes_of, host_of},
    dates::{is_never, parse_time},
    formats::Record,
    sources::Field,
    summary::excerpt,
    values::{
        MAX_ITEMS, array_length, is_nothing, is_open_status, is_set, parse_count, parse_list,
    },
};
use crate::{
    Error,
    i18n::Message,
    links::{Draft, Links},
    model::{
        account::{Caller, UserId},
        link::{
            Link,
            fields::{LinkFields, MAX_TAG_CHARS, MAX_TAGS, MAX_TITLE_CHARS},
            metadata::Metadata,
        },
        site::Site,
        slug::{parse_exact_code, parse_slug},
        text::{fits_prose, fold},
        time::Time,
    },
    msg,
    store::{NewLink, Reuse},
};

/// A link to add. Without a code it gets a new one; without a `url` it is a deleted code.
#[derive(Clone)]
pub(super) struct Entry {
    pub line: u64,
    pub draft: Draft,
    pub aliases: Vec<Code>,
    /// The row's domain, if it is not registered here.
    pub foreign_domain: Option<String>,
    pub changes: Vec<Remark>,
}

impl Entry {
    pub fn link(&self) -> &Link {
        &self.draft.new.link
    }
}

#[derive(Clone)]
pub(super) struct Code {
    pub text: String,
    pub typed: bool,
}

/// A row's codes in one of our domains.
struct Place {
    domain: String,
    foreign_domain: Option<String>,
    codes: Vec<Code>,
}

pub(super) struct Drafter {
    pub links: Arc<Links>,
    pub site: Arc<Site>,
    pub caller: Caller,
    pub date_order: Option<DateOrder>,
    pub zone: TimeZone,
    pub trusts_hashes: bool,
    /// Users by folded name, if the file may say who owns a link.
    pub owners: Option<HashMap<String, UserId>>,
}

impl Drafter {
    /// One entry, or one for each domain in which the row has a code: an alias has its link's domain.
    pub async fn entries(&self, record: &Record<'_>) -> Result<Vec<Entry>, Remark> {
        let mut row = Row { record, drafter: self, changes: Vec::new() };
        if let Some(fault) = &record.fault {
            return Err(Remark::refusal(record.line, record.get(Field::Url), fault.clone()));
        }
        let places = row.places()?;
        let has_code = places.iter().any(|place| !place.codes.is_empty());
        let is_deleted_code =
            has_code && record.get(Field::Url).is_empty() && is_set(record.get(Field::Deleted));
        let mut draft = if is_deleted_code { deleted_code(record) } else { row.draft().await? };
        let link = &mut draft.new.link;
        link.created_at = row.time(Field::Created)?.unwrap_or(link.created_at);
        (link.owner, link.owner_name) = row.owner().unzip();
        // The store then looks for the target under a lock, which holds for other processes too.
        draft.new.reuse = if !has_code && link.is_reusable() { Reuse::Plain } else { Reuse::Never };
        draft.new.may_retake = None;

        let drafts = std::iter::repeat_n(draft, places.len());
        let entries = places.into_iter().zip(drafts).enumerate().map(|(at, (place, mut draft))| {
            let (link, mut codes) = (&mut draft.new.link, place.codes.into_iter());
            if let Some(code) = codes.next() {
                (link.code, link.typed) = (code.text, code.typed);
            }
            link.domain = place.domain;
            link.clicks = if at == 0 { link.clicks } else { 0 };
            Entry {
                line: record.line,
                draft,
                aliases: codes.collect(),
                foreign_domain: place.foreign_domain,
                changes: std::mem::take(&mut row.changes),
            }
        });
        Ok(entries.collect())
    }
}

fn deleted_code(record: &Record) -> Draft {
    let banned = is_set(record.get(Field::Banned));
    let link = Link { created_at: Time::now(), banned, ..Link::default() };
    Draft { new: NewLink { link, ..NewLink::default() }, code_length: None }
}

struct Row<'a> {
    record: &'a Record<'a>,
    drafter: &'a Drafter,
    changes: Vec<Remark>,
}

impl Row<'_> {
    async fn draft(&mut self) -> Result<Draft, Remark> {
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
            disabled: flag(Field::Disabled),
            starts_at: Some(self.time(Field::Starts)?),
            expires_at: Some(self.time(Field::Expires)?),
            max_clicks: Some(self.count(Field::MaxClicks)?.filter(|&max| max > 0)),
            // Shlink forwards the query unless a link says otherwise.
            forward_query: Some(record.layout.source == Program::Shlink),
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
        let protected = any(&[Field::Guarded, Field::Password, Field::PasswordHash]);
        link.banned = any(&[Field::Banned]);
        let reason = if link.banned {
            msg!("import-was-banned")
        } else if any(&[Field::Deleted]) {
            msg!("import-was-deleted")
        } else if !is_open_status(record.get(Field::Status)) {
            msg!("import-had-status", status = excerpt(record.get(Field::Status)))
        } else if protected && link.password_hash.is_none() {
            msg!("import-was-protected")
        } else {
            return;
        };
        link.disabled = true;
        self.note(&link.url, reason);
    }

    /// The row's codes, by the domain that they go to. The very first is the link's own.
    fn places(&self) -> Result<Vec<Place>, Remark> {
        let (record, site) = (self.record, &*self.drafter.site);
        let too_many = || self.too_many(Field::Aliases);
        let codes = codes_of(record, site).ok_or_else(too_many)?;

        let place = |host: &str| {
            let domain = site.domain_named(Some(host)).ok();
            let foreign_domain = domain.is_none().then(|| host.to_lowercase());
            Place { domain: domain.unwrap_or_default().into(), foreign_domain, codes: Vec::new() }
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
            let typed = typed_codes.contains(&text) && parse_slug(&text).is_ok();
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

    fn owner(&mut self) -> Option<(UserId, String)> {
        let name = self.record.get(Field::Owner);
        let Some(owners) = self.drafter.owners.as_ref().filter(|_| !name.is_empty()) else {
            return self.drafter.caller.user.zip(self.drafter.caller.user_name.clone());
        };
        let owner = owners.get(&fold(name)).map(|&id| (id, name.into()));
        if owner.is_none() {
            self.note(name, msg!("import-owner-unknown"));
        }
        owner
    }

    fn title(&mut self) -> String {
        let title = self.record.get(Field::Title);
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

    fn time(&self, field: Field) -> Result<Option<Time>, Remark> {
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
