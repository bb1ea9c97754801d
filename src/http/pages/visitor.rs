//! The pages that somebody sees when a link does not simply redirect.

mod card;
mod errors;

use std::{
    cell::RefCell,
    sync::{Arc, Weak},
};

use askama::Template;
use axum::{
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};

use self::card::CardTags;
pub use self::{
    card::card,
    errors::{error_page, failure},
};
use super::{Page, form::Form};
use crate::{
    Error,
    app::App,
    i18n::Language,
    links::Verdict,
    model::{
        click::client::without_query,
        link::{Link, State},
        site::Site,
        time::Time,
    },
    msg,
};

/// Why a link leads nowhere.
#[derive(Clone, Copy, Debug)]
pub enum Notice {
    Unknown,
    Deleted,
    Blocked,
    Disabled,
    Ended,
    Scheduled(Time),
}

#[derive(Template)]
#[template(path = "visitor/notice.html")]
struct NoticePage<'a> {
    page: &'a Page,
    icon: &'a str,
    heading: String,
    text: String,
}

pub fn notice(app: &Arc<App>, parts: &Parts, notice: Notice) -> Response {
    let page = &Page::for_visitor(app, parts);
    let (status, icon, name) = match notice {
        Notice::Unknown => (StatusCode::NOT_FOUND, "search", "unknown"),
        Notice::Deleted => (StatusCode::GONE, "trash", "deleted"),
        Notice::Blocked => (StatusCode::GONE, "ban", "blocked"),
        Notice::Disabled => (StatusCode::GONE, "pause", "disabled"),
        Notice::Ended => (StatusCode::GONE, "clock", "ended"),
        Notice::Scheduled(_) => (StatusCode::NOT_FOUND, "clock", "scheduled"),
    };
    let start =
        if let Notice::Scheduled(start) = notice { page.time(&start) } else { String::new() };
    let template = || {
        let heading = page.t(format_args!("notice-{name}"));
        let text = page.t_with(format_args!("notice-{name}-text"), &start);
        NoticePage { page, icon, heading, text }
    };
    let html = match notice {
        Notice::Unknown => render_unknown(page, template),
        _ => page.render(&template()),
    };
    (status, html).into_response()
}

/// The page for an unknown code, which is the same for everybody who reads one language.
#[derive(Template)]
#[template(source = "{{ html|safe }}", ext = "html")]
struct UnknownPage {
    language: Language,
    /// Any change to the appearance makes a new one.
    site: Weak<Site>,
    html: String,
}

/// Scanners ask for unknown codes by the million, so each thread fills the template only once.
fn render_unknown<'a>(page: &Page, template: impl Fn() -> NoticePage<'a>) -> Response {
    thread_local!(static KEPT: RefCell<Vec<UnknownPage>> = const { RefCell::new(Vec::new()) });
    let (site, language) = (page.app.cache.site(), page.language);
    KEPT.with_borrow_mut(|kept| {
        kept.retain(|it| it.site.as_ptr() == Arc::as_ptr(&site));
        if let Some(ready) = kept.iter().find(|it| it.language == language) {
            return page.render(ready);
        }
        let (template, site) = (template(), Arc::downgrade(&site));
        kept.extend(template.render().map(|html| UnknownPage { language, site, html }));
        page.render(&template)
    })
}

#[derive(Template)]
#[template(path = "visitor/gate.html")]
struct Gate<'a> {
    page: &'a Page,
    form: &'a Form,
    /// The messages are `gate-` and this.
    reason: &'a str,
    tags: Option<CardTags<'a>>,
}

/// The page for a visitor who was not let through. It never tells the target, or even the title.
pub fn refusal(
    app: &Arc<App>,
    parts: &Parts,
    link: &Link,
    verdict: Verdict,
    referrer: &str,
) -> Response {
    let mut form = Form::default();
    form.set("referrer", String::from_utf8_lossy(without_query(referrer.as_bytes())));
    form.set("snowlink_form", rand::random::<i64>());
    match verdict {
        Verdict::Closed(state) => return notice(app, parts, closed(link, state)),
        Verdict::NeedsPassword { wrong: true } => {
            form.error = Some(Error::forbidden(msg!("password-wrong")).at("password"));
        }
        _ => {}
    }
    let page = &Page::for_visitor(app, parts);
    let reason = match link {
        Link { password_hash: Some(_), .. } => "password",
        Link { max_clicks: Some(_), .. } => "limited",
        _ => "confirm",
    };
    let tags = CardTags::of(app, parts, link, page.t(format_args!("gate-{reason}")));
    form.status(page.render(&Gate { page, form: &form, reason, tags }))
}

fn closed(link: &Link, state: State) -> Notice {
    match (state, link.starts_at) {
        (State::Blocked, _) => Notice::Blocked,
        (State::Disabled, _) => Notice::Disabled,
        (State::Scheduled, Some(start)) => Notice::Scheduled(start),
        _ => Notice::Ended,
    }
}

#[derive(Template)]
#[template(path = "visitor/preview.html")]
struct Preview<'a> {
    page: &'a Page,
    short_url: String,
    /// `None` for a link whose target only a visitor who gets through may learn.
    open_link: Option<&'a Link>,
    destination: &'a str,
    /// With its `?`. Rules may depend on it, so the button passes it on.
    query: String,
}

/// `/{code}+`: where a link leads, without going there.
pub fn preview(app: &Arc<App>, parts: &Parts, link: &Link, destination: &str) -> Response {
    match link.state(&app.cache.site().blocklist) {
        State::Active => {
            let page = &Page::for_visitor(app, parts);
            let (short_url, open_link) =
                (link.short_url(&app.base_url), (!link.is_guarded()).then_some(link));
            let query = parts.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            page.render(&Preview { page, short_url, open_link, destination, query })
        }
        state => notice(app, parts, closed(link, state)),
    }
}
