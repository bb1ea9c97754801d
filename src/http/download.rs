//! Answers that a browser saves as files.

use axum::{
    http::{HeaderName, header},
    response::{IntoResponse, Response},
};

use crate::{model::slug::encode_component, statistics::Sheet};

/// The header that names the file, also for clients that know only ASCII.
pub(super) fn attachment(name: &str) -> [(HeaderName, String); 1] {
    let plain = name.replace(|c: char| !c.is_ascii_graphic() || c == '"' || c == '\\', "_");
    let whole = encode_component(name);
    [(
        header::CONTENT_DISPOSITION,
        format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{whole}"),
    )]
}

impl IntoResponse for Sheet {
    fn into_response(self) -> Response {
        let headers = [
            (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
            (header::CACHE_CONTROL, "no-store"),
        ];
        (headers, attachment(&self.file_name), self.bytes).into_response()
    }
}
