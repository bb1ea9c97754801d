//! How many IDs a second the generator makes, with its fence in a real database.

use std::time::Instant;

use crate::data;

const CEILING: f64 = 4_096_000.0;
const IDS: u32 = 20_000_000;

pub async fn run() {
    let folder = tempfile::tempdir().unwrap();
    let app = data::open(&data::new_database(folder.path()).await).await;
    let (started, mut last) = (Instant::now(), 0);
    for _ in 0..IDS {
        let id = app.ids.next().await.unwrap();
        assert!(id > last);
        last = id;
    }
    let rate = f64::from(IDS) / started.elapsed().as_secs_f64();
    println!("generator: {rate:.0} IDs/s, {:.1}% of the format's ceiling", 100.0 * rate / CEILING);
}
