//! Finds the codes that two domains of a file would have to share.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use tokio::runtime::Handle;

use super::{
    codes::{codes_of, domain_of},
    excerpts::excerpt,
    formats::{ImportFile, Wanted},
    sources::Field,
};
use crate::{Error, Result, model::site::Site, msg, store::Scratch};

/// How many codes are compared with the earlier ones at a time.
const CODES_PER_STEP: usize = 20_000;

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
                step.push(SeenCode {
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
struct SeenCode {
    code: i64,
    host: u32,
    line: u32,
    has_custom_link: bool,
    link: String,
}

/// `seen` holds the first line of each code in the high half of its value, and the host in the low.
async fn compare(seen: &mut Scratch, step: Vec<SeenCode>) -> Result<()> {
    let mut firsts = seen.get(step.iter().map(|it| it.code).collect()).await?;
    for SeenCode { code, host, line, has_custom_link, link } in step {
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
