//! Every Prometheus metric, with its name and meaning.

mod clicks;
mod hosting;
mod ids;

use std::{sync::atomic::AtomicU64, time::Duration};

use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

pub use self::{clicks::ClickMetrics, hosting::HostingMetrics, ids::IdMetrics};

/// The part of the server that answered a request.
#[derive(Clone, Copy, Debug)]
pub enum Handler {
    /// Short links, found or not.
    Redirect,
    /// The pages and the APIs.
    App,
}

const HANDLERS: [&str; 2] = ["redirect", "app"];
const STATUS_CLASSES: [&str; 4] = ["2xx", "3xx", "4xx", "5xx"];

pub struct Metrics {
    registry: Registry,
    /// By handler and status class. Resolved once, since a label lookup would slow each redirect.
    requests: [[Counter; 4]; 2],
    latency: [Histogram; 2],
    pub cache_hits: Counter,
    pub cache_misses: Counter,
    pub cache_bytes: Gauge<u64, AtomicU64>,
    pub clicks: ClickMetrics,
    pub prefetches_declined: Counter,
    pub links_created: Counter,
    pub database_up: Gauge,
    pub ids: IdMetrics,
    pub hosting: HostingMetrics,
}

/// Registers a new counter or gauge, and returns it.
fn register<M>(registry: &mut Registry, name: &str, help: &str) -> M
where
    M: prometheus_client::registry::Metric + Clone + Default,
{
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("snowlink");
        let r = &mut registry;
        let requests: Family<[(&str, &str); 2], Counter> =
            register(r, "http_requests", "Requests answered");
        let latency = Family::<[(&str, &str); 1], Histogram>::new_with_constructor(|| {
            Histogram::new(exponential_buckets(0.000_1, 4.0, 9))
        });
        r.register("http_request_duration_seconds", "Time to answer", latency.clone());
        Self {
            requests: HANDLERS.map(|handler| {
                STATUS_CLASSES.map(|status| {
                    requests.get_or_create_owned(&[("handler", handler), ("status", status)])
                })
            }),
            latency: HANDLERS.map(|handler| latency.get_or_create_owned(&[("handler", handler)])),
            cache_hits: register(r, "cache_hits", "Codes found in the cache"),
            cache_misses: register(r, "cache_misses", "Codes looked up in the database"),
            cache_bytes: register(r, "cache_bytes", "Estimated size of the link cache"),
            clicks: ClickMetrics::register(r),
            prefetches_declined: register(
                r,
                "prefetches_declined",
                "Prefetches of links, declined",
            ),
            links_created: register(r, "links_created", "Links created"),
            database_up: register(r, "database_up", "1 if the last poll for changes worked"),
            ids: IdMetrics::register(r),
            hosting: HostingMetrics::register(r),
            registry,
        }
    }
}

impl Metrics {
    pub fn observe_request(&self, handler: Handler, status: u16, took: Duration) {
        self.requests[handler as usize][usize::from(status / 100).clamp(2, 5) - 2].inc();
        self.latency[handler as usize].observe(took.as_secs_f64());
    }

    /// Everything, in the OpenMetrics text format.
    pub fn render(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
