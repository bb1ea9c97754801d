//! Follows each of a source's short links as a visitor would here, and changes nothing.

use foldhash::HashMap;

use super::{
    Remark, Run, domain_batches::by_domain, entry::Entry, excerpts::excerpt, revisits::lacks,
};
use crate::{
    Result,
    i18n::Message,
    model::{
        link::{
            Link, State,
            reading::{Reading, Tail},
        },
        slug::encode_path,
        time::Time,
    },
    msg,
};

impl Run<'_> {
    /// A row without a code had no short link, and a deleted code no target.
    pub(super) async fn verify(
        &mut self,
        entries: &[Entry],
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        let links =
            entries.iter().filter(|it| !it.link().code.is_empty() && !it.link().url.is_empty());
        let mut codes = Vec::new();
        for entry in links {
            codes.extend(entry.codes().map(|code| (entry, code)));
        }
        for (domain, codes) in by_domain(codes, |(entry, _)| &entry.link().domain) {
            for ((entry, code), fault) in codes.iter().zip(self.faults(&domain, &codes).await?) {
                self.report.existing += u64::from(fault.is_none());
                let host = entry.host();
                let short_link = host.map_or(code.to_string(), |host| format!("{host}/{code}"));
                remarks.extend(
                    fault.map(|it| Remark::refusal(entry.line, &short_link, it).about(code)),
                );
            }
        }
        Ok(())
    }

    async fn faults(&self, domain: &str, codes: &[(&Entry, &str)]) -> Result<Vec<Option<Message>>> {
        let store = &self.transfer.store;
        let readings = Vec::from_iter(codes.iter().map(|it| Reading::of_path(&encode_path(it.1))));
        let (mut faults, mut reached) = (Vec::new(), HashMap::<_, Vec<_>>::default());
        for (position, found) in store.look_up(domain, &readings).await?.into_iter().enumerate() {
            faults.push(Some(match found {
                None => msg!("import-verify-unknown"),
                Some(found) if found.tail != Tail::Nothing => msg!("import-verify-below"),
                Some(found) => {
                    reached.entry(found.candidate.id).or_default().push(position);
                    msg!("import-code-deleted")
                }
            }));
        }
        let judge = |link: Link| {
            for &position in &reached[&link.id] {
                faults[position] = self.fault(codes[position].0, &link);
            }
        };
        store.for_each_link(&Vec::from_iter(reached.keys().copied()), judge).await?;
        Ok(faults)
    }

    fn fault(&self, entry: &Entry, link: &Link) -> Option<Message> {
        let (row, state) = (entry.link(), link.state(&self.transfer.cache.site().blocklist));
        let has_password = link.password_hash.is_some();
        // A row that lost its password is marked as disabled, but was open to those who knew it.
        let was = Link { disabled: row.disabled && !entry.lost_password, ..row.clone() };
        Some(if !self.caller.sees(link) {
            msg!("import-code-taken")
        } else if link.url != row.url {
            msg!("import-verify-elsewhere", url = excerpt(&link.url))
        } else if entry.is_closed() && state == State::Active && !has_password {
            msg!("import-open-here")
        } else if state != State::Active && was.own_state(Time::now()) == State::Active {
            Message::new(format!("import-verify-{state}"))
        } else if has_password && !entry.is_closed() {
            msg!("import-verify-password")
        } else if let Some(fields) = lacks(link, &was) {
            msg!("import-verify-differs", fields = fields)
        } else {
            entry
                .lost_rules
                .clone()
                .filter(|_| link.options.rules.len() <= row.options.rules.len())?
        })
    }
}
