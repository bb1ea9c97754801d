//! Finds a row's codes, and the codes that two domains of a file would have to share.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use tokio::runtime::Handle;

use super::{
    formats::{ImportFile, Record, Wanted},
    sources::{Field, Program},
    summary::excerpt,
    values::{MAX_ITEMS, is_nothing, parse_list, read_path, split_short_link},
};
use crate::{Error, Result, model::site::Site, msg, store::Scratch};

/// How many codes are compared with the earlier ones at a time.
const CODES_PER_STEP: usize = 20_000;

/// The host that a row names. It is empty for the default domain.
pub(super) fn host_of<'a>(record: &'a Record, site: &Site) -> &'a str {
    match record.get(Field::Domain) {
        // Shlink's name for it.
        "DEFAULT" => "",
        domain if !is_nothing(domain) => domain,
        _ => split_short_link(short_link(record), site).0,
    }
}

/// The row's whole short link, which some files have in the place of the code.
fn short_link<'a>(record: &'a Record) -> &'a str {
    let code = record.get(Field::Code);
    if code.contains("://") { code } else { record.get(Field::ShortUrl) }
}

/// The domain whose links a visitor to `host` reaches, unless the host is unknown here.
pub(super) fn domain_of<'a>(host: &str, site: &'a Site) -> Option<&'a str> {
    let implied = || Some(&*site.domain_for_host(host).name).filter(|name| !name.is_empty());
    site.domain_named(Some(host)).ok().or_else(implied)
}

/// The host and the code that a row has in its own columns for them.
pub(super) fn own_code<'a>(record: &'a Record, site: &Site) -> Option<(&'a str, String)> {
    let (code, short_link) = (record.get(Field::Code), short_link(record));
    let visited = (!short_link.is_empty()).then(|| split_short_link(short_link, site).1);
    let code = match visited {
        _ if code.is_empty() || code.contains("://") => visited?,
        _ if record.layout.source == Program::Snowlink => code.into(),
        None => read_path(code, site),
        // They differ by a base path, and it is the short link that visitors have.
        Some(visited) => {
            let ends_in =
                |whole: &str, end: &str| format!("/{whole}").ends_with(&format!("/{end}"));
            let is_same = |code: &str| ends_in(&visited, code) || ends_in(code, &visited);
            let decoded = read_path(code, site);
            if is_same(code) || is_same(&decoded) { visited } else { decoded }
        }
    };
    Some((host_of(record, site), code))
}

/// The row's codes, each after its host, and the link's own first. `None` if there are too many.
pub(super) fn codes_of(record: &Record, site: &Site) -> Option<Vec<(String, String)>> {
    let host = host_of(record, site);
    let custom = Some(record.get(Field::CustomLinks)).filter(|text| !is_nothing(text));
    let custom = parse_list(custom.unwrap_or(""), &[',', ' ', '|', '\n'])?;
    let mut codes: Vec<_> = custom.iter().map(|link| split_short_link(link, site)).collect();
    codes.extend(own_code(record, site));
    let aliases = parse_list(record.get(Field::Aliases), &[' '])?;
    codes.extend(aliases.into_iter().map(|alias| (host, alias)));
    // No host name is longer, and each code gets a copy.
    let owned = |(host, code): (&str, _)| (host[..host.floor_char_boundary(260)].into(), code);
    (codes.len() <= MAX_ITEMS).then(|| codes.into_iter().map(owned).collect())
}

/// What a first pass learns of a file's hosts.
#[derive(Default)]
pub(super) struct Hosts {
    first: Option<String>,
    several: bool,
}

impl Hosts {
    pub fn see(&mut self, host: &str) {
        self.several |= self.first.get_or_insert_with(|| host.into()) != host;
    }

    /// The refusal of a file in which two domains have one code and would both go to the default
    /// domain, where only one of them could keep it. This blocks.
    pub fn clash(&self, file: &ImportFile, site: &Site) -> Result<Option<Error>> {
        match self.several.then(|| Self::check(file, site)) {
            Some(Err(error)) if error.is_ours() => Err(error),
            outcome => Ok(outcome.and_then(Result::err)),
        }
    }

    fn check(file: &ImportFile, site: &Site) -> Result<()> {
        let (runtime, hasher, mut step) = (Handle::current(), RandomState::default(), Vec::new());
        let mut seen = runtime.block_on(Scratch::new())?;
        file.read(Wanted::Links, &mut |record| {
            for (host, code) in codes_of(&record, site).unwrap_or_default() {
                let foreign = match domain_of(&host, site) {
                    _ if code.is_empty() => continue,
                    Some("") => String::new(),
                    Some(_) => continue,
                    None => host.to_lowercase(),
                };
                step.push(Sighting {
                    code: hasher.hash_one(&code).cast_signed(),
                    host: hasher.hash_one(&foreign) as u32,
                    line: record.line as u32,
                    has_custom_link: !record.get(Field::CustomLinks).is_empty(),
                    link: excerpt(format!("{host}/{code}").trim_start_matches('/')),
                });
            }
            if step.len() >= CODES_PER_STEP {
                runtime.block_on(compare(&mut seen, std::mem::take(&mut step)))?;
            }
            Ok(())
        })?;
        runtime.block_on(compare(&mut seen, step))
    }
}

/// A code that would go to the default domain. The code and its host are hashes.
struct Sighting {
    code: i64,
    host: u32,
    line: u32,
    has_custom_link: bool,
    link: String,
}

/// `seen` holds the first line of each code in the high half of its value, and the host in the low.
async fn compare(seen: &mut Scratch, step: Vec<Sighting>) -> Result<()> {
    let mut firsts = seen.get(step.iter().map(|it| it.code).collect()).await?;
    for Sighting { code, host, line, has_custom_link, link } in step {
        let first = *firsts.entry(code).or_insert(i64::from(line) << 32 | i64::from(host));
        let (first_line, first_host) = ((first >> 32) as u32, first as u32);
        // A row's own link and custom link may have one code.
        if first_host != host && !(first_line == line && has_custom_link) {
            let message =
                msg!("import-domains-share", link = link, line = line, first = first_line);
            return Err(Error::invalid("file", message));
        }
    }
    seen.add(firsts).await
}
