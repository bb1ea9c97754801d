//! Three real nodes on a PostgreSQL of their own.

use std::{collections::HashSet, fs};

use futures_util::future::join_all;

use super::{
    daemon::{Daemon, free_port, tail},
    load::Load,
    servers,
};
use crate::support::{Client, Database, Process, eventually};

pub type Variables<'a> = [(&'a str, &'a str)];

pub struct Node {
    pub process: Process,
    /// It stays the same when the node restarts.
    pub address: String,
    metrics: Client,
}

impl Node {
    /// Its leases last three seconds.
    pub async fn start(database: &Database, variables: &Variables<'_>) -> Self {
        Self::at(format!("127.0.0.1:{}", free_port()), database, variables).await
    }

    async fn at(address: String, database: &Database, variables: &Variables<'_>) -> Self {
        let usual = [
            ("SNOWLINK_LISTEN", &*address),
            ("SNOWLINK_METRICS_LISTEN", "127.0.0.1:0"),
            ("SNOWLINK_LEASE_SECONDS", "3"),
        ];
        let process = Process::serve(database, &[&usual, variables].concat()).await;
        let metrics = Client::new(&format!("http://{}", process.logged("metrics")));
        Self { process, address, metrics }
    }

    pub async fn metric(&self, name: &str) -> f64 {
        let (text, name) = (self.metrics.get("/metrics").await.text, format!("snowlink_{name} "));
        let value = text.lines().find_map(|line| line.strip_prefix(&name));
        value.unwrap_or_else(|| panic!("no {name}in {text}")).parse().unwrap()
    }

    pub async fn reaches(&self, metric: &str, wanted: impl Fn(f64) -> bool) {
        let what = format!("{metric} is as expected on {}", self.address);
        eventually(&what, async || wanted(self.metric(metric).await)).await;
    }

    pub async fn worker(&self) -> i64 {
        self.metric("worker_id").await as i64
    }

    /// Waits until it holds a lease from the coordinator that it was told to use.
    pub async fn settles(&self) {
        let settled = async || {
            self.metric("worker_leased").await > self.metric("worker_lease_fallback").await
        };
        eventually("the node holds its lease", settled).await;
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- {}\n{}", self.address, tail(&self.process.log()));
        }
    }
}

pub struct Fleet {
    pub nodes: Vec<Node>,
    pub database: Database,
    pub postgres: Daemon,
    key: String,
    variables: Vec<(String, String)>,
}

impl Fleet {
    /// The nodes start together, on an empty database.
    pub async fn start(variables: &Variables<'_>) -> Self {
        let (postgres, database) = servers::postgres().await;
        let nodes = join_all([(); 3].map(|()| Node::start(&database, variables))).await;
        let variables =
            variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self { nodes, key: database.admin_key().await, database, postgres, variables }
    }

    pub fn admin(&self, address: &str) -> Client {
        Client::new(&format!("http://{address}")).with_key(&self.key)
    }

    pub fn admins(&self) -> Vec<Client> {
        self.nodes.iter().map(|node| self.admin(&node.address)).collect()
    }

    /// Starts creating and following links on every node.
    pub async fn load(&self) -> Load {
        Load::start(self.admins()).await
    }

    /// Starts a node in the place of one that has ended.
    pub async fn replace(&mut self, at: usize, more: &Variables<'_>) {
        let usual = self.variables.iter().map(|(name, value)| (&**name, &**value));
        let variables: Vec<_> = usual.chain(more.iter().copied()).collect();
        self.nodes[at] = Node::at(self.nodes[at].address.clone(), &self.database, &variables).await;
    }

    pub async fn restart(&mut self, at: usize, more: &Variables<'_>) {
        assert_eq!(self.nodes[at].metric("id_conflicts_total").await, 0.0);
        self.nodes[at].process.terminate().await;
        self.replace(at, more).await;
    }

    pub async fn all_reach(&self, metric: &str, wanted: impl Fn(f64) -> bool) {
        for node in &self.nodes {
            node.reaches(metric, &wanted).await;
        }
    }

    /// Waits until each node has a worker id of its own, from its own coordinator.
    pub async fn settles(&self) {
        join_all(self.nodes.iter().map(Node::settles)).await;
        let apart = async || {
            let workers = join_all(self.nodes.iter().map(Node::worker)).await;
            HashSet::<_>::from_iter(workers).len() == self.nodes.len()
        };
        eventually("the worker ids differ", apart).await;
    }

    /// The fleet has healed by itself, repeated no ID, lost no link and misdirected nobody.
    pub async fn assert_unharmed(&self, load: Load) {
        self.settles().await;
        load.progresses().await;
        load.finish().await.assert_kept(&self.admins()).await;
        for node in &self.nodes {
            assert_eq!(node.metric("id_conflicts_total").await, 0.0);
        }
        // The metrics of nodes that have ended are gone, but their logs are not.
        for file in fs::read_dir(self.database.folder()).unwrap() {
            let log = fs::read_to_string(file.unwrap().path()).unwrap();
            assert!(!log.contains("issued twice") && !log.contains("panicked"), "{log}");
        }
    }
}
