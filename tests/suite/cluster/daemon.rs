//! Another program's server, on loopback and in a folder of its own. It ends when it is dropped.

use std::{
    fs::{self, File},
    net::TcpListener,
    path::Path,
    process::{Child, Command},
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering},
    },
};

use tempfile::TempDir;

use crate::support::eventually;

/// A free port below the range that the system hands out, so that it stays free while its server
/// restarts.
pub fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| rand::random_range(12_000..30_000).into());
    loop {
        let port = NEXT.fetch_add(1, Ordering::Relaxed);
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}

pub struct Daemon {
    pub port: u16,
    command: Command,
    /// What its log says once it answers.
    ready: &'static str,
    /// The signal that ends it, and its children, without a clean shutdown.
    fatal: &'static str,
    child: Option<Child>,
    folder: TempDir,
}

impl Daemon {
    /// `command` is given the folder and a port. Nothing runs until [`Daemon::started`].
    pub fn new(ready: &'static str, command: impl FnOnce(&Path, u16) -> Command) -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let mut command = command(folder.path(), port);
        command.current_dir(&folder);
        Self { port, command, ready, fatal: "KILL", child: None, folder }
    }

    pub fn ended_by(mut self, signal: &'static str) -> Self {
        self.fatal = signal;
        self
    }

    pub async fn started(mut self) -> Self {
        self.start().await;
        self
    }

    pub async fn start(&mut self) {
        let log = File::create(self.folder.path().join("output")).unwrap();
        let child = self.command.stdout(log.try_clone().unwrap()).stderr(log).spawn();
        let program = self.command.get_program();
        self.child = Some(child.unwrap_or_else(|cause| panic!("cannot run {program:?}: {cause}")));
        self.logs(self.ready).await;
    }

    pub async fn logs(&self, text: &str) {
        eventually(&format!("the log says {text}"), async || self.log().contains(text)).await;
    }

    pub fn crash(&mut self) {
        if let Some(mut child) = self.child.take() {
            let kill = format!("kill -{} {}", self.fatal, child.id());
            let _ = Command::new("sh").args(["-c", &kill]).status();
            let _ = child.wait();
        }
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("output")).unwrap_or_default()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.crash();
        if std::thread::panicking() {
            eprintln!("--- {:?}\n{}", self.command.get_program(), tail(&self.log()));
        }
    }
}

pub fn tail(log: &str) -> String {
    let lines: Vec<_> = log.lines().collect();
    lines[lines.len().saturating_sub(15)..].join("\n")
}

/// A command from words without spaces in them.
pub fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command
}

/// Runs a command to its end, which must be a success.
pub fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(output.status.success(), "{output:?}");
}
