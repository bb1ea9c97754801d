//! The home page: the form that shortens and, for a user, the list of links under it.

use askama::Template;
use axum::{response::Response, routing::get};
use jiff::ToSpan;

use super::{Page, PageRouter, chart::sparkline, form::Form, link_form};
use crate::{
    Result,
    http::qr,
    model::{
        account::Scope,
        link::{
            Link, State,
            query::{LinkQuery, Sort},
        },
        time::Time,
    },
    statistics::{Interval, Period, start_of_day},
};

const PAGE_SIZE: usize = 25;
const SPARKLINE_DAYS: i8 = 14;

pub(super) fn routes() -> PageRouter {
    // `/` may be a domain's redirect, so users' links lead to the second address.
    PageRouter::new().route("/", get(show).post(shorten)).route("/-/", get(show))
}

#[derive(Template)]
#[template(path = "links/home.html")]
struct Home<'a> {
    page: &'a Page,
    form: &'a Form,
    made: Option<Made>,
    list: Option<List>,
}

/// The link that the form has just made.
struct Made {
    link: Link,
    short_url: String,
    qr_svg: String,
}

struct List {
    /// The search and the filters.
    form: Form,
    rows: Vec<Row>,
    tags: Vec<String>,
    next_cursor: Option<String>,
}

struct Row {
    link: Link,
    short_url: String,
    /// The points of an SVG polyline.
    sparkline: String,
}

impl List {
    fn is_filtered(&self) -> bool {
        ["q", "tag", "in", "state", "cursor"].iter().any(|name| self.form.has(name))
    }
}

/// The query string holds the list's filters, and what the bookmarklet puts into the form.
async fn show(page: Page, query: Form) -> Result<Response> {
    let mut form = Form::default();
    for name in ["url", "title"] {
        form.set(name, query.get(name));
    }
    if form.has("url") && !page.may_create() {
        page.require_user()?;
    }
    render(&page, form, query, None).await
}

async fn shorten(page: Page, mut form: Form) -> Result<Response> {
    let create = async {
        page.caller.require(Scope::Create)?;
        page.app.links.create(&page.caller, &link_form::new_link(&form, &page)?).await
    };
    match create.await {
        Ok(created) => render(&page, Form::default(), Form::default(), Some(created.link)).await,
        Err(error) => {
            // A closed form explains itself, so that error is kept too.
            form.error = Some(error);
            render(&page, form, Form::default(), None).await
        }
    }
}

async fn render(page: &Page, mut form: Form, query: Form, made: Option<Link>) -> Result<Response> {
    let base_url = &page.app.base_url;
    let made = made.map(|link| {
        let qr_svg = qr::svg(&link.qr_url(base_url))?;
        Ok::<_, crate::Error>(Made { short_url: link.short_url(base_url), qr_svg, link })
    });
    if !form.has("tz") {
        form.set("tz", page.zone_name());
    }
    let list = if page.user.is_some() { Some(list(page, query).await?) } else { None };
    Ok(form.status(page.render(&Home { page, form: &form, made: made.transpose()?, list })))
}

async fn list(page: &Page, mut form: Form) -> Result<List> {
    let links = &page.app.links;
    let search = async {
        let query = LinkQuery {
            q: form.text("q"),
            tag: form.text("tag"),
            domain: form.text("in"),
            owner: form.text("owner"),
            external_id: None,
            state: form.parsed("state")?,
            sort: form.parsed("sort")?,
            limit: Some(PAGE_SIZE),
            cursor: form.text("cursor"),
        };
        links.list(&page.caller, &query).await
    };
    let (found, tags) = tokio::join!(search, links.tags(&page.caller));
    let (items, next) = match found {
        Ok(found) => (found.items, found.next),
        Err(error) if error.field.as_deref() == Some("q") => {
            form.error = Some(error);
            Default::default()
        }
        Err(error) => return Err(error),
    };

    let now = Time::now();
    let first_day = now.wall_clock(&page.zone).date().saturating_sub((SPARKLINE_DAYS - 1).days());
    let start = start_of_day(first_day, &page.zone).unwrap_or(now);
    let period = Period::new(start..now.plus(1), page.zone.clone(), Some(Interval::Day))?;
    let lines = page.app.statistics.sparklines(&items, period).await?;
    let row = |link: Link| Row {
        short_url: link.short_url(&page.app.base_url),
        sparkline: sparkline(lines.get(&link.id).map_or(&[0, 0], Vec::as_slice)),
        link,
    };
    let rows = items.into_iter().map(row).collect();
    Ok(List { form, rows, tags: tags?, next_cursor: next.map(|cursor| cursor.to_string()) })
}
