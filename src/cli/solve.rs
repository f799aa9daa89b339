//! `slided solve`

use std::io::{self, Write};
use std::path::Path;

use anyhow::ensure;
use tokio_util::sync::CancellationToken;

use super::all_solutions;
use super::batch::{self, BatchCommand, ItemHeader};
use super::connect::ServiceArgs;
use super::console::{self, say, say_notes};
use super::exit::{Exit, InvalidInput};
use super::follow::{self, ReceivedAnswer};
use super::input::{LimitArgs, PuzzleArgs};
use super::interrupt;
use super::progress::JobProgress;
use super::report::{OutputArgs, summary};
use super::text::tsv_cell;
use crate::engine::Outcome;
use crate::notation::{self, BatchReader, MoveStyle, ParsedPuzzle};
use crate::puzzle::{Invalid, Solution};
use crate::runtime::Limits;
use crate::server::grpc::{Client, pb};
use crate::server::jobs::limits::MAX_JOB_LABEL_BYTES;

const EXAMPLES: &str = "\
Examples:
  slided solve '[[1,2,3],[4,0,6],[7,5,8]]'
  slided solve --shape 2x3 --move-style tiles '4 1 2 5 0 3'
  slided solve --goal '? ? 2/? ? ?' '2 1 1/1 0 0'
  slided solve --time-limit 5s --svg solution.svg board.txt
  slided solve --live --time-limit 10s board.txt
  slided solve HAAI/HAAI/JBBK/JNOK/P..Q
  slided solve --metric slide --count 867254301
  slided solve --batch --goal first boards.tsv

Ctrl-C prints the best solution so far.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    puzzle: PuzzleArgs,

    /// Read many puzzles, such as one a line, and print id, outcome, length and lower bound for each
    #[arg(long)]
    batch: bool,

    #[command(flatten)]
    limits: LimitArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// Also count the shortest solutions; a batch gets a fifth column
    #[arg(long)]
    count: bool,

    /// Print every shortest solution as it is found, and count them
    #[arg(long)]
    all: bool,

    /// Leave the job with the daemon, and print its id
    #[arg(long)]
    detach: bool,

    /// A name by which `jobs` can find the job [default: in a batch, each item's id]
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,

    /// Search again, even if a proven answer is remembered
    #[arg(long)]
    fresh: bool,

    /// The job's share of the daemon's threads
    #[arg(long, value_enum, default_value_t = PriorityName::Normal)]
    priority: PriorityName,

    #[command(flatten)]
    service: ServiceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PriorityName {
    Low,
    Normal,
    High,
}

pub(super) fn run(mut args: Args) -> anyhow::Result<Exit> {
    args.output.lists_all = args.all;
    if args.detach && (args.count || args.all) {
        return Err(Invalid::new("--count and --all wait for the proof, so not --detach").into());
    }
    if args.all && (args.batch || args.output.live || args.output.svg.is_some()) {
        let problem = "--all lists the solutions of one puzzle, so not --batch, --live or --svg";
        return Err(Invalid::new(problem).into());
    }
    let has_daemon = args.service.remote.server.is_some();
    ensure!(has_daemon || !args.detach, "--detach needs a daemon: give --server or SLIDED_SERVER");
    if args.output.svg.is_some() && (args.batch || args.detach) {
        return Err(Invalid::new("--svg draws one solution, so not --batch or --detach").into());
    }
    if args.output.live && args.batch {
        return Err(Invalid::new("--live follows one puzzle, so not --batch").into());
    }
    if args.output.live && args.detach {
        return Err(Invalid::new("--detach prints no solution; use `jobs watch --live`").into());
    }
    if let Some(folder) = args.output.svg.as_deref().and_then(Path::parent) {
        // Checked first, so that the user does not learn of it after a long search.
        ensure!(Path::new(".").join(folder).is_dir(), "--svg: there is no folder {folder:?}");
    }
    if args.batch {
        return solve_batch(&args);
    }
    solve_input(&args).or_else(|error| {
        let InvalidInput(reason) = InvalidInput::of(&error).ok_or(error)?;
        if args.output.json {
            args.output.write_invalid(&mut io::stdout(), "1", &reason, args.count)?;
        }
        say!("invalid: {reason}");
        Ok(Exit::Invalid)
    })
}

/// Solves the one puzzle of the input, or each `Run` of a PuzzleMuncher file in turn.
fn solve_input(args: &Args) -> anyhow::Result<Exit> {
    let hints = args.puzzle.read_options()?;
    let puzzles = args.puzzle.open()?.parse(|text| notation::read_puzzles(text, &hints))?;
    if puzzles.len() > 1 && args.output.svg.is_some() {
        return Err(Invalid::new("--svg draws one solution, but the file has several runs").into());
    }
    let interrupted = interrupt::on_ctrl_c()?;
    args.service.run(async |client| {
        let submitter = Submitter { args, client, interrupted };
        let mut exit = Exit::Done;
        for (id, parsed) in (1_u32..).zip(puzzles) {
            if id > 1 && submitter.interrupted.is_cancelled() {
                return Ok(Exit::Interrupted);
            }
            say_notes(&parsed.notes);
            let (id, show) = (id.to_string(), parsed.show);
            match submitter.solve(&id, parsed).await? {
                // The list has been printed, and text has no last object.
                Submitted::Finished(it)
                    if args.all && !args.output.json && it.outcome == Outcome::Optimal =>
                {
                    say!("{}", summary(&it));
                }
                Submitted::Finished(it) => exit = exit.max(args.output.print(&id, &it, show)?),
                Submitted::Detached(job) => submitter.write_job(&mut io::stdout(), &id, &job)?,
            }
        }
        Ok(exit)
    })
}

