//! Writes a whole number as an Excel format such as `000` or `"A"-000` shows it.

/// Excel's own limit.
const MAX_FORMAT_CHARS: usize = 255;

/// Text, and `None` for each place that holds a digit or else a zero.
pub(super) struct NumberFormat(Vec<Option<char>>);

impl NumberFormat {
    /// `None` for the format of a quantity: one that rounds, groups by thousands or has a unit.
    pub fn parse(code: &str) -> Option<Self> {
        let (mut places, mut rest) = (Vec::new(), code.chars().take(MAX_FORMAT_CHARS));
        while let Some(character) = rest.next() {
            match character {
                // The later sections are for negative numbers, zero and text.
                ';' => break,
                '0' => places.push(None),
                '#' if !places.contains(&None) => {}
                '"' => places.extend(rest.by_ref().take_while(|&c| c != '"').map(Some)),
                '\\' => places.push(Some(rest.next()?)),
                '[' => _ = rest.find(|&c| c == ']'),
                '-' | '/' => places.push(Some(character)),
                _ => return None,
            }
        }
        let is_one_word = !places.iter().flatten().any(|c| c.is_whitespace());
        (places.len() > 1 && places.contains(&None) && is_one_word).then_some(Self(places))
    }

    pub fn show(&self, number: u64) -> String {
        let width = self.0.iter().filter(|place| place.is_none()).count();
        let digits = format!("{number:0width$}");
        // The first place takes the digits for which there is no other.
        let (mut count, mut digits) = (digits.len() - width + 1, digits.chars());
        let mut shown = String::new();
        for place in &self.0 {
            match place {
                Some(character) => shown.push(*character),
                None => shown.extend(digits.by_ref().take(std::mem::replace(&mut count, 1))),
            }
        }
        shown
    }
}
