//! The command line: arguments, progress and printing.
//!
//! It is a client of the gRPC service, in this process or in a daemon, by one code path.
//! Results go to stdout, and everything else to stderr.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod all_solutions;
mod allocator;
mod batch;
#[cfg(feature = "cluster")]
mod broker;
mod connect;
mod console;
mod exit;
mod follow;
mod hint;
mod input;
mod interrupt;
mod jobs;
mod judge_input;
pub(crate) mod limits;
mod progress;
mod query;
mod report;
mod scramble;
mod serve;
mod solve;
mod status;
mod tables;
mod text;
mod unused_flags;
mod verify;
#[cfg(feature = "cluster")]
mod worker;

use std::io::Write;
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser};
use clap_complete::Shell;

use exit::{Exit, InvalidInput};

const EXAMPLES: &str = "\
Examples:
  slided solve '4 1 3/7 2 6/0 5 8'
  slided scramble --shape 4x4 --seed 1 --count 10 | slided solve --batch
  slided query judge.in
  slided serve

Exit codes: 0 done, 1 failure, 2 invalid input, 3 unsolvable, 4 unknown, 5 failed check.";

/// Shortest solutions to sliding puzzles: the n^k - 1 puzzle on any box, and Huarong Dao
#[derive(Parser)]
#[command(name = "slided", version, after_help = EXAMPLES, max_term_width = 100)]
enum Command {
    /// Find a shortest solution, or the best one within a limit
    Solve(solve::Args),
    /// Answer Huarong Dao queries in the judge's format
    Query(query::Args),
    /// Replay a list of moves, and compare it with the optimum
    Verify(verify::Args),
    /// Give the distance to the goal, and every optimal next move
    Hint(hint::Args),
    /// Make solvable boards from a seed, at random or at an exact distance
    Scramble(scramble::Args),
    /// Run the gRPC daemon
    Serve(serve::Args),
    /// Search parts of long proofs for daemons on a NATS broker
    #[cfg(feature = "cluster")]
    Worker(worker::Args),
    /// List, watch, cancel and delete a daemon's jobs
    Jobs(jobs::Args),
    /// Show a daemon's queue, memory, tables and workers
    Status(status::Args),
    /// List, build and clear this machine's pattern databases
    Tables(tables::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(slided completions bash)")]
    Completions {
        /// The shell that will read it
        shell: Shell,
    },
}

/// Runs the `slided` command on this process's arguments. It is not part of the stable API.
pub fn run_command_line() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    allocator::configure();
    let matches = definition().try_get_matches().unwrap_or_else(|error| exit_with_usage(&error));
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (name, flags) = innermost_command(&matches);
    unused_flags::note(&name, flags);
    let exit = run(command).unwrap_or_else(|error| {
        let wants_json = matches!(flags.try_get_one("json"), Ok(Some(true)));
        if let Some(InvalidInput(reason)) = InvalidInput::of(&error).filter(|_| wants_json) {
            print_invalid_as_json(&name, &reason);
        }
        Exit::explain(&error)
    });
    exit.into()
}

/// The name of the subcommand, such as `jobs list`, and its flags.
fn innermost_command(mut matches: &ArgMatches) -> (String, &ArgMatches) {
    let mut names = Vec::new();
    while let Some((name, inner)) = matches.subcommand() {
        names.push(name);
        matches = inner;
    }
    (names.join(" "), matches)
}

/// Prints the help, or what is wrong with the arguments.
fn exit_with_usage(error: &clap::Error) -> ! {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if error.use_stderr() && arguments.iter().any(|argument| argument == "--json") {
        let message = error.to_string();
        let reason = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        print_invalid_as_json(&arguments[0].to_string_lossy(), reason);
    }
    error.exit()
}

/// Whoever asks for JSON gets an object for every outcome.
fn print_invalid_as_json(command: &str, reason: &str) {
    let mut object = serde_json::json!({ "outcome": "invalid", "reason": reason });
    if command == "verify" {
        object["verdict"] = "invalid".into();
    }
    // If stdout is gone, the reason still goes to stderr.
    let _ = console::write_json_line(&mut std::io::stdout(), &object);
}

fn run(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Solve(args) => solve::run(args),
        Command::Query(args) => query::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Hint(args) => hint::run(args),
        Command::Scramble(args) => scramble::run(args),
        Command::Serve(args) => serve::run(args).map(|()| Exit::Done),
        #[cfg(feature = "cluster")]
        Command::Worker(args) => worker::run(args).map(|()| Exit::Done),
        Command::Jobs(args) => jobs::run(args),
        Command::Status(args) => status::run(args),
        Command::Tables(args) => tables::run(args),
        Command::Completions { shell } => {
            // The generator panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition(), "slided", &mut script);
            std::io::stdout().write_all(&script)?;
            Ok(Exit::Done)
        }
    }
}

fn definition() -> clap::Command {
    with_environment(Command::command())
}

/// Makes every flag an environment variable too: `--time-limit` is `SLIDED_TIME_LIMIT`.
fn with_environment(command: clap::Command) -> clap::Command {
    let with_variable = |arg: Arg| {
        // No variable may stand in for the `--all` that confirms deleting every job.
        let Some(flag) = arg.get_long().filter(|&flag| flag != "all") else { return arg };
        let name = format!("SLIDED_{}", flag.to_uppercase().replace('-', "_"));
        // Shells and unit files switch a setting off by leaving it empty.
        let is_empty = std::env::var_os(&name).is_some_and(|value| value.is_empty());
        let arg = if is_empty { arg.env(None) } else { arg.env(&*name.leak()) };
        match arg.get_action() {
            ArgAction::SetTrue => arg.value_parser(BoolishValueParser::new()),
            _ => arg,
        }
    };
    command.mut_args(with_variable).mut_subcommands(with_environment)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_arguments_are_consistent() {
        super::definition().debug_assert();
    }
}
