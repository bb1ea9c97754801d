//! Small files that a domain serves beside its links, such as `robots.txt`.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::Site;
use crate::{
    Error, Kind, Result,
    model::{
        slug::{MAX_SLUG_CHARS, is_reserved},
        text,
    },
    msg,
};

pub const MAX_FILE_BYTES: usize = 64 << 10;

/// Every node keeps all files in memory.
pub const MAX_FILES: usize = 2000;
pub const MAX_BYTES_OF_ALL_FILES: usize = 4 << 20;

pub const ROBOTS: &str = "robots.txt";

const WELL_KNOWN: &str = ".well-known/";
const CHALLENGES: &str = "acme-challenge";

const JSON: &str = "application/json";
const TEXT: &str = "text/plain; charset=utf-8";

/// No type that a page could load as a script or a style is among these.
const TYPES: [(&str, &str); 5] = [
    ("txt", TEXT),
    ("json", JSON),
    ("html", "text/html; charset=utf-8"),
    ("htm", "text/html; charset=utf-8"),
    ("xml", "application/xml"),
];

/// Names without an extension whose content is JSON.
const JSON_NAMES: [&str; 2] = ["apple-app-site-association", "webauthn"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServedFile {
    /// Empty for the default domain.
    pub domain: String,
    /// Without its first slash.
    pub path: String,
    /// UTF-8.
    pub content: Bytes,
}

impl ServedFile {
    /// Checks a path as it was typed, and content as an editor saved it.
    pub fn new(domain: &str, path: &str, content: &[u8]) -> Result<Self> {
        let path = parse_path(path)?;
        let invalid = |message| Error::invalid("content", message);
        if content.len() > MAX_FILE_BYTES {
            return Err(invalid(msg!("file-too-large", max = MAX_FILE_BYTES >> 10)));
        }
        let text = str::from_utf8(content).ok().filter(|text| !text.contains('\0'));
        let text = text.ok_or_else(|| invalid(msg!("file-not-text")))?;
        let text = text.trim_start_matches('\u{feff}');
        if media_type(path) == Some(JSON) {
            serde_json::from_str::<serde::de::IgnoredAny>(text)
                .map_err(|cause| invalid(msg!("file-not-json", cause = cause)))?;
        }
        Ok(Self { domain: domain.into(), path: path.into(), content: text.to_owned().into() })
    }

    pub fn media_type(&self) -> &'static str {
        media_type(&self.path).unwrap_or(TEXT)
    }
}

fn media_type(path: &str) -> Option<&'static str> {
    let name = path.rsplit('/').next().unwrap_or(path);
    match name.rsplit_once('.') {
        Some((_, ending)) => {
            TYPES.iter().find(|it| it.0.eq_ignore_ascii_case(ending)).map(|it| it.1)
        }
        None => Some(if JSON_NAMES.contains(&name) { JSON } else { TEXT }),
    }
}

fn parse_path(input: &str) -> Result<&str> {
    let path = text::line("path", input, MAX_SLUG_CHARS)?.trim_start_matches('/');
    let is_name = |name: &str| {
        name.starts_with(|c: char| c != '.')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let below = path.strip_prefix(WELL_KNOWN);
    let folder = below.and_then(|it| it.split('/').next());
    let message = if !below.map_or(is_name(path), |it| it.split('/').all(is_name)) {
        msg!("file-path-invalid")
    } else if folder.is_some_and(|it| it.eq_ignore_ascii_case(CHALLENGES)) {
        msg!("file-path-challenge")
    } else if path != ROBOTS && is_reserved(&text::fold(path)) {
        msg!("slug-reserved")
    } else if media_type(path).is_none() {
        msg!("file-type-unknown")
    } else {
        return Ok(path);
    };
    Err(Error::invalid("path", message))
}

/// By domain, and then by path.
#[derive(Debug, Default)]
pub struct ServedFiles(BTreeMap<String, BTreeMap<String, ServedFile>>);

impl FromIterator<ServedFile> for ServedFiles {
    fn from_iter<T: IntoIterator<Item = ServedFile>>(files: T) -> Self {
        let mut all = Self::default();
        for file in files {
            all.0.entry(file.domain.clone()).or_default().insert(file.path.clone(), file);
        }
        all
    }
}

impl ServedFiles {
    pub fn get(&self, domain: &str, path: &str) -> Option<&ServedFile> {
        self.0.get(domain)?.get(path)
    }

    pub fn of(&self, domain: &str) -> impl Iterator<Item = &ServedFile> + use<'_> {
        self.0.get(domain).into_iter().flat_map(BTreeMap::values)
    }
}

impl Site {
    /// A link always wins over a file, so no link may get a code that stands for a file's path.
    pub fn refuse_code_of_file(&self, domain: &str, code: &str) -> Result<()> {
        let is_hidden = |file: &ServedFile| {
            file.path.split_at_checked(code.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(code) && (rest.is_empty() || rest.starts_with('/'))
            })
        };
        match self.files.of(domain).any(is_hidden) {
            true => Err(Error::new(Kind::SlugTaken, msg!("slug-is-file")).at("slug")),
            false => Ok(()),
        }
    }
}
