//! Joins the two halves of each click.

use super::halves::DIMENSIONS;
use crate::{
    clicks::blocks::{AGENT, BOT, KIND, Limits, NO_ID, PAGE, Row, Table},
    store::{Block, SortKey, Stage},
};

/// Makes open and sealed blocks of a table's halves. Those with the key `next`, where the next block
/// starts, may have their other half there, and so stay unpaired.
pub fn join(table: &mut Table, next: Option<SortKey>, limits: Limits) -> Vec<Block> {
    let key = |row: &Row| row.key(Stage::Unpaired);
    // A table with nothing but that key has to be let go, or the work would never move on.
    let next = next.filter(|&next| table.rows.iter().any(|row| key(row) < next));
    let is_ready = |row: &Row| next.is_none_or(|next| key(row) < next);
    let mut blocks = table.pack(Stage::Unpaired, limits, |row| !is_ready(row));

    let order = table.sorted(Stage::Unpaired, is_ready);
    let mut pairs = Vec::new();
    let row = |position: &u32| &table.rows[*position as usize];
    for alike in order.chunk_by(|a, b| key(row(a)) == key(row(b))) {
        let (mut counted, mut listed): (Vec<_>, Vec<_>) =
            alike.iter().map(|&it| it as usize).partition(|&it| table.rows[it].id == NO_ID);
        // Of one link's clicks in one millisecond, those with the same values belong together.
        let values =
            |&it: &usize| (table.value(KIND, it) == BOT, DIMENSIONS.map(|d| table.value(d, it)));
        if alike.len() > 2 && !listed.is_empty() {
            counted.sort_by_cached_key(values);
            listed.sort_by_cached_key(values);
        }
        pairs.extend(counted.into_iter().zip(listed));
    }

    // The rollups decide what there is. A row without one would have been in no figure.
    let is_kept = Vec::from_iter(table.rows.iter().map(|row| row.id == NO_ID && is_ready(row)));
    for (counted, listed) in pairs {
        table.rows[counted].id = table.rows[listed].id;
        for field in [AGENT, PAGE] {
            table.copy(field, listed, counted);
        }
    }
    table.retain(&is_kept);
    blocks.extend(table.pack(Stage::Open, limits, |row| row.visitor != 0));
    blocks.extend(table.pack(Stage::Sealed, limits, |row| row.visitor == 0));
    blocks
}
