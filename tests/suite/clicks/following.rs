//! Clicks can be read in the order in which they were stored.

use snowlink::model::time::{DAY, HOUR, Time};

use super::{SMALL_BLOCKS, add_link, visit_at, with_link};
use crate::support::TestServer;

/// The ID, the code and the time of every click.
async fn follow_all(server: &TestServer) -> Vec<(i64, String, Time)> {
    let (mut all, mut next) = (Vec::new(), 0);
    loop {
        let followed = server.app.clicks.follow(next, 7).await.unwrap();
        if std::mem::replace(&mut next, followed.next) == followed.next {
            return all;
        }
        all.extend(followed.clicks.into_iter().map(|click| (click.id, click.code, click.at)));
    }
}

#[tokio::test]
async fn following_misses_and_repeats_nothing_and_ids_outlast_merging_and_the_log() {
    let (server, a) = with_link(SMALL_BLOCKS).await;
    let (b, other, now) = (add_link(&server, "b").await, server.sibling().await, Time::now());
    let mut expected = Vec::new();
    for id in 0..90 {
        let (node, at) = ([&server, &other][id as usize % 2], now.plus(-(id * 37 % 90) * HOUR));
        let (link, code) = if id % 3 == 0 { (a, "a") } else { (b, "b") };
        node.app.clicks.record(link, "", &visit_at(at));
        node.flush().await;
        expected.push((id, code.to_owned(), at));
    }
    assert_eq!(follow_all(&server).await, expected);
    server.app.clicks.compact(now.plus(40 * DAY)).await.unwrap();
    assert_eq!(follow_all(&server).await, expected);

    server.app.clicks.expire(now.plus(6 * DAY)).await.unwrap();
    assert_eq!(server.database.count("counters WHERE name = 'click log start'").await, 0);
    server.app.clicks.expire(now.plus(8 * DAY)).await.unwrap();
    assert_eq!(server.database.count("click_blocks WHERE stage = 'log'").await, 0);
    assert_eq!(follow_all(&server).await, expected);

    server.admin.delete("/api/v1/links/a/clicks").await.expect(204);
    expected.retain(|click| click.1 == "b");
    assert_eq!(follow_all(&server).await, expected);
}
