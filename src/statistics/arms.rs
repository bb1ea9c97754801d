//! How well each arm of a split converts, and whether one is surely the best.

use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use super::{query::StatsFilter, service::Statistics, stats::Totals};
use crate::{
    Result,
    clicks::ClickReader,
    model::{
        click::{dimension::DESTINATION, filter::ClickFilter},
        link::rule::Split,
        time::Time,
    },
    store::LinkSet,
};

/// The normal quantile for an interval of 95%.
const Z: f64 = 1.96;

/// With fewer visitors on any arm, no winner is named.
const MIN_VISITORS: i64 = 30;

#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Arm {
    pub url: String,
    pub weight: u32,
    pub clicks: i64,
    /// The part of `clicks` from the latest time during which the link tracked conversions.
    pub tracked_clicks: i64,
    /// The first visits among those.
    pub tracked_visitors: i64,
    /// The tracked clicks that led to one conversion or more.
    pub converted: i64,
    /// `converted` as a part of `tracked_clicks`, from 0 to 1.
    pub rate: f64,
    /// The ends of the rate's 95% Wilson interval.
    pub low: f64,
    pub high: f64,
    /// Whether every arm has 30 tracked visitors, and this one's interval lies above all the others', as
    /// it also would with visitors in place of clicks.
    pub winner: bool,
}

impl Arm {
    /// The arms of a split, with nothing counted yet. Those with the same target are one.
    pub fn all_of(splits: &[Split]) -> Vec<Self> {
        let mut arms = Vec::<Self>::new();
        for Split { url, weight } in splits {
            let weight = u32::from(*weight);
            match arms.iter_mut().find(|arm| arm.url == *url) {
                Some(arm) => arm.weight += weight,
                None => arms.push(Self { url: url.clone(), weight, high: 1.0, ..Self::default() }),
            }
        }
        arms
    }

    pub fn has_winner(arms: &[Self]) -> bool {
        arms.iter().any(|arm| arm.winner)
    }

    /// The low end of Wilson's interval, the rate and the high end, for so many trials.
    fn estimate(&self, trials: i64) -> [f64; 3] {
        if trials == 0 {
            return [0.0, 0.0, 1.0];
        }
        let count = trials as f64;
        let rate = self.converted.min(trials) as f64 / count;
        let pull = Z * Z / count;
        let middle = (rate + pull / 2.0) / (1.0 + pull);
        let reach = Z * ((rate * (1.0 - rate) + pull / 4.0) / count).sqrt() / (1.0 + pull);
        [(middle - reach).clamp(0.0, rate), rate, (middle + reach).clamp(rate, 1.0)]
    }
}

impl Statistics {
    /// The latest part of a split's range in which its clicks got tokens, and so could convert.
    pub(super) async fn tracked_times(&self, filter: &StatsFilter) -> Result<Range<Time>> {
        let Range { start, end } = filter.clicks.times;
        let (LinkSet::One(id), false) = (&filter.links, filter.arms.is_empty()) else {
            return Ok(start..start);
        };
        let mut switches =
            self.store.latest_edits_of(*id, "track_conversions", 2).await?.into_iter();
        let until = if filter.is_tracked { end } else { switches.next().unwrap_or(start) };
        Ok(switches.next().unwrap_or(start).max(start)..until.min(end))
    }
}

/// Counts each arm's clicks and visitors among the `tracked` clicks.
pub(super) async fn count_tracked(
    reader: &mut ClickReader,
    arms: &mut [Arm],
    tracked: &ClickFilter,
) -> Result<()> {
    for arm in arms.iter_mut().filter(|arm| arm.clicks > 0 && !tracked.times.is_empty()) {
        let mut of_arm = tracked.clone();
        of_arm.values.push((&DESTINATION, arm.url.clone()));
        let Totals { clicks, visitors, .. } = Totals::of(&reader.timeline(&of_arm).await?);
        (arm.tracked_clicks, arm.tracked_visitors) = (clicks, visitors);
    }
    Ok(())
}

/// Works out the rates of counted arms, and marks the winner if there is one.
///
/// Intervals that do not overlap are a far stricter test than one at 95%. That leaves room for people
/// who look every day and stop at the first winner. The lead must also hold by visitors, or one who
/// clicks again and again could sink their arm.
pub(super) fn judge(arms: &mut [Arm]) {
    for arm in &mut *arms {
        [arm.low, arm.rate, arm.high] = arm.estimate(arm.tracked_clicks);
    }
    let leader = |trials: fn(&Arm) -> i64| {
        let estimates = Vec::from_iter(arms.iter().map(|arm| arm.estimate(trials(arm))));
        let reaching = |low: f64| estimates.iter().filter(|&&[.., high]| high >= low).count();
        estimates.iter().position(|&[low, ..]| reaching(low) == 1)
    };
    if arms.len() > 1
        && arms.iter().all(|arm| arm.tracked_visitors >= MIN_VISITORS)
        && let Some(best) = leader(|arm| arm.tracked_clicks)
        && leader(|arm| arm.tracked_visitors) == Some(best)
    {
        arms[best].winner = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each arm is given as its visitors, who click once, and those that converted.
    fn judged(counts: &[(i64, i64)]) -> Vec<Arm> {
        let arm = |&(clicks, converted)| Arm {
            tracked_clicks: clicks,
            tracked_visitors: clicks,
            converted,
            ..Arm::default()
        };
        let mut arms = Vec::from_iter(counts.iter().map(arm));
        judge(&mut arms);
        arms
    }

    #[test]
    fn the_interval_is_wilsons() {
        let Arm { low, high, .. } = judged(&[(100, 10)])[0];
        assert_eq!(format!("{low:.4} {high:.4}"), "0.0552 0.1744");
    }

    #[test]
    fn a_winner_needs_enough_clicks_and_a_clear_lead_over_every_other_arm() {
        let winner = |counts: &[(i64, i64)]| judged(counts).iter().position(|arm| arm.winner);
        assert_eq!(winner(&[(200, 10), (200, 40)]), Some(1));
        assert_eq!(winner(&[(200, 20), (200, 30)]), None);
        assert_eq!(winner(&[(10, 0), (10, 10)]), None);
        assert_eq!(winner(&[(200, 0), (200, 40), (200, 38)]), None);
        assert_eq!(winner(&[(200, 0), (200, 0)]), None);
    }
}
