//! The page that a visitor came from.

use url::{Position, Url};

/// A `Referer` header that names a host.
#[derive(Clone, Debug)]
pub struct Referrer(Url);

impl Referrer {
    pub fn parse(header: &[u8]) -> Option<Self> {
        let url = Url::parse(str::from_utf8(header).ok()?).ok()?;
        url.host_str().is_some_and(|host| !host.is_empty()).then_some(Self(url))
    }

    /// The address, without credentials or query.
    pub fn page(&self) -> String {
        format!("{}://{}", self.0.scheme(), &self.0[Position::BeforeHost..Position::AfterPath])
    }

    pub fn host(&self) -> String {
        plain_host(self.0.host_str().unwrap_or_default())
    }
}

/// A host in lower case, and without `www.`.
pub fn plain_host(host: &str) -> String {
    let host = host.to_ascii_lowercase();
    host.strip_prefix("www.").map_or_else(|| host.clone(), String::from)
}
