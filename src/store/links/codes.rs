//! The codes that have no target of their own: aliases, and deleted codes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::{
    loops::{self, Newcomer},
    rows::{folded, links_by_id},
};
use crate::{
    Error, Kind, Result,
    model::{
        account::{Reach, UserId},
        link::{Link, MAX_LINK_BYTES, fields::too_heavy},
        site::Site,
        slug::fold_slug,
        time::Time,
    },
    msg,
    store::{
        Change, Counter, Store,
        changes::publish,
        engine::Tx,
        sql::{Sql, row, sql},
    },
};

/// A code without a target of its own: an alias, or a deleted code.
#[derive(Clone, Debug)]
pub struct BareCode {
    /// To be drawn before it is inserted.
    pub id: i64,
    pub code: String,
    domain: String,
    typed: bool,
    /// A code of the link that this is an alias of.
    alias_of: Option<String>,
    owner: Option<UserId>,
    banned: bool,
    created_at: Time,
}

impl BareCode {
    /// A code for `link`; a deleted one if the link has no target.
    pub fn of(link: &Link, code: &str, typed: bool) -> Self {
        Self {
            id: 0,
            code: code.into(),
            domain: link.domain.clone(),
            typed,
            alias_of: (!link.url.is_empty()).then(|| link.code.clone()),
            owner: link.owner,
            banned: link.banned && link.url.is_empty(),
            created_at: link.created_at,
        }
    }

    fn folded(&self) -> Option<String> {
        self.typed.then(|| fold_slug(&self.code))
    }
}

impl Store {
    /// Inserts the codes that can be, and says of each why it could not.
    pub async fn insert_bare_codes(
        &self,
        site: &Site,
        codes: &[&BareCode],
    ) -> Result<Vec<Option<Error>>> {
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        let places = Vec::from_iter(codes.iter().map(|it| (&*it.domain, &*it.code)));
        announce_longer_codes(&mut tx, &places).await?;
        let link_ids = links_of(&mut tx, codes).await?;
        let links =
            links_by_id(&mut tx, &Vec::from_iter(link_ids.iter().flatten().copied())).await?;
        let by_id: HashMap<_, _> = links.iter().map(|link| (link.id, link)).collect();
        let links_of_codes: Vec<_> =
            link_ids.iter().map(|id| by_id.get(&(*id)?).copied()).collect();

        let newcomers = codes.iter().zip(&links_of_codes).map(|(code, link)| Newcomer {
            domain: &code.domain,
            code: &code.code,
            folded: code.folded(),
            forwards_path: link.is_some_and(|link| link.options.takes_path()),
        });
        let looping =
            loops::refusals(&mut tx, site, &Vec::from_iter(&links), &Vec::from_iter(newcomers))
                .await?;
        let looping: HashMap<_, _> =
            links.iter().zip(looping).filter_map(|(link, it)| Some((link.id, it?))).collect();
        let mut weights: HashMap<_, _> =
            links.iter().map(|link| (link.id, link.weight())).collect();

        let taken = || Error::new(Kind::SlugTaken, msg!("import-code-taken"));
        let mut refusal = |code: &BareCode, link: Option<&Link>| {
            let Some(link) = link else { return code.alias_of.is_some().then(taken) };
            if let Err(error) = site.refuse_code_of_file(&code.domain, &code.code) {
                return Some(error);
            }
            let weight = weights.entry(link.id).or_default();
            *weight += size_of::<String>() + code.code.len();
            looping.get(&link.id).cloned().or_else(|| (*weight > MAX_LINK_BYTES).then(too_heavy))
        };
        let codes = || codes.iter().copied().zip(links_of_codes.iter().copied());
        let refusals: Vec<_> = codes().map(|(code, link)| refusal(code, link)).collect();
        let allowed: Vec<_> = codes()
            .zip(&refusals)
            .filter_map(|(code, refusal)| refusal.is_none().then_some(code))
            .collect();
        let inserted = insert_codes(&mut tx, &allowed).await?;
        tx.commit().await?;
        let outcome = |((code, _), refusal): ((&BareCode, _), Option<_>)| {
            refusal.or_else(|| (!inserted.contains(&code.id)).then(taken))
        };
        Ok(codes().zip(refusals).map(outcome).collect())
    }

