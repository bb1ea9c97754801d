//! Reads, credits and erases conversions.

use std::num::NonZeroU32;

use super::snapshot::Snapshot;
use crate::{
    Error, Result,
    model::{
        conversion::{Conversion, MarkedClick, TOKEN_LIFE},
        time::Time,
    },
    store::{
        Store,
        engine::{Tx, Via},
        sql::{Sql, row, sql},
    },
};

/// How many one statement reads or deletes.
const STEP: usize = 500;

/// The conversions of more links than this are told from the others' after they are read.
const MAX_LINKS_NAMED: usize = 1024;

/// With its click's values, as `clicks` encoded them, once it has been credited.
type Stored = (Conversion, Option<Vec<u8>>);

#[derive(sqlx::FromRow)]
struct Row {
    id: i64,
    link_id: i64,
    click_at: Time,
    click_mark: i64,
    at: Time,
    name: String,
    amount: Option<i64>,
    currency: Option<String>,
    external_id: Option<String>,
    click_values: Option<Vec<u8>>,
}

/// What the search for a conversion's click came to.
pub struct Credit {
    pub id: i64,
    pub values: Option<Vec<u8>>,
    /// When to search again.
    pub again: Option<Time>,
}

pub(super) async fn conversions_where(via: impl Into<Via<'_>>, rest: Sql) -> Result<Vec<Stored>> {
    let select =
        "SELECT id, link_id, click_at, click_mark, at, name, amount, currency, external_id,
        click_values FROM conversions WHERE";
    let convert = |row: Row| {
        let Row { id, link_id, at, name, amount, external_id, .. } = row;
        let mark = NonZeroU32::try_from(row.click_mark as u32).map_err(Error::internal)?;
        let click = MarkedClick { link_id, at: row.click_at, mark };
        let currency = row.currency.map(|code| code.parse()).transpose()?;
        Ok((Conversion { id, click, at, name, amount, currency, external_id }, row.click_values))
    };
    sql!(select).then(rest).all(via).await?.into_iter().map(convert).collect()
}

/// Records that the tokens which a link has given out so far are void.
pub(super) async fn void_tokens(tx: &mut Tx, link: i64) -> Result<()> {
    let record = "INSERT INTO void_tokens (link_id, until) VALUES (?, ?)
                  ON CONFLICT (link_id) DO UPDATE SET until = excluded.until";
    sql!(record, link, Time::now()).run(tx).await.map(drop)
}

impl Snapshot {
    /// The next conversions by their click's time and their ID, of clicks before `end`. They include
    /// those of `links`, and perhaps others.
    pub async fn conversions(
        &mut self,
        links: Option<&[i64]>,
        (at, id): (Time, i64),
        end: Time,
    ) -> Result<Vec<Stored>> {
        let of_links = match links {
            Some([]) => return Ok(Vec::new()),
            Some(&[link]) => sql!("link_id = ? AND", link),
            // Not by the links' index, which would mean sorting them all again for each step.
            Some(few) if few.len() <= MAX_LINKS_NAMED => {
                sql!("+link_id IN").list(few.iter().copied()).then("AND")
            }
            _ => Sql::default(),
        };
        let next = "click_at >= ? AND click_at < ? AND (click_at > ? OR id > ?)
                    ORDER BY click_at, id LIMIT ?";
        conversions_where(&mut self.0, of_links.then(sql!(next, at, end, at, id, STEP))).await
    }
}

impl Store {
    pub async fn conversion(&self, id: i64) -> Result<Option<Conversion>> {
        Ok(conversions_where(&self.reader, sql!("id = ?", id)).await?.pop().map(|it| it.0))
    }

    pub(crate) async fn conversions_to_credit(&self, now: Time) -> Result<Vec<Conversion>> {
        let due = sql!("credit_at <= ? ORDER BY credit_at LIMIT ?", now, STEP);
        Ok(conversions_where(&self.reader, due).await?.into_iter().map(|it| it.0).collect())
    }

    pub(crate) async fn credit_conversions(&self, credits: Vec<Credit>) -> Result<()> {
        let rows = credits.into_iter().map(|it| row![it.id, it.values, it.again]);
        let update = Sql::update("conversions", &["click_values", "credit_at"], rows);
        // Another node may have found a click that this one was too early for.
        update.then("AND conversions.click_values IS NULL").run(&self.writer).await.map(drop)
    }

    /// Deletes the conversions of these links' erased clicks: all of them, if a link is deleted.
    pub(crate) async fn erase_conversions(&self, links: Vec<i64>) -> Result<()> {
        let erased =
            "AND (click_at <= (SELECT until FROM void_tokens t WHERE t.link_id = v.link_id)
            OR (SELECT url FROM url_mappings m WHERE m.id = v.link_id) IS NULL) LIMIT ?)";
        let delete = sql!("DELETE FROM conversions WHERE id IN (SELECT id FROM conversions v")
            .then("WHERE link_id IN")
            .list(links)
            .then(sql!(erased, STEP));
        while delete.clone().run(&self.writer).await? > 0 {}
        Ok(())
    }

    /// Forgets the erasures whose tokens are too old anyway.
    pub async fn prune_void_tokens(&self) -> Result<()> {
        let delete = sql!("DELETE FROM void_tokens WHERE until < ?", Time::now().plus(-TOKEN_LIFE));
        delete.run(&self.writer).await.map(drop)
    }
}
