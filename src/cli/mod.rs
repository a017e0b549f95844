//! The command line: one file a command.

mod backup;
mod cage;
mod evaluate;
mod expand;
mod explore;
mod flags;
mod index;
mod input;
mod models;
mod output;
mod pores;
mod recipe;
mod recipe_flags;
mod runner;
mod score;
mod screen;
mod screen_flags;
mod serve;
mod train;

use std::{io, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    client::{self, Client},
    settings::{Flags, Settings},
    store,
};

/// Can this composition be made, how hard is this precursor, and which pairs form a porous cage?
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 done but some rows have errors."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Run the service and its worker pool
    Serve {
        /// The address to serve on [default: 127.0.0.1:8080]
        #[arg(long, value_name = "ADDRESS")]
        listen: Option<String>,
    },
    /// Run a worker pool alone, on PostgreSQL
    Worker,
    /// Score formulas or SMILES
    Score(Box<score::Args>),
    /// Rank the compounds of a chemical system
    Explore(explore::ExploreArgs),
    /// Rank substitutions in a compound
    Substitute(explore::SubstituteArgs),
    /// Suggest what to weigh for a composition, and how to fire it
    Recipe(Box<recipe::Args>),
    /// Find the easiest pairs of precursors, and build their cages
    Screen(Box<screen::Args>),
    /// Build and analyse one cage
    Cage(cage::Args),
    /// Measure the cavity and windows of one structure
    Pores(pores::Args),
    /// Widen a set of molecules for labelling, by exchanging their functional groups
    Expand(expand::Args),
    /// Fit a model and install it
    Train(train::Args),
    /// Build the index of names and CAS numbers that is compiled in
    Index(index::Args),
    /// Measure a model
    Evaluate(evaluate::Args),
    /// List and install models
    #[command(subcommand)]
    Models(models::Command),
    /// Print the API key that the service made for itself
    Key,
    /// Copy the SQLite store and the installed models, even while the service runs
    Backup(backup::Args),
    /// Check that the service at the configured address is ready
    Ready,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// How a command that ran to its end went.
#[derive(Clone, Copy)]
enum Outcome {
    Done = 0,
    RowErrors = 3,
}

#[derive(clap::Args)]
struct Server {
    /// Use the service at this URL, with the key in SYNTHSCORE_API_KEY
    #[arg(long = "server", value_name = "URL", env = "SYNTHSCORE_SERVER")]
    url: Option<String>,
}

impl Server {
    fn client(&self, settings: &Settings) -> anyhow::Result<Option<Client>> {
        Ok(self.url.as_deref().map(|url| Client::new(url, settings.api_key.clone())).transpose()?)
    }
}

pub fn main() -> ExitCode {
    client::install_tls();
    match run(Cli::parse()) {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", output::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn run(Cli { command, mut flags }: Cli) -> anyhow::Result<Outcome> {
    if let Command::Serve { listen } = &command {
        flags.listen.clone_from(listen);
    } else if let Some(workers) = flags.workers {
        rayon::ThreadPoolBuilder::new().num_threads(workers as usize).build_global()?;
    }
    let settings = Settings::load(&flags)?;
    match command {
        Command::Score(args) => return score::run(*args, settings),
        Command::Screen(args) => return screen::run(*args, settings),
        Command::Recipe(args) => return recipe::run(*args, &settings),
        Command::Expand(args) => return expand::run(args, &settings),
        Command::Explore(args) => explore::explore(args, &settings)?,
        Command::Substitute(args) => explore::substitute(args, &settings)?,
        Command::Index(args) => index::run(args)?,
        Command::Serve { .. } => serve::serve(settings)?,
        Command::Worker => serve::work(settings)?,
        Command::Ready => serve::check_ready(&settings)?,
        Command::Cage(args) => cage::run(args, settings)?,
        Command::Pores(args) => pores::run(args, &settings)?,
        Command::Train(args) => train::run(args, settings)?,
        Command::Evaluate(args) => evaluate::run(args, &settings)?,
        Command::Models(command) => models::run(command, settings)?,
        Command::Backup(args) => backup::run(args, &settings)?,
        Command::Key => println!("{}", runtime()?.block_on(store::generated_key(&settings))?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "synthscore", &mut script);
            io::Write::write_all(&mut io::stdout(), &script)?;
        }
    }
    Ok(Outcome::Done)
}

fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Runtime::new()
}

#[test]
fn the_commands_are_consistent() {
    Cli::command().debug_assert();
}
