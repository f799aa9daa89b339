//! `slided verify`

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use itertools::Itertools;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::batch::{self, BatchCommand, ItemHeader};
use super::connect::{ServiceArgs, retry_while_queue_full};
use super::console::{self, or_dash, say, say_notes};
use super::exit::Exit;
use super::input::{Input, LimitArgs, PuzzleArgs, move_style};
use super::limits::MAX_ECHOED_CELLS;
use super::report::shape_and_goal;
use super::text;
use crate::notation::moves::read_moves;
use crate::notation::{BatchReader, MoveStyle, ParsedPuzzle};
use crate::puzzle::{Board, Invalid, Puzzle};
use crate::server::grpc::{Client, pb};

/// The most characters of the moves that are repeated on stderr.
const MAX_SHOWN_CHARS: usize = 200;

const EXAMPLES: &str = "\
It exits with 0 if the moves solve the puzzle, however many they are, and with 5 if not.
It also tells how far the moves end from the goal, and which move first wasted distance.
The searches have 5s in all unless given a time limit.

Examples:
  slided verify '4 1 3/7 2 6/0 5 8' D2LU2L
  slided verify 413726058 'Move 7 down, move 4 down, then 1 left.'
  slided verify --move-style blank-directions 413726058 UURDDR
  slided solve board.txt | slided verify board.txt
  slided verify --batch --replay-only attempts.tsv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    puzzle: PuzzleArgs,

    /// A file, `-` or nothing for stdin, or the moves themselves
    #[arg(value_hint = clap::ValueHint::FilePath)]
    moves: Option<OsString>,

    /// How the moves are written [default: recognised; letters are the directions of tiles]
    #[arg(long, value_name = "STYLE", value_parser = move_style())]
    move_style: Option<MoveStyle>,

    /// Read lines of board<TAB>moves or id<TAB>board<TAB>moves; print id, verdict, length, excess
    #[arg(long)]
    batch: bool,

    /// Do not search for the optimum, the remaining distance or the first wasted move
    #[arg(long)]
    replay_only: bool,

    #[command(flatten)]
    limits: LimitArgs,

    /// Print one JSON object a line
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    service: ServiceArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let args = &args;
    if args.batch {
        if args.moves.is_some() {
            return Err(
                Invalid::new("with --batch, the moves are on the lines of the input").into()
            );
        }
        let reader = BatchReader::new(args.puzzle.read_options()?).with_moves();
        let (input, concurrency) = (args.puzzle.open()?, args.service.concurrency());
        return args.service.run(async |client| {
            let never = CancellationToken::new();
            batch::run(&Verifier { args, client }, input, reader, concurrency, &never).await
        });
    }

    if args.puzzle.is_stdin() && args.moves.as_ref().is_none_or(|moves| moves == "-") {
        return Err(Invalid::new("give the board or the moves; stdin can hold only one").into());
    }
    let parsed = args.puzzle.read()?;
    let moves = moves_text(args.moves.as_deref(), &parsed.puzzle)?;
    let setting = shape_and_goal(&parsed.puzzle);
    let verdict = args
        .service
        .run(async |client| Verifier { args, client }.answer_item("1", parsed, moves).await)?;
    say_notes(&verdict.notes);
    if args.json {
        console::write_json_line(&mut io::stdout(), &Json::new("1", &verdict))?;
    } else {
        writeln!(io::stdout(), "{} ({setting})", in_words(&verdict, args.move_style))?;
    }
    details(&verdict).iter().for_each(|detail| say!("{detail}"));
    Ok(exit_of(&verdict))
}

/// The text of the moves. A dot or a slash in the argument, as in `DDLUUL.` or `up/left`, does not
/// make it the name of a missing file.
fn moves_text(argument: Option<&OsStr>, puzzle: &Puzzle) -> anyhow::Result<String> {
    if let Some(text) = argument.and_then(OsStr::to_str)
        && text != "-"
        && !text.starts_with(['.', '/'])
        && !Path::new(text).exists()
        && (!text.ends_with(char::is_alphanumeric) || read_moves(text, puzzle, None).is_ok())
    {
        return Ok(text.to_owned());
    }
    Input::open(argument)?.text()
}

