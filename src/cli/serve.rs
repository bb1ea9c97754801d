//! `serve` and `healthcheck`.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{output, signals::stop_signal};
use crate::{Error, Result, config::Settings, outbound, server::Server};

pub(super) async fn serve(settings: Settings) -> Result<()> {
    // The usual soft limit of 1,024 files would let idle connections keep everybody out.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
    let stop = CancellationToken::new();
    let signal = stop_signal()?;
    let stop_on_signal = stop.clone().drop_guard();
    tokio::spawn(async move {
        signal.await;
        drop(stop_on_signal);
    });
    let Some(server) = stop.run_until_cancelled(Server::start(settings)).await else {
        return Ok(());
    };
    let server = server?;

    output::line(format_args!("Snowlink is running at {}", server.app().base_url))?;
    if let Some(link) = server.app().accounts.setup_link().await? {
        output::line(format_args!("Create the administrator with this one-time link: {link}"))?;
    }
    server.run(stop).await
}

pub(super) async fn healthcheck(settings: &Settings) -> Result<()> {
    let url = format!("http://{}/healthz", settings.local_address());
    let ask = async {
        let client =
            outbound::client(Duration::from_secs(3)).no_proxy().tls_certs_only([]).build()?;
        client.get(&url).send().await?.error_for_status()
    };
    match ask.await {
        Ok(_) => output::line("ok"),
        Err(cause) => {
            Err(Error::operator(format!("{url} is not healthy")).because(cause.without_url()))
        }
    }
}
