//! What a row says about who gets through its link, and where to.

use argon2::password_hash::phc::PasswordHash;

use super::Row;
use crate::{
    i18n::Message,
    model::link::Link,
    msg,
    transfer::import::{
        Program,
        codes::own_code,
        excerpts::excerpt,
        sources::Field,
        values::{is_open_status, is_set},
    },
};

impl Row<'_> {
    /// Keeps a link's password, or else disables a link that was not open at its source.
    pub(super) fn guard(&mut self, link: &mut Link) {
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
}
