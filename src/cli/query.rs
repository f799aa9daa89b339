//! `slided query`

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::connect::{ServiceArgs, retry_while_queue_full};
use super::console::{self, say, say_notes};
use super::exit::Exit;
use super::input::Input;
use super::{judge_input, report};
use crate::huarong::Grid;
use crate::notation;
use crate::notation::noip::{JudgeFile, JudgeQuery, SizeCheck, WallMap};
use crate::puzzle::Step;
use crate::render::Animation;
use crate::server::grpc::pb::query_moves_response::Kind;
use crate::server::grpc::pb::route_answer::Answer;
use crate::server::grpc::{Client, pb};

/// The queries in one call. The service needs well under 1 MiB for that many.
const QUERIES_PER_CALL: usize = 8192;

const EXAMPLES: &str = "\
The input is `rows columns queries`, the rows (1 movable, 0 fixed), and a line for each query:
row and column of the blank, the piece and its target, counted from 1. Each answer is the
fewest moves, -1 if there is no way, or `invalid`.

Examples:
  slided query judge.in
  slided query --moves '2 3 1/1 1 1/1 1 1/1 2 1 1 1 3'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file, `-` or nothing for stdin, or the text itself
    #[arg(value_hint = clap::ValueHint::FilePath)]
    input: Option<OsString>,

    /// Follow each length with its MOVE lines
    #[arg(long)]
    moves: bool,

    /// Write an animation of the first query that takes any moves to this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    #[command(flatten)]
    service: ServiceArgs,
}

pub(super) fn run(args: Args) -> anyhow::Result<Exit> {
    let check_size: SizeCheck = match args.svg {
        Some(_) => |rows, columns| {
            Grid::check_size(rows, columns).and(Animation::check_size(rows, columns))
        },
        None => Grid::check_size,
    };
    let (file, mut spooled) = judge_input::read(Input::open(args.input.as_deref())?, check_size)?;
    let JudgeFile { walls, lacks_line_ends, notes, .. } = file;
    say_notes(&notes);

    args.service.run(async |client| {
        let mut board = SubmittedBoard::submit(client, &walls).await?;
        let (mut out, mut exit, mut first_route) = (console::results(), Exit::Done, None);
        let mut number = 0;
        while let queries = spooled.take(QUERIES_PER_CALL)?
            && !queries.is_empty()
        {
            for (query, answer) in queries.iter().zip(board.answer(&queries).await?) {
                number += 1;
                match answer.answer.context("the service sent an empty answer")? {
                    Answer::Length(length) => {
                        writeln!(out, "{length}")?;
                        first_route = first_route.or((length > 0).then_some(*query));
                        if args.moves && length > 0 {
                            board.write_moves(&mut out, query).await?;
                        }
                    }
                    Answer::Unreachable(_) => writeln!(out, "-1")?,
                    Answer::Error(code) => {
                        let fault = pb::QueryError::try_from(code).unwrap_or_default().describe();
                        if lacks_line_ends {
                            say!("invalid: line {}, query {number}: {fault}", query.line);
                        } else {
                            say!("invalid: line {}: {fault}", query.line);
                        }
                        writeln!(out, "invalid")?;
                        exit = Exit::Invalid;
                    }
                }
            }
        }
        out.flush()?;
        match (&args.svg, first_route) {
            (Some(file), Some(query)) => report::save(file, &board.animate(&walls, &query).await?)?,
            (Some(file), None) => say!("note: there is no route to draw in {}", file.display()),
            (None, _) => {}
        }
        Ok(exit)
    })
}

/// A board that the service holds.
struct SubmittedBoard {
    client: Client,
    id: String,
}

impl SubmittedBoard {
    async fn submit(mut client: Client, walls: &WallMap) -> anyhow::Result<Self> {
        let (rows, columns) = (walls.rows.try_into()?, walls.columns.try_into()?);
        let submit = async || {
            let grid = pb::Grid { rows, columns, movable: walls.movable.clone() };
            let form = Some(pb::submit_board_request::Form::Grid(grid));
            client.submit_board(pb::SubmitBoardRequest { form }).await
        };
        let id = retry_while_queue_full(submit).await?.into_inner().board_id;
        Ok(Self { client, id })
    }

    async fn answer(&mut self, queries: &[JudgeQuery]) -> anyhow::Result<Vec<pb::RouteAnswer>> {
        let ask = async || {
            let queries = queries.iter().map(route_query).collect();
            self.client.query(pb::QueryRequest { board_id: self.id.clone(), queries }).await
        };
        let answers = retry_while_queue_full(ask).await?.into_inner().answers;
        ensure!(answers.len() == queries.len(), "the service left queries unanswered");
        Ok(answers)
    }

    async fn write_moves(
        &mut self,
        out: &mut impl Write,
        query: &JudgeQuery,
    ) -> anyhow::Result<()> {
        self.for_each_move(query, |it| {
            let [source, target] = [&it.source, &it.target].map(|at| at.iter().map(|at| at + 1));
            Ok(notation::write_move_line(out, it.index(), source, target)?)
        })
        .await
    }

    async fn animate(&mut self, walls: &WallMap, query: &JudgeQuery) -> anyhow::Result<Animation> {
        let cell = |at: &[u32]| match *at {
            [row, column] if (row as usize) < walls.rows && (column as usize) < walls.columns => {
                Ok(row as usize * walls.columns + column as usize)
            }
            _ => anyhow::bail!("the service sent an impossible move"),
        };
        let [blank, piece, target] = query.positions.map(|at| cell(&at));
        let mut animation = Animation::of_query(walls, [blank?, piece?, target?]);
        self.for_each_move(query, |it| {
            animation.push(Step { source: cell(&it.source)?, target: cell(&it.target)? });
            Ok(())
        })
        .await?;
        Ok(animation)
    }

    async fn for_each_move(
        &mut self,
        query: &JudgeQuery,
        mut take: impl FnMut(&pb::Move) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let query = Some(route_query(query));
        let request = pb::QueryMovesRequest { board_id: self.id.clone(), query };
        // The first reply is the length. Until it has come, the call may still be refused.
        let ask = async || {
            let mut replies = self.client.query_moves(request.clone()).await?.into_inner();
            replies.message().await.map(|_| replies)
        };
        let mut replies = retry_while_queue_full(ask).await?;
        while let Some(reply) = replies.message().await? {
            if let Some(Kind::Moves(chunk)) = reply.kind {
                chunk.moves.iter().try_for_each(&mut take)?;
            }
        }
        Ok(())
    }
}

fn route_query(query: &JudgeQuery) -> pb::RouteQuery {
    let [blank, piece, target] = query.positions.map(|at| {
        let [row, column] = at.map(|at| at.try_into().unwrap_or(i32::MAX));
        Some(pb::Position { row, column })
    });
    pb::RouteQuery { blank, piece, target }
}
