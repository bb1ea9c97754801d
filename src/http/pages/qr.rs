//! Designing a link's QR code, and a sheet of several links' codes to print.

use askama::Template;
use axum::{
    response::{IntoResponse, Response},
    routing::get,
};

use super::{Page, PageRouter, form::Form};
use crate::{
    Error, Result, admission,
    http::{download::attachment, extract::Path, qr},
    model::{
        colour::Colour,
        link::Link,
        qr::{self as code, Style},
    },
    msg,
};

const MAX_LINKS_PER_SHEET: usize = 200;

/// With its copy in the page, an SVG takes at most about this many bytes for each that it encodes.
const MEMORY_PER_URL_BYTE: usize = 600;

const COLUMNS: [&str; 5] = ["1", "2", "3", "4", "5"];

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route("/-/links/{id}/qr", get(image))
        .route("/-/links/{id}/qr/design", get(design))
        .route("/-/qr-sheet", get(sheet))
}

fn style(form: &Form) -> Result<Style> {
    Ok(Style {
        foreground: form.parsed("foreground")?,
        background: form.parsed("background")?,
        margin: form.number("margin")?,
        size: form.number("size")?,
        logo: form.has("logo") && !form.is("logo", false),
    })
}

/// A colour input knows only one spelling, and would take any other for black.
fn fill_in(form: &mut Form) {
    for (field, usual) in [("foreground", Colour::BLACK), ("background", Colour::WHITE)] {
        form.set(field, form.parsed(field).ok().flatten().unwrap_or(usual));
    }
    if !form.has("margin") {
        form.set("margin", code::USUAL_MARGIN);
    }
}

/// Each link's code, to stand in a page. None, if the form's error says why.
async fn draw(page: &Page, form: &mut Form, links: &[Link]) -> Result<Vec<String>> {
    let urls = Vec::from_iter(links.iter().map(|link| link.qr_url(&page.app.base_url)));
    admission::reserve(MEMORY_PER_URL_BYTE * urls.iter().map(String::len).sum::<usize>()).await?;
    let (logo, logo_url) =
        (page.app.cache.site().logo.clone(), page.logo_url().unwrap_or_default());
    let (style, logo_url) = (style(form), quick_xml::escape::escape(logo_url).into_owned());
    let drawn = qr::draw(move || {
        let design = style?.checked(logo.as_ref())?;
        urls.iter().map(|url| design.svg(url, &logo_url)).collect()
    });
    let codes = drawn.await.or_else(|error| form.refuse(error).map(|()| Vec::new()));
    fill_in(form);
    codes
}

async fn image(page: Page, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let link = page.app.links.get_by_id(&page.caller, id).await?;
    qr::response(&page.app, &link, form.parsed("format")?.unwrap_or_default(), style(&form)?).await
}

#[derive(Template)]
#[template(path = "qr/design.html")]
struct DesignPage<'a> {
    page: &'a Page,
    form: &'a Form,
    link: &'a Link,
    code: Option<String>,
}

async fn design(page: Page, Path(id): Path<i64>, mut form: Form) -> Result<Response> {
    let link = page.app.links.get_by_id(&page.caller, id).await?;
    if let Some(format) = form.parsed("download")? {
        match async { qr::response(&page.app, &link, format, style(&form)?).await }.await {
            Ok(file) => {
                let name = format!("{}.{format}", link.code.replace('/', "-"));
                return Ok((attachment(&name), file).into_response());
            }
            Err(error) => form.refuse(error)?,
        }
    }
    let code = draw(&page, &mut form, std::slice::from_ref(&link)).await?.pop();
    if !form.has("size") {
        form.set("size", code::USUAL_PNG_SIZE);
    }
    Ok(form.status(page.render(&DesignPage { page: &page, form: &form, link: &link, code })))
}

#[derive(Template)]
#[template(path = "qr/sheet.html")]
struct SheetPage<'a> {
    page: &'a Page,
    form: &'a Form,
    links: Vec<Link>,
    codes: Vec<String>,
    /// How many of the links that were asked for are deleted, or not the user's to see.
    missing: usize,
}

async fn sheet(page: Page, mut form: Form) -> Result<Response> {
    page.require_user()?;
    let mut ids = Vec::new();
    for id in form.all("link").filter_map(|id| id.parse::<i64>().ok()) {
        if !ids.contains(&id) {
            ids.push(id);
        }
        if ids.len() > MAX_LINKS_PER_SHEET {
            return Err(Error::invalid(
                "link",
                msg!("qr-sheet-too-long", max = MAX_LINKS_PER_SHEET),
            ));
        }
    }
    let links = page.app.links.get_all(&page.caller, &ids).await?;
    let codes = draw(&page, &mut form, &links).await?;
    if !COLUMNS.contains(&form.get("columns")) {
        form.set("columns", 3);
    }
    let missing = ids.len() - links.len();
    Ok(form.status(page.render(&SheetPage { page: &page, form: &form, links, codes, missing })))
}