    /// The deleted codes with these IDs, as links without a target.
    pub async fn deleted_codes(&self, ids: &[i64]) -> Result<Vec<Link>> {
        self.deleted_where(sql!("id IN").list(ids.iter().copied())).await
    }

    /// The next deleted codes, by ID, as links without a target.
    pub async fn deleted_codes_after(&self, id: i64, limit: usize) -> Result<Vec<Link>> {
        self.deleted_where(sql!("id > ? ORDER BY id LIMIT ?", id, limit)).await
    }

    async fn deleted_where(&self, condition: Sql) -> Result<Vec<Link>> {
        let select = "SELECT id, domain, code, folded IS NOT NULL, owner_id, created_at, banned,
                          (SELECT name FROM users WHERE id = m.owner_id)
                      FROM url_mappings m WHERE url IS NULL AND alias_of IS NULL AND";
        let link = |(id, domain, code, typed, owner, created_at, banned, owner_name)| Link {
            owner_name,
            id,
            domain,
            code,
            typed,
            owner,
            created_at,
            banned,
            ..Link::default()
        };
        Ok(sql!(select).then(condition).all(&self.reader).await?.into_iter().map(link).collect())
    }
}

/// The ID of the link that each code is to be an alias of, if it is one and that link exists.
async fn links_of(tx: &mut Tx, codes: &[&BareCode]) -> Result<Vec<Option<i64>>> {
    let mut by_domain = HashMap::<&str, Vec<&String>>::default();
    for code in codes {
        by_domain.entry(&code.domain).or_default().extend(&code.alias_of);
    }
    let mut ids = HashMap::default();
    for (domain, codes) in by_domain {
        let select = sql!(
            "SELECT code, coalesce(alias_of, id) FROM url_mappings WHERE domain = ? AND code",
            domain
        );
        let rows = select.in_codes(codes).all::<(String, i64)>(&mut *tx).await?;
        ids.extend(rows.into_iter().map(|(code, id)| ((domain, code), id)));
    }
    Ok(codes
        .iter()
        .map(|code| ids.get(&(&*code.domain, code.alias_of.clone()?)).copied())
        .collect())
}

/// Inserts the codes that are free, each with the link that it is an alias of. Returns their IDs.
pub(super) async fn insert_codes(
    tx: &mut Tx,
    codes: &[(&BareCode, Option<&Link>)],
) -> Result<HashSet<i64>> {
    let rows = codes.iter().map(|&(it, link)| {
        let (alias_of, owner) =
            (link.map(|link| link.id), link.map_or(it.owner, |link| link.owner));
        row![it.id, &it.domain, &it.code, it.folded(), alias_of, owner, it.created_at, it.banned]
    });
    let into = "url_mappings (id, domain, code, folded, alias_of, owner_id, created_at, banned)";
    let inserted: Vec<(i64,)> = tx
        .insert_returning(into, Vec::from_iter(rows), "ON CONFLICT DO NOTHING RETURNING id")
        .await?;
    Ok(inserted.into_iter().map(|(id,)| id).collect())
}

