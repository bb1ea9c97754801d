//! Accepts connections and, when told to stop, lets their requests finish.

mod http2;
mod roster;

use std::{convert::Infallible, net::IpAddr, pin::pin, sync::Arc, time::Duration};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::roster::{Roster, Seat};
use super::tls::{self, Tls};
use crate::http::Frontend;

/// How long a connection may be idle, or take over a handshake, a request's headers or an answer.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(75);

/// How long a trusted proxy's connection may be idle. The proxy must be the first to close it, and
/// Google's load balancer keeps one for 600 s.
const PROXY_TIMEOUT: Duration = Duration::from_secs(620);

/// How long requests may take to finish at shutdown.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(8);

const LINGER: Duration = Duration::from_secs(2);

/// The most that a request's line and headers may hold.
const MAX_HEAD_BYTES: usize = 128 * 1024;

/// What TLS adds to a connection while its records are of the usual size.
const TLS_BYTES: usize = 16 * 1024;

/// All that one connection needs beside its stream.
struct Conversation {
    peer: IpAddr,
    seat: Arc<Seat>,
    frontend: Arc<Frontend>,
    stop: CancellationToken,
    idle_timeout: Duration,
}

pub(super) async fn serve(
    plain: TcpListener,
    secure: Option<(TcpListener, Arc<Tls>)>,
    frontend: Frontend,
    stop: CancellationToken,
) {
    let roster = Roster::new(frontend.connection_memory());
    let (frontend, connections) = (Arc::new(frontend), TaskTracker::new());
    let listen = async |listener: TcpListener, tls: Option<Arc<Tls>>| {
        while let Some((stream, peer)) = stop.run_until_cancelled(accept(&listener)).await {
            let (frontend, stop, tls) = (frontend.clone(), stop.child_token(), tls.clone());
            let idle_timeout = if frontend.trusts(peer) { PROXY_TIMEOUT } else { CLIENT_TIMEOUT };
            roster.seat(|seat| {
                let with =
                    Conversation { peer, seat: Arc::new(seat), frontend, stop, idle_timeout };
                let task = match tls {
                    None => connections.spawn(async move { with.http1(stream, false).await }),
                    Some(tls) => connections.spawn(async move { with.in_tls(stream, &tls).await }),
                };
                task.abort_handle()
            });
        }
    };
    match secure {
        Some((secure, tls)) => drop(tokio::join!(listen(plain, None), listen(secure, Some(tls)))),
        None => listen(plain, None).await,
    }
    tracing::info!(connections = connections.len(), "stopping");
    connections.close();
    if timeout(DRAIN_TIMEOUT, connections.wait()).await.is_err() {
        tracing::warn!(connections = connections.len(), "gave up waiting for slow clients");
    }
}

async fn accept(listener: &TcpListener) -> (TcpStream, IpAddr) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                let _ = stream.set_nodelay(true);
                #[cfg(target_os = "linux")]
                let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(CLIENT_TIMEOUT));
                return (stream, peer.ip().to_canonical());
            }
            // Most likely out of file descriptors, which closing connections will free.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// A connection's errors are the client's, and nothing can be done about them.
impl Conversation {
    async fn in_tls(&self, stream: TcpStream, tls: &Tls) {
        self.seat.grow(TLS_BYTES);
        // Watched on both sides of TLS, which has buffers of its own that grow as hyper's do.
        let handshake = timeout(CLIENT_TIMEOUT, tls.accept(self.seat.watch(stream)));
        let Some(Ok(Ok(Some(stream)))) = self.stop.run_until_cancelled(handshake).await else {
            return;
        };
        if stream.get_ref().1.alpn_protocol() == Some(tls::HTTP2) {
            Box::pin(http2::converse(stream, self)).await;
        } else {
            Box::pin(self.http1(stream, true)).await;
        }
    }

    async fn http1(&self, mut stream: impl AsyncRead + AsyncWrite + Unpin, is_encrypted: bool) {
        let Self { peer, seat, frontend, stop, idle_timeout } = self;
        let service = service_fn(|request| async move {
            seat.set_answering(true);
            let response = frontend.handle(request, *peer, is_encrypted).await;
            seat.set_answering(false);
            Ok::<_, Infallible>(response)
        });
        {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new())
                .header_read_timeout(*idle_timeout)
                .max_buf_size(MAX_HEAD_BYTES);
            // Answers are small, and one `send` costs less than a `writev`.
            http.writev(false);
            let mut connection =
                pin!(http.serve_connection(TokioIo::new(seat.watch(&mut stream)), service));
            if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
                connection.as_mut().graceful_shutdown();
                return drop(connection.await);
            }
        }
        // Closing on a client that is still sending a refused body would reset the connection, and
        // the client would never read why it was refused.
        let rest = async { tokio::io::copy(&mut stream, &mut tokio::io::sink()).await };
        stop.run_until_cancelled(timeout(LINGER, rest)).await;
    }
}
