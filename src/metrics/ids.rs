//! The metrics of ID generation and worker leases.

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
}

impl IdMetrics {
    pub(super) fn register(r: &mut Registry) -> Self {
        let clock_steps = Histogram::new([0.005, 1.0, 30.0, 3600.0]);
        r.register("clock_step_seconds", "Steps of the clock backwards", clock_steps.clone());
        Self {
            conflicts: register(r, "id_conflicts", "IDs that the unique index refused"),
            code_retries: register(r, "code_retries", "Generated codes that were already taken"),
            clock_behind: register(r, "clock_behind", "1 while the clock stops link creation"),
            clock_steps,
        }
    }
}

/// Metrics that nobody reads, for a generator used as a library.
impl Default for IdMetrics {
    fn default() -> Self {
        Self::register(&mut Registry::default())
    }
}
