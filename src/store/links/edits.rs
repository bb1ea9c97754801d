//! Changes and deletes links, with their history and the news for other processes.

use super::rows::{folded, insert_tags, links_where, routing_json};
use crate::{
    Error, Kind, Result,
    model::{
        account::Reach,
        link::{Edit, FieldChange, Link},
        text::fold,
        time::Time,
    },
    msg,
    store::{
        Change, Counter, Event, Store,
        changes::publish,
        clicks::erase_clicks_later,
        engine::{Tx, is_duplicate},
        sql::sql,
        target_hash,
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
    /// Lets `edit` change the link as it is now, and stores the result. `edit` says what it changed.
    pub async fn edit_link(
        &self,
        id: i64,
        editor: Editor<'_>,
        edit: impl FnOnce(&mut Link) -> Result<Vec<FieldChange>>,
    ) -> Result<Link> {
        let mut tx = self.writer.begin().await?;
        let before = link_to_change(&mut tx, id).await?;
        let mut link = before.clone();
        let changes = edit(&mut link)?;
        if changes.is_empty() {
            return Ok(before);
        }
        if link.code != before.code {
            rename(&mut tx, &before, &mut link, editor).await?;
        }
        update(&mut tx, &before, &link).await?;

        let seq = publish(&mut tx, &codes_of(&before)).await?;
        let changes = serde_json::json!(changes).to_string();
        sql!(
            "INSERT INTO link_edits VALUES (?, ?, ?, ?, ?)",
            id,
            seq,
            Time::now(),
            editor.name,
            changes
        )
        .run(&mut tx)
        .await?;
        sql!("DELETE FROM link_edits WHERE link_id = ? AND seq NOT IN", id)
            .then(sql!("(SELECT seq FROM link_edits WHERE link_id = ? ORDER BY seq DESC", id))
            .then(sql!("LIMIT ?)", HISTORY))
            .run(&mut tx)
            .await?;
        self.announce_links(&mut tx, Event::LinkChanged, &[&link]).await?;
        tx.commit().await?;
        Ok(link)
    }

    /// Leaves only the link's codes, so that they answer 410 and nobody else can take them.
    pub async fn delete_link(&self, id: i64) -> Result<()> {
        let mut tx = self.writer.begin().await?;
        let link = link_to_change(&mut tx, id).await?;
        let statements = [
            sql!(
                "UPDATE url_mappings SET url = NULL, alias_of = NULL, target_hash = NULL,
                    title = NULL, title_folded = NULL, password_hash = NULL, routing = NULL,
                    shared = FALSE, special = FALSE, max_clicks = 0
                 WHERE id = ? OR alias_of = ?",
                id,
                id
            ),
            sql!("DELETE FROM link_tags WHERE link_id = ?", id),
            sql!("DELETE FROM link_edits WHERE link_id = ?", id),
            sql!("DELETE FROM reports WHERE link_id = ?", id),
        ];
        for statement in statements {
            statement.run(&mut tx).await?;
        }
        erase_clicks_later(&mut tx, &[id]).await?;
        publish(&mut tx, &codes_of(&link)).await?;
        self.announce_links(&mut tx, Event::LinkDeleted, &[&link]).await?;
        tx.commit().await
    }

    /// Lets one visitor through a link with `max_clicks`. Returns how many more may follow, or
    /// `None` if it was used up.
    pub async fn use_click(&self, link_id: i64) -> Result<Option<i64>> {
        let take = "UPDATE url_mappings SET used_clicks = used_clicks + 1
                    WHERE id = ? AND (max_clicks IS NULL OR used_clicks < max_clicks)
                    RETURNING coalesce(max_clicks - used_clicks, 1)";
        Ok(sql!(take, link_id).column(&self.writer).await?.pop())
    }

    /// A link's edits, newest first.
    pub async fn link_history(&self, id: i64) -> Result<Vec<Edit>> {
        let select =
            "SELECT at, editor, changes FROM link_edits WHERE link_id = ? ORDER BY seq DESC";
        let rows: Vec<(Time, String, String)> = sql!(select, id).all(&self.reader).await?;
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

/// Reads a link that nobody else can edit until `tx` ends.
async fn link_to_change(tx: &mut Tx, id: i64) -> Result<Link> {
    Counter::Changes.lock(tx).await?;
    let link = links_where(tx, sql!("m.id = ?", id)).await?.pop();
    link.ok_or_else(|| Error::not_found(msg!("link-unknown")))
}

fn codes_of(link: &Link) -> Change {
    let codes = link.aliases.iter().chain([&link.code]).cloned().collect();
    Change::Codes { domain: link.domain.clone(), codes }
}

async fn update(tx: &mut Tx, before: &Link, link: &Link) -> Result<()> {
    // `used_clicks` moves by a difference, because visitors raise it without taking our lock.
    sql!(
        "UPDATE url_mappings SET shared = ?, special = ?, disabled = ?, banned = ?, starts_at = ?,
            expires_at = ?, max_clicks = ?, used_clicks = used_clicks + ?, target_hash = ?, url = ?,
            title = ?, title_folded = ?, password_hash = ?, routing = ?
         WHERE id = ?",
        link.shared,
        link.is_special(),
        link.disabled,
        link.banned,
        link.starts_at,
        link.expires_at,
        link.max_clicks,
        link.used_clicks - before.used_clicks,
        target_hash(link),
        &link.url,
        link.title.as_ref(),
        link.title.as_deref().map(fold),
        link.password_hash.as_ref(),
        routing_json(link),
        link.id
    )
    .run(&mut *tx)
    .await?;
    if link.tags != before.tags {
        sql!("DELETE FROM link_tags WHERE link_id = ?", link.id).run(&mut *tx).await?;
        insert_tags(tx, &[link]).await?;
    }
    Ok(())
}

/// Gives the link its new code, and keeps the old one as an alias.
async fn rename(tx: &mut Tx, before: &Link, link: &mut Link, editor: Editor<'_>) -> Result<()> {
    let (id, new_folded) = (link.id, folded(link));
    sql!("DELETE FROM url_mappings WHERE alias_of = ? AND code = ?", id, &link.code)
        .run(&mut *tx)
        .await?;
    // An alias that differs only in case stays, but leaves the other spellings to the new code.
    sql!(
        "UPDATE url_mappings SET folded = NULL WHERE alias_of = ? AND folded = ?",
        id,
        new_folded.as_ref()
    )
    .run(&mut *tx)
    .await?;
    if let Some(reach) = editor.may_retake {
        free_deleted_code(tx, link, reach).await?;
    }
    sql!(
        "UPDATE url_mappings SET code = ?, folded = ? WHERE id = ?",
        &link.code,
        new_folded.as_ref(),
        id
    )
    .run(&mut *tx)
    .await
    .map_err(|error| match is_duplicate(&error) {
        true => Error::new(Kind::SlugTaken, msg!("slug-taken")).at("slug"),
        false => error,
    })?;
    sql!(
        "INSERT INTO url_mappings (id, domain, code, folded, alias_of, owner_id, created_at)
         VALUES (?, ?, ?, ?, ?, ?, ?)",
        editor.alias_id.ok_or_else(|| Error::internal("a rename needs an ID for the alias"))?,
        &link.domain,
        &before.code,
        folded(before).filter(|old| Some(old) != new_folded.as_ref()),
        id,
        link.owner,
        Time::now()
    )
    .run(tx)
    .await?;
    link.aliases.retain(|alias| *alias != link.code);
    link.aliases.push(before.code.clone());
    link.aliases.sort_unstable();
    Ok(())
}

/// Removes the deleted codes in the way of `link`, if all that is in its way is deleted and within
/// `reach`. Returns whether it removed any.
pub(super) async fn free_deleted_code(tx: &mut Tx, link: &Link, reach: Reach) -> Result<bool> {
    const HOLDER: &str = "SELECT id, url IS NULL AND alias_of IS NULL, owner_id FROM url_mappings";
    let holders: Vec<(i64, bool, Option<i64>)> = sql!(HOLDER)
        .then(sql!("WHERE domain = ? AND code = ? UNION", &link.domain, &link.code))
        .then(HOLDER)
        .then(sql!(
            "WHERE domain = ? AND folded = ? AND id <> ?",
            &link.domain,
            folded(link),
            link.id
        ))
        .all(&mut *tx)
        .await?;
    let within_reach =
        |owner: Option<i64>| reach == Reach::All || owner.map(Reach::User) == Some(reach);
    if holders.is_empty()
        || !holders.iter().all(|&(_, deleted, owner)| deleted && within_reach(owner))
    {
        return Ok(false);
    }
    let ids = holders.iter().map(|holder| holder.0);
    let removed = sql!("DELETE FROM url_mappings WHERE id IN").list(ids).run(tx).await?;
    Ok(removed == holders.len() as u64)
}