fn solve_batch(args: &Args) -> anyhow::Result<Exit> {
    let (reader, input) = (BatchReader::new(args.puzzle.read_options()?), args.puzzle.open()?);
    // An item's time runs whether it has one thread or all, so under a limit it gets them all.
    let is_timed = args.limits.time_limit.is_some() && !args.detach;
    let concurrency = if is_timed { 1 } else { args.service.concurrency() };
    let interrupted = interrupt::on_ctrl_c()?;
    args.service.run(async |client| {
        let submitter = Submitter { args, client, interrupted };
        batch::run(&submitter, input, reader, concurrency, &submitter.interrupted).await
    })
}

struct Submitter<'a> {
    args: &'a Args,
    client: Client,
    interrupted: CancellationToken,
}

enum Submitted {
    Finished(Box<ReceivedAnswer>),
    /// The id of the job.
    Detached(String),
}

impl Submitter<'_> {
    async fn solve(&self, id: &str, parsed: ParsedPuzzle) -> anyhow::Result<Submitted> {
        let Args { limits, output, batch, detach, fresh, priority, label, .. } = self.args;
        output.move_style.check(&parsed.puzzle)?;
        let priority = match priority {
            PriorityName::Low => pb::Priority::Low,
            PriorityName::Normal => pb::Priority::Normal,
            PriorityName::High => pb::Priority::High,
        };
        let (limits, show) = (limits.or(parsed.limits), parsed.show);
        let label = match label {
            Some(label) => label,
            None if *batch => &id[..id.floor_char_boundary(MAX_JOB_LABEL_BYTES)],
            None => "",
        };
        let request = pb::SolveNkRequest {
            puzzle: Some((&parsed.puzzle).into()),
            limits: Some(limits.into()),
            detach: *detach,
            fresh: *fresh,
            priority: priority.into(),
            label: label.to_owned(),
            live: output.live,
            omit_moves: if *batch { !output.json } else { !output.needs_moves(show) },
            ..Default::default()
        };
        let mut client = self.client.clone();
        if *detach {
            return Ok(Submitted::Detached(follow::submit(&mut client, request).await?.0.job_id));
        }
        let progress = (!batch).then(|| JobProgress::new(limits));
        let print_live = |live: &ReceivedAnswer| output.print(id, live, show).map(drop);
        let mut finished =
            follow::solve(client, request, &self.interrupted, progress, print_live).await?;
        if let (Outcome::Unsolvable, Some(note)) = (finished.outcome, parsed.unsolvable_note) {
            finished.result.reason += &format!("; {note}");
        }
        if self.args.count || self.args.all {
            self.count(id, &mut finished, limits).await?;
        }
        Ok(Submitted::Finished(Box::new(finished)))
    }

    /// Adds the number of shortest solutions to the answer. With `--all`, it prints them too.
    async fn count(
        &self,
        id: &str,
        answer: &mut ReceivedAnswer,
        limits: Limits,
    ) -> anyhow::Result<()> {
        let (output, mut is_first) = (&self.args.output, true);
        let mut print = |solution: Solution| {
            let mut out = console::results();
            let has_lines = output.move_style == MoveStyle::Lines || output.states;
            if !std::mem::take(&mut is_first) && has_lines && !output.json {
                writeln!(out)?;
            }
            let listed = ReceivedAnswer {
                puzzle: answer.puzzle.clone(),
                solution: Some(solution),
                result: answer.result.clone(),
                is_final: false,
                total: None,
                ..*answer
            };
            output.write(&mut out, id, &listed, Default::default())?;
            Ok(out.flush()?)
        };
        let print = self.args.all.then_some(&mut print as _);
        let total =
            all_solutions::count(self.client.clone(), answer, limits, &self.interrupted, print);
        answer.total = Some(total.await?);
        if self.args.all && answer.outcome == Outcome::Optimal {
            answer.solution = None;
        }
        Ok(())
    }

    fn write_job(&self, out: &mut impl Write, id: &str, job_id: &str) -> io::Result<()> {
        if self.args.output.json {
            console::write_json_line(out, &serde_json::json!({ "id": id, "job_id": job_id }))
        } else if self.args.batch {
            writeln!(out, "{}\t{job_id}", tsv_cell(id))
        } else {
            writeln!(out, "{job_id}")
        }
    }
}

impl BatchCommand for Submitter<'_> {
    type Answer = Submitted;

    async fn answer_item(
        &self,
        id: &str,
        parsed: ParsedPuzzle,
        _moves: String,
    ) -> anyhow::Result<Submitted> {
        self.solve(id, parsed).await
    }

    fn heap_bytes(answer: &Submitted) -> usize {
        let Submitted::Finished(finished) = answer else { return 0 };
        let boards = 2 * size_of_val(finished.puzzle.start().cells());
        let moves = finished.solution.as_ref().map_or(0, |it| it.path().as_bytes().len());
        size_of::<ReceivedAnswer>() + boards + moves + finished.result.reason.len()
    }

    fn write(
        &self,
        out: &mut impl Write,
        label: &ItemHeader,
        answer: Submitted,
    ) -> io::Result<Exit> {
        let finished = match answer {
            Submitted::Finished(finished) => finished,
            Submitted::Detached(job) => {
                return self.write_job(out, &label.id, &job).map(|()| Exit::Done);
            }
        };
        self.args.output.write_row(out, &label.id, &finished)?;
        let ReceivedAnswer { outcome, result, .. } = *finished;
        if outcome == Outcome::Unsolvable {
            say!("{label}: unsolvable: {}", result.reason);
        }
        Ok(label.check(result.lower_bound, result.length).max(outcome.into()))
    }

    fn write_invalid(&self, out: &mut impl Write, id: &str, reason: &str) -> io::Result<()> {
        self.args.output.write_invalid(out, id, reason, self.args.count)
    }
}
