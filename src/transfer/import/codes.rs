//! Finds a row's codes, and the domains that they belong to.

use super::{
    formats::Record,
    sources::{Field, Program},
    values::{MAX_ITEMS, is_nothing, parse_list, read_path, split_short_link},
};
use crate::model::site::Site;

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
