//! `slided scramble`

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};

use super::connect::{ServiceArgs, retry_while_queue_full};
use super::console::{self, say};
use super::exit::Exit;
use super::input::{GoalArgs, LimitArgs};
use crate::runtime::Limits;
use crate::server::grpc::pb;

const EXAMPLES: &str = "\
Boards are printed as `solve --batch` reads them; without --json, give it the same --goal.
The time limit is 5s a board unless given.

Examples:
  slided scramble --shape 4x4 --seed 1 --count 10
  slided scramble --shape 3x3 --distance 20 --seed 7 | slided solve --batch";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    target: GoalArgs,

    /// The same seed gives the same boards, on every machine [default: random, and printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// How many boards
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: u64,

    /// The proven length of each board's shortest solution [default: any, uniformly at random]
    #[arg(long, value_name = "N")]
    distance: Option<u64>,

    #[command(flatten)]
    limits: LimitArgs,

    /// Print one JSON object a line
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    service: ServiceArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let (shape, goal) = args.target.resolve()?;
    let seed = args.seed.unwrap_or_else(|| {
        let seed = RandomState::new().hash_one(()) >> 32;
        say!("note: the seed is {seed}");
        seed
    });
    let goal = goal.to_string();
    let request = pb::ScrambleRequest {
        shape: shape.sides().iter().map(|&side| side as u32).collect(),
        goal_form: Some(pb::scramble_request::GoalForm::Goal(goal.clone())),
        seed,
        count: Some(args.count),
        distance: args.distance,
        limits: Some(args.limits.or(Limits::default()).into()),
    };
    args.service.run(async |mut client| {
        let boards =
            retry_while_queue_full(async || client.scramble(request.clone()).await).await?;
        let (mut boards, mut out, mut exit) = (boards.into_inner(), console::results(), Exit::Done);
        while let Some(scrambled) = boards.message().await? {
            exit = exit.max(write(&mut out, &scrambled, &goal, args.json)?);
            // A board at an exact distance takes a while, so print each as soon as it is found.
            if args.distance.is_some() {
                out.flush()?;
            }
        }
        out.flush()?;
        Ok(exit)
    })
}

fn write(
    out: &mut impl Write,
    scrambled: &pb::ScrambleResponse,
    goal: &str,
    json: bool,
) -> io::Result<Exit> {
    let (id, distance) = (scrambled.index() + 1, scrambled.distance);
    let board = scrambled.board.as_ref().map(|_| &scrambled.text);
    match (board, distance) {
        _ if json => {
            let outcome = if board.is_some() { "found" } else { "unknown" };
            let json = serde_json::json!({
                "id": id.to_string(), "outcome": outcome, "board": board, "distance": distance,
                "goal": goal,
            });
            console::write_json_line(out, &json)?;
        }
        (Some(board), Some(distance)) => writeln!(out, "{id}\t{distance}\t{board}")?,
        (Some(board), None) => writeln!(out, "{id}\t{board}")?,
        (None, _) => {}
    }
    if board.is_none() {
        say!("{id}: unknown: no board at that distance was found within the limits");
        return Ok(Exit::Unknown);
    }
    Ok(Exit::Done)
}
