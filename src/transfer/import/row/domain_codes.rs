//! Checks a row's codes, and sorts them by the domain that they go to.

use super::Row;
use crate::{
    Error,
    model::{site::parse_host, slug::parse_exact_code},
    msg,
    transfer::import::{
        Program, Remark,
        codes::{codes_of, domain_of, host_of},
        entry::Code,
        excerpts::excerpt,
        sources::Field,
        spellings::wants_any_case,
        values::parse_list,
    },
};

/// A row's codes in one of our domains.
pub struct DomainCodes {
    pub domain: String,
    /// As a domain of that name would be stored; empty if the row names none.
    pub host: String,
    pub is_foreign: bool,
    pub codes: Vec<Code>,
}

impl Row<'_> {
    /// The row's codes, by the domain that they go to. The very first is the link's own.
    pub fn domain_codes(&self) -> Result<Vec<DomainCodes>, Remark> {
        let (record, site) = (self.record, &*self.drafter.site);
        let too_many = || self.too_many(Field::Aliases);
        let codes = codes_of(record, site).ok_or_else(too_many)?;

        let group = |host: &str| {
            let domain = domain_of(host, site);
            let host = match domain {
                _ if host.is_empty() => String::new(),
                Some(name) if !name.is_empty() => name.into(),
                _ => parse_host("domain", host).unwrap_or_else(|_| excerpt(&host.to_lowercase())),
            };
            let (is_foreign, domain) = (domain.is_none(), domain.unwrap_or_default().into());
            DomainCodes { domain, host, is_foreign, codes: Vec::new() }
        };
        let typed_codes = parse_list(record.get(Field::TypedCodes), &[' ']).ok_or_else(too_many)?;
        let mut groups =
            vec![group(codes.first().map_or_else(|| host_of(record, site), |(host, _)| host))];
        for (position, (host, code)) in codes.into_iter().enumerate() {
            if code.is_empty() {
                return Err(Remark::refusal(record.line, &host, msg!("import-bare-domain")));
            }
            let refuse = |error: Error| Remark::of_error(record.line, &code, error);
            let text = parse_exact_code(&code).map_err(refuse)?;
            let typed = match self.says_case() {
                true => typed_codes.contains(&text),
                false => wants_any_case(&text, record.layout.source),
            };
            let mut at = 0;
            if position > 0 {
                let wanted = group(&host);
                at = groups.iter().take_while(|it| it.domain != wanted.domain).count();
                groups.extend((at == groups.len()).then_some(wanted));
            }
            groups[at].codes.push(Code { text, typed });
        }
        Ok(groups)
    }

    /// Whether the file itself says which codes match in any case, as our exports do.
    pub fn says_case(&self) -> bool {
        let layout = self.record.layout;
        let has = |field| layout.column(field).is_some();
        layout.source == Program::Snowlink && (has(Field::TypedCodes) || has(Field::UsedClicks))
    }
}
