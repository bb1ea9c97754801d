//! The only module that knows how clicks are stored. To the rest of the program it offers:
//!
//! | To | Call |
//! |---|---|
//! | append | [`Clicks::record`] and [`Clicks::flush`] for redirects, [`Clicks::append`] for any batch, [`Clicks::append_history`] for imports |
//! | count | [`ClickReader::count`], [`ClickReader::timeline`] and [`Clicks::series_by_link`] |
//! | list | [`ClickReader::list`] for a page, [`Clicks::scan`] for any number |
//! | follow | [`Clicks::follow`] and [`Clicks::feed`] |
//! | convert | [`Tokens`], [`Clicks::credit_conversions`] and [`ClickReader::conversions`] |
//! | erase | [`Clicks::erase`] and [`Clicks::expire`] |

mod blocks;
mod conversions;
mod read;
mod record;
mod service;
mod upgrade;
mod upkeep;

pub use self::{
    blocks::QUARTER,
    conversions::{ClickValues, Tokens},
    read::{
        Breakdown, ClickReader, ClickScan, ClickTable, Counts, FeedPage, FeedStart, Followed,
        Quarter, ScannedClick, ScannedColumn,
    },
    record::{PastClick, Visit, Visits},
    service::Clicks,
    upkeep::LOG_LIFE,
};
