//! Who is at the other end of a request, as far as that can be believed.

use std::net::{IpAddr, SocketAddr};

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, HeaderName, header, request::Parts},
};
use ipnet::IpNet;

use crate::{
    Error, Result,
    app::App,
    model::{account::Caller, click::Country, site::base_url::is_loopback},
};

static FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");

/// Any of these shows that a proxy stands in front, whatever the addresses say.
const FORWARDING_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];

#[derive(Clone, Copy, Debug)]
pub struct Peer {
    pub address: IpAddr,
    /// Where the connection comes from, which may be a proxy.
    pub socket: IpAddr,
    /// Whether it may create links without a key or a login.
    may_create: bool,
}

impl Peer {
    pub fn of(app: &App, headers: &HeaderMap, socket: IpAddr) -> Self {
        Self {
            address: address(app, headers, socket),
            socket,
            may_create: app.settings.public.unwrap_or_else(|| is_on_this_machine(app, headers)),
        }
    }

    pub fn anonymous(self) -> Caller {
        Caller::anonymous(self.address, self.may_create)
    }
}

impl<S: Sync> FromRequestParts<S> for Peer {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().copied().ok_or_else(|| Error::internal("a request has no peer"))
    }
}

/// A header's text; empty if it is missing or not ASCII.
pub fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

pub fn host(headers: &HeaderMap) -> &str {
    text(headers, header::HOST)
}

/// `Host` and `Origin` count too, or any web page could use its visitor's browser to get in.
fn is_on_this_machine(app: &App, headers: &HeaderMap) -> bool {
    let origin = || text(headers, header::ORIGIN).split_once("://").map(|(_, host)| host);
    app.settings.listen.ip().is_loopback()
        && app.settings.https.https_listen.is_none_or(|address| address.ip().is_loopback())
        && app.settings.trusted_proxies.is_empty()
        && app.base_url.is_loopback()
        && is_loopback(host(headers))
        && (!headers.contains_key(header::ORIGIN) || origin().is_some_and(is_loopback))
        && !is_forwarded(app, headers)
}

/// Goes through the few headers that there are, which costs less than looking each name up.
pub fn is_forwarded(app: &App, headers: &HeaderMap) -> bool {
    let chosen = app.settings.client_ip_header.as_ref();
    headers.keys().any(|name| FORWARDING_HEADERS.contains(&name.as_str()) || Some(name) == chosen)
}

pub fn is_trusted(proxies: &[IpNet], address: IpAddr) -> bool {
    proxies.iter().any(|network| network.contains(&address))
}

/// The visitor's address. A trusted proxy may name it in a header of the operator's choice.
pub fn address(app: &App, headers: &HeaderMap, socket: IpAddr) -> IpAddr {
    let proxies = &app.settings.trusted_proxies;
    let header = app.settings.client_ip_header.as_ref().filter(|_| is_trusted(proxies, socket));
    let named = header.and_then(|header| hops(headers, header).next()?);
    named.unwrap_or_else(|| client_address(proxies, headers, socket))
}

/// From the right, because a proxy may have appended to what the visitor sent.
fn hops<'a>(
    headers: &'a HeaderMap,
    name: &HeaderName,
) -> impl Iterator<Item = Option<IpAddr>> + use<'a> {
    let lines = headers.get_all(name).into_iter().rev();
    lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')).map(parse_hop)
}

/// Follows `X-Forwarded-For` from the right, for as long as a trusted proxy is speaking.
pub fn client_address(proxies: &[IpNet], headers: &HeaderMap, socket: IpAddr) -> IpAddr {
    if !is_trusted(proxies, socket) {
        return socket;
    }
    let mut hops = hops(headers, &FORWARDED_FOR);
    let mut client = socket;
    while is_trusted(proxies, client)
        && let Some(Some(hop)) = hops.next()
    {
        client = hop;
    }
    client
}

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop.trim_ascii()).ok()?;
    let address = hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip()));
    address.ok().map(|address: IpAddr| address.to_canonical())
}

/// The country that a trusted proxy names. Cloudflare writes `XX` for an unknown one.
pub fn named_country(app: &App, headers: &HeaderMap, socket: IpAddr) -> Option<Country> {
    let value = headers.get(app.settings.statistics.country_header.as_ref()?)?;
    let believed = is_trusted(&app.settings.trusted_proxies, socket) && value != "XX";
    Country::from_letters(value.as_bytes()).filter(|_| believed)
}
