//! The ranked lists. Those on one topic share a panel, and each is a tab of it.

use super::{
    board::{Audience, Board},
    words::Label,
};
use crate::{
    model::{
        click::dimension::{Dimension, OTHERS, Origin},
        conversion::Gains,
    },
    statistics::{NamedGains, Ranked, TopLink},
};

/// How many rows of a list are in sight. The rest are folded away, except in a report, which is
/// short and may be printed.
const IN_SIGHT: usize = 8;

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Links,
    Sources,
    Places,
    Devices,
    Campaigns,
    Conversions,
}

impl Topic {
    fn of(dimension: &Dimension) -> Self {
        match dimension.origin {
            Origin::Destination(_) => Self::Links,
            Origin::Referrer(_) | Origin::GroupsOf(..) | Origin::Channel(_) => Self::Sources,
            Origin::Campaign(_) => Self::Campaigns,
            Origin::Country(_) | Origin::Place(_) | Origin::Spoken(_) => Self::Places,
            Origin::Client(_) => Self::Devices,
        }
    }
}

pub struct List<'a> {
    topic: Topic,
    /// The message that is its title; for a breakdown, also its filter.
    pub name: &'static str,
    /// The message for what its rows are ranked by.
    pub unit: &'static str,
    /// What its rows' shares are of.
    pub whole: i64,
    pub rows: Vec<Row<'a>>,
    /// Whether it is the tab in front.
    pub is_open: bool,
}

pub struct Row<'a> {
    pub label: Label,
    /// Stands beside the label, less plainly.
    pub detail: String,
    pub href: Option<String>,
    pub count: i64,
    pub gains: &'a Gains,
}

impl<'a> List<'a> {
    /// The rows that are in sight, and those that are folded away.
    pub fn halves(&self, is_public: bool) -> [&[Row<'a>]; 2] {
        let count = if is_public { self.rows.len() } else { self.rows.len().min(IN_SIGHT) };
        self.rows.split_at(count).into()
    }

    /// The length of a row's bar, in percent of the longest.
    pub fn width(&self, row: &Row<'_>) -> i64 {
        // Only the last row, which sums up the rest, can have more than the first.
        let ends = self.rows.first().into_iter().chain(self.rows.last());
        row.count * 100 / ends.map(|it| it.count).fold(1, i64::max)
    }

    /// Whether its names are URLs, whose ends matter most.
    pub fn names_urls(&self) -> bool {
        self.topic == Topic::Links
    }

    pub fn shows_conversions(&self) -> bool {
        self.topic != Topic::Conversions && self.rows.iter().any(|row| row.gains.conversions > 0)
    }

    pub fn shows_revenue(&self) -> bool {
        self.rows.iter().any(|row| !row.gains.revenue.is_empty())
    }
}

impl<'a> Board<'a> {
    pub fn panels(&self) -> Vec<Vec<List<'a>>> {
        let (stats, clicks) = (self.stats, self.stats.totals.clicks);
        let list = |topic, name, rows| List {
            topic,
            name,
            unit: "clicks",
            whole: clicks,
            rows,
            is_open: false,
        };
        let mut lists = Vec::new();
        if matches!(self.audience, Audience::Team(None) | Audience::Public { is_one_link: false }) {
            let rows = stats.links.iter().map(|it| self.link_row(it)).collect();
            let has_undetailed = stats.links.iter().any(|it| it.undetailed_clicks > 0);
            let whole = clicks + if has_undetailed { stats.undetailed_clicks } else { 0 };
            lists.push(List { whole, ..list(Topic::Links, "top-links", rows) });
        }
        let names = stats.conversion_names.iter().map(|it| self.conversion_row(it)).collect();
        let whole = stats.totals.gains.conversions;
        lists.push(List {
            unit: "conversions",
            whole,
            ..list(Topic::Conversions, "conversions", names)
        });
        for (dimension, entries) in stats.breakdowns.worth_showing() {
            let rows = entries.iter().map(|entry| self.breakdown_row(dimension, entry)).collect();
            lists.push(list(Topic::of(dimension), dimension.name, rows));
        }
        lists.retain(|list| !list.rows.is_empty());
        lists.sort_by_key(|list| list.topic);

        let mut panels = Vec::<Vec<List<'a>>>::new();
        for list in lists {
            match panels.last_mut() {
                Some(panel) if panel[0].topic == list.topic => panel.push(list),
                _ => panels.push(vec![list]),
            }
        }
        // Whoever has just clicked a row finds its list in front again.
        for panel in &mut panels {
            let filtered = panel.iter().rposition(|list| self.controls.form.has(list.name));
            panel[filtered.unwrap_or(0)].is_open = true;
        }
        panels
    }

    fn breakdown_row(&self, dimension: &Dimension, entry: &'a Ranked) -> Row<'a> {
        let is_filter = !self.is_public() && entry.name != OTHERS;
        Row {
            label: self.page.value_label(dimension.name, &entry.name),
            detail: String::new(),
            href: is_filter.then(|| self.controls.with(dimension.name, &entry.name)),
            count: entry.clicks,
            gains: &entry.gains,
        }
    }

    fn link_row(&self, link: &'a TopLink) -> Row<'a> {
        let (page, domain) = (self.page, link.domain.as_deref().unwrap_or_default());
        let query = self.controls.form.query_with(&[("tag", ""), ("domain", "")]);
        Row {
            label: (page.link_prefix(domain) + &link.code).into(),
            detail: Vec::from_iter(link.owner.iter().chain(&link.title).map(String::as_str))
                .join(" · "),
            href: (!self.is_public())
                .then(|| page.url(format_args!("/-/links/{}/stats?{query}", link.id))),
            count: link.all_clicks(),
            gains: &link.gains,
        }
    }

    fn conversion_row(&self, NamedGains { name, gains }: &'a NamedGains) -> Row<'a> {
        let label = if name == OTHERS { self.page.t("value-others") } else { name.clone() };
        Row {
            label: label.into(),
            detail: String::new(),
            href: None,
            count: gains.conversions,
            gains,
        }
    }
}
