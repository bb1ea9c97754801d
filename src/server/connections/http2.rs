//! HTTP/2, held to the same limits on time and memory as HTTP/1.1.
//!
//! Its client can stall one answer while the connection stays lively, and keep many requests open at
//! once, so each stream is timed and counted.

use std::{convert::Infallible, net::IpAddr, pin::pin, sync::Arc, time::Duration};

use axum::http::{HeaderMap, Method, Request, Response, header::HOST};
use bytes::Bytes;
use foldhash::HashMap;
use http_body_util::BodyExt;
use hyper::{
    body::{Body, Incoming},
    server::conn::http2,
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo};
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::Instant,
};

use super::{CLIENT_TIMEOUT, Conversation, LINGER, MAX_HEAD_BYTES, roster::Seat};
use crate::http::Frontend;

const MAX_STREAMS: usize = 32;

/// How much of the requests' bodies a client may send before it is read.
const WINDOW_BYTES: usize = 256 * 1024;

/// How much of an answer may wait for its client.
const SEND_BUFFER_BYTES: usize = 16 * 1024;

/// What the library takes for a connection, and what a stream takes beyond its headers and body:
/// its task, the memory that a request may use without asking, and its answer's waiting part.
const CONNECTION_BYTES: usize = 32 * 1024;
const STREAM_BYTES: usize = 8 * 1024 + 2 * SEND_BUFFER_BYTES;

struct Streams {
    seat: Arc<Seat>,
    state: Mutex<State>,
}

struct State {
    /// For each open stream, when its answer last moved; `None` while we are making it.
    open: HashMap<u64, Option<Instant>>,
    opened: u64,
    idle_since: Instant,
    bytes: usize,
    /// The most that the streams have taken at once, and the largest head of an answer.
    peak: usize,
    largest_head: usize,
}

/// Lives until the last of the answer has left for the client.
struct Stream {
    streams: Arc<Streams>,
    number: u64,
    bytes: usize,
}

/// A copy, because a slice would keep all of a large answer after its budget has been given back.
struct Piece(Vec<u8>, Arc<Stream>);

pub(super) async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, with: &Conversation) {
    let Conversation { peer, seat, frontend, stop, idle_timeout } = with;
    seat.grow(CONNECTION_BYTES);
    let streams = Arc::new(Streams { seat: seat.clone(), state: Mutex::new(State::new()) });
    let service =
        service_fn(|request| answer(streams.open(&request), frontend.clone(), request, *peer));
    let mut http = http2::Builder::new(TokioExecutor::new());
    http.max_concurrent_streams(MAX_STREAMS as u32)
        .max_header_list_size(MAX_HEAD_BYTES as u32)
        .initial_connection_window_size(WINDOW_BYTES as u32)
        .initial_stream_window_size(WINDOW_BYTES as u32)
        .max_send_buf_size(SEND_BUFFER_BYTES);
    let mut connection = pin!(http.serve_connection(TokioIo::new(seat.watch(stream)), service));
    tokio::select! {
        _ = connection.as_mut() => return,
        () = stop.cancelled() => {}
        () = streams.until(|state| state.is_stalled() || state.is_idle_for(*idle_timeout)) => {}
    }
    connection.as_mut().graceful_shutdown();
    tokio::select! {
        _ = connection => {}
        () = streams.until(|state| state.is_stalled() || state.open.is_empty()) => {}
    }
}

async fn answer(
    stream: Arc<Stream>,
    frontend: Arc<Frontend>,
    mut request: Request<Incoming>,
    peer: IpAddr,
) -> Result<Response<impl Body<Data = Bytes, Error = axum::Error>>, Infallible> {
    if let Some(Ok(host)) = request.uri().authority().map(|it| it.as_str().try_into()) {
        request.headers_mut().insert(HOST, host);
    }
    let is_head = request.method() == Method::HEAD;
    let mut response = frontend.handle(request, peer, true).await;
    // Only over HTTP/1.1 does the library leave the body out by itself.
    if is_head {
        *response.body_mut() = axum::body::Body::empty();
    }
    stream.note_answer(size(response.headers()));
    let copy = move |data: Bytes| Bytes::from_owner(Piece(data.to_vec(), stream.clone()));
    Ok(response.map(|body| body.map_frame(move |frame| frame.map_data(&copy))))
}

fn size(headers: &HeaderMap) -> usize {
    const ENTRY_BYTES: usize = 128;
    headers.iter().map(|(name, value)| ENTRY_BYTES + name.as_str().len() + value.len()).sum()
}

impl State {
    fn new() -> Self {
        let (open, idle_since) = (HashMap::default(), Instant::now());
        Self { open, opened: 0, idle_since, bytes: 0, peak: 0, largest_head: 1024 }
    }

    fn is_stalled(&self) -> bool {
        self.open.values().flatten().any(|moved_at| moved_at.elapsed() > CLIENT_TIMEOUT)
    }

    fn is_idle_for(&self, time: Duration) -> bool {
        self.open.is_empty() && self.idle_since.elapsed() > time
    }
}

impl Streams {
    fn open(self: &Arc<Self>, request: &Request<Incoming>) -> Arc<Stream> {
        let body = request.body().size_hint().upper().map_or(WINDOW_BYTES, |size| size as usize);
        let path = request.uri().path_and_query().map_or(0, |it| it.as_str().len());
        let bytes = STREAM_BYTES + path + size(request.headers()) + body.min(WINDOW_BYTES);
        let number = self.update(|state| {
            (state.opened, state.bytes) = (state.opened + 1, state.bytes + bytes);
            state.open.insert(state.opened, None);
            state.opened
        });
        Arc::new(Stream { streams: self.clone(), number, bytes })
    }

    /// Changes the state, and tells the roster what follows from that.
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let outcome = change(&mut state);
        self.seat.set_answering(state.open.values().any(Option::is_none));
        if state.bytes > state.peak {
            self.seat.grow(state.bytes - state.peak);
            state.peak = state.bytes;
        }
        outcome
    }

    async fn until(&self, holds: impl Fn(&State) -> bool) {
        loop {
            tokio::time::sleep(LINGER).await;
            if holds(&self.state.lock()) {
                return;
            }
        }
    }
}

impl Stream {
    /// A head can wait in the library after its stream has ended here, so every stream may have one.
    fn note_answer(&self, head: usize) {
        self.streams.update(|state| {
            state.open.insert(self.number, Some(Instant::now()));
            state.bytes += MAX_STREAMS * head.saturating_sub(state.largest_head);
            state.largest_head = state.largest_head.max(head);
        });
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.streams.update(|state| {
            state.open.remove(&self.number);
            (state.bytes, state.idle_since) = (state.bytes - self.bytes, Instant::now());
        });
    }
}

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        self.1.note_answer(0);
    }
}
