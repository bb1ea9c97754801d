//! Accepts connections and, when told to stop, lets their requests finish.

mod roster;

use std::{convert::Infallible, net::IpAddr, pin::pin, sync::Arc, time::Duration};

use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::roster::{Roster, Seat};
use crate::http::Frontend;

/// How long a connection may be idle, or take over a request's headers or an answer. It is longer
/// than the minute for which load balancers keep idle connections, so that they close first.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(75);

/// How long requests may take to finish at shutdown.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(8);

const LINGER: Duration = Duration::from_secs(2);

/// The most that a request's line and headers may hold.
const MAX_HEAD_BYTES: usize = 128 * 1024;

pub(super) async fn serve(listener: TcpListener, frontend: Frontend, stop: CancellationToken) {
    let roster = Roster::new(frontend.connection_memory());
    let (frontend, connections) = (Arc::new(frontend), TaskTracker::new());
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, peer)) => {
                let peer = peer.ip().to_canonical();
                let (frontend, stop) = (frontend.clone(), stop.child_token());
                roster.seat(|seat| {
                    connections.spawn(converse(stream, peer, seat, frontend, stop)).abort_handle()
                });
            }
            // Most likely out of file descriptors, which closing connections will free.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    tracing::info!(connections = connections.len(), "stopping");
    connections.close();
    if tokio::time::timeout(DRAIN_TIMEOUT, connections.wait()).await.is_err() {
        tracing::warn!(connections = connections.len(), "gave up waiting for slow clients");
    }
}

async fn converse(
    mut stream: TcpStream,
    peer: IpAddr,
    seat: Seat,
    frontend: Arc<Frontend>,
    stop: CancellationToken,
) {
    let _ = stream.set_nodelay(true);
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(CLIENT_TIMEOUT));

    let (frontend, seat) = (&*frontend, &seat);
    let service = service_fn(|request| async move {
        seat.set_answering(true);
        let response = frontend.handle(request, peer).await;
        seat.set_answering(false);
        Ok::<_, Infallible>(response)
    });
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(CLIENT_TIMEOUT)
            .max_buf_size(MAX_HEAD_BYTES);
        // Answers are small, and one `send` costs less than a `writev`.
        http.writev(false);
        let mut connection =
            pin!(http.serve_connection(TokioIo::new(seat.watch(&mut stream)), service));
        // A connection's errors are the client's, and nothing can be done about them.
        if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            return drop(connection.await);
        }
    }
    // Closing on a client that is still sending a refused body would reset the connection, and the
    // client would never read why it was refused.
    let rest = async { tokio::io::copy(&mut stream, &mut tokio::io::sink()).await };
    stop.run_until_cancelled(tokio::time::timeout(LINGER, rest)).await;
}
