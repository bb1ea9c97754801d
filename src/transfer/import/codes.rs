//! Finds a row's codes, and the codes that two domains of a file would have to share.

use std::{fs::File, hash::BuildHasher};

use encoding_rs::Encoding;
use foldhash::{HashMap, quality::RandomState};

use super::{
    formats::{Record, read},
    sources::Field,
    summary::excerpt,
    values::{MAX_ITEMS, is_nothing, parse_list, split_short_link},
};
use crate::{Error, Result, model::site::Site, msg};

/// How many codes are compared at a time; more take further passes over the file.
const CODES_PER_PASS: u64 = 1_500_000;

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
    codes: u64,
}

impl Hosts {
    pub fn see(&mut self, record: &Record, site: &Site) {
        for (host, _) in codes_of(record, site).unwrap_or_default() {
            self.codes += 1;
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
        let passes = if self.several { self.codes.div_ceil(CODES_PER_PASS) } else { 0 };
        let hasher = RandomState::default();
        for pass in 0..passes {
            // The first line and the host of each code.
            let mut seen = HashMap::<u64, (u32, u32)>::default();
            read(file, encoding, &mut |record| {
                let line = record.line as u32;
                for (host, code) in codes_of(&record, site).unwrap_or_default() {
                    let key = hasher.hash_one(&code);
                    let foreign = match site.domain_named(Some(&host)) {
                        _ if code.is_empty() || key % passes != pass => continue,
                        Ok("") => String::new(),
                        Ok(_) => continue,
                        Err(_) => host.to_lowercase(),
                    };
                    let own = (line, hasher.hash_one(&foreign) as u32);
                    let (first, other) = *seen.entry(key).or_insert(own);
                    // A row's own link and custom link may have one code.
                    let is_own_row = first == line && !record.get(Field::CustomLinks).is_empty();
                    if other != own.1 && !is_own_row {
                        let link = excerpt(format!("{host}/{code}").trim_start_matches('/'));
                        let message =
                            msg!("import-domains-share", link = link, line = line, first = first);
                        return Err(Error::invalid("file", message));
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
