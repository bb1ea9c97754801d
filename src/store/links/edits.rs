//! Changes links, with their history and the news for other processes.

use super::{
    checks::forget_outdated_checks,
    codes::{announce_longer_codes, insert_codes, rename},
    external_ids::{refuse_twins, takes_external_id},
    fitting, loops,
    moves::follow_domains,
    owners::hand_over_aliases,
    rows::{insert_tags, links_by_id, update_rows},
};
use crate::{
    Error, Kind, Result,
    model::{
        account::Reach,
        link::{
            Link, external_id,
            history::{Edit, differences},
        },
        site::Site,
        time::Time,
    },
    msg,
    store::{
        Change, Counter, Event, Store,
        changes::publish,
        engine::{Tx, is_duplicate},
        sql::{row, sql},
    },
};

/// How many edits of one link are kept.
const HISTORY: usize = 200;

/// Who edits a link, and what a new slug would need.
#[derive(Clone, Copy, Debug)]
pub struct Editor<'a> {
    pub name: &'a str,
    pub may_retake: Option<Reach>,
    /// A fresh ID for the row that keeps the old code, if the edit can change the code.
    pub alias_id: Option<i64>,
}

impl Store {
    /// Lets `edit` change each link as it is now, and stores all the results or none. The number of
    /// statements does not grow with the number of links. Only a single link can be renamed.
    pub async fn edit_links(
        &self,
        site: &Site,
        ids: &[i64],
        editor: Editor<'_>,
        edit: impl Fn(&mut Link) -> Result<()>,
    ) -> Result<Vec<Link>> {
        let mut tx = self.writer.begin().await?;
        let before = links_to_change(&mut tx, ids).await?;
        let mut links = before.clone();
        links.iter_mut().try_for_each(edit)?;
        forget_outdated_checks(&mut tx, &before, &mut links).await?;
        let mut alias = None;
        if let ([before], [link]) = (&before[..], &mut links[..])
            && link.code != before.code
        {
            let id = editor
                .alias_id
                .ok_or_else(|| Error::internal("a rename needs an ID for the alias"))?;
            alias.insert(rename(&mut tx, before, link, editor.may_retake).await?).id = id;
            announce_longer_codes(&mut tx, &[(&link.domain, &link.code)]).await?;
        }
        let edited: Vec<_> =
            before.iter().zip(&links).filter(|(before, link)| before != link).collect();
        let changed: Vec<_> = edited.iter().map(|(_, link)| *link).collect();
        if changed.is_empty() {
            return Ok(links);
        }

        refuse_twins(&mut tx, &edited).await?;
        let takes_id = edited.iter().any(|(before, link)| takes_external_id(before, link));
        update_rows(&mut tx, &changed).await.map_err(|error| match is_duplicate(&error) {
            // Another node made a link with it a moment ago.
            true if takes_id && alias.is_none() => external_id::taken(None),
            true => Error::new(Kind::SlugTaken, msg!("slug-taken")).at("slug"),
            false => error,
        })?;
        if let Some(alias) = &alias
            && insert_codes(&mut tx, &[(alias, links.first())]).await?.is_empty()
        {
            return Err(Error::internal("a link's old code could not be kept"));
        }
        follow_domains(&mut tx, &edited).await?;
        let rerouted = edited.iter().filter(|(before, link)| leads_elsewhere(before, link));
        let rerouted: Vec<_> = rerouted.map(|(_, link)| *link).collect();
        if let Some(refusal) =
            loops::refusals(&mut tx, site, &rerouted, &[]).await?.into_iter().flatten().next()
        {
            return Err(refusal);
        }
        if edited.iter().any(|(before, link)| before.tags != link.tags) {
            sql!("DELETE FROM link_tags WHERE link_id IN")
                .list(changed.iter().map(|link| link.id))
                .run(&mut tx)
                .await?;
            insert_tags(&mut tx, &changed).await?;
        }
        let handed_over = edited.iter().filter(|(before, link)| before.owner != link.owner);
        hand_over_aliases(&mut tx, handed_over.map(|(_, link)| link.id).collect()).await?;
        let seq = publish(&mut tx, &Change::of_links(changed.iter().copied())).await?;
        add_to_history(&mut tx, seq, editor.name, &edited).await?;
        self.announce_links(&mut tx, Event::LinkChanged, &changed).await?;
        tx.commit().await?;
        Ok(links)
    }

