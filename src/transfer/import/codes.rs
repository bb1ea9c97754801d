//! Finds a row's codes, and the codes that two domains of a file would have to share.

use std::{fs::File, hash::BuildHasher};

use encoding_rs::Encoding;
use foldhash::quality::RandomState;
use tokio::runtime::Handle;

use super::{
    formats::{Record, read},
    sources::Field,
    summary::excerpt,
    values::{MAX_ITEMS, is_nothing, parse_list, split_short_link},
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

/// The row's codes, each after its host, and the link's own first. `None` if there are too many.
pub(super) fn codes_of(record: &Record, site: &Site) -> Option<Vec<(String, String)>> {
    let (host, code) = (host_of(record, site), record.get(Field::Code));
    let custom = Some(record.get(Field::CustomLinks)).filter(|text| !is_nothing(text));
    let custom = parse_list(custom.unwrap_or(""), &[',', ' ', '|', '\n'])?;
    let mut codes: Vec<_> = custom.iter().map(|link| split_short_link(link, site)).collect();
    if !code.is_empty() && !code.contains("://") {
        codes.push((host, code.trim_matches('/').into()));
    } else if !short_link(record).is_empty() {
        codes.push((host, split_short_link(short_link(record), site).1));
    }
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
    pub fn see(&mut self, record: &Record, site: &Site) {
        for (host, _) in codes_of(record, site).unwrap_or_default() {
            self.several |= *self.first.get_or_insert_with(|| host.clone()) != host;
        }
    }

    /// Refuses a file in which two domains have one code and would both go to the default domain.
    /// Once some of their links are stored there, it is too late to register them. This blocks.
    pub fn check(
        &self,
        file: &File,
        encoding: Option<&'static Encoding>,
        site: &Site,
    ) -> Result<()> {
        if !self.several {
            return Ok(());
        }
        let (runtime, hasher, mut step) = (Handle::current(), RandomState::default(), Vec::new());
        let mut seen = runtime.block_on(Scratch::new())?;
        read(file, encoding, &mut |record| {
            for (host, code) in codes_of(&record, site).unwrap_or_default() {
                let foreign = match site.domain_named(Some(&host)) {
                    _ if code.is_empty() => continue,
                    Ok("") => String::new(),
                    Ok(_) => continue,
                    Err(_) => host.to_lowercase(),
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
