//! Signs that a proxy or the base URL is set up wrongly, for the administrator's pages.

use std::{net::IpAddr, sync::atomic::Ordering::Relaxed};

use axum::http::HeaderMap;

use super::peer::{self, is_trusted};
use crate::{
    app::App,
    i18n::Message,
    model::{
        site::base_url::is_loopback,
        time::{HOUR, Time},
    },
    msg,
};

/// Notes what any request shows. A stranger can send any header, and an administrator must not be
/// told to trust them, so a public address counts only for [`note_administrator`].
pub(super) fn note(app: &App, headers: &HeaderMap, socket: IpAddr) {
    let seen = &app.metrics.hosting.base_host_seen;
    if !seen.load(Relaxed) && is_base_host(app, peer::host(headers)) {
        seen.store(true, Relaxed);
    }
    if is_private(socket) {
        note_proxy(app, headers, socket);
    }
}

pub(super) fn note_administrator(app: &App, headers: &HeaderMap, socket: IpAddr) {
    note_proxy(app, headers, socket);
    let lacks_header = is_trusted(&app.settings.trusted_proxies, socket)
        && app.settings.client_ip_header.as_ref().is_some_and(|name| !headers.contains_key(name));
    app.metrics.hosting.lacks_client_ip_header.store(lacks_header, Relaxed);
}

fn note_proxy(app: &App, headers: &HeaderMap, socket: IpAddr) {
    if !is_trusted(&app.settings.trusted_proxies, socket)
        && peer::is_forwarded(app, headers)
        && let Some(mut latest) = app.metrics.hosting.untrusted_proxy.try_lock()
    {
        *latest = Some((socket, Time::now()));
    }
}

pub(super) fn warnings(app: &App) -> Vec<Message> {
    let signs = &app.metrics.hosting;
    let proxy = signs.untrusted_proxy.lock().filter(|&(_, at)| Time::now() < at.plus(HOUR));
    let proxy = proxy.map(|(address, _)| msg!("warning-untrusted-proxy", address = address));
    let is_unseen = !signs.base_host_seen.load(Relaxed);
    let host = is_unseen.then(|| msg!("warning-other-host", host = app.base_url.authority()));
    let header = app.settings.client_ip_header.as_ref();
    let header = header.filter(|_| signs.lacks_client_ip_header.load(Relaxed));
    let header = header.map(|name| msg!("warning-no-client-header", name = name));
    proxy.into_iter().chain(header).chain(host).collect()
}

fn is_base_host(app: &App, host: &str) -> bool {
    let own = app.base_url.authority();
    let host = host
        .strip_suffix(":443")
        .or(host.strip_suffix(":80"))
        .filter(|_| host != own)
        .unwrap_or(host);
    host.eq_ignore_ascii_case(own) || (is_loopback(host) && app.base_url.is_loopback())
}

fn is_private(address: IpAddr) -> bool {
    match address {
        // Platforms put their proxies in 100.64.0.0/10.
        IpAddr::V4(v4) => {
            v4.is_private()
                || v4.is_loopback()
                || v4.is_link_local()
                || matches!(v4.octets(), [100, 64..128, ..])
        }
        IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local(),
    }
}
