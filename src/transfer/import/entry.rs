//! Turns a record into a checked link, with its other codes and what had to be changed.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::{
    DateOrder, Remark,
    codeless::{is_bare, row_key},
    codes::codes_of,
    formats::{Findings, Record},
    row::Row,
    sources::Field,
    values::is_set,
};
use crate::{
    i18n::Message,
    links::{Draft, Links},
    model::{
        account::{Caller, UserId},
        link::Link,
        site::Site,
        time::Time,
    },
    msg,
    store::{NewLink, Provenance, Reuse},
};

/// A link to add. Without a code it gets a new one; without a `url` it is a deleted code.
#[derive(Clone)]
pub(super) struct Entry {
    pub line: u64,
    pub draft: Draft,
    pub aliases: Vec<Code>,
    /// The row's domain, if it is not registered here.
    pub foreign_domain: Option<String>,
    /// The domain that the row names, if its link has left that for the one that it has here.
    pub moved_from: Option<String>,
    /// Its `typed` codes match in any case only if they have no [rival](super::spellings).
    pub case_is_open: bool,
    /// Whether the row says when its link was made.
    pub has_date: bool,
    /// Whether its file has a column of clicks.
    pub has_total: bool,
    /// It is disabled only because its password could not come along.
    pub lost_password: bool,
    /// Says that it had rules which could not.
    pub lost_rules: Option<Message>,
    pub changes: Vec<Remark>,
}

impl Entry {
    pub fn link(&self) -> &Link {
        &self.draft.new.link
    }

    pub fn codes(&self) -> impl Iterator<Item = &str> {
        [&*self.link().code].into_iter().chain(self.aliases.iter().map(|alias| &*alias.text))
    }

    /// Of its old short link, if the row names one.
    pub fn host(&self) -> Option<&str> {
        Some(&*self.draft.new.provenance.as_ref()?.host).filter(|host| !host.is_empty())
    }

    pub fn row_key(&self) -> Option<i64> {
        self.draft.new.provenance.as_ref()?.row_key
    }

    /// Whether only the import's own lookup keeps it from being added again. The store refuses a code
    /// that is taken, and reuses a plain link.
    pub fn could_be_added_twice(&self) -> bool {
        self.link().code.is_empty() && matches!(self.draft.new.reuse, Reuse::Never)
    }

    /// Whether not everybody could follow it at its source.
    pub fn is_closed(&self) -> bool {
        self.link().disabled || self.link().password_hash.is_some()
    }

    /// A remark on the whole row, of the kind that `make` makes.
    pub fn remark(&self, make: fn(u64, &str, Message) -> Remark, reason: Message) -> Remark {
        make(self.line, &self.link().url, reason).about(&self.link().code)
    }
}

#[derive(Clone)]
pub(super) struct Code {
    pub text: String,
    pub typed: bool,
}

pub(super) struct Drafter {
    pub links: Arc<Links>,
    pub site: Arc<Site>,
    pub findings: Arc<Findings>,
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
        if record.is_totals() {
            return Err(Remark::skip(record.line, "", msg!("import-totals-row")));
        }
        let name = |remark: Remark| {
            let code = codes_of(record, &self.site).and_then(|codes| codes.into_iter().next());
            remark.about(&code.unwrap_or_default().1)
        };
        let mut entries = self.read(record).await.map_err(name)?;
        for entry in &mut entries {
            entry.changes = std::mem::take(&mut entry.changes).into_iter().map(name).collect();
        }
        Ok(entries)
    }

    async fn read(&self, record: &Record<'_>) -> Result<Vec<Entry>, Remark> {
        let mut row = Row { record, drafter: self, lost_password: false, changes: Vec::new() };
        if let Some(fault) = &record.fault {
            return Err(Remark::refusal(record.line, record.get(Field::Url), fault.clone()));
        }
        let groups = row.domain_codes()?;
        let has_code = groups.iter().any(|group| !group.codes.is_empty());
        let is_deleted_code =
            has_code && record.get(Field::Url).is_empty() && is_set(record.get(Field::Deleted));
        let mut draft = if is_deleted_code { deleted_code(record) } else { row.draft().await? };
        let (link, created_at) = (&mut draft.new.link, row.time(Field::Created)?);
        let has_date = created_at.is_some();
        link.created_at = created_at.unwrap_or(link.created_at);
        (link.owner, link.owner_name) = row.owner().unzip();
        let lost_rules = row.lost_rules(link);
        // The store then looks for the target under a lock, which holds for other processes too.
        let is_plain = !has_code && is_bare(link, has_date);
        draft.new.reuse = if is_plain { Reuse::Plain } else { Reuse::Never };
        draft.new.may_retake = None;

        let drafts = std::iter::repeat_n(draft, groups.len());
        let entries = groups.into_iter().zip(drafts).enumerate().map(|(at, (group, mut draft))| {
            let (link, mut codes) = (&mut draft.new.link, group.codes.into_iter());
            if let Some(code) = codes.next() {
                (link.code, link.typed) = (code.text, code.typed);
            }
            link.domain = group.domain;
            if at > 0 {
                (link.clicks, link.external_id) = (0, None);
            }
            let row_key = (!has_code).then(|| row_key(link, has_date));
            let foreign_domain = group.is_foreign.then(|| group.host.clone());
            let is_worth_noting = row_key.is_some() || !group.host.is_empty();
            draft.new.provenance =
                is_worth_noting.then_some(Provenance { host: group.host, row_key });
            Entry {
                line: record.line,
                draft,
                aliases: codes.collect(),
                foreign_domain,
                moved_from: None,
                case_is_open: !row.says_case(),
                has_date,
                has_total: record.layout.column(Field::Clicks).is_some(),
                lost_password: row.lost_password,
                lost_rules: lost_rules.clone(),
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
