//! Counts the visits that links with a click limit let through.
//!
//! Whatever is spent is written down as a ticket. A node that does not know whether its commit arrived
//! can then give back exactly what was spent, and any node can recognise a form that is sent again.

use foldhash::{HashMap, HashSet};

use crate::{
    Result,
    model::time::{HOUR, MINUTE, Time},
    store::{
        Change, Counter, Store,
        changes::publish,
        engine::Tx,
        sql::{Sql, row, sql},
    },
};

/// For this long, a form that is sent again gets the same answer and spends nothing.
const REPEAT_WINDOW: i64 = MINUTE;

/// For this long, what a ticket spent can be given back.
const TICKET_LIFE: i64 = HOUR;

/// One batch in this many deletes the tickets that are older than that.
const PRUNE_EVERY: u32 = 100;

/// Clicks of one link that were spent together.
#[derive(Clone, Copy, Debug)]
pub struct Ticket {
    pub link_id: i64,
    /// A form's own number, or a random one.
    pub number: i64,
    pub clicks: i64,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Usage {
    id: i64,
    domain: String,
    code: String,
    max_clicks: Option<i64>,
    used_clicks: i64,
}

impl Usage {
    pub fn is_used_up(&self) -> bool {
        self.max_clicks.is_some_and(|max| self.used_clicks >= max)
    }

    /// Takes a click, if there is one left.
    pub fn spend(&mut self) -> bool {
        let has_one = !self.is_used_up();
        self.used_clicks += i64::from(has_one);
        has_one
    }
}

/// A transaction in which nobody else can spend or edit.
pub struct Spending {
    tx: Tx,
    /// By link. A deleted one is missing.
    pub usage: HashMap<i64, Usage>,
}

impl Store {
    pub async fn begin_spending(&self, links: impl IntoIterator<Item = i64>) -> Result<Spending> {
        // Visits from before the limit was set count too, and may be stored only after it.
        let select = sql!(
            "SELECT id, domain, code, max_clicks, CASE WHEN clicks > used_clicks THEN clicks ELSE used_clicks END AS used_clicks
             FROM url_mappings LEFT JOIN link_counts ON link_id = id WHERE url IS NOT NULL AND id IN"
        ).list(links);
        let mut tx = self.writer.begin().await?;
        Counter::Changes.lock(&mut tx).await?;
        let usage = select.all::<Usage>(&mut tx).await?.into_iter().map(|it| (it.id, it)).collect();
        Ok(Spending { tx, usage })
    }

    /// Gives back what tickets spent beyond the clicks that they name now. Repeating it does nothing.
    pub async fn refund_clicks(&self, served: &[Ticket]) -> Result<()> {
        let Spending { mut tx, mut usage } =
            self.begin_spending(Vec::from_iter(served.iter().map(|it| it.link_id))).await?;
        let served: HashMap<_, _> =
            served.iter().map(|it| ((it.link_id, it.number), it.clicks)).collect();
        // A ticket without clicks is one whose form was sent again and answered, so it stays spent.
        let spent = sql!("DELETE FROM click_tickets WHERE clicks > 0 AND")
            .then(numbered(served.keys().copied()));
        for (link_id, number, clicks) in
            spent.then("RETURNING link_id, number, clicks").all::<(i64, i64, i64)>(&mut tx).await?
        {
            if let Some(usage) = usage.get_mut(&link_id) {
                usage.used_clicks -= clicks - served[&(link_id, number)];
            }
        }
        // Some node may have cached the links as used up.
        let codes = usage.values().map(|it| (it.domain.clone(), it.code.clone())).collect();
        publish(&mut tx, &Change::Links { codes, with_aliases: usage.keys().copied().collect() })
            .await?;
        Spending { tx, usage }.record(&[]).await?.commit().await
    }

    /// Whether a form of this link has just let somebody through.
    pub async fn is_repeated_form(&self, link_id: i64, number: i64) -> Result<bool> {
        Ok(!recent([(link_id, number)]).all::<(i64, i64)>(&self.quick).await?.is_empty())
    }
}

impl Spending {
    /// Those of these forms, each a link and a number, that have just let somebody through.
    pub async fn repeated_forms(&mut self, forms: Vec<(i64, i64)>) -> Result<HashSet<(i64, i64)>> {
        if forms.is_empty() {
            return Ok(HashSet::default());
        }
        Ok(recent(forms).all(&mut self.tx).await?.into_iter().collect())
    }

    /// Writes the usage and the tickets down. Until the commit is sent, a failure spends nothing.
    pub async fn record(mut self, tickets: &[Ticket]) -> Result<Self> {
        if !self.usage.is_empty() {
            let rows = self.usage.values().map(|it| row![it.id, it.used_clicks]);
            Sql::update("url_mappings", &["used_clicks"], rows).run(&mut self.tx).await?;
        }
        let rows: Vec<_> =
            tickets.iter().map(|it| row![it.link_id, it.number, it.clicks, Time::now()]).collect();
        let again = "ON CONFLICT (link_id, number) DO UPDATE SET clicks = excluded.clicks,
                     at = CASE WHEN excluded.clicks > 0 THEN excluded.at ELSE t.at END";
        self.tx.insert("click_tickets AS t (link_id, number, clicks, at)", rows, again).await?;
        if rand::random_ratio(1, PRUNE_EVERY) {
            sql!("DELETE FROM click_tickets WHERE at < ?", Time::now().plus(-TICKET_LIFE))
                .run(&mut self.tx)
                .await?;
        }
        Ok(self)
    }

    pub async fn commit(self) -> Result<()> {
        self.tx.commit().await
    }
}

fn recent(forms: impl IntoIterator<Item = (i64, i64)>) -> Sql {
    let since = Time::now().plus(-REPEAT_WINDOW);
    sql!("SELECT link_id, number FROM click_tickets WHERE +at > ? AND", since).then(numbered(forms))
}

fn numbered(tickets: impl IntoIterator<Item = (i64, i64)>) -> Sql {
    let each = tickets
        .into_iter()
        .map(|(link_id, number)| sql!("(link_id = ? AND number = ?)", link_id, number));
    sql!("(").joined("OR", each).then(")")
}
