//! The sums of sealed blocks, which spare an unfiltered count from reading their clicks.

use super::{
    blocks::{delete_sums_of, ids},
    heads::{BlockHead, heads_where},
};
use crate::{
    Result,
    model::time::Time,
    store::{Counter, Store, sql::sql},
};

/// What a row of sums covers.
#[derive(Clone, Copy, Debug, sqlx::FromRow)]
pub struct SumsHead {
    pub id: i64,
    pub first_at: Time,
    pub last_at: Time,
    pub low_link: i64,
    pub high_link: i64,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct SumsParts {
    pub timeline: Vec<u8>,
    /// `None` if it was not asked for.
    #[sqlx(default)]
    pub breakdowns: Option<Vec<u8>>,
}

impl Store {
    /// The sealed blocks that have no sums, and those from before `final_before` whose sums were made
    /// while their span was not yet over.
    pub(crate) async fn blocks_without_sums(&self, final_before: Time) -> Result<Vec<BlockHead>> {
        let without = "stage = 'sealed' AND NOT EXISTS (SELECT 1 FROM click_sums s
            WHERE s.id = click_blocks.sums_id AND (s.is_final OR s.first_at >= ?))";
        heads_where(sql!(without, final_before)).all(&self.reader).await
    }

    /// Stores the sums of `blocks`, in place of any that they had. Does nothing if one is gone.
    pub(crate) async fn add_sums(
        &self,
        blocks: &[BlockHead],
        parts: SumsParts,
        is_final: bool,
    ) -> Result<()> {
        let (mut tx, ids) = (self.writer.begin().await?, ids(blocks));
        let id = Counter::Blocks.id(&mut tx).await?;
        delete_sums_of(&mut tx, &ids).await?;
        let join = sql!("UPDATE click_blocks SET sums_id = ? WHERE id IN", id).list(ids.clone());
        if join.run(&mut tx).await? != ids.len() as u64 {
            return Ok(());
        }
        let head = "INSERT INTO click_sums (id, is_final, first_at, last_at, low_link, high_link)
            SELECT ?, ?, min(first_at), max(last_at), min(low_link), max(high_link)
            FROM click_blocks WHERE id IN";
        sql!(head, id, is_final).list(ids).run(&mut tx).await?;
        let body = "INSERT INTO click_sum_parts (id, timeline, breakdowns) VALUES (?, ?, ?)";
        sql!(body, id, parts.timeline, parts.breakdowns).run(&mut tx).await?;
        tx.commit().await
    }
}
