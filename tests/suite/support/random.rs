//! Random inputs that are the same in every run.

use std::cell::RefCell;

use proptest::{
    sample::Index,
    strategy::Strategy,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};

/// How many texts a parser is tried on. `PARSER_CASES` sets it.
pub fn parser_cases() -> u32 {
    std::env::var("PARSER_CASES").map_or(5000, |cases| cases.parse().unwrap())
}

/// Runs a property on the same inputs every time.
pub fn for_all<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let passes = |input| {
        property(input);
        Ok(())
    };
    runner.run(&inputs, passes).unwrap();
}

/// The inputs that [`for_all`] would try, for a test that has to await something for each.
pub fn samples<S: Strategy>(cases: u32, inputs: S) -> Vec<S::Value> {
    let samples = RefCell::new(Vec::new());
    for_all(cases, inputs, |sample| samples.borrow_mut().push(sample));
    samples.into_inner()
}

/// Where bytes are taken out, how many, and what is put in their place.
pub type Edits = Vec<(Index, usize, &'static str)>;

pub fn mangled(file: &[u8], edits: Edits) -> Vec<u8> {
    let mut file = file.to_vec();
    for (at, length, piece) in edits {
        let start = at.index(file.len() + 1);
        file.splice(start..file.len().min(start + length), piece.bytes());
    }
    file
}
