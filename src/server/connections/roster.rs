//! Keeps the connections within their memory. When they would take more, those that have been quiet
//! for longest are closed, so that idle and stalled clients can keep nobody out.

use std::{
    io,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    task::{Context, Poll},
};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    task::AbortHandle,
};

/// What a connection takes while its requests and answers are of the usual size.
const CONNECTION_BYTES: usize = 12 * 1024;

/// The size at which hyper's two buffers start. They grow by doubling, and never shrink.
const USUAL_BUFFER_BYTES: usize = 8 * 1024;

pub(super) struct Roster {
    limit: usize,
    /// Rises whenever memory is taken, and so serves as a clock that costs nothing to read.
    tick: AtomicU64,
    seated: Mutex<Seated>,
}

#[derive(Default)]
struct Seated {
    by_number: HashMap<u64, Entry>,
    bytes: usize,
}

struct Entry {
    activity: Arc<Activity>,
    task: Option<AbortHandle>,
    bytes: usize,
}

#[derive(Default)]
struct Activity {
    last_tick: AtomicU64,
    is_answering: AtomicBool,
    /// It is in the middle of a request line and headers that are far longer than usual.
    has_long_head: AtomicBool,
}

/// One connection's place on the roster.
pub(super) struct Seat {
    roster: Arc<Roster>,
    number: u64,
    activity: Arc<Activity>,
}

impl Roster {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, tick: AtomicU64::new(0), seated: Mutex::default() })
    }

    /// Seats a new connection, whose task `spawn` starts.
    pub fn seat(self: &Arc<Self>, spawn: impl FnOnce(Seat) -> AbortHandle) {
        let (number, activity) = (self.tick.fetch_add(1, Relaxed), Arc::<Activity>::default());
        let entry = Entry { activity: activity.clone(), task: None, bytes: 0 };
        self.seated.lock().by_number.insert(number, entry);
        let seat = Seat { roster: self.clone(), number, activity };
        seat.grow(CONNECTION_BYTES);
        let task = spawn(seat);
        if let Some(entry) = self.seated.lock().by_number.get_mut(&number) {
            entry.task = Some(task);
        }
    }
}

impl Seated {
    /// Closes connections until they take at most `bytes`. Those with a long head go first, so that a
    /// flood of them displaces only itself, and those that wait for an answer go last.
    fn shrink_to(&mut self, bytes: usize) {
        let started = self.by_number.iter().filter(|(_, entry)| entry.task.is_some());
        let mut order = Vec::from_iter(started.map(|(&number, Entry { activity, .. })| {
            let Activity { is_answering, has_long_head, last_tick } = &**activity;
            (
                is_answering.load(Relaxed),
                !has_long_head.load(Relaxed),
                last_tick.load(Relaxed),
                number,
            )
        }));
        order.sort_unstable();
        for (.., number) in order {
            if self.bytes <= bytes {
                break;
            }
            self.remove(number).inspect(AbortHandle::abort);
        }
    }

    fn remove(&mut self, number: u64) -> Option<AbortHandle> {
        let entry = self.by_number.remove(&number)?;
        self.bytes -= entry.bytes;
        entry.task
    }
}

impl Seat {
    /// Counts `bytes` more for the rest of this connection's life.
    pub fn grow(&self, bytes: usize) {
        let Roster { limit, tick, seated } = &*self.roster;
        tick.fetch_add(1, Relaxed);
        self.note_activity();
        let mut seated = seated.lock();
        let Some(entry) = seated.by_number.get_mut(&self.number) else { return };
        entry.bytes += bytes;
        seated.bytes += bytes;
        if seated.bytes > *limit {
            // With room to spare, so that the roster is not sorted for every new connection.
            seated.shrink_to(limit - limit / 16);
        }
    }

    /// Says whether the connection is waiting for us to make an answer.
    pub fn set_answering(&self, is_answering: bool) {
        self.activity.is_answering.store(is_answering, Relaxed);
    }

    /// The connection's stream, watched for its activity and the size of hyper's buffers.
    pub fn watch<S>(&self, stream: S) -> Watched<'_, S> {
        let (read_buffer, write_buffer) = (USUAL_BUFFER_BYTES, USUAL_BUFFER_BYTES);
        Watched { stream, seat: self, head: 0, read_buffer, write_buffer }
    }

    fn note_activity(&self) {
        self.activity.last_tick.store(self.roster.tick.load(Relaxed), Relaxed);
    }

    fn note_buffer(&self, counted: &mut usize, size: usize) {
        self.note_activity();
        if size > *counted {
            self.grow(2 * (size - std::mem::replace(counted, size)));
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.roster.seated.lock().remove(self.number);
    }
}

pub(super) struct Watched<'a, S> {
    stream: S,
    seat: &'a Seat,
    /// How much of the next request's line and headers has arrived.
    head: usize,
    read_buffer: usize,
    write_buffer: usize,
}

impl<S: AsyncRead + Unpin> AsyncRead for Watched<'_, S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { stream, seat, head, read_buffer, .. } = &mut *self;
        let before = buffer.filled().len();
        std::task::ready!(Pin::new(stream).poll_read(context, buffer))?;
        let count = buffer.filled().len() - before;
        *head = if seat.activity.is_answering.load(Relaxed) { 0 } else { *head + count };
        seat.activity.has_long_head.store(*head > USUAL_BUFFER_BYTES, Relaxed);
        seat.note_buffer(read_buffer, count.max(*head));
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Watched<'_, S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let Self { stream, seat, head, write_buffer, .. } = &mut *self;
        *head = 0;
        seat.activity.has_long_head.store(false, Relaxed);
        seat.note_buffer(write_buffer, bytes.len());
        Pin::new(stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
