//! `slided scramble`

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::ops::RangeInclusive;

use super::connect::{ServiceArgs, retry_while_queue_full};
use super::console::{self, say};
use super::exit::Exit;
use super::input::{LimitArgs, PuzzleArgs};
use crate::puzzle::{Invalid, Metric, Pieces};
use crate::runtime::Limits;
use crate::server::grpc::pb;

const EXAMPLES: &str = "\
Boards are printed as `solve --batch` reads them; without --json, give it the same --goal,
--pieces and --metric. Tiles take no INPUT. For blocks and cars, INPUT is the layout to rearrange.
The time limit is 5s a board unless given.

Examples:
  slided scramble --shape 4x4 --seed 1 --count 10
  slided scramble --shape 3x3 --distance 20 --seed 7 | slided solve --batch
  slided scramble --shape 3x3 --distance 10..25 --unique --count 1000
  slided scramble HAAI/HAAI/JBBK/JNOK/P..Q --distance 40";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    puzzle: PuzzleArgs,

    /// The same seed gives the same boards, on every machine [default: random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// How many boards
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: u64,

    /// The proven length of each board's shortest solution, or a range such as 10..20, both included
    /// [default: any, uniformly at random]
    #[arg(long, value_name = "N", value_parser = distances)]
    distance: Option<RangeInclusive<u64>>,

    /// Print no board twice
    #[arg(long)]
    unique: bool,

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
    let (request, setting) = puzzle_of(&args.puzzle)?;
    let seed = args.seed.unwrap_or_else(|| {
        let seed = RandomState::new().hash_one(()) >> 32;
        say!("note: the seed is {seed}");
        seed
    });
    let request = pb::ScrambleRequest {
        seed,
        count: Some(args.count),
        distance: args.distance.as_ref().map(|range| *range.start()),
        max_distance: args
            .distance
            .as_ref()
            .filter(|it| it.start() != it.end())
            .map(|it| *it.end()),
        unique: args.unique,
        limits: Some(args.limits.or(Limits::default()).into()),
        ..request
    };
    args.service.run(async |mut client| {
        let boards =
            retry_while_queue_full(async || client.scramble(request.clone()).await).await?;
        let (mut boards, mut out, mut exit) = (boards.into_inner(), console::results(), Exit::Done);
        while let Some(scrambled) = boards.message().await? {
            exit = exit.max(write(&mut out, &scrambled, &setting, args)?);
            // A board at an exact distance takes a while, so print each as soon as it is found.
            if args.distance.is_some() {
                out.flush()?;
            }
        }
        out.flush()?;
        Ok(exit)
    })
}

/// What all the boards have in common.
struct Setting {
    goal: String,
    pieces: Pieces,
    metric: Metric,
}

/// The fields of a request that say what to scramble.
fn puzzle_of(args: &PuzzleArgs) -> anyhow::Result<(pb::ScrambleRequest, Setting)> {
    if args.has_input() {
        let layout = args.read()?.puzzle;
        let (goal, pieces, metric) =
            (layout.named_goal().to_string(), layout.pieces(), layout.metric());
        let request = pb::ScrambleRequest { layout: Some((&layout).into()), ..Default::default() };
        return Ok((request, Setting { goal, pieces, metric }));
    }
    if args.pieces.is_some_and(Pieces::are_rigid) {
        return Err(Invalid::new("give the layout to rearrange, as a file or a board").into());
    }
    let ((shape, goal), metric) = (args.target.resolve()?, args.metric.unwrap_or(Metric::Step));
    let request = pb::ScrambleRequest {
        shape: shape.sides().iter().map(|&side| side as u32).collect(),
        goal_form: Some(pb::scramble_request::GoalForm::Goal(goal.to_string())),
        metric: pb::Metric::from(metric).into(),
        ..Default::default()
    };
    Ok((request, Setting { goal: goal.to_string(), pieces: Pieces::Tiles, metric }))
}

/// Reads `20`, `10..20`, `10..=20` or `10-20`.
fn distances(text: &str) -> anyhow::Result<RangeInclusive<u64>> {
    let ends = ["..=", "..", "-"].into_iter().find_map(|sign| text.split_once(sign));
    let (least, most) = ends.unwrap_or((text, text));
    Ok(least.trim().parse()?..=most.trim().parse()?)
}

fn write(
    out: &mut impl Write,
    scrambled: &pb::ScrambleResponse,
    Setting { goal, pieces, metric }: &Setting,
    args: &Args,
) -> io::Result<Exit> {
    let (id, distance) = (scrambled.index() + 1, scrambled.distance);
    let board = scrambled.board.as_ref().map(|_| &scrambled.text);
    match (board, distance) {
        _ if args.json => {
            let outcome = if board.is_some() { "found" } else { "unknown" };
            let mut json = serde_json::json!({
                "id": id.to_string(), "outcome": outcome, "board": board, "distance": distance,
                "goal": goal,
            });
            if (*pieces, *metric) != (Pieces::Tiles, Metric::Step) {
                (json["pieces"], json["metric"]) = (pieces.name().into(), metric.name().into());
            }
            console::write_json_line(out, &json)?;
        }
        (Some(board), Some(distance)) => writeln!(out, "{id}\t{distance}\t{board}")?,
        (Some(board), None) => writeln!(out, "{id}\t{board}")?,
        (None, _) => {}
    }
    if board.is_none() {
        let wanted = match (args.unique, &args.distance) {
            (true, _) => "further board",
            (false, Some(_)) => "board at that distance",
            (false, None) => "board",
        };
        say!("{id}: unknown: no {wanted} was found within the limits");
        return Ok(Exit::Unknown);
    }
    Ok(Exit::Done)
}
