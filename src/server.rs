//! Runs the server: listens, keeps the background jobs going, and stops without losing anything.

mod connections;
mod exposition;
mod jobs;
mod tls;

use std::{net::SocketAddr, sync::Arc};

use tokio::net::{TcpListener, TcpSocket};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::tls::Tls;
use crate::{
    Error, Result, app::App, config::Settings, http::Frontend, id::worker::Lease, store::Opener,
};

/// A server that has its port, its database and its worker id, but does not answer yet.
pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
    https_listener: Option<TcpListener>,
    metrics_listener: Option<TcpListener>,
    lease: Lease,
}

impl Server {
    pub async fn start(mut settings: Settings) -> Result<Self> {
        let listener = bind(settings.listen, "SNOWLINK_LISTEN")?;
        settings.listen = listener.local_addr()?;
        let https_listener =
            bind_if_set(&mut settings.https.https_listen, "SNOWLINK_HTTPS_LISTEN")?;
        let metrics_listener =
            bind_if_set(&mut settings.metrics_listen, "SNOWLINK_METRICS_LISTEN")?;

        let app = App::open(settings, Opener::Server).await?;
        app.store.require_writable().await?;
        app.geo.load().await?;
        if let Some(certificates) = &app.certificates {
            certificates.load().await?;
        }
        let name = app.settings.ids.node_name.clone().unwrap_or_else(|| {
            format!("{}:{}", gethostname::gethostname().display(), app.settings.listen.port())
        });
        let lease = Lease::acquire(app.ids.clone(), name).await?;
        Ok(Self { app, listener, https_listener, metrics_listener, lease })
    }

    pub fn app(&self) -> &Arc<App> {
        &self.app
    }

    /// Serves until `stop`. Then it finishes the requests under way, stores every click, and only
    /// then gives up its worker id.
    pub async fn run(self, stop: CancellationToken) -> Result<()> {
        let Self { app, listener, https_listener, metrics_listener, lease } = self;
        let (release, stop_jobs) = (CancellationToken::new(), CancellationToken::new());
        let lease = tokio::spawn({
            let (release, stop_server) = (release.clone(), stop.clone().drop_guard());
            async move {
                let _stop_server = stop_server;
                lease.keep(release).await
            }
        });
        let jobs = TaskTracker::new();
        jobs::spawn_all(&app, &jobs, &stop_jobs);
        if let Some(listener) = metrics_listener {
            let serving = axum::serve(listener, exposition::router(app.clone())).into_future();
            jobs.spawn(stop_jobs.clone().run_until_cancelled_owned(serving));
        }
        let (listen, metrics) = (app.settings.listen, app.settings.metrics_listen);
        let metrics = metrics.map(tracing::field::display);
        let https = app.settings.https.https_listen.map(tracing::field::display);
        tracing::info!(%listen, https, url = %app.base_url, metrics, "serving");

        let tls = app.certificates.clone().map(Tls::new).transpose()?.map(Arc::new);
        connections::serve(listener, https_listener.zip(tls), Frontend::new(app.clone())?, stop)
            .await;
        stop_jobs.cancel();
        let flushed = jobs::store_last_clicks(&app).await;
        jobs.close();
        jobs.wait().await;
        release.cancel();
        let released = lease.await?;
        app.store.close().await;
        tracing::info!("stopped");
        flushed.and(released)
    }
}

/// `[::]` stands for all addresses: IPv4's too, and those alone on a machine without IPv6.
fn bind(address: SocketAddr, setting: &str) -> Result<TcpListener> {
    let listen = || {
        let (socket, address) = match address.is_ipv6().then(TcpSocket::new_v6) {
            None => (TcpSocket::new_v4()?, address),
            Some(Err(_)) if address.ip().is_unspecified() => {
                (TcpSocket::new_v4()?, ([0; 4], address.port()).into())
            }
            Some(socket) => {
                let socket = socket?;
                socket2::SockRef::from(&socket).set_only_v6(false)?;
                (socket, address)
            }
        };
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    listen().map_err(|cause| {
        Error::operator(format!("cannot listen on {address}: {cause}")).at(setting)
    })
}

/// Binds an address that may be unset, and writes back the port that it got.
fn bind_if_set(address: &mut Option<SocketAddr>, setting: &str) -> Result<Option<TcpListener>> {
    let listener = address.map(|at| bind(at, setting)).transpose()?;
    *address = listener.as_ref().map(TcpListener::local_addr).transpose()?;
    Ok(listener)
}
