//! The page that makes, lists and ends shared reports.

use askama::Template;
use axum::{
    response::Response,
    routing::{get, post},
};

use crate::{
    Result,
    http::{
        extract::Path,
        pages::{Page, PageRouter, form::Form},
    },
    model::account::Scope,
    statistics::{NewShare, ShareView},
};

const PATH: &str = "/-/stats/shares";

pub(super) fn routes() -> PageRouter {
    PageRouter::new()
        .route(PATH, get(show).post(create))
        .route("/-/stats/shares/{id}/end", post(end))
}

#[derive(Template)]
#[template(path = "statistics/shares.html")]
struct SharesPage<'a> {
    page: &'a Page,
    form: &'a Form,
    shares: Vec<ShareView>,
    tags: Vec<String>,
}

impl SharesPage<'_> {
    /// The one that the form has just made.
    fn made(&self) -> Option<&ShareView> {
        self.shares.iter().find(|share| self.form.is("made", share.id))
    }
}

impl Page {
    /// What a report is of.
    fn share_label(&self, share: &ShareView) -> String {
        match (&share.code, &share.tag) {
            (Some(code), _) => self.link_prefix(share.domain.as_deref().unwrap_or_default()) + code,
            (_, tag) => {
                let tag = self.t_with("tag-named", tag.as_deref().unwrap_or_default());
                if let Some(domain) = &share.domain { format!("{tag} · {domain}") } else { tag }
            }
        }
    }
}

async fn show(page: Page, form: Form) -> Result<Response> {
    let shares = page.app.statistics.shares(&page.caller).await?;
    let tags = page.app.links.tags(&page.caller).await?;
    Ok(form.status(page.render(&SharesPage { page: &page, form: &form, shares, tags })))
}

async fn create(page: Page, mut form: Form) -> Result<Response> {
    let create = async {
        let new = NewShare {
            code: form.text("code").map(|code| code.trim().into()),
            tag: form.text("tag"),
            domain: form.text("domain"),
            expires_at: form.end_of_day("expires_at", &page.zone)?,
            tz: Some(page.zone_name().into()),
        };
        page.app.statistics.share(&page.caller, new).await
    };
    match create.await {
        Ok(share) => return Ok(page.redirect(&format!("{PATH}?made={}", share.id))),
        Err(error) => form.refuse(error)?,
    }
    show(page, form).await
}

async fn end(page: Page, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let share = page.app.statistics.own_share(&page.caller, id).await?;
    if let Some(question) = page.confirm(&form, "end-share", vec![page.share_label(&share)], PATH) {
        return Ok(question);
    }
    page.app.statistics.end_share(&page.caller, id).await?;
    Ok(page.redirect(&format!("{PATH}?done=share-ended")))
}
