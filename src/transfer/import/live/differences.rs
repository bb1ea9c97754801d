//! Names the addresses of a running Shlink that answer some visitors otherwise here, although their
//! links came along whole. No import can mend these, so they fail neither one nor a verification.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{BufRead, BufReader},
};

use serde_json::Value;
use url::Url;

use super::{
    ForeignDomain,
    listing::{Object, Seen, text},
    shlink::Shlink,
};
use crate::{
    Error, Result,
    i18n::Message,
    links::MAX_BATCH,
    model::{site::Site, time::Time},
    msg,
    transfer::import::{
        Remark, Run, Stage,
        codes::domain_of,
        excerpts::{excerpt, joined, mention},
        shared_file::SharedFile,
    },
};

/// The hosts whose visitors do not reach the links of the source's default domain here.
pub(super) fn hosts_apart(domains: &[ForeignDomain], site: &Site) -> Vec<String> {
    let here = |domain: &ForeignDomain| domain_of(&domain.host, site).unwrap_or_default();
    let default = domains.iter().find(|domain| domain.is_default).map(here).unwrap_or_default();
    domains.iter().filter(|domain| here(domain) != default).map(|it| it.host.clone()).collect()
}

impl Run<'_> {
    pub(super) fn name_differences(
        &mut self,
        shlink: &Shlink,
        (listing, seen): (SharedFile, &Seen),
        hosts_apart: &[String],
    ) -> Result<()> {
        let (mut remarks, mut borrowed) = (Vec::new(), BTreeMap::<_, (u64, BTreeSet<_>)>::new());
        let total = seen.count();
        for (line, done) in BufReader::new(listing).lines().zip(1..) {
            let link: Object = serde_json::from_str(&line?).map_err(Error::internal)?;
            let (code, short_url) = (text(&link, "shortCode"), text(&link, "shortUrl"));
            let reasons = early_visitors(shlink, &link).into_iter().chain(second_languages(&link));
            remarks.extend(reasons.map(|reason| Remark::change(0, short_url, reason).about(code)));
            if remarks.len() >= MAX_BATCH || done == total {
                self.tell(Stage::Rows, done, total, std::mem::take(&mut remarks));
            }
            // A domain of Shlink's answers with the default domain's link for each code that it lacks.
            let is_default = text(&link, "domain").is_empty();
            let url = Url::parse(short_url).ok();
            let path = url.map_or_else(|| format!("/{code}"), |url| url.path().into());
            for host in hosts_apart.iter().filter(|host| is_default && !seen.has([host, code])) {
                let (count, names) = borrowed.entry(host).or_default();
                *count += 1;
                mention(names, &format!("{host}{path}"));
            }
        }
        self.report.notes.extend(borrowed.into_iter().map(|(host, (count, names))| {
            msg!(
                "import-domains-apart",
                domain = excerpt(host),
                count = count,
                names = joined(&names)
            )
        }));
        Ok(())
    }
}

fn early_visitors(shlink: &Shlink, link: &Object) -> Option<Message> {
    let start: Time = link.get("meta")?["validSince"].as_str()?.parse().ok()?;
    let url = shlink.not_found_url(link).filter(|_| start > Time::now())?;
    Some(msg!("import-not-started", url = excerpt(&url)))
}

fn second_languages(link: &Object) -> Option<Message> {
    let language = |rule: &Value| Some(excerpt(rule["when"]["language"].as_str()?));
    let languages = BTreeSet::from_iter(link.get("rules")?.as_array()?.iter().filter_map(language));
    (!languages.is_empty()).then(|| msg!("import-second-language", names = joined(&languages)))
}
