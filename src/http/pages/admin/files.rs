//! The small files that domains serve beside their links.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use crate::{
    Error, Kind, Result,
    http::pages::{Page, PageRouter, form::Form},
    model::{account::Scope, site::files::ServedFile},
    msg,
};

const PATH: &str = "/-/admin/files";

const USUAL_PATHS: [&str; 4] = [
    "/.well-known/apple-app-site-association",
    "/.well-known/assetlinks.json",
    "/.well-known/security.txt",
    "/robots.txt",
];

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route(PATH, get(open).post(save)).route("/-/admin/files/remove", post(remove))
}

#[derive(Template)]
#[template(path = "admin/files.html")]
struct Files<'a> {
    page: &'a Page,
    /// With `edit`, it is for the file that its `domain` and `path` name. Without, it adds one.
    form: &'a Form,
    files: Vec<ServedFile>,
}

impl Page {
    /// A file's address as people would type it. The base path has no part in it.
    fn file_label(&self, file: &ServedFile) -> String {
        format!("{}/{}", self.domain_label(&file.domain), file.path)
    }
}

fn show(page: &Page, form: &Form) -> Result<Response> {
    page.caller.require(Scope::Admin)?;
    let mut files = Vec::new();
    for domain in page.app.site.domains(&page.caller)? {
        files.extend(page.app.site.files(&page.caller, &domain.name)?);
    }
    Ok(form.status(page.render(&Files { page, form, files })))
}

fn named_file(page: &Page, form: &Form) -> Result<ServedFile> {
    page.app.site.file(&page.caller, form.get("domain"), form.get("path").trim())
}

async fn open(page: Page, mut form: Form) -> Result<Response> {
    if form.has("edit") {
        form.set("content", String::from_utf8_lossy(&named_file(&page, &form)?.content));
    }
    show(&page, &form)
}

async fn save(page: Page, mut form: Form) -> Result<Response> {
    let saving = async {
        if !form.has("edit") && named_file(&page, &form).is_ok() {
            return Err(Error::new(Kind::Conflict, msg!("file-exists")).at("path"));
        }
        // A browser ends each line of a text box as Windows does.
        let content = form.get("content").replace("\r\n", "\n");
        let (domain, path) = (form.get("domain"), form.get("path"));
        page.app.site.save_file(&page.caller, domain, path, content.as_bytes()).await
    };
    match saving.await {
        Ok(_) => Ok(page.redirect(&format!("{PATH}?done=saved"))),
        Err(error) => form.refuse(error).and_then(|()| show(&page, &form)),
    }
}

async fn remove(page: Page, form: Form) -> Result<Response> {
    let file = named_file(&page, &form)?;
    if let Some(question) = page.confirm(&form, "remove-file", vec![page.file_label(&file)], PATH) {
        return Ok(question);
    }
    page.app.site.remove_file(&page.caller, &file.domain, &file.path).await?;
    Ok(page.redirect(&format!("{PATH}?done=removed")))
}
