//! A request for a short link, seen as a visitor.

use std::{borrow::Cow, hash::Hasher, net::IpAddr, sync::OnceLock};

use axum::http::{HeaderName, HeaderValue, Method, header, request::Parts};
use siphasher::sip::SipHasher13;

use crate::{
    app::App,
    clicks::Visit,
    http::peer,
    model::{
        click::{
            Country, Spoken,
            campaign::Campaign,
            client::{Client, clip},
        },
        language,
        link::{
            Link, card,
            routing::{Choice, QR_MARK},
            rule::Visitor,
        },
        time::Time,
    },
};

/// How browsers say why they fetch something that nobody has clicked.
const PURPOSE_HEADERS: [&str; 4] = ["sec-purpose", "purpose", "x-purpose", "x-moz"];

pub(super) struct RequestVisitor<'a> {
    app: &'a App,
    pub parts: &'a Parts,
    pub address: IpAddr,
    socket: IpAddr,
    named_country: Option<Country>,
    now: Time,
    /// `prefetch`, `prerender` or `preview`; empty for an ordinary request.
    purpose: &'a [u8],
    client: OnceLock<Client>,
}

impl<'a> RequestVisitor<'a> {
    pub fn new(app: &'a App, parts: &'a Parts, socket: IpAddr) -> Self {
        // Going through the few headers that there are costs less than looking each name up.
        let purposes = parts.headers.iter().filter(|it| PURPOSE_HEADERS.contains(&it.0.as_str()));
        let mut purposes = purposes.map(|(_, value)| value.as_bytes());
        Self {
            app,
            purpose: purposes.find(|it| it.starts_with(b"pre")).unwrap_or_default(),
            parts,
            address: peer::address(app, &parts.headers, socket),
            socket,
            named_country: peer::named_country(app, &parts.headers, socket),
            now: Time::now(),
            client: OnceLock::new(),
        }
    }

    /// Whether this is a HEAD request, a prefetch or a thumbnail, none of which is a click.
    pub fn is_glance(&self) -> bool {
        self.parts.method == Method::HEAD || !self.purpose.is_empty()
    }

    /// Whether the browser means to use the answer in place of a click that may follow.
    pub fn is_prefetch(&self) -> bool {
        !matches!(self.purpose, b"" | b"preview")
    }

    /// Whether this is a chat or social app, fetching the link to draw its card.
    pub fn is_previewer(&self) -> bool {
        matches!(self.parts.method, Method::GET | Method::HEAD)
            && self.client().bot
            && card::is_previewer(clip(self.header(&header::USER_AGENT)))
    }

    /// The visit, for a visitor who is sent to `url`.
    pub fn visit_to<'v>(&'v self, url: &'v [u8]) -> Visit<'v> {
        let language = Spoken::of_header(self.header(&header::ACCEPT_LANGUAGE));
        let settings = &self.app.settings.statistics;
        let named = |name: &Option<HeaderName>| match name {
            Some(name) if peer::is_trusted(&self.app.settings.trusted_proxies, self.socket) => {
                self.header(name)
            }
            _ => &[],
        };
        let (region, city) = (named(&settings.region_header), named(&settings.city_header));
        Visit { language, region, city, campaign: Campaign::of(url), ..self.visit() }
    }

    /// Whether the visit is a click, by a person or a bot.
    pub fn clicks(&self, visit: &Visit<'_>) -> bool {
        visit.confirmed || !self.is_glance()
    }

    pub fn record(&self, link_id: i64, destination: &str, visit: Visit<'_>) {
        if self.clicks(&visit) {
            self.app.clicks.record(link_id, destination, &visit);
        }
    }

    pub fn record_miss(&self, domain: &str, code: &str) {
        self.app.clicks.record_miss(domain, code, &self.visit());
    }

    /// Why and where the link sends this visitor, with `rest` as the path to forward.
    pub fn landing<'l>(&self, link: &'l Link, rest: &str) -> (Choice, Cow<'l, str>) {
        let choice = link.options.choose(self, || self.draw(link.id));
        (choice, link.options.forward(link.target(choice), rest, self.query()))
    }

    /// The same number whenever this visitor comes to this link, on any node, without a cookie.
    fn draw(&self, link_id: i64) -> u64 {
        let mut hasher = SipHasher13::new_with_keys(link_id.cast_unsigned(), 0);
        match crate::limiter::subscriber(self.address) {
            IpAddr::V4(address) => hasher.write(&address.octets()),
            IpAddr::V6(network) => hasher.write(&network.octets()),
        }
        hasher.write(self.header(&header::USER_AGENT));
        hasher.finish()
    }

    fn visit(&self) -> Visit<'a> {
        Visit {
            address: self.address,
            user_agent: self.header(&header::USER_AGENT),
            referrer: self.header(&header::REFERER),
            country: self.named_country,
            qr: self.parts.uri.query().is_some_and(|it| it.split('&').any(|pair| pair == QR_MARK)),
            ..Visit::at(self.now)
        }
    }

    fn header(&self, name: &HeaderName) -> &'a [u8] {
        self.parts.headers.get(name).map_or(&[], HeaderValue::as_bytes)
    }
}

impl Visitor for RequestVisitor<'_> {
    fn client(&self) -> Client {
        *self
            .client
            .get_or_init(|| self.app.clicks.clients.classify(self.header(&header::USER_AGENT)))
    }

    fn language(&self) -> Option<&str> {
        language::favourite(peer::text(&self.parts.headers, header::ACCEPT_LANGUAGE))
    }

    fn country(&self) -> Option<Country> {
        self.named_country.or_else(|| self.app.geo.country(self.address))
    }

    fn query(&self) -> &str {
        self.parts.uri.query().unwrap_or_default()
    }

    fn address(&self) -> Option<IpAddr> {
        Some(self.address)
    }

    fn time(&self) -> Time {
        self.now
    }
}
