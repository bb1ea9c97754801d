//! Adds conversions to the figures of the clicks that they are credited to.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{
    period::Period,
    stats::{NamedGains, Ranked, Stats},
};
use crate::{
    clicks::{Breakdown, ClickValues},
    model::{
        click::dimension::{DESTINATION, OTHERS},
        conversion::{Conversion, Gains},
        time::Time,
    },
};

pub(super) struct GainsTally<'a> {
    stats: &'a mut Stats,
    period: &'a Period,
    /// The times whose clicks count for the arms of a split.
    tracked: Range<Time>,
    /// For each breakdown, where each name stands in it.
    positions: Vec<HashMap<String, usize>>,
    by_name: HashMap<String, Gains>,
    /// The time of the latest click, and the marks of those at that time that have converted.
    converted: (Time, HashSet<u32>),
}

impl<'a> GainsTally<'a> {
    pub fn new(stats: &'a mut Stats, period: &'a Period, tracked: Range<Time>) -> Self {
        let positions = |rows: &[Ranked]| rows.iter().map(|it| it.name.clone()).zip(0..).collect();
        let positions = stats.breakdowns.0.iter().map(|it| positions(&it.1)).collect();
        Self {
            stats,
            period,
            tracked,
            positions,
            by_name: HashMap::default(),
            converted: Default::default(),
        }
    }

    /// Conversions must come in the order of their clicks' times.
    pub fn add(&mut self, conversion: &Conversion, values: Option<&ClickValues>) {
        let (money, click) = (conversion.money(), conversion.click);
        let credit = |gains: &mut Gains| gains.add(1, money.as_slice());
        credit(&mut self.stats.totals.gains);
        credit(&mut self.stats.series[self.period.point_at(click.at)].totals.gains);
        let links = self.stats.links.iter_mut().filter(|link| link.id == click.link_id);
        links.for_each(|link| credit(&mut link.gains));
        let is_named =
            self.by_name.len() < Breakdown::NAMED || self.by_name.contains_key(&conversion.name);
        let name = if is_named { &conversion.name } else { OTHERS };
        credit(self.by_name.entry(name.to_owned()).or_default());

        let breakdowns = self.stats.breakdowns.0.iter_mut().zip(&mut self.positions);
        for ((dimension, rows), positions) in breakdowns {
            let name = match (values.map(|values| values.get(dimension)), dimension.absent) {
                (None | Some(""), _) if dimension.number == DESTINATION.number => continue,
                (Some(""), Some(absent)) => absent,
                (name, _) => name.unwrap_or(OTHERS),
            };
            let position = positions.get(name).copied().unwrap_or_else(|| {
                *positions.entry(OTHERS.into()).or_insert_with(|| {
                    rows.push(Ranked::new(OTHERS.into(), 0));
                    rows.len() - 1
                })
            });
            credit(&mut rows[position].gains);
        }

        if std::mem::replace(&mut self.converted.0, click.at) != click.at {
            self.converted.1.clear();
        }
        if self.converted.1.insert(click.mark.get())
            && self.tracked.contains(&click.at)
            && let Some(url) = values.map(|values| values.get(&DESTINATION))
            && let Some(arm) = self.stats.arms.iter_mut().find(|arm| arm.url == url)
        {
            arm.converted += 1;
        }
    }

    pub fn finish(self) {
        let names = self.by_name.into_iter().map(|(name, gains)| NamedGains { name, gains });
        self.stats.conversion_names = names.collect();
        let order = |it: &NamedGains| (it.name == OTHERS, -it.gains.conversions, it.name.clone());
        self.stats.conversion_names.sort_by_cached_key(order);
    }
}
