//! The `Accept-Language` header.

/// Entries beyond this many are not read; browsers send fewer than ten.
const MAX_ENTRIES: usize = 32;

/// The most preferred language tag.
pub fn favourite(header: &str) -> Option<&str> {
    favourite_of(header, Some)
}

/// The most preferred of the tags that `known` recognises. Of equals, the first wins.
pub fn favourite_of<'a, T>(header: &'a str, known: impl Fn(&'a str) -> Option<T>) -> Option<T> {
    let entries = header.split(',').take(MAX_ENTRIES).filter_map(entry);
    let known = entries.filter_map(|(tag, quality)| Some((known(tag)?, quality)));
    known.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(best, _)| best)
}

fn entry(text: &str) -> Option<(&str, f32)> {
    let (tag, quality) = match text.split_once(';') {
        Some((tag, weight)) => (tag, weight.split_once('=')?.1.trim().parse().ok()?),
        None => (text, 1.0),
    };
    (is_tag(tag.trim()) && quality > 0.0 && quality <= 1.0).then_some((tag.trim(), quality))
}

/// Whether text has the shape of a language tag, such as `es` or `pt-BR`.
pub fn is_tag(text: &str) -> bool {
    let mut parts = text.split('-');
    let language = parts.next().unwrap_or_default();
    text.len() <= 35
        && (2..=3).contains(&language.len())
        && language.bytes().all(|byte| byte.is_ascii_alphabetic())
        && parts.all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_alphanumeric()))
}

/// Whether `tag` is `range` or a variety of it: `es-MX` is within `es`, but `es` not within `es-MX`.
pub fn is_within(tag: &str, range: &str) -> bool {
    tag.split_at_checked(range.len()).is_some_and(|(head, rest)| {
        head.eq_ignore_ascii_case(range) && (rest.is_empty() || rest.starts_with('-'))
    })
}
