//! What becomes of a row whose link is here already: its total catches up, and a difference is named.
//! Only a running server's word changes a link, and only one that nobody has edited here.

use foldhash::HashMap;

use super::{Program, Remark, Run, claims::Claims, entry::Entry};
use crate::{
    Result,
    links::MAX_BATCH,
    model::link::{Link, history::differences},
    msg,
    store::Holder,
};

/// A second import of a large file would otherwise list all of it.
const MAX_PLAINLY_SKIPPED: usize = 100;

#[derive(Default)]
pub(super) struct Revisits {
    /// Links to move to their row's domain.
    pub strays: Vec<(i64, Entry)>,
    /// Links to compare with their rows, each with whether it may be updated.
    compared: HashMap<i64, (Entry, bool)>,
    /// Links whose totals have grown at their source.
    totals: Vec<(i64, i64)>,
}

/// The link as it would be if it did what the row does.
fn as_row_says(link: &Link, row: &Link) -> Link {
    let Link { url, starts_at, expires_at, max_clicks, options, .. } = row.clone();
    // A password that was set here stands in for the one that could not come along.
    let disabled = row.disabled && link.password_hash.is_none();
    Link { url, starts_at, expires_at, max_clicks, options, disabled, ..link.clone() }
}

/// The fields that decide what a visitor gets, and in which the link lacks what the row says.
pub(super) fn lacks(link: &Link, row: &Link) -> Option<String> {
    let said = differences(&Link::default(), row);
    let mut fields = differences(link, &as_row_says(link, row));
    fields.retain(|change| said.iter().any(|it| it.field == change.field));
    (!fields.is_empty()).then(|| Vec::from_iter(fields.into_iter().map(|it| it.field)).join(", "))
}

fn update(link: &mut Link, row: &Link) {
    if link.max_clicks.is_none() && row.max_clicks.is_some() {
        link.used_clicks = link.clicks + link.bot_clicks;
    }
    let (title, tags) = (row.title.clone(), row.tags.clone());
    *link = Link { title, tags, banned: row.banned, ..as_row_says(link, row) };
}

impl Run<'_> {
    pub(super) fn may_update(&self, entry: &Entry, holder: &Holder) -> bool {
        let host = entry.host();
        self.is_live && !holder.is_edited && host.is_some() && holder.came_from.as_deref() == host
    }

    pub(super) fn revisit(
        &mut self,
        entry: Entry,
        claims: &Claims,
        revisits: &mut Revisits,
        remarks: &mut Vec<Remark>,
    ) {
        let link = entry.link();
        if link.code.is_empty() {
            let made = claims.made_of(&entry).filter(|_| link.clicks > 0);
            revisits.totals.extend(made.map(|id| (id, link.clicks)));
            return remarks.push(entry.remark(Remark::skip, msg!("import-adds-nothing")));
        }
        let holder = claims.holder(link);
        if holder.is_none() && claims.stray(link).is_some() {
            return;
        }
        let Some(holder) = holder else { return self.skip_plainly(&entry, remarks) };
        // Our own files, and tables that may have been made of them, count the clicks made here.
        let is_foreign = !matches!(self.report.source, Program::Snowlink | Program::Table);
        if is_foreign && link.clicks > holder.brought {
            revisits.totals.push((holder.id, link.clicks));
        }
        let may_update = self.may_update(&entry, holder);
        if may_update || link.is_special() {
            revisits.compared.insert(holder.id, (entry, may_update));
        } else {
            self.skip_plainly(&entry, remarks);
        }
    }

    fn skip_plainly(&mut self, entry: &Entry, remarks: &mut Vec<Remark>) {
        self.plainly_skipped += 1;
        // A running server is read again on purpose, for the sake of what has changed.
        if self.plainly_skipped <= MAX_PLAINLY_SKIPPED && !self.is_live {
            remarks.push(entry.remark(Remark::skip, msg!("import-here")));
        }
    }

    pub(super) async fn update_revisited(
        &mut self,
        revisits: Revisits,
        remarks: &mut Vec<Remark>,
    ) -> Result<()> {
        let Revisits { strays, mut compared, totals } = revisits;
        let (transfer, mut updates) = (self.transfer, Vec::new());
        self.move_strays(strays, remarks).await?;
        let mut ids = Vec::from_iter(compared.keys().copied());
        ids.sort_unstable();
        let compare = |link: Link| {
            let Some((entry, may_update)) = compared.remove(&link.id) else { return };
            let mut updated = link.clone();
            update(&mut updated, entry.link());
            let changed =
                Vec::from_iter(differences(&link, &updated).into_iter().map(|it| it.field));
            if may_update && !changed.is_empty() {
                updates.push((link.id, entry, changed.join(", ")));
            } else if let Some(fields) = lacks(&link, entry.link()) {
                remarks
                    .push(entry.remark(Remark::skip, msg!("import-here-differs", fields = fields)));
            } else {
                self.skip_plainly(&entry, remarks);
            }
        };
        transfer.store.for_each_link(&ids, compare).await?;

        let editor = self.editor();
        for (id, mut entry, fields) in updates {
            let edit = |link: &mut Link| {
                update(link, entry.link());
                Ok(())
            };
            let outcome = match self.options.dry_run {
                true => Ok(()),
                false => transfer.links.change(&editor, &[id], None, edit).await.map(drop),
            };
            match outcome {
                Err(error) if error.is_ours() => return Err(error),
                Err(error) => remarks.push(entry.remark(Remark::refusal, error.message)),
                Ok(()) => {
                    remarks.push(
                        entry.remark(Remark::change, msg!("import-updated", fields = fields)),
                    );
                    remarks.append(&mut entry.changes);
                }
            }
        }
        for totals in totals.chunks(MAX_BATCH).filter(|_| !self.options.dry_run) {
            transfer.store.raise_imported_totals(totals).await?;
            // A link may have used up its clicks.
            transfer.cache.catch_up().await;
        }
        Ok(())
    }
}
