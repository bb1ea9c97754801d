//! The program under test, on core 0.

use std::{
    fs,
    net::TcpListener,
    process::Stdio,
    time::{Duration, Instant},
};

use tokio::process::{Child, Command};

use crate::data::{Data, Stored};

pub struct Server {
    child: Child,
    pub origin: String,
    metrics_url: String,
    pub http: reqwest::Client,
    pub started_in: Duration,
}

pub fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

pub fn on_core(core: &str, program: &str) -> Command {
    let mut command = Command::new("taskset");
    command.args(["-c", core, program]).kill_on_drop(true).stdout(Stdio::null());
    command
}

/// The `snowlink` command, on these cores.
pub fn snowlink(data: &Data, cores: &str) -> Command {
    let mut command = on_core(cores, data.program.to_str().unwrap());
    command.env("DATABASE_URL", &data.database_url).env("SNOWLINK_LOG_LEVEL", "warn");
    command
}

pub fn http_client() -> reqwest::Client {
    snowlink::outbound::client(Duration::from_secs(120)).no_proxy().build().unwrap()
}

/// Waits until something answers HTTP at `origin`.
pub async fn wait_for(http: &reqwest::Client, origin: &str) {
    let started = Instant::now();
    while http.head(format!("{origin}/healthz")).send().await.is_err() {
        assert!(started.elapsed().as_secs() < 60, "nothing answers at {origin}");
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}

/// Checks that a sample of links redirect to their targets.
pub async fn check_answers(http: &reqwest::Client, origin: &str, links: &[Stored]) {
    for link in links.iter().step_by(links.len().div_ceil(500)) {
        let answer = http.head(format!("{origin}/{}", link.code)).send().await.unwrap();
        assert_eq!(answer.status(), 302);
        assert_eq!(answer.headers()["location"], link.url);
    }
}

/// The seconds that core 0 has spent working, for any process and for the kernel.
pub fn busy_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/stat").unwrap();
    let line = stat.lines().find(|line| line.starts_with("cpu0 ")).unwrap();
    let ticks: Vec<f64> = line.split_whitespace().skip(1).map(|it| it.parse().unwrap()).collect();
    // User, nice, system, hard and soft interrupts.
    [0, 1, 2, 5, 6].map(|column| ticks[column]).iter().sum::<f64>() / 100.0
}

impl Server {
    pub async fn start(data: &Data, cores: &str, flags: &[&str]) -> Self {
        let (listen, metrics, http) = (free_address(), free_address(), http_client());
        let mut command = snowlink(data, cores);
        command.args(["--listen", &listen, "--metrics-listen", &metrics]).args(flags);
        let (started, origin) = (Instant::now(), format!("http://{listen}"));
        let child = command.spawn().unwrap();
        wait_for(&http, &origin).await;
        let metrics_url = format!("http://{metrics}/metrics");
        Self { child, origin, metrics_url, http, started_in: started.elapsed() }
    }

    /// The value of the metric whose line starts with `snowlink_` and `name`.
    pub async fn metric(&self, name: &str) -> u64 {
        let text = self.http.get(&self.metrics_url).send().await.unwrap().text().await.unwrap();
        let value = text.lines().find_map(|it| it.strip_prefix("snowlink_")?.strip_prefix(name));
        value.unwrap().trim().parse().unwrap()
    }

    pub async fn redirects(&self) -> u64 {
        self.metric(r#"http_requests_total{handler="redirect",status="3xx"}"#).await
    }

    /// Waits until every redirect but the `uncounted` is stored as a click.
    pub async fn settle(&self, uncounted: u64) {
        let started = Instant::now();
        while self.metric("clicks_stored_total").await + uncounted != self.redirects().await {
            assert_eq!(
                self.metric("clicks_undetailed_total").await,
                0,
                "clicks lost their details"
            );
            assert!(started.elapsed().as_secs() < 60, "clicks were not stored");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    /// `VmRSS` for now, or `VmHWM` for the peak.
    pub fn megabytes(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }

    pub fn open_files(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.id())).unwrap().count()
    }

    fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub async fn signal(&self, signal: &str) {
        Command::new("kill").args([signal, &self.id().to_string()]).status().await.unwrap();
    }

    pub async fn stop(mut self) {
        self.signal("-TERM").await;
        assert!(self.child.wait().await.unwrap().success());
    }
}