struct Verifier<'a> {
    args: &'a Args,
    client: Client,
}

impl BatchCommand for Verifier<'_> {
    type Answer = pb::VerifyResponse;

    async fn answer_item(
        &self,
        _: &str,
        parsed: ParsedPuzzle,
        moves: String,
    ) -> anyhow::Result<Self::Answer> {
        let request = pb::VerifyRequest {
            puzzle: Some((&parsed.puzzle).into()),
            moves_form: Some(pb::verify_request::MovesForm::MovesText(moves)),
            notation: self.args.move_style.map(pb::MoveNotation::from).unwrap_or_default().into(),
            replay_only: self.args.replay_only,
            limits: Some(self.args.limits.or(parsed.limits).into()),
            ..Default::default()
        };
        let mut client = self.client.clone();
        let ask = async || {
            client.verify(tokio_stream::once(request.clone())).await?.into_inner().message().await
        };
        let verdict = retry_while_queue_full(ask).await?.context("the service sent no verdict")?;
        match verdict.verdict() {
            pb::Verdict::Invalid => Err(Invalid::new(verdict.reason).into()),
            _ => Ok(verdict),
        }
    }

    fn heap_bytes(verdict: &Self::Answer) -> usize {
        let cells = verdict.final_board.as_ref().map_or(0, |board| size_of_val(&*board.cells));
        verdict.reason.len() + verdict.moves_read.len() + cells
    }

    fn write(
        &self,
        out: &mut impl Write,
        label: &ItemHeader,
        it: Self::Answer,
    ) -> io::Result<Exit> {
        it.notes.iter().for_each(|note| say!("note: {label}: {note}"));
        if self.args.json {
            console::write_json_line(out, &Json::new(&label.id, &it))?;
        } else {
            let bound_only = if it.excess.is_some() && !it.excess_is_exact { "<=" } else { "" };
            let (name, length, excess) = (name(&it), or_dash(it.length), or_dash(it.excess));
            let id = text::tsv_cell(&label.id);
            writeln!(out, "{id}\t{name}\t{length}\t{bound_only}{excess}")?;
        }
        let is_solved = it.verdict() == pb::Verdict::Solved;
        if !is_solved {
            say!("{label}: {}", in_words(&it, self.args.move_style));
        }
        if !self.args.json && (!is_solved || it.first_wasted_index.is_some()) {
            say!("{label}: {}", details(&it).join("; "));
        }
        if !is_solved {
            return Ok(Exit::FailedCheck);
        }
        let at_most = if it.excess_is_exact { it.lower_bound } else { it.length };
        Ok(label.check(Some(it.lower_bound()), at_most))
    }

    fn write_invalid(&self, out: &mut impl Write, id: &str, reason: &str) -> io::Result<()> {
        if !self.args.json {
            return writeln!(out, "{}\tinvalid\t-\t-", text::tsv_cell(id));
        }
        let json = Json { id, verdict: "invalid", reason: Some(reason), ..Json::default() };
        console::write_json_line(out, &json)
    }
}

fn exit_of(verdict: &pb::VerifyResponse) -> Exit {
    if verdict.verdict() == pb::Verdict::Solved { Exit::Done } else { Exit::FailedCheck }
}

fn name(verdict: &pb::VerifyResponse) -> &'static str {
    match verdict.verdict() {
        pb::Verdict::Solved => "solved",
        pb::Verdict::GoalNotReached => "unsolved",
        pb::Verdict::IllegalMove => "illegal",
        pb::Verdict::Invalid | pb::Verdict::Unspecified => "invalid",
    }
}

