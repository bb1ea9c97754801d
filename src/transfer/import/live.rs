//! Imports from a running server. Its links are listed afresh in each run, and a run takes only what
//! is not here yet, so one that was cut off is resumed by repeating it.

mod api;
mod departed;
mod differences;
mod kutt;
mod listing;
mod shlink;
mod visits;

use url::{Position, Url};

pub(super) use self::departed::ListedCodes;
use self::{kutt::Kutt, listing::Listing, shlink::Shlink};
use super::{
    ImportOptions, ImportSummary, OnProgress, Program, Progress, Run, Stage, codes::domain_of,
    excerpts::excerpt, shared_file::SharedFile,
};
use crate::{
    Result,
    model::{
        account::Caller,
        named::named_enum,
        site::{Domain, Site, parse_host},
    },
    msg,
    transfer::Transfer,
};

named_enum! {
    LiveSource {
        Shlink = "shlink",
        Kutt = "kutt",
    }
}

struct ForeignDomain {
    host: String,
    is_default: bool,
    root_url: Option<String>,
    not_found_url: Option<String>,
}

impl Transfer {
    /// Only for the command: it calls whatever address it is given.
    pub async fn import_live(
        &self,
        caller: &Caller,
        (source, address, key): (LiveSource, &str, &str),
        options: &ImportOptions,
        on_progress: OnProgress<'_>,
    ) -> Result<ImportSummary> {
        let mut run = Run { is_live: true, ..Run::new(self, caller, options, on_progress)? };
        let mut listing = Listing::new()?;
        let on_page = |listing: &Listing| {
            let (done, total) = (listing.count(), listing.total);
            on_progress(Progress { stage: Stage::FetchingLinks, done, total, remarks: &[] });
        };
        let (domains, listed, shlink) = match source {
            LiveSource::Shlink => {
                let mut shlink = Shlink::connect(address, key).await?;
                let (domains, merged) = shlink.domains().await?;
                let note = |host: String| msg!("import-one-not-found", domain = excerpt(&host));
                run.report.notes.extend(merged.into_iter().map(note));
                (domains, shlink.links(&mut listing, on_page).await, Some(shlink))
            }
            LiveSource::Kutt => {
                let kutt = Kutt::connect(address, key).await?;
                run.report.notes.extend((!kutt.is_admin).then(|| msg!("import-kutt-own-links")));
                let mut domains = kutt.domains().await?;
                let own = host_of(&kutt.api.base);
                domains.iter_mut().for_each(|domain| domain.is_default = domain.host == own);
                (domains, kutt.links(&mut listing, on_page).await, None)
            }
        };
        // What was listed before the server failed is imported all the same.
        let (count, missing) = (listing.count(), listing.total.saturating_sub(listing.count()));
        let failure = match listed {
            Err(error) if count == 0 => return Err(error),
            listed => listed.err(),
        };
        run.report.missing = missing;
        if failure.is_none() && missing == 0 {
            run.listed_codes = Some(ListedCodes::new().await?);
        }
        run.report
            .notes
            .extend((missing > 0).then(|| msg!("import-live-missing", count = missing)));

        let (site, (file, seen)) = (run.with_domains(&domains), listing.finish()?);
        let hosts_apart = differences::hosts_apart(&domains, &site);
        let listing = SharedFile::new(file.try_clone()?);
        if count > 0 {
            let (file, survey) = run.survey(file, site).await?;
            run.site_to_be = Some(survey.site.clone());
            run.take_file(file, survey).await?;
        } else if !options.verify {
            run.adopt_domains(&site).await?;
        }
        if let Some(shlink) = &shlink {
            run.name_differences(shlink, (listing.at(0), &seen), &hosts_apart)?;
        }
        drop(seen);
        if let Some(listed_codes) = run.listed_codes.take() {
            run.report.notes.extend(listed_codes.departed(&self.store, caller).await?);
        }
        // That one is the server's default domain, which is meant to become ours.
        if run.report.unregistered_domains.len() == 1 {
            run.report.unregistered_domains.clear();
        }
        run.report.source = if shlink.is_some() { Program::Shlink } else { Program::Kutt };
        let failure = match shlink.filter(|_| failure.is_none() && !options.verify) {
            Some(shlink) => run.take_visits(&shlink, listing).await.err(),
            None => failure,
        };
        run.report.has_gap |= failure.is_some();
        run.report.notes.extend(failure.map(|error| msg!("import-live-stopped", cause = error)));
        Ok(run.finish())
    }
}

impl Run<'_> {
    /// Our site with the source's domains. Its default domain becomes ours, unless its host is
    /// registered here. A redirect that is set here stays, and a different one is named.
    fn with_domains(&mut self, domains: &[ForeignDomain]) -> Site {
        let mut site = Site::clone(&self.transfer.cache.site());
        for ForeignDomain { host, is_default, root_url, not_found_url } in domains {
            let name = match domain_of(host, &site) {
                Some(name) => name.to_owned(),
                None if *is_default && !self.options.register_domains => String::new(),
                None => match parse_host("domain", host) {
                    Ok(name) if !self.options.verify => name,
                    _ => continue,
                },
            };
            let mut domain =
                site.domains.remove(&name).unwrap_or(Domain { name, ..Domain::default() });
            for (own, theirs) in
                [(&mut domain.root_url, root_url), (&mut domain.not_found_url, not_found_url)]
            {
                let Some(url) = theirs.clone().map(|url| site.target("url", &url).unwrap_or(url))
                else {
                    continue;
                };
                let is_lacking = own.is_none() && self.options.verify;
                if *own.get_or_insert_with(|| url.clone()) != url || is_lacking {
                    let (domain, url) = (excerpt(host), excerpt(&url));
                    self.report.notes.push(msg!(
                        "import-redirect-differs",
                        domain = domain,
                        url = url
                    ));
                }
            }
            site.domains.insert(domain.name.clone(), domain);
        }
        site
    }
}

fn host_of(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}