/// A cached link that takes paths knows the codes below its own, so it must hear of new ones, each of
/// which is given after its domain.
pub(super) async fn announce_longer_codes(tx: &mut Tx, new: &[(&str, &str)]) -> Result<()> {
    let mut above = BTreeMap::<&str, BTreeSet<String>>::new();
    for &(domain, code) in new {
        for (at, _) in code.match_indices('/') {
            above.entry(domain).or_default().insert(code[..at].into());
        }
    }
    let mut codes = Vec::new();
    for (domain, mut above) in above {
        // A slug is cached as it was typed, which may be in other letters.
        for spellings in Vec::from_iter(above.iter().map(|code| fold_slug(code))).chunks(1024) {
            let slugs = "SELECT code FROM url_mappings
                         WHERE domain = ? AND folded IS NOT NULL AND folded";
            above.extend(sql!(slugs, domain).in_codes(spellings).column::<String>(&mut *tx).await?);
        }
        codes.extend(above.into_iter().map(|code| (domain.to_owned(), code)));
    }
    if !codes.is_empty() {
        publish(tx, &Change::Links { codes, with_aliases: Vec::new() }).await?;
    }
    Ok(())
}

/// Clears the way for a link's new code, and notes the old one among its aliases. Returns that alias,
/// to be inserted once the link's row has given the code up.
pub(super) async fn rename(
    tx: &mut Tx,
    before: &Link,
    link: &mut Link,
    may_retake: Option<Reach>,
) -> Result<BareCode> {
    let (id, new_folded) = (link.id, folded(link));
    sql!("DELETE FROM url_mappings WHERE alias_of = ? AND code = ?", id, &link.code)
        .run(&mut *tx)
        .await?;
    // An alias that differs only in case stays, but leaves the other spellings to the new code.
    sql!(
        "UPDATE url_mappings SET folded = NULL WHERE alias_of = ? AND folded = ?",
        id,
        new_folded.as_ref()
    )
    .run(&mut *tx)
    .await?;
    if let Some(reach) = may_retake {
        free_deleted_code(tx, link, reach).await?;
    }
    link.aliases.retain(|alias| *alias != link.code);
    link.aliases.push(before.code.clone());
    link.aliases.sort_unstable();
    Ok(BareCode::of(link, &before.code, before.typed && folded(before) != new_folded))
}

/// Removes the deleted codes in the way of `link`, if all that is in its way is deleted and within
/// `reach`. `link` inherits the reports of the links that they belonged to. Returns whether it removed any.
pub(super) async fn free_deleted_code(tx: &mut Tx, link: &Link, reach: Reach) -> Result<bool> {
    const HOLDER: &str =
        "SELECT id, url IS NULL AND alias_of IS NULL, owner_id, banned FROM url_mappings";
    let holders: Vec<(i64, bool, Option<i64>, bool)> = sql!(HOLDER)
        .then(sql!("WHERE domain = ? AND code = ? UNION", &link.domain, &link.code))
        .then(HOLDER)
        .then(sql!(
            "WHERE domain = ? AND folded = ? AND id <> ?",
            &link.domain,
            folded(link),
            link.id
        ))
        .all(&mut *tx)
        .await?;
    let within_reach = |owner: Option<i64>, banned: bool| {
        reach == Reach::All || (owner.map(Reach::User) == Some(reach) && !banned)
    };
    if holders.is_empty()
        || !holders
            .iter()
            .all(|&(_, deleted, owner, banned)| deleted && within_reach(owner, banned))
    {
        return Ok(false);
    }
    let ids = holders.iter().map(|holder| holder.0);
    let inherit = "INSERT INTO reports (link_id, id, at, reason, targets)
        SELECT ?, id, at, reason, targets FROM reports
        WHERE link_id IN (SELECT coalesce(was_alias_of, id) FROM url_mappings WHERE id IN";
    let statements = [
        sql!(inherit, link.id).list(ids.clone()).then(") ON CONFLICT DO NOTHING"),
        sql!("DELETE FROM reports WHERE link_id IN").list(ids.clone()),
        sql!("UPDATE url_mappings SET was_alias_of = ? WHERE was_alias_of IN", link.id)
            .list(ids.clone()),
    ];
    for statement in statements {
        statement.run(&mut *tx).await?;
    }
    let removed = sql!("DELETE FROM url_mappings WHERE id IN").list(ids).run(tx).await?;
    Ok(removed == holders.len() as u64)
}
