//! IDs, worker leases, and many nodes on one database. The ignored tests start real servers.

mod chaos;
mod coordinators;
mod daemon;
mod fleet;
mod generator;
mod ids;
mod load;
mod operation;
mod refusals;
mod schemes;
mod servers;
mod simulation;
mod workers;
