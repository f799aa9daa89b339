//! `slided verify`

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Context;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::batch::{self, Label, Work};
use super::connect::{ServiceArgs, retry_while_queue_full};
use super::console::{self, or_dash, say};
use super::exit::Exit;
use super::input::{Input, LimitArgs, PuzzleArgs, move_style};
use super::report::setting;
use crate::notation::{BatchReader, MoveStyle, Reading};
use crate::puzzle::Invalid;
use crate::server::grpc::{Client, pb};

const EXAMPLES: &str = "\
It exits with 0 if the moves solve the puzzle, however many they are, and with 5 if not.
The search for the optimum has 5s unless given a time limit.

Examples:
  slided verify '4 1 3/7 2 6/0 5 8' D2LU2L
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

    /// Do not search for the optimum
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
        let reader = BatchReader::new(args.puzzle.hints()?).with_moves();
        let (input, width) = (args.puzzle.open()?, args.service.width());
        return args.service.run(async |client| {
            let never = CancellationToken::new();
            batch::run(&Verifier { args, client }, input, reader, width, &never).await
        });
    }

    if args.puzzle.is_stdin() && args.moves.as_ref().is_none_or(|moves| moves == "-") {
        return Err(Invalid::new("give the board or the moves; stdin can hold only one").into());
    }
    let (reading, moves) = (args.puzzle.read()?, Input::open(args.moves.as_deref())?.text()?);
    let setting = setting(&reading.puzzle);
    let verdict =
        args.service.run(async |client| Verifier { args, client }.answer(reading, moves).await)?;
    if args.json {
        console::write_json_line(&mut io::stdout(), &Json::new("1", &verdict))?;
    } else {
        writeln!(io::stdout(), "{} ({setting})", in_words(&verdict, args.move_style))?;
    }
    Ok(exit_of(&verdict))
}

struct Verifier<'a> {
    args: &'a Args,
    client: Client,
}

impl Work for Verifier<'_> {
    type Answer = pb::VerifyResponse;

    async fn answer(&self, reading: Reading, moves: String) -> anyhow::Result<Self::Answer> {
        let request = pb::VerifyRequest {
            puzzle: Some((&reading.puzzle).into()),
            moves_form: Some(pb::verify_request::MovesForm::MovesText(moves)),
            notation: self.args.move_style.map(pb::MoveNotation::from).unwrap_or_default().into(),
            replay_only: self.args.replay_only,
            limits: Some(self.args.limits.or(reading.limits).into()),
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

    fn weight(verdict: &Self::Answer) -> usize {
        verdict.reason.len()
    }

    fn write(&self, out: &mut impl Write, label: &Label, it: Self::Answer) -> io::Result<Exit> {
        let Label { id, .. } = label;
        if self.args.json {
            console::write_json_line(out, &Json::new(id, &it))?;
        } else {
            let bound_only = if it.excess.is_some() && !it.excess_is_exact { "<=" } else { "" };
            let (name, length, excess) = (name(&it), or_dash(it.length), or_dash(it.excess));
            writeln!(out, "{id}\t{name}\t{length}\t{bound_only}{excess}")?;
        }
        if it.verdict() != pb::Verdict::Solved {
            say!("{id}: {}", in_words(&it, self.args.move_style));
            return Ok(Exit::FailedCheck);
        }
        let at_most = if it.excess_is_exact { it.lower_bound } else { it.length };
        Ok(label.check(Some(it.lower_bound()), at_most))
    }

    fn write_invalid(&self, out: &mut impl Write, id: &str, reason: &str) -> io::Result<()> {
        if !self.args.json {
            return writeln!(out, "{id}\tinvalid\t-\t-");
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
        }
    }
}
