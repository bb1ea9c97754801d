//! Merging and sealing change no figure, and work in bounded steps.

use std::collections::HashSet;

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::Value;
use snowlink::{
    clicks::Visit,
    model::time::{DAY, Time},
};

use super::{SMALL_BLOCKS, visit_at, with_link};
use crate::support::TestServer;

/// A midnight in the future, so that the server's own clock seals no day.
const MIDNIGHT: Time = Time(1_962_489_600_000);

async fn ask(server: &TestServer, path: &str) -> Value {
    server.admin.get(&format!("/api/v1/{path}to=2033-01-01")).await.expect(200).json()
}

#[tokio::test]
async fn many_small_batches_of_one_day_are_merged_and_keep_their_visitors() {
    let (server, id) = with_link(&[]).await;
    for number in 0..40 {
        let address = [192, 0, 2, number % 7].into();
        server.app.clicks.record(
            id,
            "",
            &Visit { address, ..visit_at(MIDNIGHT.plus(number.into())) },
        );
        server.flush().await;
        server.app.clicks.compact(MIDNIGHT).await.unwrap();
    }
    assert_eq!(server.database.count("click_blocks").await, 2 * 5);
    let stats = ask(&server, "stats?").await;
    assert_eq!([&stats["clicks"], &stats["visitors"]], [40, 7]);
}

/// The day has far more clicks and visitors than any step may hold, and one visitor fills many blocks.
#[tokio::test]
async fn a_very_busy_day_of_one_link_gives_the_same_figures_at_every_stage() {
    let ((server, id), mut random) = (with_link(SMALL_BLOCKS).await, StdRng::seed_from_u64(3));
    let (mut seen, mut first_by_qr) = (HashSet::new(), 0);
    for number in 0..2000 {
        let visitor: u32 = if number % 5 == 0 { 0 } else { random.random_range(0..900) };
        let (address, qr) = (visitor.to_be_bytes().into(), random.random_bool(0.5));
        first_by_qr += usize::from(seen.insert(visitor) && qr);
        server.app.clicks.record(
            id,
            "",
            &Visit { address, qr, ..visit_at(MIDNIGHT.plus(number * 40_000)) },
        );
        if number % 25 == 24 {
            server.flush().await;
        }
    }
    let mut answers = Vec::new();
    for days_later in [0, 2, 40, 40] {
        let (all, by_qr) =
            (ask(&server, "stats?").await, ask(&server, "links/a/stats?channel=qr&").await);
        assert_eq!(
            [&all["clicks"], &all["visitors"], &by_qr["visitors"]],
            [2000, seen.len(), first_by_qr]
        );
        answers.push((all, by_qr, ask(&server, "links/a/clicks?limit=1000&").await));
        assert_eq!(answers.first(), answers.last());
        assert_eq!(server.database.count("click_blocks WHERE size > 16").await, 0);
        server.app.clicks.compact(MIDNIGHT.plus(days_later * DAY)).await.unwrap();
    }
    assert!(server.database.count("click_blocks WHERE stage <> 'log'").await < 2000 / 16 * 5 / 4);
}

#[tokio::test]
async fn an_unfiltered_count_reads_sums_and_no_click() {
    let (server, id) = with_link(SMALL_BLOCKS).await;
    (0..100).for_each(|number| server.app.clicks.record(id, "", &visit_at(MIDNIGHT.plus(number))));
    server.flush().await;
    server.app.clicks.compact(MIDNIGHT.plus(2 * DAY)).await.unwrap();
    server.database.sql("UPDATE click_block_parts SET counted = times").await;
    for path in ["stats?", "links/a/stats?"] {
        assert_eq!(ask(&server, path).await["browsers"][0]["clicks"], 100);
    }
    server.admin.get("/api/v1/stats?to=2033-01-01&device=desktop").await.expect(500);
}

#[tokio::test]
async fn a_day_that_cannot_be_sealed_holds_up_no_other_and_shows_in_a_metric() {
    let (server, id) = with_link(&[]).await;
    (0..3).for_each(|days| server.app.clicks.record(id, "", &visit_at(MIDNIGHT.plus(days * DAY))));
    server.flush().await;
    let swap_two_parts = format!(
        "UPDATE click_block_parts SET counted = times, times = counted
         WHERE id IN (SELECT id FROM click_blocks WHERE stage = 'open' AND first_at = {})",
        MIDNIGHT.0
    );
    for (open, stuck) in
        [(1, "snowlink_click_days_stuck 1\n"), (0, "snowlink_click_days_stuck 0\n")]
    {
        server.database.sql(&swap_two_parts).await;
        server.app.clicks.compact(MIDNIGHT.plus(9 * DAY)).await.unwrap();
        assert_eq!(server.database.count("click_blocks WHERE stage = 'open'").await, open);
        assert!(server.app.metrics.render().contains(stuck));
    }
    assert_eq!(ask(&server, "stats?").await["visitors"], 3);
}
