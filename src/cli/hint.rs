//! `slided hint`

use std::io::Write;

use anyhow::Context;
use itertools::Itertools;

use super::connect::{ServiceArgs, retry_while_queue_full};
use super::console::{self, say};
use super::exit::Exit;
use super::follow::move_of;
use super::input::{LimitArgs, PuzzleArgs, move_style};
use super::report::{JsonMove, setting};
use crate::notation::{MoveStyle, Reading};
use crate::puzzle::Move;
use crate::server::grpc::pb;

const EXAMPLES: &str = "\
The first line is the distance; each further line is one choice for the next move.
The time limit is 5s unless given.

Examples:
  slided hint '4 1 3/7 2 6/0 5 8'
  slided hint --time-limit 200ms --move-style tiles --json board.txt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    puzzle: PuzzleArgs,

    #[command(flatten)]
    limits: LimitArgs,

    /// How moves are written
    #[arg(long, value_name = "STYLE", default_value_t, value_parser = move_style())]
    move_style: MoveStyle,

    /// Print a JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    service: ServiceArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let Reading { puzzle, limits, unsolvable_note, .. } = args.puzzle.read()?;
    args.move_style.check(puzzle.start())?;
    let limits = Some(args.limits.or(limits).into());
    let request = pb::HintRequest { puzzle: Some((&puzzle).into()), limits };
    let hint = args.service.run(async |mut client| {
        Ok(retry_while_queue_full(async || client.hint(request.clone()).await).await?.into_inner())
    })?;
    let outcome = hint.outcome().settled().context("the service sent no outcome")?;
    let moves: Vec<Move> = hint.moves.iter().map(|it| move_of(puzzle.shape(), it)).try_collect()?;
    let reason = [&*hint.reason].into_iter().chain(unsolvable_note).join("; ");
    let reason = hint.lower_bound.is_none().then_some(reason);

    let mut out = console::results();
    if args.json {
        let json = serde_json::json!({
            "outcome": outcome.to_string(),
            "distance": hint.distance,
            "lower_bound": hint.lower_bound,
            "proven": hint.proven,
            "complete": hint.complete,
            "reason": reason,
            "moves": moves.into_iter().map(JsonMove::from).collect_vec(),
        });
        console::write_json_line(&mut out, &json)?;
    } else {
        write_text(&mut out, &hint, &moves, args.move_style)?;
    }
    out.flush()?;

    let remark = match &reason {
        Some(reason) => reason,
        None if hint.distance == Some(0) => "the board is solved",
        None if hint.complete => "these are all the optimal moves",
        None if hint.proven => "these moves are optimal, and others may be too",
        None if hint.distance.is_some() => "this is the best move known, and it is unproven",
        None => "no solution was found within the limits",
    };
    say!("{outcome}: {remark} ({})", setting(&puzzle));
    Ok(outcome.into())
}

fn write_text(
    out: &mut impl Write,
    hint: &pb::HintResponse,
    moves: &[Move],
    style: MoveStyle,
) -> std::io::Result<()> {
    match (hint.lower_bound, hint.distance) {
        (Some(bound), Some(best)) if bound == best => writeln!(out, "distance {best}")?,
        (Some(bound), Some(best)) => writeln!(out, "distance {bound} to {best}, unproven")?,
        (Some(bound), None) => writeln!(out, "distance {bound} or more, unproven")?,
        (None, _) => {}
    }
    for it in moves {
        style.write(out, 0, it)?;
        if style != MoveStyle::Lines {
            writeln!(out)?;
        }
    }
    Ok(())
}
