//! The parts of a batch's visits that fields are worked out from, once for each distinct value.

use foldhash::HashMap;

use super::visits::DistinctTexts;
use crate::clicks::blocks::{Field, Table};

/// One input of a batch's clicks, such as the user agent: its distinct values, and which each has.
pub struct Input<T> {
    pub distinct: Vec<T>,
    pub positions: Vec<u32>,
}

impl<T> Input<T> {
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Input<U> {
        Input {
            distinct: self.distinct.iter().map(convert).collect(),
            positions: self.positions.clone(),
        }
    }

    pub fn of(&self, click: usize) -> &T {
        &self.distinct[self.positions[click] as usize]
    }

    /// Fills a column with what `value` makes of each distinct input.
    pub fn fill(&self, table: &mut Table, field: Field, value: impl Fn(&T) -> Option<String>) {
        let mut code = |text: String| table.column(field).code_for(&text);
        let codes = Vec::from_iter(self.distinct.iter().map(|it| value(it).map_or(0, &mut code)));
        // A field in which no click has a value then costs nothing for each click.
        if codes.iter().all(|&code| code == 0) {
            return;
        }
        let column = table.column(field);
        column.fill(0, self.positions.iter().map(|&position| codes[position as usize]));
    }
}

impl<T: Copy + Eq + std::hash::Hash> FromIterator<T> for Input<T> {
    fn from_iter<Values: IntoIterator<Item = T>>(values: Values) -> Self {
        let (mut distinct, mut known) = (Vec::new(), HashMap::default());
        let positions = values.into_iter().map(|value| {
            *known.entry(value).or_insert_with(|| {
                distinct.push(value);
                distinct.len() as u32 - 1
            })
        });
        let positions = positions.collect();
        Self { distinct, positions }
    }
}

/// Narrows the texts of all the visits down to those of one batch.
pub struct TextInput<'a> {
    all: Vec<&'a [u8]>,
    /// By position in `all`, the position in the batch's input.
    own: Vec<Option<u32>>,
    input: Input<&'a [u8]>,
}

impl<'a> TextInput<'a> {
    pub fn new(texts: &'a DistinctTexts) -> Self {
        let (all, input) = (texts.list(), Input::from_iter([]));
        Self { own: vec![None; all.len()], all, input }
    }

    /// Adds a click, and returns the length of its text if that is new to the batch.
    pub fn push(&mut self, position: u32) -> usize {
        let (text, mut added) = (self.all[position as usize], 0);
        let own = self.own[position as usize].get_or_insert_with(|| {
            added = text.len();
            self.input.distinct.push(text);
            self.input.distinct.len() as u32 - 1
        });
        self.input.positions.push(*own);
        added
    }

    pub fn finish_batch(&mut self) -> Input<&'a [u8]> {
        self.own.fill(None);
        std::mem::replace(&mut self.input, Input::from_iter([]))
    }
}
