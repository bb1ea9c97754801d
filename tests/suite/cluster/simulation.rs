//! A seeded simulation of the fence: processes that share two worker ids, with clocks that step,
//! crashes, and replies that come late, out of order or never.

use std::collections::HashSet;

use rand::{RngExt, SeedableRng, rngs::StdRng};
use snowlink::id::{
    Grant, GrantRequest, IdLayout, MemoryFence, Node,
    sequencer::{Sequencer, Step},
};

const SEEDS: u64 = 60;
const EVENTS: usize = 10_000;

/// What a process with the given node number makes of a grant that reaches it.
type Reading = fn(Grant, Node) -> Grant;

struct Process {
    sequencer: Sequencer,
    skew: i64,
    last_id: i64,
    /// Grants that are committed, and still on their way here.
    in_flight: Vec<Grant>,
}

struct World {
    random: StdRng,
    fence: MemoryFence,
    now: i64,
    issued: HashSet<i64>,
}

impl World {
    fn sequencer(&mut self) -> Sequencer {
        Sequencer::new(IdLayout::default().node(0, self.random.random_range(0..2)).unwrap())
    }

    fn ask(&mut self, process: &mut Process, request: GrantRequest) {
        let grant = self.fence.grant_now(request);
        process.in_flight.extend(grant.filter(|_| self.random.random_ratio(9, 10)));
    }

    /// One thing happens to a process. An error is an ID that was issued before.
    fn event(&mut self, process: &mut Process, read: Reading) -> Result<(), i64> {
        match self.random.random_range(0..1000) {
            0..150 => self.now += 1,
            150..155 => self.now += self.random.random_range(0..3000),
            155..170 => process.skew = self.random.random_range(-8..=8),
            170 => process.skew = self.random.random_range(-40_000..40_000),
            // A change of worker id, or else a crash, which no reply outlives.
            171..200 => {
                (process.sequencer, process.last_id) = (self.sequencer(), 0);
                if self.random.random() {
                    process.in_flight.clear();
                }
            }
            200..400 if !process.in_flight.is_empty() => {
                let grant = process
                    .in_flight
                    .swap_remove(self.random.random_range(..process.in_flight.len()));
                process.sequencer.accept(read(grant, process.sequencer.node()));
            }
            // More than a millisecond holds.
            400 if self.random.random_ratio(1, 5) => {
                (0..4200).try_for_each(|_| self.draw(process))?;
            }
            _ => self.draw(process)?,
        }
        Ok(())
    }

    fn draw(&mut self, process: &mut Process) -> Result<(), i64> {
        let clock = self.now + process.skew;
        let request = match process.sequencer.step(clock) {
            Step::Id(id) => {
                if !self.issued.insert(id) {
                    return Err(id);
                }
                assert!(std::mem::replace(&mut process.last_id, id) < id, "IDs must rise");
                process.sequencer.prefetch(clock)
            }
            Step::NeedGrant(request) => Some(request),
            _ => None,
        };
        if let Some(request) = request.filter(|_| process.in_flight.len() < 2) {
            self.ask(process, request);
        }
        Ok(())
    }
}

/// How many IDs were issued, or the first that was issued twice.
fn simulate(seed: u64, read: Reading) -> Result<usize, i64> {
    let (fence, issued) = Default::default();
    let mut world = World { random: StdRng::seed_from_u64(seed), fence, now: 1 << 36, issued };
    let mut processes = [(); 4].map(|()| Process {
        sequencer: world.sequencer(),
        skew: 0,
        last_id: 0,
        in_flight: Vec::new(),
    });
    for _ in 0..EVENTS {
        let process = &mut processes[world.random.random_range(0..4)];
        world.event(process, read)?;
    }
    Ok(world.issued.len())
}

#[test]
fn no_id_is_issued_twice() {
    for seed in 0..SEEDS {
        let issued = simulate(seed, |grant, _| grant);
        assert!(issued.is_ok_and(|count| count > EVENTS / 10), "seed {seed}: {issued:?}");
    }
}

#[test]
fn the_simulation_catches_a_grant_whose_end_is_inclusive() {
    let inclusive: Reading = |grant, _| Grant { end: grant.end + 1, ..grant };
    assert!((0..SEEDS).any(|seed| simulate(seed, inclusive).is_err()));
}

#[test]
fn the_simulation_catches_a_grant_used_with_another_node_number() {
    assert!((0..SEEDS).any(|seed| simulate(seed, |grant, node| Grant { node, ..grant }).is_err()));
}
