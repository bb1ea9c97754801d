//! Codes a block's fields. Fields with few combinations between them, such as browser, system and
//! device, share a column: one byte to read and one count to raise for each click, instead of several.

use std::cmp::Reverse;

use super::{
    format::{Field, PackedColumn, PackedField},
    numbers::Codes,
    table::Column,
    texts::PackedTexts,
};

/// As many codes as fit in a byte.
const NARROW: usize = 256;

/// What a distinct text costs in memory beyond its bytes.
const TEXT_OVERHEAD: usize = 48;

pub struct Coded<'a> {
    codes: Vec<u16>,
    fields: Vec<CodedField<'a>>,
}

struct CodedField<'a> {
    field: Field,
    texts: Vec<&'a str>,
    /// For each code, a position in `texts`.
    positions: Vec<u16>,
}

impl<'a> Coded<'a> {
    /// `None` if none of the rows has a value.
    pub fn new(field: Field, column: &'a Column, rows: &[u32]) -> Option<Self> {
        let codes = Vec::from_iter(rows.iter().map(|&row| column.code(row as usize)));
        let mut is_used = vec![false; column.texts.len()];
        codes.iter().for_each(|&code| is_used[code as usize] = true);
        let mut used = Vec::from_iter((0..is_used.len()).filter(|&code| is_used[code]));
        if used == [0] {
            return None;
        }
        used.sort_by_key(|&code| &column.texts[code]);
        let mut own = vec![0; column.texts.len()];
        used.iter().zip(0..).for_each(|(&code, position)| own[code] = position);
        let texts = used.iter().map(|&code| &*column.texts[code]).collect();
        Some(Self {
            codes: codes.iter().map(|&code| own[code as usize]).collect(),
            fields: vec![CodedField { field, texts, positions: (0..used.len() as u16).collect() }],
        })
    }

    pub fn text_bytes(&self) -> usize {
        self.fields.iter().flat_map(|it| &it.texts).map(|text| text.len() + TEXT_OVERHEAD).sum()
    }

    fn distinct(&self) -> usize {
        self.fields[0].positions.len()
    }

    /// Takes in the fields of `other` if a byte can still tell all combinations apart.
    fn absorb(&mut self, mut other: Self) -> Result<(), Self> {
        const UNSEEN: u16 = u16::MAX;
        let width = other.distinct();
        if width > NARROW {
            return Err(other);
        }
        let (mut joint, mut pairs) = (vec![UNSEEN; self.distinct() * width], Vec::new());
        let slot = |own: u16, others: u16| usize::from(own) * width + usize::from(others);
        for (&own, &others) in self.codes.iter().zip(&other.codes) {
            if joint[slot(own, others)] == UNSEEN {
                if pairs.len() == NARROW {
                    return Err(other);
                }
                joint[slot(own, others)] = pairs.len() as u16;
                pairs.push((own, others));
            }
        }
        for (own, &others) in self.codes.iter_mut().zip(&other.codes) {
            *own = joint[slot(*own, others)];
        }
        let (own, others): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        self.rearrange(&own);
        other.rearrange(&others);
        self.fields.extend(other.fields);
        Ok(())
    }

    /// Lets each code stand for what the code at its place in `old_codes` did.
    fn rearrange(&mut self, old_codes: &[u16]) {
        for CodedField { positions, .. } in &mut self.fields {
            *positions = old_codes.iter().map(|&code| positions[usize::from(code)]).collect();
        }
    }

    /// Gives the commonest values the codes that fit in a byte.
    fn sort_by_use(&mut self) {
        let mut uses = vec![0_u32; self.distinct()];
        self.codes.iter().for_each(|&code| uses[usize::from(code)] += 1);
        let mut old_codes = Vec::from_iter(0..self.distinct() as u16);
        old_codes.sort_by_key(|&code| Reverse(uses[usize::from(code)]));
        let mut new_codes = vec![0; old_codes.len()];
        old_codes.iter().zip(0..).for_each(|(&old, new)| new_codes[usize::from(old)] = new);
        self.codes.iter_mut().for_each(|code| *code = new_codes[usize::from(*code)]);
        self.rearrange(&old_codes);
    }

    fn pack(mut self) -> PackedColumn<'static> {
        if self.distinct() > NARROW {
            self.sort_by_use();
        }
        let pack = |CodedField { field, texts, positions }| PackedField {
            field,
            texts: PackedTexts::pack(&texts),
            positions,
        };
        PackedColumn {
            codes: Codes::pack(&self.codes),
            fields: self.fields.into_iter().map(pack).collect(),
        }
    }
}

/// Packs fields into as few columns as come easily.
pub fn pack_columns(mut fields: Vec<Coded<'_>>) -> Vec<PackedColumn<'static>> {
    fields.sort_by_key(Coded::distinct);
    let mut columns: Vec<Coded<'_>> = Vec::new();
    for field in fields {
        match columns.last_mut() {
            Some(last) => {
                let refused = last.absorb(field).err();
                columns.extend(refused);
            }
            None => columns.push(field),
        }
    }
    columns.into_iter().map(Coded::pack).collect()
}
