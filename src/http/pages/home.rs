//! The home page: the form that shortens and, for a user, the list of links under it.

use askama::Template;
use axum::{http::request::Parts, response::Response, routing::get};

use super::{
    Page, PageRouter,
    form::Form,
    link_form::{self, Suggestions, sections},
    list::List,
    page::SESSION_COOKIE,
};
use crate::{
    Result,
    http::qr,
    model::{
        link::{Link, State, fields::MAX_TITLE_CHARS, query::Sort, reading::decode},
        text::fits_prose,
    },
};

pub(super) fn routes() -> PageRouter {
    // `/` may be a domain's redirect, so the pages lead to the second address.
    PageRouter::new().route("/", get(show).post(shorten)).route("/-/", get(show).post(shorten))
}

#[derive(Template)]
#[template(path = "links/home.html")]
struct Home<'a> {
    page: &'a Page,
    form: &'a Form,
    made: Option<Made>,
    list: Option<List>,
    suggestions: Suggestions,
}

impl Home<'_> {
    /// Whether the cursor starts in the field for the URL, since nothing else on the page is news.
    fn starts_in_form(&self) -> bool {
        let is_about_list = |list: &List| list.is_filtered() || list.bulk.error.is_some();
        self.form.error.is_none()
            && self.made.is_none()
            && !self.list.as_ref().is_some_and(is_about_list)
    }
}

/// What is at the bare address for those who may not shorten, who are mostly the operator's visitors.
#[derive(Template)]
#[template(path = "visitor/closed.html")]
struct Closed<'a> {
    page: &'a Page,
    /// How to set the server up, until somebody has.
    advice: Option<String>,
}

fn is_closed(page: &Page) -> bool {
    page.user.is_none() && !page.may_create()
}

async fn render_closed(page: &Page, parts: &Parts) -> Result<Response> {
    let advice = (!page.app.accounts.has_users().await?).then(|| page.t("home-closed-operator"));
    let page = &Page::for_visitor(&page.app, parts);
    Ok(page.render(&Closed { page, advice }))
}

/// The link that the form has just made.
struct Made {
    link: Link,
    short_url: String,
    qr_svg: String,
}

/// The query string holds the list's filters, and what other pages put into the form.
async fn show(page: Page, parts: Parts, query: Form) -> Result<Response> {
    let mut form = blank_form(&page);
    for name in ["url", "slug", "domain"] {
        form.set(name, query.get(name));
    }
    // The bookmarklet sends a page's title, whatever that holds.
    let title = query.get("title").chars().filter(|&it| fits_prose(it)).take(MAX_TITLE_CHARS);
    form.set("title", String::from_iter(title));
    if (form.has("url") || form.has("slug")) && !page.may_create() {
        page.require_user()?;
    }
    if is_closed(&page) {
        return render_closed(&page, &parts).await;
    }
    let made = match query.get("made").parse() {
        Ok(id) if page.user.is_some() => page.app.links.get_all(&page.caller, &[id]).await?.pop(),
        _ => None,
    };
    render(&page, form, &query, made).await
}

async fn shorten(page: Page, parts: Parts, mut form: Form) -> Result<Response> {
    // Somebody whose login has lapsed does not mean to make a link that nobody owns.
    if page.cookie(SESSION_COOKIE).is_some() && !form.has("once") {
        page.require_user()?;
    }
    link_form::arrange(&mut form);
    match link_form::create(&mut form, &page).await {
        Ok(link) if page.user.is_some() => Ok(page.redirect(&format!("/-/?made={}", link.id))),
        Ok(link) => render(&page, blank_form(&page), &Form::default(), Some(link)).await,
        Err(error) => {
            form.error = Some(error);
            if is_closed(&page) {
                return Ok(form.status(render_closed(&page, &parts).await?));
            }
            render(&page, form, &Form::default(), None).await
        }
    }
}

fn blank_form(page: &Page) -> Form {
    link_form::filled(&link_form::blank_link(page), page)
}

/// The page with the list that `query` asks for, which shows the query's error if it has one.
pub(super) async fn render_list(page: &Page, query: &Form) -> Result<Response> {
    Ok(query.status(render(page, blank_form(page), query, None).await?))
}

async fn render(page: &Page, form: Form, query: &Form, made: Option<Link>) -> Result<Response> {
    let base_url = &page.app.base_url;
    let made = made.map(|link| {
        let qr_svg = qr::svg(&link.qr_url(base_url))?;
        Ok::<_, crate::Error>(Made { short_url: link.short_url(base_url), qr_svg, link })
    });
    let list = async {
        if page.user.is_some() { List::load(page, query).await.map(Some) } else { Ok(None) }
    };
    let (list, suggestions) = tokio::try_join!(list, Suggestions::load(page))?;
    let home = Home { page, form: &form, made: made.transpose()?, list, suggestions };
    Ok(form.status(page.render(&home)))
}
