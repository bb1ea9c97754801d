//! Downloads the single clicks that the user may see.

use axum::{response::Response, routing::get};

use super::{Form, Page, PageRouter, file, render};
use crate::{
    Result,
    statistics::{StatsQuery, Subject},
};

pub(super) fn routes() -> PageRouter {
    PageRouter::new().route("/-/tools/transfer/clicks", get(download))
}

async fn download(page: Page, mut form: Form) -> Result<Response> {
    page.require_user()?;
    let (statistics, format) = (&page.app.statistics, form.parsed("format")?.unwrap_or_default());
    let query = StatsQuery {
        from: form.text("from"),
        to: form.text("to"),
        tz: page.zone.iana_name().map(String::from),
        ..StatsQuery::default()
    };
    match statistics.filter(&page.caller, Subject::Visible, &query) {
        Ok(filter) => Ok(file("clicks", format, statistics.export(&filter, format).await?)),
        Err(error) => form.refuse(error).map(|()| render(&page, &form)),
    }
}
