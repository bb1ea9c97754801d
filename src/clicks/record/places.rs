//! Works out where a batch's visitors are: from what a proxy named, or else from their addresses.

use foldhash::HashMap;
use percent_encoding::percent_decode;

use super::{inputs::Input, visits::Pending};
use crate::{
    geo::Geo,
    model::click::{Country, place::Place},
};

pub fn countries(geo: &Geo, clicks: &[Pending]) -> Input<Option<Country>> {
    let (mut located, is_on) = (HashMap::default(), geo.is_on());
    Input::from_iter(clicks.iter().map(|click| {
        let locate = || *located.entry(click.address).or_insert_with(|| geo.country(click.address));
        click.country.or_else(|| is_on.then(locate)?)
    }))
}

/// `named` has a region and a city on two lines. Some proxies percent-encode them.
pub fn places(
    geo: &Geo,
    clicks: &[Pending],
    countries: &Input<Option<Country>>,
    named: &Input<&[u8]>,
) -> Input<Place> {
    let has_cities = geo.has_cities();
    if !has_cities && named.distinct.iter().all(|names| names.is_empty()) {
        return Input { distinct: vec![Place::default()], positions: vec![0; clicks.len()] };
    }
    let clues = Input::from_iter(clicks.iter().enumerate().map(|(position, click)| {
        let names = *named.of(position);
        (*countries.of(position), names, (has_cities && names.is_empty()).then_some(click.address))
    }));
    clues.map(|&(country, names, address)| match address {
        Some(address) => geo.place(address, country),
        None => {
            let mut lines = names.split(|&byte| byte == b'\n').map(percent_decode);
            let mut next = || lines.next().map(|it| it.decode_utf8_lossy()).unwrap_or_default();
            Place::new(country, &next(), &next())
        }
    })
}
