//! The first pass over a file: what it is, and what is wrong or unclear about it as a whole.

use std::{collections::BTreeSet, sync::Arc};

use csv::StringRecord;
use tokio::runtime::Handle;

use super::{
    DateOrder, ImportOptions, Program,
    clashes::Hosts,
    codes::{codes_of, domain_of},
    dates::OrderEvidence,
    excerpts::mention,
    formats::{Findings, ImportFile, Record, Wanted},
    questions::Doubts,
    sources::{Columns, Field},
    spellings::Spellings,
    values::MAX_ITEMS,
};
use crate::{
    Error, Result,
    i18n::Message,
    model::site::{Domain, Site, parse_host},
    msg,
};

/// Hosts that a service shares among all its customers, and that nobody can point here.
const SERVICES_HOSTS: [&str; 6] = ["bit.ly", "bitly.com", "j.mp", "dub.sh", "kutt.it", "kutt.to"];

const SAMPLES: usize = 5;
const MAX_SAMPLE_BYTES: usize = 64 << 10;

/// One of the first rows.
pub(super) struct Sample {
    line: u64,
    layout: Columns,
    cells: StringRecord,
    escaped: bool,
}

impl Sample {
    pub fn record(&self) -> Record<'_> {
        let Self { line, layout, cells, escaped } = self;
        Record { line: *line, layout, cells, escaped: *escaped, fault: None }
    }
}

pub(super) struct Survey {
    pub source: Program,
    pub link_rows: u64,
    pub click_rows: u64,
    pub ignored_columns: BTreeSet<String>,
    /// Says what decided at the source who gets through, and is not in the file.
    pub omission: Option<Message>,
    pub samples: Vec<Sample>,
    pub findings: Arc<Findings>,
    /// The site with the domains that the import is to register.
    pub site: Arc<Site>,
    pub date_order: Option<DateOrder>,
    pub has_local_times: bool,
    pub spellings: Spellings,
    /// What the caller must settle before any row is stored.
    pub question: Option<Error>,
    /// If the question is about columns, what they most likely hold, by their labels.
    pub likely_answer: Vec<(String, Field)>,
    /// Whether a domain of the file could be registered, and is not.
    pub has_new_domains: bool,
}

/// Reads the whole file. This blocks.
pub(super) fn survey(file: &ImportFile, options: &ImportOptions, mut site: Site) -> Result<Survey> {
    let runtime = Handle::current();
    let mut spellings = runtime.block_on(Spellings::new())?;
    let (mut dates, mut hosts, mut doubts) = <(OrderEvidence, Hosts, Doubts)>::default();
    let (mut source, mut samples, mut ignored_columns) = (None, Vec::new(), BTreeSet::new());
    let (mut link_rows, mut click_rows, mut has_new_domains) = (0, 0, false);
    let most_domains = site.domains.len() + MAX_ITEMS;

    let findings = file.read(Wanted::Links, &mut |record| {
        let layout = record.layout;
        if source.is_none() {
            source = Some(layout.source);
            layout.ignored().for_each(|name| mention(&mut ignored_columns, name));
        }
        *(if layout.is_log { &mut click_rows } else { &mut link_rows }) += 1;
        if record.fault.is_some() || record.is_totals() {
            return Ok(());
        }
        if samples.len() < SAMPLES && record.cells.as_slice().len() <= MAX_SAMPLE_BYTES {
            let (layout, cells) = (layout.clone(), record.cells.clone());
            samples.push(Sample { line: record.line, layout, cells, escaped: record.escaped });
        }
        for field in [Field::Created, Field::Starts, Field::Expires, Field::ClickTime] {
            dates.see(record.line, record.get(field));
        }
        if layout.is_log {
            return Ok(());
        }
        let codes = codes_of(&record, &site).unwrap_or_default();
        doubts.see(&record, codes.first().map(|(_, code)| &**code), &file.mapping, &site);
        for (host, code) in &codes {
            hosts.see(host);
            if let Some(name) = unregistered(host, &site) {
                has_new_domains = true;
                if options.register_domains {
                    site.domains.insert(name.clone(), Domain { name, ..Domain::default() });
                }
                if site.domains.len() > most_domains {
                    return Err(Error::invalid(
                        "file",
                        msg!("import-many-domains", max = MAX_ITEMS),
                    ));
                }
            }
            if spellings.see(domain_of(host, &site).unwrap_or_default(), code, layout.source) {
                runtime.block_on(spellings.settle())?;
            }
        }
        Ok(())
    })?;

    let has_local_times = dates.has_local_times;
    let date_order = options.date_order.map_or_else(|| dates.verdict(), |order| Ok(Some(order)));
    let about_columns = doubts.question(&file.mapping, options);
    let likely_answer = about_columns.iter().flat_map(|_| doubts.likely_answer()).collect();
    let mut question = about_columns.or(date_order.clone().err());
    // A verification stores nothing, and names the second of two such links by itself.
    if question.is_none() && !options.verify {
        question = hosts.clash(file, &site)?;
    }
    Ok(Survey {
        source: source.unwrap_or(if findings.unread_clicks > 0 {
            Program::Yourls
        } else {
            Program::List
        }),
        link_rows,
        click_rows: click_rows + findings.unread_clicks,
        ignored_columns,
        omission: samples.first().and_then(|sample| sample.layout.omission()),
        samples,
        findings: Arc::new(findings),
        site: Arc::new(site),
        date_order: date_order.unwrap_or_default(),
        has_local_times,
        spellings,
        question,
        likely_answer,
        has_new_domains,
    })
}

/// The name under which a host could be registered, unless it is ours already.
fn unregistered(host: &str, site: &Site) -> Option<String> {
    let name = domain_of(host, site).is_none().then(|| parse_host("domain", host).ok())??;
    (!SERVICES_HOSTS.contains(&&*name)).then_some(name)
}
