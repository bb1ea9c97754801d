//! What the tests share.

mod client;
mod database;
mod process;
mod random;
mod receiver;
mod server;

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use axum::Router;
use tokio::net::TcpListener;

pub use self::{
    client::{BROWSER, Client, Reply, import, upload},
    database::Database,
    process::Process,
    random::{Edits, for_all, mangled, parser_cases, samples},
    receiver::Receiver,
    server::{PASSWORD, TestServer},
};

/// Waits until `check` holds. The limit is generous: it is there to end a test that has failed.
pub async fn eventually(what: &str, check: impl AsyncFn() -> bool) {
    let started = Instant::now();
    while !check().await {
        assert!(started.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// The path and the text of every file below a folder of the project.
pub fn project_files(folder: impl AsRef<Path>) -> Vec<(PathBuf, String)> {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), folder.as_ref());
    let names = fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().file_name());
    let read = |path: PathBuf| match root.join(&path) {
        whole if whole.is_dir() => project_files(path),
        whole => vec![(path, fs::read_to_string(whole).unwrap())],
    };
    names.flat_map(|name| read(folder.join(name))).collect()
}

/// Serves `router` on a free port for the rest of the test, and returns its origin.
pub async fn serve(router: Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
}

/// What stands on a page between two marks.
#[track_caller]
pub fn between<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    page.split_once(start).unwrap().1.split_once(end).unwrap().0
}

/// The path of a URL that leads to one of the server's own pages.
pub fn path_of(link: &str) -> &str {
    &link[link.find("/-/").unwrap()..]
}

/// A PNG of one opaque colour.
pub fn png(width: u32, height: u32, colour: [u8; 3]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let pixels = colour.repeat((width * height) as usize);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}
