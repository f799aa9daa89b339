//! How the answer to a puzzle is printed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Serialize, Serializer};

use super::console::{self, counted, or_dash, say};
use super::exit::Exit;
use super::follow::{ReceivedAnswer, SolutionTotal};
use super::input::move_style;
use super::progress::duration_of;
use super::text::tsv_cell;
use crate::cli::limits::MAX_ECHOED_CELLS;
use crate::engine::Outcome;
use crate::notation::{MoveStyle, Show};
use crate::puzzle::{Board, Goal, Metric, Move, Pieces, Puzzle, Replay, Solution};
use crate::render::Animation;
use crate::server::grpc::pb;

#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// How moves are written
    #[arg(long, value_name = "STYLE", default_value_t, value_parser = move_style())]
    pub move_style: MoveStyle,

    /// Print the start, and the board after each move
    #[arg(long)]
    pub states: bool,

    /// Print one JSON object a line
    #[arg(long)]
    pub json: bool,

    /// Write an animation of the solution to this file
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,

    /// Print each shorter solution as it is found, and then the final one
    #[arg(long)]
    pub live: bool,

    /// Whether every shortest solution is printed. Only `solve` has the flag for it.
    #[arg(skip)]
    pub lists_all: bool,
}

impl OutputArgs {
    /// Whether the answer to a single puzzle is printed with its moves, or with boards made from them.
    pub fn needs_moves(&self, show: Show) -> bool {
        let shows_moves = show.moves || show.states || show == Show::default();
        self.json || self.states || self.svg.is_some() || shows_moves
    }

    /// Prints the answer to a single puzzle: moves on stdout, and a summary on stderr.
    pub fn print(&self, id: &str, answer: &ReceivedAnswer, show: Show) -> anyhow::Result<Exit> {
        let svg = self.svg.as_deref().filter(|_| answer.is_final);
        let drawn = svg.map_or(Ok(()), |file| draw(file, answer));
        let mut out = console::results();
        self.write(&mut out, id, answer, show)?;
        out.flush()?;
        say!("{}", summary(answer));
        drawn.map(|()| answer.outcome.into())
    }

    pub fn write(
        &self,
        out: &mut impl Write,
        id: &str,
        answer: &ReceivedAnswer,
        show: Show,
    ) -> io::Result<()> {
        if self.json {
            self.write_json(out, id, answer)
        } else {
            self.write_text(out, answer, show)
        }
    }

    /// Writes the line of an item of a batch.
    pub fn write_row(
        &self,
        out: &mut impl Write,
        id: &str,
        answer: &ReceivedAnswer,
    ) -> io::Result<()> {
        let ReceivedAnswer { outcome, result, .. } = answer;
        if self.json {
            return self.write_json(out, id, answer);
        }
        let (length, bound) = (or_dash(result.length), or_dash(result.lower_bound));
        write!(out, "{}\t{outcome}\t{length}\t{bound}", tsv_cell(id))?;
        match &answer.total {
            Some(total) => writeln!(out, "\t{}", total.solutions.as_deref().unwrap_or("-")),
            None => writeln!(out),
        }
    }

    pub fn write_invalid(
        &self,
        out: &mut impl Write,
        id: &str,
        reason: &str,
        has_count: bool,
    ) -> io::Result<()> {
        if !self.json {
            return writeln!(
                out,
                "{}\tinvalid\t-\t-{}",
                tsv_cell(id),
                if has_count { "\t-" } else { "" }
            );
        }
        let outcome = "invalid".to_owned();
        console::write_json_line(
            out,
            &JsonAnswer {
                id,
                outcome,
                reason: Some(reason),
                solutions: has_count.then_some(None),
                is_final: (self.live || self.lists_all).then_some(true),
                ..JsonAnswer::default()
            },
        )
    }