fn in_words(verdict: &pb::VerifyResponse, style: Option<MoveStyle>) -> String {
    let (length, bound) = (console::counted(verdict.length(), "move"), verdict.lower_bound());
    let prefix = verdict.illegal_index.map(|index| format!("MOVE {index}: ")).unwrap_or_default();
    let details = match verdict.excess {
        _ if verdict.verdict() != pb::Verdict::Solved => prefix + &verdict.reason,
        None => length,
        Some(0) => format!("{length}, optimal"),
        Some(excess) if verdict.excess_is_exact => {
            format!("{length}, {excess} over the optimum of {bound}")
        }
        Some(excess) => format!("{length}, {excess} over the proven lower bound of {bound}"),
    };
    let opposite = style.unwrap_or(MoveStyle::TileDirections).opposite();
    match opposite.filter(|_| verdict.opposite_convention_solves) {
        Some(style) => format!("{}: {details}; they work with --move-style {style}", name(verdict)),
        None => format!("{}: {details}", name(verdict)),
    }
}

/// The moves as read, where they end, and the first wasted one. Long values are left to JSON.
fn details(verdict: &pb::VerifyResponse) -> Vec<String> {
    let mut details = Vec::new();
    if let Some(style) = style_read(verdict).filter(|_| !verdict.moves_read.is_empty()) {
        let moves = verdict.moves_read.lines().take(MAX_SHOWN_CHARS).join(", ");
        let (shown, rest) = moves.split_at(moves.floor_char_boundary(MAX_SHOWN_CHARS));
        details
            .push(format!("read as {style}: {shown}{}", if rest.is_empty() { "" } else { "..." }));
    }
    if verdict.verdict() != pb::Verdict::Solved {
        let board = final_board(verdict).filter(|board| board.cells().len() <= MAX_ECHOED_CELLS);
        details.extend(board.map(|board| format!("final board: {board}")));
        match (verdict.remaining_distance, verdict.remaining_lower_bound) {
            (Some(distance), _) => details.push(format!("remaining distance: {distance}")),
            (None, Some(bound)) => details.push(format!("remaining distance: {bound} or more")),
            (None, None) => {}
        }
    }
    details
        .extend(verdict.first_wasted_index.map(|index| format!("first wasted move: MOVE {index}")));
    details
}

fn style_read(verdict: &pb::VerifyResponse) -> Option<MoveStyle> {
    MoveStyle::ALL.into_iter().find(|&style| verdict.notation() == style.into())
}

fn final_board(verdict: &pb::VerifyResponse) -> Option<Board> {
    verdict.final_board.clone()?.try_into().ok()
}

#[derive(Default, Serialize)]
struct Json<'a> {
    id: &'a str,
    verdict: &'static str,
    length: Option<u64>,
    illegal_index: Option<u64>,
    lower_bound: Option<u64>,
    excess: Option<u64>,
    excess_is_exact: bool,
    opposite_convention_solves: bool,
    reason: Option<&'a str>,
    move_style: Option<&'static str>,
    moves_read: Option<&'a str>,
    final_board: Option<String>,
    remaining_distance: Option<u64>,
    remaining_lower_bound: Option<u64>,
    first_wasted_index: Option<u64>,
    notes: &'a [String],
}

impl<'a> Json<'a> {
    fn new(id: &'a str, verdict: &'a pb::VerifyResponse) -> Self {
        Self {
            id,
            verdict: name(verdict),
            length: verdict.length,
            illegal_index: verdict.illegal_index,
            lower_bound: verdict.lower_bound,
            excess: verdict.excess,
            excess_is_exact: verdict.excess_is_exact,
            opposite_convention_solves: verdict.opposite_convention_solves,
            reason: Some(&*verdict.reason).filter(|reason| !reason.is_empty()),
            move_style: style_read(verdict).map(MoveStyle::name),
            moves_read: Some(&verdict.moves_read),
            final_board: final_board(verdict).map(|board| board.to_string()),
            remaining_distance: verdict.remaining_distance,
            remaining_lower_bound: verdict.remaining_lower_bound,
            first_wasted_index: verdict.first_wasted_index,
            notes: &verdict.notes,
        }
    }
}
