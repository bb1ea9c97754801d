//! What every page knows: who is looking, in which language and time zone, and where things are.

mod labels;
mod reply;

use std::{fmt::Display, net::Ipv4Addr, ops::Deref, sync::Arc};

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, Method, header, request::Parts},
};
use cookie::Cookie;
use jiff::tz::TimeZone;

use super::once::FormToken;
use crate::{
    Error, Kind, Result,
    app::App,
    http::{
        assets,
        peer::{self, Peer},
    },
    i18n::{Language, Message},
    model::{
        account::{Caller, Scope, User},
        language, time,
    },
    msg,
};

pub const SESSION_COOKIE: &str = "snowlink_session";
pub const LANGUAGE_COOKIE: &str = "snowlink_language";
pub const ZONE_COOKIE: &str = "snowlink_zone";

/// A handler's first argument, and its template's `page`. Cheap to clone.
#[derive(Clone)]
pub struct Page(Arc<Context>);

pub struct Context {
    pub app: Arc<App>,
    pub language: Language,
    pub zone: TimeZone,
    pub user: Option<User>,
    pub caller: Caller,
    pub address: std::net::IpAddr,
    /// This page's path and query, without the base path.
    pub here: String,
    /// Whether it answers a form, so that `here` may be no address to come back to.
    pub answers_form: bool,
    /// Whether this is somebody following a short link, who gets no menus or cookies.
    pub is_visitor: bool,
    nonce: u128,
    headers: HeaderMap,
}

impl Deref for Page {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.0
    }
}

impl<S: Sync> FromRequestParts<S> for Page {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(|| Error::internal("a request has no page"))
    }
}

impl Page {
    pub fn for_visitor(app: &Arc<App>, parts: &Parts) -> Self {
        Self(Arc::new(Context::new(app, parts, Language::from_visitors_tag)))
    }

    pub async fn for_user(app: &Arc<App>, parts: &Parts, peer: Peer) -> Result<Self> {
        let mut page = Context::new(app, parts, Language::from_tag);
        page.user = match page.cookie(SESSION_COOKIE) {
            Some(token) => app.accounts.session_user(&token).await?,
            None => None,
        };
        page.caller = page.user.as_ref().map_or(peer.anonymous(), Caller::user);
        page.zone =
            page.cookie(ZONE_COOKIE).and_then(|it| time::zone(&it).ok()).unwrap_or(page.zone);
        (page.address, page.is_visitor) = (peer.address, false);
        Ok(Self(Arc::new(page)))
    }
}

impl Context {
    fn new(app: &Arc<App>, parts: &Parts, spoken: fn(&str) -> Option<Language>) -> Self {
        let cookies = parts.headers.get_all(header::COOKIE).iter();
        let mut page = Self {
            app: app.clone(),
            language: Language::default(),
            zone: TimeZone::UTC,
            user: None,
            caller: Caller::anonymous(Ipv4Addr::UNSPECIFIED.into(), false),
            address: Ipv4Addr::UNSPECIFIED.into(),
            here: parts.uri.path_and_query().map_or("/", |it| it.as_str()).to_owned(),
            answers_form: parts.method == Method::POST,
            is_visitor: true,
            nonce: rand::random(),
            headers: cookies.map(|value| (header::COOKIE, value.clone())).collect(),
        };
        let chosen = page.cookie(LANGUAGE_COOKIE).and_then(|tag| Language::from_tag(&tag));
        let accepted = peer::text(&parts.headers, header::ACCEPT_LANGUAGE);
        page.language =
            chosen.or_else(|| language::favourite_of(accepted, spoken)).unwrap_or_default();
        page
    }

    /// The logged-in user. Without one, the error leads to the login page.
    pub fn require_user(&self) -> Result<&User> {
        self.user.as_ref().ok_or_else(|| Error::new(Kind::Unauthenticated, msg!("login-needed")))
    }

    /// The token of the user's login.
    pub fn session(&self) -> Option<String> {
        self.user.as_ref().and_then(|_| self.cookie(SESSION_COOKIE))
    }

    /// What the forms on this page carry, so that each acts once.
    pub fn form_token(&self) -> FormToken {
        FormToken { user: self.user.as_ref().map(|user| user.id), nonce: self.nonce }
    }

    /// This page's path, without the base path.
    pub fn path(&self) -> &str {
        self.here.split('?').next().unwrap_or_default()
    }

    /// A value in this page's query, as it stands there.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.here.split(['?', '&']).skip(1).find_map(|it| it.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn may_create(&self) -> bool {
        self.caller.may(Scope::Create)
    }

    /// The text with this ID, in the page's language.
    pub fn t(&self, id: impl Display) -> String {
        self.say(&Message::new(id.to_string()))
    }

    /// [`Context::t`], for a text with the one argument `$value`.
    pub fn t_with(&self, id: impl Display, value: impl Display) -> String {
        self.say(&Message::new(id.to_string()).with("value", value))
    }

    pub fn say(&self, message: &Message) -> String {
        message.translate(self.language)
    }

    /// The address of a path of this server.
    pub fn url(&self, path: impl Display) -> String {
        format!("{}{path}", self.app.base_url.path())
    }

    pub fn asset(&self, name: &str) -> String {
        self.url(format_args!("/-/static/{name}?{}", *assets::VERSION))
    }

    /// Whether this page is at `path` or below it.
    pub fn is_under(&self, path: &str) -> bool {
        self.here.strip_prefix(path).is_some_and(|it| it.is_empty() || it.starts_with(['/', '?']))
    }

    /// What a form that redirected here with `?done=NAME` did: the text `done-NAME`.
    pub fn done(&self) -> Option<String> {
        Message::new(format!("done-{}", self.parameter("done")?)).try_translate(self.language)
    }

    pub fn cookie(&self, name: &str) -> Option<String> {
        let lines = self.headers.values().map(|line| String::from_utf8_lossy(line.as_bytes()));
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
    }
}