    fn write_text(
        &self,
        out: &mut impl Write,
        answer: &ReceivedAnswer,
        show: Show,
    ) -> io::Result<()> {
        if let Some(length) = answer.result.length.filter(|_| show.length) {
            writeln!(out, "SolnPathLen = {length}")?;
        }
        if show.nodes {
            writeln!(out, "NodesOpened = {}", answer.result.nodes)?;
        }
        let Some(solution) = &answer.solution else { return Ok(()) };
        let mut states = (self.states || show.states).then(|| states(answer)).into_iter().flatten();
        if show.moves || show == Show::default() {
            let ends_lines = self.move_style == MoveStyle::Lines;
            for (index, it) in (0..).zip(solution.turns()) {
                if ends_lines && let Some(board) = states.next() {
                    writeln!(out, "{board}")?;
                }
                self.move_style.write(out, index, &it, answer.puzzle.grouping())?;
            }
            if !ends_lines {
                writeln!(out)?;
            }
        }
        states.try_for_each(|board| writeln!(out, "{board}"))
    }

    fn write_json(
        &self,
        out: &mut impl Write,
        id: &str,
        answer: &ReceivedAnswer,
    ) -> io::Result<()> {
        let ReceivedAnswer { puzzle, outcome, solution, result, is_final, total } = answer;
        let has_rules = !puzzle.has_default_rules();
        let styled = solution.as_ref().filter(|_| self.move_style != MoveStyle::Lines);
        let uncounted = total.as_ref().filter(|total| total.solutions.is_none());
        let json = JsonAnswer {
            id,
            outcome: outcome.to_string(),
            length: result.length,
            lower_bound: result.lower_bound,
            shape: Some(puzzle.shape().sides()),
            board: Some(puzzle.start().to_string()),
            goal: Some(puzzle.named_goal().to_string()),
            pieces: has_rules.then(|| puzzle.pieces().name()),
            metric: has_rules.then(|| puzzle.metric().name()),
            solutions: total.as_ref().map(|total| total.solutions.as_deref()),
            nodes: Some(result.nodes),
            seconds: Some(duration_of(result.work_time).as_secs_f64()),
            stopped_by: cause_name(uncounted.map_or(result.stopped_by(), |it| it.stopped_by)),
            remembered: Some(result.remembered),
            reason: Some(&*result.reason).filter(|reason| !reason.is_empty()),
            is_final: (self.live || self.lists_all).then_some(*is_final),
            moves: solution.as_ref().map(JsonMoves),
            moves_text: styled.map(|solution| text_of(solution, self.move_style)).transpose()?,
            states: (self.states && solution.is_some()).then_some(JsonStates(answer)),
        };
        console::write_json_line(out, &json)
    }
}

pub(super) fn summary(
    ReceivedAnswer { puzzle, outcome, result, is_final, total, .. }: &ReceivedAnswer,
) -> String {
    let setting = shape_and_goal(puzzle);
    if *outcome == Outcome::Unsolvable {
        return format!("unsolvable: {} ({setting})", result.reason);
    }
    let length =
        result.length.map_or("no solution yet".to_owned(), |length| counted(length, "move"));
    let bound = result.lower_bound.unwrap_or_default();
    let seconds = duration_of(result.work_time).as_secs_f64();
    let work = format!("{}, {seconds:.3} s", counted(result.nodes, "node"));
    if !is_final {
        return format!("found: {length}, lower bound {bound} ({work})");
    }
    let ending = match cause_name(result.stopped_by()) {
        _ if result.remembered => ", remembered".to_owned(),
        _ if *outcome == Outcome::Optimal => String::new(),
        Some(cause) => format!(", stopped by {cause}"),
        None => ", still running".to_owned(),
    };
    let total = match total {
        None => String::new(),
        Some(SolutionTotal { solutions: Some(count), .. }) => {
            format!("\nshortest solutions: {count}")
        }
        Some(SolutionTotal { stopped_by, .. }) => {
            format!(
                "\nshortest solutions: unknown, stopped by {}",
                cause_name(*stopped_by).unwrap_or("the service")
            )
        }
    };
    format!("{outcome}: {length}, lower bound {bound} ({setting}; {work}{ending}){total}")
}

