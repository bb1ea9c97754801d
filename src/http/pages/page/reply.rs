//! How a page answers: with HTML, a redirect or a cookie.

use askama::Template;
use axum::{
    http::{HeaderValue, header},
    response::{Html, IntoResponse, Redirect, Response},
};
use cookie::{Cookie, SameSite, time::Duration};

use super::{Context, ZONE_COOKIE};
use crate::Error;

/// There is no `form-action`, because browsers also hold a form's redirect to it, and the password
/// form redirects to the link's target.
macro_rules! content_security_policy {
    ($pictures:literal) => {
        concat!(
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src ",
            $pictures,
            "; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"
        )
    };
}

impl Context {
    pub fn render(&self, template: &impl Template) -> Response {
        Self::render_under(content_security_policy!("'self'"), template)
    }

    /// For a page whose user can ask to see a picture from another host.
    pub fn render_with_web_pictures(&self, template: &impl Template) -> Response {
        Self::render_under(content_security_policy!("'self' https: http:"), template)
    }

    fn render_under(policy: &'static str, template: &impl Template) -> Response {
        let html = match template.render() {
            Ok(html) => Html(html),
            Err(cause) => return Error::internal(cause).into_response(),
        };
        let headers = [
            (header::CONTENT_SECURITY_POLICY, policy),
            (header::CACHE_CONTROL, "no-store"),
            (header::REFERRER_POLICY, "same-origin"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        (headers.map(|(name, value)| (name, HeaderValue::from_static(value))), html).into_response()
    }

    /// A 303 to a path of this server.
    pub fn redirect(&self, path: &str) -> Response {
        Redirect::to(&self.url(path)).into_response()
    }

    /// A 303 to a path that a form named, or home if it could lead to another site.
    pub fn redirect_back(&self, path: &str) -> Response {
        let ours =
            ["/-/", "/?", "/api/docs"].iter().any(|start| path.starts_with(start)) || path == "/";
        let plain = path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        self.redirect(if ours && plain { path } else { "/-/" })
    }

    /// Adds a cookie that lasts `life` milliseconds to a response. A life of zero removes it.
    pub fn set_cookie(
        &self,
        mut response: Response,
        name: &str,
        value: &str,
        life: i64,
    ) -> Response {
        let cookie = Cookie::build((name, value))
            .path(Some(self.app.base_url.path()).filter(|path| !path.is_empty()).unwrap_or("/"))
            .http_only(name != ZONE_COOKIE)
            .same_site(SameSite::Lax)
            .secure(self.app.base_url.is_https())
            .max_age(Duration::milliseconds(life));
        if let Ok(value) = HeaderValue::try_from(cookie.to_string()) {
            response.headers_mut().append(header::SET_COOKIE, value);
        }
        response
    }
}
