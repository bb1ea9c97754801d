//! Finds what requested codes stand for, many in one query.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::{fitting, rows::TAKES_PATH};
use crate::{
    Result,
    model::{
        link::reading::{Reading, Tail},
        slug::{PIXEL_SUFFIX, fold_slug},
    },
    store::{
        Store,
        sql::{Sql, sql},
    },
};

const READINGS_PER_QUERY: usize = 1024;

/// A longer target is read only for the code that is chosen.
const SHORT_TARGET_BYTES: usize = 4096;

/// The little that a redirect needs to know about one stored code.
#[derive(Clone, Debug, Default, sqlx::FromRow)]
pub struct Candidate {
    pub code: String,
    pub(super) folded: Option<String>,
    /// The ID of the link itself, also when the code is an alias.
    pub id: i64,
    /// The bytes in its targets and options. `None` for a deleted code.
    pub size: Option<i64>,
    /// The target, if it is short and all that a visit needs.
    pub plain_url: Option<String>,
    /// For a link that forwards paths: the first stored codes below this one, joined by spaces.
    pub(super) below: Option<String>,
}

impl Candidate {
    const CODES_BELOW: usize = 32;

    pub fn plain(id: i64, code: &str, url: String) -> Self {
        let size = Some(url.len() as i64);
        Self { id, code: code.into(), size, plain_url: Some(url), ..Self::default() }
    }

    pub fn is_deleted(&self) -> bool {
        self.size.is_none()
    }

    /// For a link that forwards paths: how the paths start that may belong to a longer code instead.
    /// They are folded.
    pub fn longer_codes(&self) -> Option<Vec<String>> {
        let codes: Vec<_> = self.below.as_ref()?.split_terminator(' ').map(fold_slug).collect();
        Some(if codes.len() < Self::CODES_BELOW { codes } else { vec![fold_slug(&self.code)] })
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub candidate: Candidate,
    pub tail: Tail,
}

impl Store {
    /// For each request, the first of its readings that a stored code fits: exactly, or else as a
    /// typed slug in any letter case.
    pub async fn look_up(
        &self,
        domain: &str,
        requests: &[Vec<Reading>],
    ) -> Result<Vec<Option<Found>>> {
        let mut found = Vec::with_capacity(requests.len());
        for part in parts(requests) {
            found.extend(choose(&candidates(domain, part).all(&self.quick).await?, part));
        }
        Ok(found)
    }

    /// For each code and the ID that it may have: its target, if that is short and all that a visit
    /// needs. In a large table this reads half as many pages as [`Store::look_up`].
    pub async fn plain_targets(
        &self,
        domain: &str,
        codes: &[(&str, i64)],
    ) -> Result<Vec<Option<String>>> {
        if codes.is_empty() {
            return Ok(Vec::new());
        }
        // As one text, since each row would wake this thread anew. Codes and targets are one line each.
        let select = "SELECT string_agg(code || ? || url, ?) FROM url_mappings
                      WHERE domain || '' = ? AND NOT special AND octet_length(url) <= ? AND id IN";
        let select =
            sql!(select, "\n", "\n", domain, SHORT_TARGET_BYTES).list(codes.iter().map(|it| it.1));
        let text: Option<String> = select.scalar(&self.quick).await?;
        let mut lines = text.as_deref().unwrap_or_default().split('\n');
        let targets = HashMap::from_iter(std::iter::from_fn(|| lines.next().zip(lines.next())));
        Ok(codes.iter().map(|(code, _)| targets.get(code).map(|&url| url.into())).collect())
    }
}

/// Cuts requests into as many as one query should serve.
pub(super) fn parts(mut requests: &[Vec<Reading>]) -> impl Iterator<Item = &[Vec<Reading>]> {
    std::iter::from_fn(move || {
        let count =
            fitting(requests.iter().map(|readings| readings.len() as i64), READINGS_PER_QUERY);
        requests.split_off(..count).filter(|part| !part.is_empty())
    })
}

/// The query for every [`Candidate`] that one of the readings could mean.
pub(super) fn candidates(domain: &str, requests: &[Vec<Reading>]) -> Sql {
    const STORED: &str = "SELECT m.domain, m.code, m.folded, coalesce(l.id, m.id) AS id,
            coalesce(l.url, m.url) AS url, coalesce(l.special, m.special) AS special,
            coalesce(l.routing, m.routing) AS routing
        FROM url_mappings m LEFT JOIN url_mappings l ON l.id = m.alias_of WHERE m.domain = ?";
    // `0` is the character after `/`. If the limit were an argument, PostgreSQL would plan each run
    // anew, which takes longer than the run.
    static BELOW: LazyLock<String> = LazyLock::new(|| {
        format!("coalesce((SELECT string_agg(code, ' ') FROM (
            SELECT b.code FROM url_mappings b
            WHERE b.domain = c.domain AND b.code > c.code || '/' AND b.code < c.code || '0' AND (b.folded IS NULL OR c.folded IS NULL)
            UNION ALL SELECT b.folded FROM url_mappings b
            WHERE b.domain = c.domain AND b.folded > c.folded || '/' AND b.folded < c.folded || '0' LIMIT {}) few), '')", Candidate::CODES_BELOW)
    });
    let codes = || requests.iter().flatten().map(|reading| &reading.code);
    sql!("SELECT code, folded, id, CAST(octet_length(url) + coalesce(octet_length(routing), 0) AS BIGINT) AS size,
            CASE WHEN NOT special AND octet_length(url) <= ? THEN url END AS plain_url, CASE WHEN", SHORT_TARGET_BYTES)
        .then(TAKES_PATH).then("THEN").then(BELOW.as_str()).then("END AS below FROM (")
        .then(sql!(STORED, domain)).then("AND m.code").in_codes(codes())
        .then("UNION ALL")
        .then(sql!(STORED, domain)).then("AND m.folded IS NOT NULL AND m.folded").in_codes(codes().map(|code| fold_slug(code)))
        .then(") c")
}

pub(super) fn choose(candidates: &[Candidate], requests: &[Vec<Reading>]) -> Vec<Option<Found>> {
    let by_code: HashMap<_, _> = candidates.iter().map(|it| (it.code.as_str(), it)).collect();
    let by_folded: HashMap<_, _> =
        candidates.iter().filter_map(|it| Some((it.folded.as_ref()?, it))).collect();
    // Anybody may choose `ab3x/1`. That must not take `aB3x/1` from the generated code `aB3x`.
    let diverts = |code: &str, slug: &Candidate| {
        code.match_indices('/').any(|(at, _)| {
            let takes_it = |link: &Candidate| {
                link.below.is_some() || (&code[at..] == PIXEL_SUFFIX && !link.is_deleted())
            };
            by_code.get(&code[..at]).is_some_and(|it| takes_it(it) && it.folded.is_none())
                && !slug.code.starts_with(&code[..=at])
        })
    };
    let fit = |Reading { code, tail }: &Reading| {
        let in_any_case = || by_folded.get(&fold_slug(code)).filter(|slug| !diverts(code, slug));
        let candidate = *by_code.get(code.as_str()).or_else(in_any_case)?;
        let fits = candidate.below.is_some() || !matches!(tail, Tail::Path(_));
        fits.then(|| Found { candidate: candidate.clone(), tail: *tail })
    };
    requests.iter().map(|readings| readings.iter().find_map(fit)).collect()
}