/// None for a job that runs on.
fn cause_name(cause: pb::StopCause) -> Option<&'static str> {
    match cause {
        pb::StopCause::Unspecified => None,
        pb::StopCause::Proof => Some("proof"),
        pb::StopCause::Time => Some("time"),
        pb::StopCause::Nodes => Some("nodes"),
        pb::StopCause::Memory => Some("memory"),
        pb::StopCause::Cancellation => Some("cancellation"),
    }
}

/// The shape, the goal and any other rules as understood, since wrong ones are often solvable too.
pub(super) fn shape_and_goal(puzzle: &Puzzle) -> String {
    let shape = puzzle.shape();
    let rules = match (puzzle.pieces(), puzzle.metric()) {
        (Pieces::Tiles, Metric::Step) => String::new(),
        (pieces, metric) => format!(", {pieces}, metric {metric}"),
    };
    match puzzle.named_goal() {
        Goal::Board(_) if shape.cell_count() > MAX_ECHOED_CELLS => {
            format!("shape {shape}, goal as given{rules}")
        }
        goal => format!("shape {shape}, goal {goal}{rules}"),
    }
}

fn draw(file: &Path, answer: &ReceivedAnswer) -> anyhow::Result<()> {
    match &answer.solution {
        Some(solution) => save(file, &Animation::of_path(&answer.puzzle, solution.path())),
        None => {
            say!("note: there is no solution to draw in {}", file.display());
            Ok(())
        }
    }
}

pub(super) fn save(file: &Path, animation: &Animation) -> anyhow::Result<()> {
    std::fs::write(file, animation.to_string())
        .with_context(|| format!("cannot write {}", file.display()))
}

/// The start, and the board after each move.
fn states(answer: &ReceivedAnswer) -> impl Iterator<Item = Board> {
    let start = answer.puzzle.start();
    let mut replay = Replay::of(&answer.puzzle);
    let later = answer.solution.iter().flat_map(Solution::turns).map(move |steps| {
        steps.iter().for_each(|it| _ = replay.slide(it.step()));
        replay.board()
    });
    std::iter::once(start.clone()).chain(later)
}

fn text_of(solution: &Solution, style: MoveStyle) -> io::Result<String> {
    let mut text = Vec::new();
    let grouping = solution.puzzle().grouping();
    (0..)
        .zip(solution.turns())
        .try_for_each(|(index, it)| style.write(&mut text, index, &it, grouping))?;
    String::from_utf8(text).map_err(io::Error::other)
}

#[derive(Default, Serialize)]
struct JsonAnswer<'a> {
    id: &'a str,
    outcome: String,
    length: Option<u64>,
    lower_bound: Option<u64>,
    shape: Option<&'a [usize]>,
    board: Option<String>,
    goal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pieces: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metric: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solutions: Option<Option<&'a str>>,
    nodes: Option<u64>,
    seconds: Option<f64>,
    stopped_by: Option<&'static str>,
    remembered: Option<bool>,
    reason: Option<&'a str>,
    #[serde(rename = "final", skip_serializing_if = "Option::is_none")]
    is_final: Option<bool>,
    moves: Option<JsonMoves<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<JsonStates<'a>>,
}

#[derive(Serialize)]
pub(super) struct JsonMove {
    tile: u32,
    source: Vec<usize>,
    target: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<u64>,
}

impl JsonMove {
    pub fn new(it: &Move, has_turn: bool) -> Self {
        Self {
            tile: it.tile(),
            source: it.source(),
            target: it.target(),
            turn: has_turn.then(|| it.turn()),
        }
    }
}

/// Millions of moves are unpacked one at a time, as they are written.
struct JsonMoves<'a>(&'a Solution);

impl Serialize for JsonMoves<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_turns = !self.0.puzzle().has_default_rules();
        serializer.collect_seq(self.0.moves().map(|it| JsonMove::new(&it, has_turns)))
    }
}

struct JsonStates<'a>(&'a ReceivedAnswer);

impl Serialize for JsonStates<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(states(self.0).map(|board| board.to_string()))
    }
}
