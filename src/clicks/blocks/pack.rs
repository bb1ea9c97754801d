//! Cuts a table's clicks into blocks.

use std::collections::BTreeMap;

use super::{
    columns::{Coded, pack_columns},
    format::{AGENT, Counted, MARK, NO_ID, PAGE, QUARTER, Times, encode, link_steps, span_of},
    limits::Limits,
    numbers::{Codes, Wide},
    table::{Row, Table},
};
use crate::{
    model::time::Time,
    store::{Block, BlockHead, Parts, Stage},
};

impl Table {
    /// Blocks of the rows that are `wanted`. Those of one day or span are in order and do not overlap.
    pub fn pack(&self, stage: Stage, limits: Limits, wanted: impl Fn(&Row) -> bool) -> Vec<Block> {
        let period = |&row: &u32| match (stage, self.rows[row as usize].at) {
            (Stage::Open | Stage::Log, at) => at.day(),
            (Stage::Sealed | Stage::Unpaired, at) => span_of(at).start.day(),
        };
        let mut periods = BTreeMap::<_, Vec<_>>::new();
        for rows in self.sorted(stage, wanted).chunk_by(|a, b| period(a) == period(b)) {
            periods.entry(period(&rows[0])).or_default().extend_from_slice(rows);
        }
        let mut blocks = Vec::new();
        for rows in periods.values().flat_map(|rows| rows.chunks(limits.clicks as usize)) {
            self.pack_rows(stage, limits, rows, &mut blocks);
        }
        blocks
    }

    fn pack_rows(&self, stage: Stage, limits: Limits, order: &[u32], blocks: &mut Vec<Block>) {
        let coded = self.columns.iter().filter_map(|(&field, column)| {
            Some((matches!(field, AGENT | PAGE | MARK), Coded::new(field, column, order)?))
        });
        let coded = Vec::from_iter(coded);
        let text_bytes = coded.iter().map(|it| it.1.text_bytes() as i64).sum();
        if text_bytes > limits.text_bytes && order.len() > 1 {
            drop(coded);
            let halves = order.chunks(order.len().div_ceil(2));
            return halves.for_each(|half| self.pack_rows(stage, limits, half, blocks));
        }
        let (details, counted): (Vec<_>, Vec<_>) = coded.into_iter().partition(|it| it.0);
        let [details, counted] =
            [details, counted].map(|part| pack_columns(part.into_iter().map(|it| it.1).collect()));

        let rows = Vec::from_iter(order.iter().map(|&row| self.rows[row as usize]));
        let head = head_of(stage, &rows, text_bytes);
        let span_start = span_of(head.first_at).start;
        let quarter = |at: Time| ((at.0 - span_start.0) / QUARTER) as u16;
        let first_quarter = quarter(head.first_at);
        let quarter_mask = (quarter(head.last_at) - first_quarter + 1).next_power_of_two() - 1;
        let mut previous = first_quarter;
        let steps = Vec::from_iter(rows.iter().map(|row| {
            let quarter = quarter(row.at);
            quarter.wrapping_sub(std::mem::replace(&mut previous, quarter)) & quarter_mask
        }));
        let runs = rows.chunk_by(|a, b| a.link == b.link);
        let counted = Counted {
            links: link_steps(runs.map(|run| (run[0].link, run.len() as u32))),
            first_quarter,
            quarter_mask,
            quarter_steps: Codes::pack(&steps),
            columns: counted,
        };
        let times = Times {
            milliseconds: Wide::pack(rows.iter().map(|row| row.at.0.rem_euclid(QUARTER) as u64)),
            ids: Wide::pack(rows.iter().map(|row| row.id.abs_diff(head.first_click))),
        };
        let visitors = matches!(stage, Stage::Open | Stage::Unpaired)
            .then(|| Wide::pack(rows.iter().map(|row| row.visitor.cast_unsigned())));
        let parts = Parts {
            id: 0,
            counted: encode(&counted),
            visitors: visitors.as_ref().map(encode),
            times: Some(encode(&times)),
            details: Some(encode(&details)),
        };
        blocks.push(Block { head, parts });
    }
}

fn head_of(stage: Stage, rows: &[Row], text_bytes: i64) -> BlockHead {
    let (first, low, high) = (rows[0], rows[0].key(stage), rows[rows.len() - 1].key(stage));
    let mut head = BlockHead {
        id: 0,
        stage,
        level: 0,
        size: rows.len() as i64,
        text_bytes,
        first_at: first.at,
        last_at: first.at,
        low_link: low.link,
        low_visitor: low.visitor,
        low_at: low.at,
        high_link: high.link,
        high_visitor: high.visitor,
        high_at: high.at,
        first_click: first.id,
        last_click: first.id,
        listed_from: rows.iter().filter(|row| row.id != NO_ID).map(|row| row.at).min(),
        stored_at: Time::default(),
    };
    for row in rows {
        (head.first_at, head.last_at) = (head.first_at.min(row.at), head.last_at.max(row.at));
        head.first_click = head.first_click.min(row.id);
        head.last_click = head.last_click.max(row.id);
    }
    head
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::model::time::DAY;

    /// Two of the fields are no dimension's, as if a later version had written them.
    const FIELDS: [u8; 5] = [AGENT, 3, 4, 200, 201];

    fn random_table(random: &mut StdRng) -> Table {
        let mut table = Table::default();
        let variety = FIELDS.map(|_| [1, 2, 40, 300, 5000][random.random_range(0..5)]);
        for row in 0..random.random_range(1..3000) {
            table.rows.push(Row {
                link: random.random_range(0..50) * (i64::MAX / 50),
                visitor: random.random(),
                at: Time(random.random_range(-DAY..DAY)),
                id: if row == 7 { NO_ID } else { (1 << 40) + row as i64 },
            });
            for (field, variety) in FIELDS.into_iter().zip(variety) {
                let value: u32 = random.random_range(0..variety);
                let text = if value == 1 { String::new() } else { format!("é{value}雪") };
                table.set(field, row, &text);
            }
        }
        table
    }

    fn clicks(table: &Table) -> Vec<(Row, [&str; 5])> {
        let click = |row| (table.rows[row], FIELDS.map(|field| table.value(field, row)));
        let mut clicks = Vec::from_iter((0..table.rows.len()).map(click));
        clicks.sort_by_key(|click| click.0.id);
        clicks
    }

    #[test]
    fn blocks_give_back_what_was_packed_and_keep_within_their_limits() {
        let mut random = StdRng::seed_from_u64(1);
        for round in 0..40 {
            let table = random_table(&mut random);
            let limits = Limits { clicks: 1000, text_bytes: [20_000, 1 << 20][round % 2] };
            let blocks = table.pack(Stage::Open, limits, |_| true);
            assert!(blocks.iter().all(|block| limits.allow(&block.head)));
            assert_eq!(clicks(&Table::of(blocks).unwrap()), clicks(&table));
        }
    }

    #[test]
    fn a_damaged_block_or_a_newer_format_is_an_error_and_no_panic() {
        let mut random = StdRng::seed_from_u64(2);
        let table = random_table(&mut random);
        let sound = table.pack(Stage::Sealed, Limits::of_block(300), |_| true).remove(0);
        for position in 0..sound.parts.counted.len() {
            let (mut cut, mut changed) = (sound.clone(), sound.clone());
            cut.parts.counted.truncate(position);
            assert!(Table::of(vec![cut]).is_err());
            changed.parts.counted[position] = if position == 0 { 2 } else { random.random() };
            let outcome = Table::of(vec![changed]).map(drop);
            assert!(position > 0 || outcome.unwrap_err().to_string().contains("format 2"));
        }
    }
}
