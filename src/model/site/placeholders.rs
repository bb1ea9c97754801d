//! Fills `{DOMAIN}` and `{ORIGINAL_PATH}` in a domain's redirects, as Shlink does.

use std::borrow::Cow;

use crate::model::{
    slug::encode_component,
    target::{encode_like_target, split_target},
};

/// The URL for a visitor who asked `host` for `path`, which starts with a slash. Only the URL's path
/// and query are filled, so that no request can choose the host that it is sent to.
pub fn fill<'a>(url: &'a str, host: &str, path: &str) -> Cow<'a, str> {
    if !url.contains("DOMAIN") && !url.contains("ORIGINAL_PATH") {
        return url.into();
    }
    let (address, query, fragment) = split_target(url);
    let after_scheme = address.find("://").map_or(0, |at| at + 3);
    let path_start =
        address[after_scheme..].find('/').map_or(address.len(), |at| after_scheme + at);
    let (origin, own_path) = address.split_at(path_start);
    let domain = encode_component(host);
    let in_path = replace(own_path, &domain.replace("%3A", ":"), &encode_like_target(path));
    // `/{ORIGINAL_PATH}` would have two slashes.
    let in_path = if in_path == own_path { in_path } else { in_path.replace("//", "/") };
    [origin, &in_path, &replace(query, &domain, &encode_component(path)), fragment].concat().into()
}

/// The path goes in last, so that nothing in it is taken for a placeholder.
fn replace(text: &str, domain: &str, path: &str) -> String {
    text.replace("%7BORIGINAL_PATH%7D", "{ORIGINAL_PATH}")
        .replace("%7BDOMAIN%7D", "{DOMAIN}")
        .replace("{DOMAIN}", domain)
        .replace("{ORIGINAL_PATH}", path)
}
