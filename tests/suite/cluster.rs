//! IDs, worker leases, and many nodes on one database. The ignored tests start real servers.

mod chaos;
mod coordinators;
pub mod daemon;
mod distant;
pub mod fleet;
mod generator;
mod hosted;
mod ids;
mod load;
mod migrating;
mod operation;
mod refusals;
mod relay;
mod schemes;
pub mod servers;
mod simulation;
mod workers;
