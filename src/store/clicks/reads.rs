//! Reads single clicks.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::writes::SLOT_BITS;
use crate::{
    Result,
    model::{
        click::{ClickView, Facets},
        paging::{Cursor, Paged},
        time::Time,
    },
    store::{
        LinkSet, Store,
        sql::{Sql, sql},
    },
};

#[derive(Clone, Debug)]
pub struct ClickQuery {
    pub links: LinkSet,
    pub times: Range<Time>,
    /// Only clicks whose facets, under `mask`, equal `value`.
    pub mask: u64,
    pub value: u64,
}

#[derive(sqlx::FromRow)]
struct ClickRow {
    number: i64,
    link_id: i64,
    at: Time,
    facets: i64,
    agent: i64,
    referrer: i64,
    destination: i64,
}

fn select_clicks() -> Sql {
    sql!("SELECT segment * ? + slot AS number, c.* FROM clicks c WHERE", 1_i64 << SLOT_BITS)
}

impl Store {
    /// Single clicks, newest first: `limit` of those after the cursor, leaving out the first `skip`.
    pub async fn clicks(
        &self,
        query: &ClickQuery,
        after: Option<Cursor>,
        skip: usize,
        limit: usize,
    ) -> Result<Paged<ClickView>> {
        let Range { start, end } = query.times;
        let after = after.unwrap_or(Cursor { key: end.0, id: -1 });
        let segments: Vec<(i64, Time)> = sql!("SELECT segment, last_at FROM click_segments")
            .then(sql!(
                "WHERE last_at >= ? AND first_at <= ? ORDER BY last_at DESC",
                start,
                after.key
            ))
            .all(&self.reader)
            .await?;
        let conditions = sql!("AND at >= ? AND at < ?", start, end)
            .then(sql!(
                "AND (at, segment * ? + slot) < (?, ?)",
                1_i64 << SLOT_BITS,
                after.key,
                after.id
            ))
            .then(sql!(
                "AND facets & ? = ? AND",
                query.mask.cast_signed(),
                query.value.cast_signed()
            ))
            .then(self.of_links(&query.links).await?);

        // Segments are read newest first, in growing groups, until no later one can matter.
        let wanted = skip + limit + 1;
        let (mut rows, mut left, mut group) = (Vec::<ClickRow>::new(), &segments[..], 1);
        while let Some(&(_, newest)) = left.first()
            && rows.get(wanted - 1).is_none_or(|last| last.at <= newest)
        {
            let now;
            (now, left) = left.split_at(group.min(left.len()));
            group = (group * 4).min(1024);
            let select = select_clicks().then("segment IN").list(now.iter().map(|it| it.0));
            let order = sql!("ORDER BY at DESC, 1 DESC LIMIT ?", wanted);
            rows.extend(select.then(conditions.clone()).then(order).all(&self.reader).await?);
            rows.sort_unstable_by_key(|row| std::cmp::Reverse((row.at, row.number)));
            rows.truncate(wanted);
        }
        let rows = rows.into_iter().skip(skip);
        let rows = rows.map(|row| (Cursor { key: row.at.0, id: row.number }, row)).collect();
        let page = Paged::from_rows(rows, limit);
        Ok(Paged { items: self.describe_clicks(page.items).await?, next: page.next })
    }

    /// The clicks with these numbers, as the outbox names them, in the order of their times.
    pub async fn clicks_numbered(&self, numbers: Range<i64>) -> Result<Vec<ClickView>> {
        let Range { start, end } = numbers;
        let rows = select_clicks()
            .then(sql!("segment BETWEEN ? AND ?", start >> SLOT_BITS, (end - 1) >> SLOT_BITS))
            .then(sql!(
                "AND segment * ? + slot BETWEEN ? AND ?",
                1_i64 << SLOT_BITS,
                start,
                end - 1
            ))
            .then("ORDER BY at, 1");
        self.describe_clicks(rows.all(&self.reader).await?).await
    }

    async fn describe_clicks(&self, rows: Vec<ClickRow>) -> Result<Vec<ClickView>> {
        let labels = rows.iter().flat_map(|row| [row.agent, row.referrer, row.destination]);
        let labels = self.labels(labels.collect()).await?;
        let ids: Vec<_> =
            HashSet::from_iter(rows.iter().map(|it| it.link_id)).into_iter().collect();
        let select = sql!("SELECT id, domain, code FROM url_mappings WHERE id IN");
        let codes = select.all_of::<(i64, String, String)>(&ids, &self.reader).await?.into_iter();
        let codes: HashMap<_, _> = codes.map(|(id, domain, code)| (id, (domain, code))).collect();
        let describe = |row: ClickRow| {
            let (domain, code) = codes.get(&row.link_id)?.clone();
            let facets = Facets(row.facets.cast_unsigned());
            let client = facets.client();
            Some(ClickView {
                at: row.at,
                code,
                domain: (!domain.is_empty()).then_some(domain),
                referrer: labels.get(&row.referrer).cloned(),
                user_agent: labels.get(&row.agent).cloned(),
                country: facets.country(),
                browser: client.browser,
                system: client.system,
                device: client.device,
                bot: client.bot,
                qr: facets.is_qr(),
                destination: labels.get(&row.destination).cloned(),
            })
        };
        Ok(rows.into_iter().filter_map(describe).collect())
    }
}
