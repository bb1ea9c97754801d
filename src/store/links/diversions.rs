//! Finds the links whose visitors a new code would take.

use crate::{
    Result,
    model::{
        link::reading::{Reading, Tail},
        slug::{PIXEL_SUFFIX, encode_path, fold_slug},
    },
    store::{Found, Store},
};

impl Store {
    /// For each code, the link that would lose visitors to a new one with that code.
    pub async fn reached_at(&self, domain: &str, codes: &[&str]) -> Result<Vec<Option<Found>>> {
        let readings =
            Vec::from_iter(codes.iter().map(|code| Reading::of_path(&encode_path(code))));
        let found = self.look_up(domain, &readings).await?;
        let pixels = self.pixels_at(domain, codes).await?;
        Ok(found.into_iter().zip(pixels).map(|(found, pixel)| found.or(pixel)).collect())
    }

    /// For each code, the link whose counting pixel is at that address, in any letter case.
    pub async fn pixels_at(&self, domain: &str, codes: &[&str]) -> Result<Vec<Option<Found>>> {
        let above = |(position, code): (usize, &&str)| {
            let slash = code.rfind('/').filter(|&at| fold_slug(&code[at..]) == PIXEL_SUFFIX)?;
            let path = encode_path(&code[..slash]);
            Some(((position, Tail::Path(path.len())), Reading::of_path(&path)))
        };
        let (places, readings): (Vec<_>, Vec<_>) =
            codes.iter().enumerate().filter_map(above).unzip();
        let mut pixels = vec![None; codes.len()];
        for ((position, tail), found) in
            places.into_iter().zip(self.look_up(domain, &readings).await?)
        {
            let link = found.filter(|it| it.tail == Tail::Nothing && !it.candidate.is_deleted());
            pixels[position] = link.map(|it| Found { tail, ..it });
        }
        Ok(pixels)
    }
}
