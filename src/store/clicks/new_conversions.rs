//! Stores conversions, each once.

use foldhash::HashMap;

use super::conversions::conversions_where;
use crate::{
    Result,
    model::{account::UserId, conversion::Conversion, time::Time},
    store::{
        Counter, Event, Store,
        engine::Tx,
        sql::{row, sql},
    },
};

/// What became of a reported conversion.
#[derive(Clone, Copy, Debug)]
pub enum Converted {
    /// With its ID.
    New(i64),
    /// With the ID of the one that had its `external_id` first, among the same owner's links that the
    /// [`Reporter`] reaches. The others are none of their business.
    Repeated(i64),
    /// Its click was erased, or its link deleted.
    Void,
    /// Its link is not among the [`Reporter`]'s.
    OutOfReach,
}

/// Which links somebody may report conversions for.
#[derive(Clone, Debug)]
pub struct Reporter {
    /// Only this user's, and those that are shared with the team.
    pub user: Option<UserId>,
    pub domain: Option<String>,
}

impl Reporter {
    fn reaches(&self, link: &Clicked) -> bool {
        (self.user.is_none() || self.user == link.owner_id || link.shared)
            && self.domain.as_ref().is_none_or(|domain| *domain == link.domain)
    }
}

#[derive(sqlx::FromRow)]
struct Clicked {
    id: i64,
    owner_id: Option<UserId>,
    domain: String,
    shared: bool,
    void_until: Option<Time>,
}

impl Store {
    /// Stores those that are new in one transaction, and says what became of each.
    pub async fn add_conversions(
        &self,
        reports: Vec<(Conversion, Reporter)>,
    ) -> Result<Vec<Converted>> {
        let mut tx = self.writer.begin().await?;
        // An erasure takes this lock too, so it sees these conversions or they see it.
        Counter::Clicks.lock(&mut tx).await?;
        let named = Vec::from_iter(reports.iter().filter_map(|it| it.0.external_id.clone()));
        let earlier = conversions_where(&mut tx, sql!("external_id IN").list(named)).await?;
        let all = reports.iter().map(|it| &it.0).chain(earlier.iter().map(|it| &it.0));
        let links = clicked_links(&mut tx, all.map(|it| it.click.link_id).collect()).await?;
        let link_of = |Conversion { click, .. }: &Conversion| {
            links.get(&click.link_id).filter(|link| link.void_until < Some(click.at))
        };
        let key = |it: &Conversion| Some((link_of(it)?.owner_id, it.external_id.clone()?));
        let mut known = HashMap::<_, Vec<_>>::default();
        for (it, _) in &earlier {
            if let Some((key, link)) = key(it).zip(link_of(it)) {
                known.entry(key).or_default().push((it.id, link));
            }
        }

        let (first_id, mut new) = (Counter::Conversions.read(&mut tx).await? + 1, Vec::new());
        let decide = |(conversion, reporter): (Conversion, Reporter)| {
            let Some(link) = link_of(&conversion) else { return Converted::Void };
            if !reporter.reaches(link) {
                return Converted::OutOfReach;
            }
            let id = first_id + new.len() as i64;
            if let Some(alike) = key(&conversion).map(|key| known.entry(key).or_default()) {
                let reached = alike.iter().filter(|(_, link)| reporter.reaches(link));
                if let Some(first) = reached.map(|(id, _)| *id).min() {
                    return Converted::Repeated(first);
                }
                alike.push((id, link));
            }
            new.push(Conversion { id, ..conversion });
            Converted::New(id)
        };
        let outcomes = reports.into_iter().map(decide).collect();
        if !new.is_empty() {
            let ids = Counter::Conversions.ids(&mut tx, new.len()).await?;
            insert(&mut tx, new).await?;
            self.announce(&mut tx, Event::Conversion, &ids).await?;
            tx.commit().await?;
        }
        Ok(outcomes)
    }
}

/// Without those that are deleted.
async fn clicked_links(tx: &mut Tx, ids: Vec<i64>) -> Result<HashMap<i64, Clicked>> {
    let select = "SELECT id, owner_id, domain, shared, until AS void_until FROM url_mappings
                  LEFT JOIN void_tokens ON link_id = id WHERE url IS NOT NULL AND id IN";
    let links: Vec<Clicked> = sql!(select).list(ids).all(tx).await?;
    Ok(links.into_iter().map(|link| (link.id, link)).collect())
}

async fn insert(tx: &mut Tx, conversions: Vec<Conversion>) -> Result<()> {
    // Statistics ask only about links that have totals, and the click may never be stored.
    let totals = Vec::from_iter(conversions.iter().map(|it| row![it.click.link_id, 0_i64, 0_i64]));
    tx.insert("link_counts (link_id, clicks, bots)", totals, "ON CONFLICT DO NOTHING").await?;

    let into = "conversions
        (id, link_id, click_at, click_mark, at, name, amount, currency, external_id, credit_at)";
    let rows = conversions.into_iter().map(|conversion| {
        let Conversion { id, click, at, name, amount, currency, external_id } = conversion;
        let (mark, currency) = (click.mark.get(), currency.map(|it| it.to_string()));
        row![id, click.link_id, click.at, mark, at, name, amount, currency, external_id, at]
    });
    tx.insert(into, rows, "").await
}
