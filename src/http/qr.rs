//! Answers with a link's QR code.

use axum::{
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};

use crate::{
    Result, admission,
    app::App,
    model::{
        link::Link,
        qr::{ImageFormat, Style},
    },
};

/// A plain code, to stand in a page.
pub fn svg(text: &str) -> Result<String> {
    Style::default().checked(None)?.svg(text, "")
}

pub async fn response(
    app: &App,
    link: &Link,
    format: ImageFormat,
    style: Style,
) -> Result<Response> {
    let design = style.checked(app.cache.site().logo.as_ref())?;
    admission::reserve(design.memory()).await?;
    let url = link.qr_url(&app.base_url);
    let file = draw(move || design.file(&url, format)).await?;
    let media_type = match format {
        ImageFormat::Svg => "image/svg+xml",
        ImageFormat::Png => "image/png",
    };
    Ok(([(CONTENT_TYPE, media_type)], file).into_response())
}

/// Large codes take a core for a moment, so callers take turns, away from the threads that redirect.
pub(super) async fn draw<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let reserved = admission::keep_reserved();
    let drawing = move || {
        let _held = reserved;
        work()
    };
    admission::search(async { tokio::task::spawn_blocking(drawing).await? }).await
}
