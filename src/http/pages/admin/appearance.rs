//! The operator's name, logo, colour and links on the pages that visitors see.

use std::sync::Arc;

use askama::Template;
use axum::{
    extract::{FromRequest, Multipart, Request},
    response::Response,
    routing::{get, post},
};

use crate::{
    Error, Result,
    http::{
        appearance::{LOGO_PATH, read_upload},
        assets,
        pages::{Page, PageRouter, form::Form},
    },
    model::{
        account::Scope,
        site::{Appearance, FooterLink, MAX_FOOTER_LINKS},
    },
};

/// How many empty rows for footer links the form offers.
const SPARE_ROWS: usize = 2;

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route(
            "/-/admin/appearance",
            get(async |page: Page| render(&page, &saved_form(&page)?)).post(save),
        )
        .route("/-/admin/appearance/logo", post(upload_logo))
        .route("/-/admin/appearance/logo/remove", post(remove_logo))
}

impl Page {
    pub fn appearance(&self) -> Arc<Appearance> {
        self.app.cache.site().appearance.clone()
    }

    pub fn logo_url(&self) -> Option<String> {
        let version = self.app.cache.site().logo.as_ref()?.version.clone();
        Some(self.url(format_args!("{LOGO_PATH}?{version}")))
    }

    /// The address of the stylesheet that applies the operator's colour.
    pub fn accent_url(&self) -> Option<String> {
        let digits = self.appearance().accent?.to_string().replace('#', "");
        Some(self.url(format_args!("/-/accent/{digits}?{}", *assets::VERSION)))
    }
}

#[derive(Template)]
#[template(path = "admin/appearance.html")]
struct AppearancePage<'a> {
    page: &'a Page,
    form: &'a Form,
    /// The names of each row's two fields.
    rows: Vec<(String, String)>,
}

fn row(position: usize) -> (String, String) {
    (FooterLink::field(position, "label"), FooterLink::field(position, "url"))
}

fn typed_links(form: &Form) -> Vec<FooterLink> {
    let rows =
        (0..MAX_FOOTER_LINKS).map(row).filter(|(label, url)| form.has(label) || form.has(url));
    rows.map(|(label, url)| FooterLink { label: form.get(label).into(), url: form.get(url).into() })
        .collect()
}

/// Fills the first rows, so that an error about the second link stands beside the second row.
fn show_links(form: &mut Form, links: &[FooterLink]) {
    form.remove_starting_with("footer_links");
    for (link, (label, url)) in links.iter().zip((0..).map(row)) {
        form.set(&label, &link.label);
        form.set(&url, &link.url);
    }
}

fn saved_form(page: &Page) -> Result<Form> {
    let Appearance { name, accent, footer_links } = page.app.site.appearance(&page.caller)?;
    let mut form = Form::default();
    form.set("name", name.unwrap_or_default());
    form.set("accent", accent.map(String::from).unwrap_or_default());
    show_links(&mut form, &footer_links);
    Ok(form)
}

fn render(page: &Page, form: &Form) -> Result<Response> {
    let count = (typed_links(form).len() + SPARE_ROWS).min(MAX_FOOTER_LINKS);
    Ok(form.status(page.render(&AppearancePage {
        page,
        form,
        rows: (0..count).map(row).collect(),
    })))
}

/// Goes back to the page after a change, or shows the form with the reason why there was none.
fn conclude(page: &Page, mut form: Form, outcome: Result<()>) -> Result<Response> {
    match outcome {
        Ok(()) => Ok(page.redirect("/-/admin/appearance?done=saved")),
        Err(error) => form.refuse(error).and_then(|()| render(page, &form)),
    }
}

async fn save(page: Page, mut form: Form) -> Result<Response> {
    page.caller.require(Scope::Admin)?;
    let footer_links = typed_links(&form);
    show_links(&mut form, &footer_links);
    let saving = async {
        let new =
            Appearance { name: form.text("name"), accent: form.parsed("accent")?, footer_links };
        page.app.site.save_appearance(&page.caller, &new).await.map(drop)
    };
    let outcome = saving.await;
    conclude(&page, form, outcome)
}

async fn upload_logo(page: Page, request: Request) -> Result<Response> {
    let form = saved_form(&page)?;
    let saving = async {
        let (parts, body) = request.into_parts();
        let body = read_upload(&parts.headers, body).await?;
        let fields = Multipart::from_request(Request::from_parts(parts, body.into()), &()).await;
        let (mut fields, mut png) = (fields.map_err(|_| Error::unreadable_body())?, None);
        while let Some(field) = fields.next_field().await.map_err(|_| Error::unreadable_body())? {
            if field.name() == Some("logo") {
                png = field.bytes().await.ok();
            }
        }
        page.app.site.save_logo(&page.caller, png.unwrap_or_default()).await
    };
    conclude(&page, form, saving.await)
}

async fn remove_logo(page: Page, form: Form) -> Result<Response> {
    page.caller.require(Scope::Admin)?;
    let back = "/-/admin/appearance";
    if let Some(question) = page.confirm(&form, "remove-logo", vec![page.t("logo")], back) {
        return Ok(question);
    }
    page.app.site.remove_logo(&page.caller).await?;
    Ok(page.redirect("/-/admin/appearance?done=removed"))
}
