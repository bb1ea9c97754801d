//! Deletes what has had its time.

use std::sync::atomic::Ordering;

use super::compact::open_from;
use crate::{
    Result,
    clicks::{
        blocks::{AGENT, NO_ID, PAGE, Table, quarter_start},
        service::Clicks,
    },
    model::time::{DAY, Time},
    store::Stage,
};

/// How long the log keeps a click.
pub const LOG_LIFE: i64 = 7 * DAY;

impl Clicks {
    /// Deletes past salts, the end of the log, the clicks that are to be erased, and the details of
    /// those past retention. If one of these fails, the others are still done.
    pub async fn expire(&self, now: Time) -> Result<()> {
        self.store.close_days_before(open_from(now).day()).await?;
        let trimmed = self.store.trim_click_log(now.plus(-LOG_LIFE)).await;
        let erased = self.do_erasures(None).await;
        match self.listed_from(now) {
            Some(cutoff) => self.drop_details_before(cutoff).await.and(trimmed).and(erased),
            None => trimmed.and(erased),
        }
    }

    /// Every total stays, to the quarter hour.
    async fn drop_details_before(&self, cutoff: Time) -> Result<()> {
        self.store.drop_misses_before(cutoff).await?;
        if !self.is_upgraded.load(Ordering::Relaxed) {
            return Ok(());
        }
        let _round = self.upkeep.lock().await;
        let (limits, mut outcome) = (self.limits, Ok(()));
        for head in self.store.blocks_listing_before(cutoff).await? {
            let strip = move |table: &mut Table| {
                for position in 0..table.rows.len() {
                    let row = &mut table.rows[position];
                    if row.at < cutoff {
                        (row.at, row.id) = (quarter_start(row.at), NO_ID);
                        table.set(AGENT, position, "");
                        table.set(PAGE, position, "");
                    }
                }
                table.pack(head.stage, limits, |row| head.stage != Stage::Log || row.id != NO_ID)
            };
            match self.rewrite(&[head], head.level, strip).await {
                Err(error) if error.kind == crate::Kind::Unavailable => return Err(error),
                stripped => outcome = outcome.and(stripped.map(drop)),
            }
        }
        outcome
    }
}
