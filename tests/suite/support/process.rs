//! The real program, as a command or a server.

use std::{
    fs::File,
    path::PathBuf,
    process::{ExitStatus, Stdio},
};

use tokio::{
    io::AsyncWriteExt,
    process::{Child, Command},
};

use super::{Client, Database, eventually};

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Run {
    /// Expects success, and returns standard output without its last line break.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.err);
        self.out.trim_end().to_owned()
    }

    /// Expects failure with nothing on standard output, and returns standard error.
    #[track_caller]
    pub fn failure(self) -> String {
        assert!(self.code.is_some_and(|code| code != 0) && self.out.is_empty(), "{self:?}");
        self.err
    }
}

impl Database {
    /// The program, in this database's folder and with no other setting.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_snowlink"));
        command.env_clear().env("DATABASE_URL", &self.url).current_dir(self.folder());
        command.kill_on_drop(true);
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Run {
        self.run_with_input(arguments, "").await
    }

    pub async fn run_with_input(&self, arguments: &[&str], input: &str) -> Run {
        let mut command = self.command();
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // The command may end without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes()).await;
        let output = child.wait_with_output().await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Makes a key with the `admin` scope.
    pub async fn admin_key(&self) -> String {
        self.run(&["key", "create", "--name", "test", "--scope", "admin"]).await.ok()
    }
}

/// A server in a process of its own, which is killed when this is dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
    pub anonymous: Client,
}

impl Process {
    /// Starts a server, on a free port unless `variables` say otherwise, and waits until it serves.
    pub async fn serve(database: &Database, variables: &[(&str, &str)]) -> Self {
        let log = database.folder().join(format!("{:08x}.log", rand::random::<u32>()));
        let file = File::create(&log).unwrap();
        let mut command = database.command();
        command.env("SNOWLINK_LISTEN", "127.0.0.1:0").envs(variables.iter().copied());
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        let mut process = Self { child, log, anonymous: Client::new("") };
        let has_started = async || {
            let log = process.log();
            assert!(!log.contains("error: "), "the server did not start:\n{log}");
            log.contains(" serving ") && log.ends_with('\n')
        };
        eventually("the server starts", has_started).await;
        process.anonymous.origin = format!("http://{}", process.logged("listen"));
        process
    }

    /// Everything that it has written, to either stream.
    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// The value of a field, where the log last has it.
    pub fn logged(&self, field: &str) -> String {
        let log = self.log();
        let (_, rest) = log.rsplit_once(&format!(" {field}=")).unwrap_or_else(|| panic!("{log}"));
        rest.split_whitespace().next().unwrap().trim_matches('"').to_owned()
    }

    pub fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    /// Sends a signal such as `TERM`.
    pub async fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    }

    pub async fn wait(&mut self) -> ExitStatus {
        self.child.wait().await.unwrap()
    }

    /// Stops it with SIGTERM, after which it must exit cleanly.
    pub async fn terminate(&mut self) {
        self.signal("TERM").await;
        assert!(self.wait().await.success(), "{}", self.log());
    }

    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }
}
