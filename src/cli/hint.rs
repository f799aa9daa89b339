//! `slided hint`

use std::io::{self, Write};

use anyhow::Context;
use itertools::Itertools;
use tokio_util::sync::CancellationToken;

use super::batch::{self, BatchCommand, ItemHeader};
use super::connect::{ServiceArgs, retry_while_queue_full};
use super::console::{self, or_dash, say};
use super::exit::Exit;
use super::follow::move_of;
use super::input::{LimitArgs, PuzzleArgs, move_style};
use super::report::{JsonMove, shape_and_goal};
use super::text;
use crate::engine::Outcome;
use crate::notation::{BatchReader, MoveStyle, ParsedPuzzle, write_corners};
use crate::puzzle::{Grouping, Move};
use crate::server::grpc::{Client, pb};

const EXAMPLES: &str = "\
The first line is the distance; each further line is one choice for the next move.
The time limit is 5s unless given.

Examples:
  slided hint '4 1 3/7 2 6/0 5 8'
  slided hint --time-limit 200ms --move-style tiles --json board.txt
  slided scramble --shape 3x3 --count 5 | slided hint --batch";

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

    /// Read one puzzle a line; print id, outcome, distance, lower bound and the choices
    #[arg(long)]
    batch: bool,

    /// Print one JSON object a line
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    service: ServiceArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let args = &args;
    if args.batch {
        let reader = BatchReader::new(args.puzzle.read_options()?);
        let (input, concurrency) = (args.puzzle.open()?, args.service.concurrency());
        return args.service.run(async |client| {
            let never = CancellationToken::new();
            batch::run(&Hinter { args, client }, input, reader, concurrency, &never).await
        });
    }

    let parsed = args.puzzle.read()?;
    let setting = shape_and_goal(&parsed.puzzle);
    let hint = args.service.run(async |client| {
        Hinter { args, client }.answer_item("1", parsed, String::new()).await
    })?;
    let mut out = console::results();
    if args.json {
        console::write_json_line(&mut out, &hint.json())?;
    } else {
        hint.write_lines(&mut out, args.move_style)?;
    }
    out.flush()?;
    say!("{}: {} ({setting})", hint.outcome, hint.remark());
    Ok(hint.outcome.into())
}

struct Hinter<'a> {
    args: &'a Args,
    client: Client,
}

impl BatchCommand for Hinter<'_> {
    type Answer = HintReport;

    async fn answer_item(
        &self,
        _: &str,
        parsed: ParsedPuzzle,
        _: String,
    ) -> anyhow::Result<HintReport> {
        let ParsedPuzzle { puzzle, limits, unsolvable_note, .. } = parsed;
        self.args.move_style.check(&puzzle)?;
        let limits = Some(self.args.limits.or(limits).into());
        let request = pb::HintRequest { puzzle: Some((&puzzle).into()), limits };
        let mut client = self.client.clone();
        let reply =
            retry_while_queue_full(async || client.hint(request.clone()).await).await?.into_inner();
        let reason = [&*reply.reason].into_iter().chain(unsolvable_note).join("; ");
        Ok(HintReport {
            outcome: reply.outcome().settled().context("the service sent no outcome")?,
            moves: reply.moves.iter().map(|it| move_of(puzzle.shape(), it)).try_collect()?,
            grouping: puzzle.grouping(),
            has_turns: !puzzle.has_default_rules(),
            reason: reply.lower_bound.is_none().then_some(reason),
            reply,
        })
    }

    fn heap_bytes(hint: &HintReport) -> usize {
        hint.moves.len() * (size_of::<Move>() + size_of::<pb::Move>()) + 2 * hint.reply.reason.len()
    }

    fn write(
        &self,
        out: &mut impl Write,
        label: &ItemHeader,
        hint: HintReport,
    ) -> io::Result<Exit> {
        if self.args.json {
            let mut json = hint.json();
            json["id"] = label.id.as_str().into();
            console::write_json_line(out, &json)?;
        } else {
            hint.write_row(out, &label.id, self.args.move_style)?;
        }
        if let Some(reason) = &hint.reason {
            say!("{label}: {}: {reason}", hint.outcome);
        } else if hint.reply.proven && !hint.reply.complete {
            say!("{label}: {}", hint.remark());
        }
        Ok(label.check(hint.reply.lower_bound, hint.reply.distance).max(hint.outcome.into()))
    }

    fn write_invalid(&self, out: &mut impl Write, id: &str, reason: &str) -> io::Result<()> {
        if !self.args.json {
            return writeln!(out, "{}\tinvalid\t-\t-\t-", text::tsv_cell(id));
        }
        let json = serde_json::json!({ "id": id, "outcome": "invalid", "reason": reason });
        console::write_json_line(out, &json)
    }
}

/// The service's reply, with the parts that need converting.
struct HintReport {
    reply: pb::HintResponse,
    outcome: Outcome,
    moves: Vec<Move>,
    grouping: Grouping,
    has_turns: bool,
    /// Why the puzzle is unsolvable.
    reason: Option<String>,
}

impl HintReport {
    /// The steps of each choice.
    fn choices(&self) -> impl Iterator<Item = &[Move]> {
        self.moves.chunk_by(|a, b| self.has_turns && a.turn() == b.turn())
    }

    fn json(&self) -> serde_json::Value {
        serde_json::json!({
            "outcome": self.outcome.to_string(),
            "distance": self.reply.distance,
            "lower_bound": self.reply.lower_bound,
            "proven": self.reply.proven,
            "complete": self.reply.complete,
            "reason": self.reason,
            "moves": self.moves.iter().map(|it| JsonMove::new(it, self.has_turns)).collect_vec(),
        })
    }

    fn remark(&self) -> &str {
        match &self.reason {
            Some(reason) => reason,
            None if self.reply.distance == Some(0) => "the board is solved",
            None if self.reply.complete => "these are all the optimal moves",
            None if self.reply.proven => "these moves are optimal, and others may be too",
            None if self.reply.distance.is_some() => {
                "this is the best move known, and it is unproven"
            }
            None => "no solution was found within the limits",
        }
    }

    fn write_lines(&self, out: &mut impl Write, style: MoveStyle) -> io::Result<()> {
        match (self.reply.lower_bound, self.reply.distance) {
            (Some(bound), Some(best)) if bound == best => writeln!(out, "distance {best}")?,
            (Some(bound), Some(best)) => writeln!(out, "distance {bound} to {best}, unproven")?,
            (Some(bound), None) => writeln!(out, "distance {bound} or more, unproven")?,
            (None, _) => {}
        }
        for it in self.choices() {
            style.write(out, 0, it, self.grouping)?;
            if style != MoveStyle::Lines {
                writeln!(out)?;
            }
        }
        Ok(())
    }

    fn write_row(&self, out: &mut impl Write, id: &str, style: MoveStyle) -> io::Result<()> {
        let (distance, bound) = (or_dash(self.reply.distance), or_dash(self.reply.lower_bound));
        write!(out, "{}\t{}\t{distance}\t{bound}\t", text::tsv_cell(id), self.outcome)?;
        for (index, it) in self.choices().enumerate() {
            write!(out, "{}", if index == 0 { "" } else { "; " })?;
            match style {
                MoveStyle::Lines => write_corners(out, it, self.grouping)?,
                _ => style.write(out, 0, it, self.grouping)?,
            }
        }
        writeln!(out, "{}", if self.moves.is_empty() { "-" } else { "" })
    }
}
