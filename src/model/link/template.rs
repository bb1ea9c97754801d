//! Targets with placeholders, `{1}` to `{9}` and `{path}`, which take the segments after the code.

use percent_encoding::{percent_decode_str, percent_encode};

use crate::{
    Error, Result,
    model::{site::Site, slug::UNRESERVED, target::split_target},
    msg,
};

/// Together these bound a filled target.
const MAX_PLACEHOLDERS: usize = 16;
pub const MAX_VALUES_BYTES: usize = 2048;

#[derive(Clone, Copy)]
enum Placeholder {
    /// From zero.
    Segment(usize),
    Path,
}

/// Each placeholder, with where it starts and ends.
fn placeholders(text: &str) -> impl Iterator<Item = (usize, usize, Placeholder)> {
    text.match_indices('{').filter_map(|(at, _)| match &text.as_bytes()[at + 1..] {
        [digit @ b'1'..=b'9', b'}', ..] => {
            Some((at, at + "{1}".len(), Placeholder::Segment(usize::from(digit - b'1'))))
        }
        rest if rest.starts_with(b"path}") => Some((at, at + "{path}".len(), Placeholder::Path)),
        _ => None,
    })
}

pub fn has_placeholders(target: &str) -> bool {
    placeholders(target).next().is_some()
}

/// Refuses a target in which a visitor's value could choose the host, or another short link.
pub fn check(field: &str, target: &str, site: &Site) -> Result<()> {
    let Some((first, ..)) = placeholders(target).next() else {
        // A browser's address bar, from which the target may be copied, encodes the brackets.
        return match has_placeholders(&super::reading::decode(target)) {
            true => Err(Error::invalid(field, msg!("template-encoded"))),
            false => Ok(()),
        };
    };
    let base = split_target(target).0;
    // Without `//`, as in `mailto:`, what stands before the query says where the visitor goes.
    let fixed = match base.split_once(':').and_then(|(_, rest)| rest.strip_prefix("//")) {
        Some(rest) => base.len() - rest.len() + rest.find('/').unwrap_or(rest.len()),
        None => base.len(),
    };
    if first < fixed {
        Err(Error::invalid(field, msg!("template-in-host")))
    } else if placeholders(target).count() > MAX_PLACEHOLDERS {
        Err(Error::invalid(field, msg!("template-too-many", max = MAX_PLACEHOLDERS)))
    } else if has_placeholders(base) && site.address_of(target).is_some() {
        Err(Error::invalid(field, msg!("template-own-host")))
    } else {
        Ok(())
    }
}

/// What a visitor put after the code, each segment encoded so that it is only text anywhere in a URL.
pub struct Values {
    segments: Vec<String>,
    ends_in_slash: bool,
}

impl Values {
    /// `path` is percent-encoded, as it was requested.
    pub fn of(path: &str) -> Self {
        let encode = |segment| {
            percent_encode(&Vec::from_iter(percent_decode_str(segment)), UNRESERVED).to_string()
        };
        let segments = Vec::from_iter(path.split('/').filter(|it| !it.is_empty()).map(encode));
        Self { ends_in_slash: path.ends_with('/') && !segments.is_empty(), segments }
    }

    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    /// Fills a target that passed [`check`]. A placeholder without a segment is left empty.
    pub fn fill(&self, target: &str) -> String {
        let (base, query, fragment) = split_target(target);
        let mut filled = String::new();
        // Values could join with each other or with their neighbours to make `..`.
        for own in base.split_inclusive(['/', '\\']) {
            match self.fill_part(own, "/") {
                text if has_placeholders(own) && climbs(&text) => {}
                text => filled += &text,
            }
        }
        filled + &self.fill_part(query, "%2F") + &self.fill_part(fragment, "/")
    }

    fn fill_part(&self, text: &str, slash: &str) -> String {
        let (mut filled, mut copied) = (String::new(), 0);
        for (start, end, placeholder) in placeholders(text) {
            filled += &text[copied..start];
            match placeholder {
                Placeholder::Segment(at) => filled += self.segments.get(at).map_or("", |it| it),
                Placeholder::Path => {
                    filled += &self.segments.join(slash);
                    filled += if self.ends_in_slash { slash } else { "" };
                }
            }
            copied = end;
        }
        filled + &text[copied..]
    }
}

fn climbs(path: &str) -> bool {
    super::reading::climbs(&super::reading::decode(path))
}
