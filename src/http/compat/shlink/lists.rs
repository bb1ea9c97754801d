//! The parameters that Shlink's lists share: pages, orders and dates.

use serde::{Deserialize, Serialize};

use super::request::Date;
use crate::{
    Error, Result,
    model::{
        link::query::Direction,
        time::{SECOND, Time},
    },
    msg,
    store::{Numbered, Window},
};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Paging {
    page: Option<u32>,
    /// -1 asks for everything, which is also what most lists give by default.
    items_per_page: Option<i64>,
}

#[derive(Serialize)]
pub(super) struct List<T> {
    data: Vec<T>,
    pagination: Pagination,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Pagination {
    current_page: usize,
    pages_count: usize,
    items_per_page: usize,
    items_in_current_page: usize,
    total_items: usize,
}

impl Paging {
    pub fn or_size(self, size: i64) -> Self {
        Self { items_per_page: self.items_per_page.or(Some(size)), ..self }
    }

    pub fn window(self) -> Window {
        let asked = self.items_per_page.and_then(|size| size.try_into().ok());
        let limit = asked.filter(|size| (1..=Window::MAX).contains(size)).unwrap_or(Window::MAX);
        Window { skip: (self.number() - 1) * limit, limit }
    }

    /// The pagination tells the size that was used, so a client that asked for more can go on.
    pub fn list<T, U>(self, found: Numbered<T>, show: impl FnMut(T) -> U) -> List<U> {
        let size = self.window().limit;
        let pagination = Pagination {
            current_page: self.number(),
            pages_count: found.total.div_ceil(size).max(1),
            items_per_page: size,
            items_in_current_page: found.items.len(),
            total_items: found.total,
        };
        List { data: found.items.into_iter().map(show).collect(), pagination }
    }

    fn number(self) -> usize {
        self.page.unwrap_or(1).max(1) as usize
    }
}

/// Reads an `orderBy` such as `title-DESC`.
pub(super) fn order<T: Copy>(text: &str, fields: &[(&str, T)]) -> Result<(T, Direction)> {
    let (name, direction) = match text.strip_suffix("-DESC") {
        Some(name) => (name, Direction::Descending),
        None => (text.strip_suffix("-ASC").unwrap_or(text), Direction::Ascending),
    };
    let found = fields.iter().find(|field| field.0 == name).map(|field| (field.1, direction));
    found.ok_or_else(|| {
        let choices: Vec<_> = fields.iter().map(|it| format!("{0}-ASC, {0}-DESC", it.0)).collect();
        Error::invalid("orderBy", msg!("not-one-of", choices = choices.join(", ")))
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Dates {
    start_date: Option<Date>,
    end_date: Option<Date>,
}

impl Dates {
    pub fn from(&self) -> Option<Time> {
        self.start_date.map(|date| date.0)
    }

    /// Shlink counts in seconds, and includes the one that `endDate` names.
    pub fn before(&self) -> Option<Time> {
        self.end_date.map(|Date(end)| end.plus(SECOND - end.0.rem_euclid(SECOND)))
    }
}
