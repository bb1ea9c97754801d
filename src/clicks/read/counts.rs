//! What a count gives.

use crate::model::{click::dimension::Dimension, time::Time};

/// Apart from the bots in `quarters`, only people are counted.
#[derive(Clone, Debug)]
pub struct Counts {
    /// The quarter hours that have clicks, in order.
    pub quarters: Vec<Quarter>,
    /// One for each dimension.
    pub breakdowns: Vec<Breakdown>,
    /// The IDs and the clicks of the links with the most, in that order.
    pub top_links: Vec<(i64, i64)>,
}

impl Counts {
    pub const TOP_LINKS: usize = 20;
}

/// One quarter hour's clicks. Hours and days in every time zone are made of these.
#[derive(Clone, Copy, Debug)]
pub struct Quarter {
    pub start: Time,
    pub clicks: i64,
    pub visitors: i64,
    pub bot_clicks: i64,
}

#[derive(Clone, Debug)]
pub struct Breakdown {
    pub dimension: &'static Dimension,
    /// The commonest values with their clicks, in that order, and by name among equals.
    pub top: Vec<(String, i64)>,
    /// The clicks with any other value.
    pub others: i64,
}

impl Breakdown {
    pub const NAMED: usize = 200;
}
