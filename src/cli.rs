//! The command line: each command parses, calls a service and prints. Results go to standard
//! output, and everything else to standard error.

mod arguments;
mod backup;
mod check;
mod environment;
mod geo;
mod inspect;
mod keys;
mod list;
mod output;
mod presets;
mod qr;
mod restore;
mod serve;
mod shares;
mod shorten;
mod signals;
mod stats;
mod transfer;
mod users;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{
    Result,
    app::App,
    config::{LogFormat, Settings},
    store::Opener,
};

/// A self-hosted URL shortener that records every click and never repeats an ID
#[derive(Debug, Parser)]
#[command(name = "snowlink", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Run the server (the default)
    Serve,
    /// Create a short link and print it
    Shorten(Box<shorten::Shorten>),
    /// List and search links
    List(list::List),
    /// Draw a link's QR code
    Qr(qr::Qr),
    /// Fetch links' targets now, and say which fail
    Check(check::Check),
    /// Show the time, datacenter, worker and sequence in a code or ID
    Inspect(inspect::Inspect),
    /// Show click statistics
    Stats(stats::Stats),
    /// Compare the clicks of up to five links or tags
    Compare(stats::Compare),
    /// Report a conversion, such as a sale, and print its ID
    Convert(stats::Convert),
    /// Manage the reports that need no login
    #[command(subcommand)]
    Share(shares::Share),
    /// Manage the team's presets of UTM values
    #[command(subcommand)]
    Preset(presets::Preset),
    /// Manage API keys
    #[command(subcommand)]
    Key(keys::Key),
    /// Manage users
    #[command(subcommand)]
    User(users::User),
    #[command(flatten)]
    Transfer(transfer::Command),
    /// Write a verified copy of the SQLite database, also while a server uses it
    Backup(backup::Backup),
    /// Put a backup in the place of the SQLite database, while no server uses it
    Restore(restore::Restore),
    /// Manage the database of countries
    #[command(subcommand)]
    Geo(geo::Geo),
    /// Succeed if the server on this machine answers
    Healthcheck,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// The whole command line. A setting may stand before or after the command.
pub fn command() -> clap::Command {
    Cli::command().mut_args(|arg| match arg.get_env().map(|it| it.to_string_lossy().into_owned()) {
        Some(variable) => as_setting(arg, variable),
        None => arg,
    })
}

fn as_setting(arg: Arg, variable: String) -> Arg {
    // Compose files and shells make it easy to set a variable to nothing.
    let is_empty = std::env::var_os(&variable).is_some_and(|value| value.is_empty());
    let arg = if is_empty { arg.env(None) } else { arg };
    let everyday = ["DATABASE_URL", "SNOWLINK_LISTEN", "SNOWLINK_BASE_URL"].contains(&&*variable);
    // As the value's name, the variable appears in clap's errors beside the flag.
    arg.global(true).hide_env(true).hide_short_help(!everyday).value_name(variable)
}

/// Settings from flags alone, whatever the environment holds.
pub fn settings_from<'a>(
    flags: impl IntoIterator<Item = &'a str>,
) -> Result<Settings, clap::Error> {
    let command = command().mut_args(|arg| arg.env(None)).no_binary_name(true);
    Settings::from_arg_matches(&command.try_get_matches_from(flags)?)
}

/// The runtime starts here, because whichever crate polls these futures compiles them, and the
/// binary's would do so only after the library had finished.
#[tokio::main]
pub async fn main() -> ExitCode {
    let parse_and_run = async {
        let matches = environment::apply(command())?.get_matches();
        let mut cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        environment::follow_https(&mut cli.settings, &matches);
        start_logging(&cli.settings);
        crate::outbound::install_tls();
        run(cli.command.unwrap_or(Command::Serve), cli.settings).await
    };
    match parse_and_run.await {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever read our output, such as `head`, has had enough.
        Err(error)
            if error
                .cause()
                .is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command, settings: Settings) -> Result<()> {
    macro_rules! with_app {
        ($command:expr) => {{
            let app = App::open(settings, Opener::Command).await?;
            let outcome = $command.run(&app).await;
            app.store.close().await;
            outcome
        }};
    }
    match command {
        Command::Serve => serve::serve(settings).await,
        Command::Shorten(command) => with_app!(command),
        Command::List(command) => with_app!(command),
        Command::Qr(command) => with_app!(command),
        Command::Check(command) => with_app!(command),
        Command::Inspect(command) => with_app!(command),
        Command::Stats(command) => with_app!(command),
        Command::Compare(command) => with_app!(command),
        Command::Convert(command) => with_app!(command),
        Command::Share(command) => with_app!(command),
        Command::Preset(command) => with_app!(command),
        Command::Key(command) => with_app!(command),
        Command::User(command) => with_app!(command),
        Command::Transfer(command) => {
            if !command.may_create_database() {
                transfer::require_database(&settings)?;
            }
            with_app!(command)
        }
        Command::Backup(command) => command.run(&settings).await,
        Command::Restore(command) => command.run(&settings).await,
        Command::Geo(command) => command.run(&settings).await,
        Command::Healthcheck => serve::healthcheck(&settings).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut self::command(), "snowlink", &mut script);
            output::bytes(&script)
        }
    }
}

fn start_logging(settings: &Settings) {
    use tracing_subscriber::{
        Layer, filter::Targets, layer::SubscriberExt, util::SubscriberInitExt,
    };

    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false);
    let lines = match settings.log_format {
        LogFormat::Text => lines.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    // Libraries stay quiet: what they log can hold URLs and statements.
    let ours = Targets::new().with_target("snowlink", settings.log_level);
    tracing_subscriber::registry().with(lines).with(ours).init();
}