    /// How many of a link's latest edits fit in `max` bytes, and how many bytes they hold.
    pub async fn history_within(&self, id: i64, max: usize) -> Result<(usize, usize)> {
        let sizes = "SELECT CAST(octet_length(changes) AS BIGINT) FROM link_edits WHERE link_id = ? ORDER BY seq DESC";
        let sizes: Vec<i64> = sql!(sizes, id).column(&self.reader).await?;
        let count = fitting(sizes.iter().copied(), max);
        Ok((count, sizes[..count].iter().sum::<i64>() as usize))
    }

    /// When a field of a link was last edited, newest first.
    pub async fn latest_edits_of(&self, id: i64, field: &str, count: usize) -> Result<Vec<Time>> {
        // A quotation mark within a value is escaped, so no value can look like this.
        let names_field = format!(r#"%"field":"{field}"%"#);
        let select = "SELECT at FROM link_edits WHERE link_id = ? AND changes LIKE ? ORDER BY seq DESC LIMIT ?";
        sql!(select, id, names_field, count).column(&self.reader).await
    }

    /// A link's latest edits, newest first.
    pub async fn link_history(&self, id: i64, count: usize) -> Result<Vec<Edit>> {
        let select = "SELECT at, editor, changes FROM link_edits WHERE link_id = ? ORDER BY seq DESC LIMIT ?";
        let rows: Vec<(Time, String, String)> = sql!(select, id, count).all(&self.reader).await?;
        let edit = |(at, editor, changes): (_, _, String)| {
            Ok(Edit {
                at,
                editor,
                changes: serde_json::from_str(&changes).map_err(Error::internal)?,
            })
        };
        rows.into_iter().map(edit).collect()
    }
}

/// Reads links, all of which must exist, that nobody else can change until `tx` ends.
pub(super) async fn links_to_change(tx: &mut Tx, ids: &[i64]) -> Result<Vec<Link>> {
    Counter::Changes.lock(tx).await?;
    let links = links_by_id(tx, ids).await?;
    if links.len() < ids.len() { Err(Error::not_found(msg!("link-unknown"))) } else { Ok(links) }
}

/// Whether an edit could close a loop.
fn leads_elsewhere(before: &Link, link: &Link) -> bool {
    before.code != link.code
        || before.domain != link.domain
        || before.options.takes_path() != link.options.takes_path()
        || before.targets().ne(link.targets())
}

async fn add_to_history(
    tx: &mut Tx,
    seq: i64,
    editor: &str,
    edited: &[(&Link, &Link)],
) -> Result<()> {
    let entries = edited.iter().map(|(before, link)| {
        row![
            link.id,
            seq,
            Time::now(),
            editor,
            serde_json::json!(differences(before, link)).to_string()
        ]
    });
    tx.insert("link_edits (link_id, seq, at, editor, changes)", Vec::from_iter(entries), "")
        .await?;
    let oldest = "DELETE FROM link_edits WHERE (link_id, seq) IN (SELECT link_id, seq FROM (
        SELECT link_id, seq, row_number() OVER (PARTITION BY link_id ORDER BY seq DESC) AS age
        FROM link_edits WHERE link_id IN";
    let oldest = sql!(oldest).list(edited.iter().map(|(_, link)| link.id));
    oldest.then(sql!(") edits WHERE age > ?)", HISTORY)).run(tx).await.map(drop)
}
