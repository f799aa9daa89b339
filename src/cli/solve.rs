//! `slided solve`

use std::io::{self, Write};
use std::path::Path;

use anyhow::ensure;
use tokio_util::sync::CancellationToken;

use super::batch::{self, Label, Work};
use super::connect::ServiceArgs;
use super::console::{self, ProgressLine, say, say_notes};
use super::exit::{Exit, Refusal};
use super::follow::{self, ReceivedAnswer};
use super::input::{LimitArgs, PuzzleArgs};
use super::report::OutputArgs;
use crate::engine::Outcome;
use crate::notation::{self, BatchReader, Reading};
use crate::puzzle::Invalid;
use crate::server::grpc::{Client, pb};

const EXAMPLES: &str = "\
Examples:
  slided solve '[[1,2,3],[4,0,6],[7,5,8]]'
  slided solve --shape 2x3 --move-style tiles '4 1 2 5 0 3'
  slided solve --goal '? ? 2/? ? ?' '2 1 1/1 0 0'
  slided solve --time-limit 5s --svg solution.svg board.txt
  slided solve --batch --goal first boards.tsv

Ctrl-C prints the best solution so far.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    puzzle: PuzzleArgs,

    /// Read one puzzle a line: board, id<TAB>board or id<TAB>expected length<TAB>board
    #[arg(long)]
    batch: bool,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// Leave the job with the daemon, and print its id
    #[arg(long)]
    detach: bool,

    /// Search again, even if a proven answer is remembered
    #[arg(long)]
    fresh: bool,

    /// The job's share of the daemon's threads
    #[arg(long, value_enum, default_value_t = Priority::Normal)]
    priority: Priority,

    #[command(flatten)]
    service: ServiceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Priority {
    Low,
    Normal,
    High,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let has_daemon = args.service.remote.server.is_some();
    ensure!(has_daemon || !args.detach, "--detach needs a daemon: give --server or SLIDED_SERVER");
    if args.output.svg.is_some() && (args.batch || args.detach) {
        return Err(Invalid::new("--svg draws one solution, so not --batch or --detach").into());
    }
    if let Some(folder) = args.output.svg.as_deref().and_then(Path::parent) {
        // Said before a search of any length, not after it.
        ensure!(Path::new(".").join(folder).is_dir(), "--svg: there is no folder {folder:?}");
    }
    if args.batch {
        return solve_batch(&args);
    }
    solve_input(&args).or_else(|error| {
        // Whoever asks for JSON gets an object for every outcome.
        let Refusal(reason) = Refusal::of(error)?;
        if args.output.json {
            args.output.write_invalid(&mut io::stdout(), "1", &reason)?;
        }
        Err(Invalid::new(reason).into())
    })
}

/// Solves the one puzzle of the input, or each `Run` of a PuzzleMuncher file in turn.
fn solve_input(args: &Args) -> anyhow::Result<Exit> {
    let hints = args.puzzle.hints()?;
    let readings = args.puzzle.open()?.parse(|text| notation::read_puzzles(text, &hints))?;
    if readings.len() > 1 && args.output.svg.is_some() {
        return Err(Invalid::new("--svg draws one solution, but the file has several runs").into());
    }
    args.service.run(async |client| {
        let solver = Solver { args, client, interrupted: console::interruption() };
        let mut exit = Exit::Done;
        for (id, reading) in (1_u32..).zip(readings) {
            if id > 1 && solver.interrupted.is_cancelled() {
                return Ok(Exit::Interrupted);
            }
            say_notes(&reading.notes);
            let (id, show) = (id.to_string(), reading.show);
            match solver.solve(reading, Some(ProgressLine)).await? {
                Answer::Finished(it) => exit = exit.max(args.output.print(&id, &it, show)?),
                Answer::Detached(job) => solver.write_job(&mut io::stdout(), &id, &job)?,
            }
        }
        Ok(exit)
    })
}

fn solve_batch(args: &Args) -> anyhow::Result<Exit> {
    let (reader, input) = (BatchReader::new(args.puzzle.hints()?), args.puzzle.open()?);
    // An item's time runs whether it has one thread or all, so under a limit it gets them all.
    let is_timed = args.limits.time_limit.is_some() && !args.detach;
    let width = if is_timed { 1 } else { args.service.width() };
    args.service.run(async |client| {
        let solver = Solver { args, client, interrupted: console::interruption() };
        batch::run(&solver, input, reader, width, &solver.interrupted).await
    })
}

struct Solver<'a> {
    args: &'a Args,
    client: Client,
    interrupted: CancellationToken,
}

enum Answer {
    Finished(Box<ReceivedAnswer>),
    /// The id of the job.
    Detached(String),
}

impl Solver<'_> {
    async fn solve(
        &self,
        reading: Reading,
        progress: Option<ProgressLine>,
    ) -> anyhow::Result<Answer> {
        let Args { limits, output, detach, fresh, priority, .. } = self.args;
        output.move_style.check(reading.puzzle.start())?;
        let priority = match priority {
            Priority::Low => pb::Priority::Low,
            Priority::Normal => pb::Priority::Normal,
            Priority::High => pb::Priority::High,
        };
        let request = pb::SolveNkRequest {
            puzzle: Some((&reading.puzzle).into()),
            limits: Some(limits.or(reading.limits).into()),
            detach: *detach,
            fresh: *fresh,
            priority: priority.into(),
            ..Default::default()
        };
        let mut client = self.client.clone();
        if *detach {
            return Ok(Answer::Detached(follow::submit(&mut client, request).await?.0.job_id));
        }
        let mut finished = follow::solve(client, request, &self.interrupted, progress).await?;
        if let (Outcome::Unsolvable, Some(note)) = (finished.outcome, reading.unsolvable_note) {
            finished.result.reason += &format!("; {note}");
        }
        Ok(Answer::Finished(Box::new(finished)))
    }

    fn write_job(&self, out: &mut impl Write, id: &str, job_id: &str) -> io::Result<()> {
        if self.args.output.json {
            console::write_json_line(out, &serde_json::json!({ "id": id, "job_id": job_id }))
        } else if self.args.batch {
            writeln!(out, "{id}\t{job_id}")
        } else {
            writeln!(out, "{job_id}")
        }
    }
}

impl Work for Solver<'_> {
    type Answer = Answer;

    async fn answer(&self, reading: Reading, _moves: String) -> anyhow::Result<Answer> {
        self.solve(reading, None).await
    }

    fn weight(answer: &Answer) -> usize {
        let Answer::Finished(finished) = answer else { return 0 };
        let boards = 2 * size_of_val(finished.puzzle.start().cells());
        let moves = finished.solution.as_ref().map_or(0, |it| it.path().as_bytes().len());
        size_of::<ReceivedAnswer>() + boards + moves + finished.result.reason.len()
    }

    fn write(&self, out: &mut impl Write, label: &Label, answer: Answer) -> io::Result<Exit> {
        let finished = match answer {
            Answer::Finished(finished) => finished,
            Answer::Detached(job) => {
                return self.write_job(out, &label.id, &job).map(|()| Exit::Done);
            }
        };
        self.args.output.write_row(out, &label.id, &finished)?;
        let ReceivedAnswer { outcome, result, .. } = *finished;
        if outcome == Outcome::Unsolvable {
            say!("{}: unsolvable: {}", label.id, result.reason);
        }
        Ok(label.check(result.lower_bound, result.length).max(outcome.into()))
    }

    fn write_invalid(&self, out: &mut impl Write, id: &str, reason: &str) -> io::Result<()> {
        self.args.output.write_invalid(out, id, reason)
    }
}
