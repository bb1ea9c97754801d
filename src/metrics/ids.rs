//! The metrics of ID generation and worker leases.

use std::sync::atomic::AtomicU64;

use prometheus_client::{
    metrics::{counter::Counter, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

use super::register;

#[derive(Clone, Debug)]
pub struct IdMetrics {
    pub conflicts: Counter,
    pub code_retries: Counter,
    pub clock_steps: Histogram,
    pub clock_behind: Gauge,
    pub worker: Gauge,
    pub leased: Gauge,
    pub lease_fallback: Gauge,
    pub lease_losses: Counter,
    pub second_holders: Counter,
    pub allocations: Gauge<u64, AtomicU64>,
}

impl IdMetrics {
    pub(super) fn register(r: &mut Registry) -> Self {
        let clock_steps = Histogram::new([0.005, 1.0, 30.0, 3600.0]);
        r.register("clock_step_seconds", "Steps of the clock backwards", clock_steps.clone());
        let worker: Gauge = register(r, "worker_id", "The worker id in use, or -1");
        worker.set(-1);
        Self {
            conflicts: register(r, "id_conflicts", "IDs that the unique index refused"),
            code_retries: register(r, "code_retries", "Generated codes that were already taken"),
            clock_behind: register(r, "clock_behind", "1 while the clock stops link creation"),
            leased: register(r, "worker_leased", "1 if the last renewal of the lease worked"),
            lease_fallback: register(r, "worker_lease_fallback", "1 while the database stands in"),
            lease_losses: register(r, "worker_lease_losses", "Leases found gone or taken over"),
            second_holders: register(r, "worker_second_holders", "Others seen with this worker id"),
            allocations: register(r, "worker_allocations", "Redis's allocation counter, last seen"),
            clock_steps,
            worker,
        }
    }
}

/// Metrics that nobody reads, for a generator used as a library.
impl Default for IdMetrics {
    fn default() -> Self {
        Self::register(&mut Registry::default())
    }
}
