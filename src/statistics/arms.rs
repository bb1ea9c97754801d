//! How well each arm of a split converts, and whether one is surely the best.

use serde::Serialize;
use utoipa::ToSchema;

use crate::model::link::rule::Split;

/// The normal quantile for an interval of 95%.
const Z: f64 = 1.96;

/// With fewer clicks on any arm, no winner is named.
const MIN_CLICKS: i64 = 30;

#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Arm {
    pub url: String,
    pub weight: u32,
    pub clicks: i64,
    /// The clicks that led to one conversion or more.
    pub converted: i64,
    /// `converted` as a part of `clicks`, from 0 to 1.
    pub rate: f64,
    /// The ends of the rate's 95% Wilson interval.
    pub low: f64,
    pub high: f64,
    /// Whether every arm has 30 clicks, and this one's interval lies above all the others'.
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

    fn estimate(&mut self) {
        if self.clicks == 0 {
            return;
        }
        let count = self.clicks as f64;
        let rate = self.converted.min(self.clicks) as f64 / count;
        let pull = Z * Z / count;
        let middle = (rate + pull / 2.0) / (1.0 + pull);
        let reach = Z * ((rate * (1.0 - rate) + pull / 4.0) / count).sqrt() / (1.0 + pull);
        self.rate = rate;
        self.low = (middle - reach).clamp(0.0, rate);
        self.high = (middle + reach).clamp(rate, 1.0);
    }
}

/// Works out the rates of counted arms, and marks the winner if there is one.
///
/// Intervals that do not overlap are a far stricter test than one at 95%. That leaves room for people
/// who look every day and stop at the first winner.
pub(super) fn judge(arms: &mut [Arm]) {
    arms.iter_mut().for_each(Arm::estimate);
    let is_above_the_rest =
        |arm: &Arm| arms.iter().filter(|other| other.high >= arm.low).count() == 1;
    if arms.len() > 1
        && arms.iter().all(|arm| arm.clicks >= MIN_CLICKS)
        && let Some(best) = arms.iter().position(is_above_the_rest)
    {
        arms[best].winner = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each arm is given as its clicks, and those that converted.
    fn judged(counts: &[(i64, i64)]) -> Vec<Arm> {
        let arm = |&(clicks, converted)| Arm { clicks, converted, ..Arm::default() };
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
