//! The format of IDs and codes.

use std::collections::HashSet;

use aes::Aes256;
use fpe::ff1::{FF1, FlexibleNumeralString};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use snowlink::id::{Coder, EPOCH, IdLayout, base62};

/// IDs of every magnitude.
fn sample() -> impl Iterator<Item = i64> {
    let mut random = StdRng::seed_from_u64(1);
    let edges = (0..=10).flat_map(|digits| [62_i64.pow(digits) - 1, 62_i64.pow(digits)]);
    let spread = (0..2000).map(move |n| random.random_range(0..i64::MAX) >> (n % 63));
    edges.chain([i64::MAX]).chain(spread)
}

#[test]
fn known_ids_have_their_known_fields() {
    let layout = IdLayout::default();
    for (id, time, datacenter, worker) in [
        (27_034_072_375_234_560, "2024-03-15T14:23:45.123Z", 1, 1),
        (5_073_430_121_062_400, "2024-01-15T00:00:00Z", 20, 10),
    ] {
        let time = time.parse::<jiff::Timestamp>().unwrap().as_millisecond();
        let parts = layout.parse(id);
        let fields = (parts.time.0, parts.datacenter, parts.worker, parts.sequence);
        assert_eq!(fields, (time, datacenter, worker, 0));
        assert_eq!(layout.node(datacenter, worker).unwrap().id(time - EPOCH.0, 0), id);
    }
}

#[test]
fn known_ids_have_their_known_codes() {
    for (id, code) in [
        (0, "0"),
        (1001, "G9"),
        (27_034_072_375_234_560, "1zoc0Gqu12"),
        (5_073_430_121_062_400, "NEea6cqpc"),
        (i64::MAX, "AzL8n0Y58m7"),
    ] {
        assert_eq!((&*base62::encode(id), base62::decode(code)), (code, Some(id)));
    }
    for code in ["", "AzL8n0Y58m8", "100000000000", "a-b", "é"] {
        assert_eq!(base62::decode(code), None, "{code}");
    }
}

#[test]
fn each_layout_holds_its_largest_node_and_no_larger() {
    for (layout, datacenter, worker) in [("5+5", 31, 31), ("3+7", 7, 127), ("0+10", 0, 1023)] {
        let layout: IdLayout = layout.parse().unwrap();
        let parts = layout.parse(layout.node(datacenter, worker).unwrap().id(1, 4095));
        assert_eq!((parts.datacenter, parts.worker, parts.sequence), (datacenter, worker, 4095));
        assert!(layout.node(datacenter + 1, 0).is_err() && layout.node(0, worker + 1).is_err());
    }
}

#[test]
fn scrambling_is_a_permutation_of_the_codes_of_each_length() {
    let coder = Coder::new(&[7; 32]).unwrap();
    for id in sample() {
        let (plain, code) = (base62::encode(id), coder.scramble(id));
        assert_eq!(base62::decode(&plain), Some(id));
        assert_eq!(code.len(), plain.len().max(6));
        assert_eq!(coder.unscramble(&code), Some(id), "{code}");
    }
}

#[test]
fn scrambling_is_ff1_over_the_base62_digits() {
    let (coder, ff1) = (Coder::new(&[7; 32]).unwrap(), FF1::<Aes256>::new(&[7; 32], 62).unwrap());
    let digits = |code: &str| -> Vec<u16> {
        code.chars().map(|digit| base62::ALPHABET.find(digit).unwrap() as u16).collect()
    };
    for id in sample() {
        let plain = FlexibleNumeralString::from(digits(&format!("{:0>6}", base62::encode(id))));
        assert_eq!(digits(&coder.scramble(id)), Vec::from(ff1.encrypt(&[], &plain).unwrap()));
    }
}

#[test]
fn scrambled_codes_follow_neither_their_neighbours_nor_another_key() {
    let [coder, other] = [1, 2].map(|byte| Coder::new(&[byte; 32]).unwrap());
    let ids = (0..200).map(|n| 27_034_072_375_234_560 + n);
    let starts: HashSet<_> = ids.clone().map(|id| coder.scramble(id)[..5].to_owned()).collect();
    assert_eq!(starts.len(), 200);
    assert!(ids.into_iter().all(|id| coder.scramble(id) != other.scramble(id)));
}
