//! Where a link leads. The `url` crate validates a target, but the user's own bytes are kept.

use std::borrow::Cow;

use foldhash::HashMap;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::{Host, Url, form_urlencoded};

use crate::{Error, Result, i18n::Message, msg};

pub const MAX_TARGET_BYTES: usize = 32 * 1024;

/// Schemes that run or read something on the visitor's machine. No setting allows them.
pub const DANGEROUS_SCHEMES: [&str; 4] = ["javascript", "data", "vbscript", "file"];

/// Schemes in which browsers find a host even without `//`, and read `\` as `/`.
const WEB_SCHEMES: [&str; 5] = ["http", "https", "ftp", "ws", "wss"];

const SPACE: &AsciiSet = &CONTROLS.add(b' ');

/// A URL of printable ASCII that every client reads in the same way.
#[derive(Clone, Debug)]
pub struct Target {
    text: String,
    parsed: Url,
}

impl Target {
    /// Changes only this: trims the ends, gives a bare host `https://`, puts an international host
    /// in punycode, and percent-encodes spaces and non-ASCII characters.
    pub fn parse(field: &str, input: &str, schemes: &[String]) -> Result<Self> {
        Self::read(input, schemes).map_err(|message| Error::invalid(field, message))
    }

    fn read(input: &str, schemes: &[String]) -> Result<Self, Message> {
        let too_long = || msg!("url-too-long", max = MAX_TARGET_BYTES);
        let input = input.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if input.is_empty() {
            return Err(msg!("url-empty"));
        }
        if input.len() > MAX_TARGET_BYTES {
            return Err(too_long());
        }
        if input.contains(char::is_control) {
            return Err(msg!("control-character"));
        }

        let (scheme, rest) = match split_scheme(input, schemes) {
            Some((scheme, rest)) => (scheme, Cow::Borrowed(rest)),
            None if starts_with_host(input) => ("https", format!("//{input}").into()),
            None => return Err(msg!("url-not-a-url")),
        };
        let lower = scheme.to_ascii_lowercase();
        if DANGEROUS_SCHEMES.contains(&lower.as_str()) {
            return Err(msg!("url-scheme-dangerous"));
        }
        if !schemes.contains(&lower) {
            return Err(msg!("url-scheme", allowed = schemes.join(", ")));
        }

        let mut text = format!("{scheme}:");
        let tail = match rest.strip_prefix("//") {
            Some(rest) => {
                let (authority, tail) = split_authority(rest);
                if authority.is_empty() && WEB_SCHEMES.contains(&lower.as_str()) {
                    return Err(msg!("url-no-host"));
                }
                text.push_str("//");
                push_authority(&mut text, authority)?;
                tail
            }
            None if WEB_SCHEMES.contains(&lower.as_str()) => {
                return Err(msg!("url-no-slashes", scheme = lower));
            }
            None if rest.is_empty() => return Err(msg!("url-not-a-url")),
            None => &rest,
        };
        text.extend(utf8_percent_encode(tail, SPACE));
        if text.len() > MAX_TARGET_BYTES {
            return Err(too_long());
        }
        let parsed = Url::parse(&text).map_err(|cause| msg!("url-invalid", cause = cause))?;
        Ok(Self { text, parsed })
    }

    /// The URL as a browser understands it.
    pub fn parsed(&self) -> &Url {
        &self.parsed
    }

    pub fn into_string(self) -> String {
        self.text
    }
}

/// Percent-encodes what [`Target::parse`] would, to compare text with stored targets.
pub fn encode_like_target(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, SPACE).into()
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// The host of a stored target, as a browser reads it.
pub fn host_of(target: &str) -> Option<String> {
    Url::parse(target).ok()?.host_str().map(String::from)
}

/// What comes before the query, the query with its `?`, and the fragment with its `#`.
pub fn split_target(target: &str) -> (&str, &str, &str) {
    let (address, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
    let (base, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    (base, query, fragment)
}

/// Sets encoded `name=value` pairs in a target's query. They take the place of the target's own of
/// the same name, or else go last. Every other byte stays.
pub fn with_pairs(target: &str, pairs: &[impl AsRef<str>]) -> String {
    fn name(pair: &str) -> Option<Cow<'_, str>> {
        form_urlencoded::parse(pair.as_bytes()).next().map(|(name, _)| name)
    }
    let mut by_name = HashMap::<_, Vec<&str>>::default();
    for pair in pairs.iter().map(AsRef::as_ref) {
        by_name.entry(name(pair)).or_default().push(pair);
    }
    let (base, query, fragment) = split_target(target);
    let mut joined = Vec::new();
    for own in query.get(1..).unwrap_or_default().split('&') {
        match by_name.get_mut(&name(own)) {
            Some(replacements) => joined.append(replacements),
            None => joined.push(own),
        }
    }
    let is_left = |pair: &&str| by_name.get(&name(pair)).is_some_and(|left| !left.is_empty());
    let mut added = pairs.iter().map(AsRef::as_ref).filter(is_left).peekable();
    // A query that is empty, or ends in `&`, has room for the next pair already.
    joined.pop_if(|last| last.is_empty() && added.peek().is_some());
    joined.extend(added);
    [base, "?", &joined.join("&"), fragment].concat()
}

/// Splits off the scheme, unless what precedes the colon is a host before its port.
fn split_scheme<'a>(input: &'a str, allowed: &[String]) -> Option<(&'a str, &'a str)> {
    let (scheme, rest) = input.split_once(':')?;
    let well_formed = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let is_port = split_authority(rest).0.parse::<u16>().is_ok()
        && (scheme.contains('.') || scheme.eq_ignore_ascii_case("localhost"))
        && !allowed.iter().any(|known| known.eq_ignore_ascii_case(scheme));
    (well_formed && !is_port).then_some((scheme, rest))
}

/// Whether text without a scheme opens with something that can only be meant as a host.
fn starts_with_host(input: &str) -> bool {
    let (authority, _) = split_authority(input);
    let (host, _) = split_port(authority);
    match Host::parse(host) {
        _ if authority.contains('@') => false,
        Ok(Host::Domain(name)) => {
            let mut labels = name.strip_suffix('.').unwrap_or(&name).split('.');
            name == "localhost" || (labels.clone().count() > 1 && labels.all(|it| !it.is_empty()))
        }
        // `42` and `1.5` are addresses to a URL parser, but not to a person.
        Ok(Host::Ipv4(address)) => address.to_string() == host,
        Ok(Host::Ipv6(_)) => true,
        Err(_) => false,
    }
}

fn split_authority(text: &str) -> (&str, &str) {
    text.split_at(text.find(['/', '?', '#']).unwrap_or(text.len()))
}

/// Splits `host:port` before the colon, if there is one outside an IPv6 address.
pub(crate) fn split_port(text: &str) -> (&str, &str) {
    let colon = text.rfind(':').filter(|&at| !text[at..].contains(']'));
    text.split_at(colon.unwrap_or(text.len()))
}

fn push_authority(text: &mut String, authority: &str) -> Result<(), Message> {
    if authority.contains('\\') {
        return Err(msg!("url-backslash"));
    }
    let (credentials, address) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
    let (host, port) = split_port(address);
    text.extend(utf8_percent_encode(credentials, SPACE));
    if host.bytes().all(|byte| byte.is_ascii_graphic()) {
        text.push_str(host);
    } else {
        let host = Host::parse(host).map_err(|cause| msg!("url-invalid", cause = cause))?;
        text.push_str(&host.to_string());
    }
    text.extend(utf8_percent_encode(port, SPACE));
    Ok(())
}
