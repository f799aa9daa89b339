//! The Huarong Dao calls: SubmitBoard, Query and QueryMoves.

use futures::future::try_join_all;
use futures::{Stream, StreamExt};

use super::call::yielding_stream;
use super::codec::over_limit;
use super::error::Error;
use super::pb::query_moves_response::Kind;
use super::pb::route_answer::Answer;
use super::pb::submit_board_request::Form;
use super::pb::{self, QueryError};
use crate::huarong::{
    BadQuery, Board, Grid, OutOfMemory, Position, Query, QueryResult, Role, Route, Slide,
};
use crate::notation::noip::{WallMap, read_walls};
use crate::puzzle::Invalid;
use crate::runtime::coroutine::Coroutine;
use crate::server::board_cache::Boards;
use crate::server::jobs::Jobs;
use crate::server::limits::{MAX_QUERIES, MOVES_PER_CHUNK, QUERIES_PER_THREAD};

pub(super) async fn submit_board(
    jobs: &Jobs,
    boards: &Boards,
    request: pb::SubmitBoardRequest,
) -> Result<pb::SubmitBoardResponse, Error> {
    let grid = on_pool(jobs, async { Ok(grid(request).await) }).await??;
    let (rows, columns) = (grid.rows() as u32, grid.columns() as u32);
    let board_id = boards.submit(grid, |grid| prepare(jobs, grid)).await?;
    Ok(pb::SubmitBoardResponse { board_id, rows, columns })
}

pub(super) async fn query(
    jobs: &Jobs,
    boards: &Boards,
    pb::QueryRequest { board_id, queries }: pb::QueryRequest,
) -> Result<pb::QueryResponse, Error> {
    if queries.len() > MAX_QUERIES {
        return Err(over_limit(MAX_QUERIES).within("queries").into());
    }
    let board = boards.get(&board_id, |grid| prepare(jobs, grid)).await?;
    let per_thread = queries.len().div_ceil(jobs.pool().size()).max(QUERIES_PER_THREAD);
    let parts = queries.chunks(per_thread).map(|queries| {
        on_pool(jobs, board.clone().distances(queries.iter().map(Query::from).collect()))
    });
    let answers = try_join_all(parts).await?.into_iter().flatten().map(answer).collect();
    Ok(pb::QueryResponse { answers })
}

pub(super) async fn query_moves(
    jobs: &Jobs,
    boards: &Boards,
    pb::QueryMovesRequest { board_id, query }: pb::QueryMovesRequest,
) -> Result<impl Stream<Item = Result<pb::QueryMovesResponse, Error>> + use<>, Error> {
    let query = query.ok_or_else(|| Invalid::new("query: missing"))?;
    let board = boards.get(&board_id, |grid| prepare(jobs, grid)).await?;
    let route = on_pool(jobs, board.find_route(Query::from(&query))).await?;
    let length = route.as_ref().map(|route| route.as_ref().map(Route::length));
    let first = Kind::Answer(answer(length.map_err(|&bad| bad)));
    let moves = (0..).zip(route.into_iter().flatten().flatten()).map(wire_move);
    let rest = yielding_stream(in_chunks(moves)).map(Kind::Moves);
    let replies = futures::stream::iter([first]).chain(rest);
    Ok(replies.map(|kind| Ok(pb::QueryMovesResponse { kind: Some(kind) })))
}

async fn prepare(jobs: &Jobs, grid: Grid) -> Result<Board, Error> {
    on_pool(jobs, Board::prepare(grid, jobs.engine().memory().clone())).await
}

/// Runs a coroutine on the compute threads, in time slices.
async fn on_pool<T: Send + 'static>(
    jobs: &Jobs,
    work: impl Future<Output = Result<T, OutOfMemory>> + Send + 'static,
) -> Result<T, Error> {
    let mut work = Coroutine::new(work);
    Ok(jobs.pool().advance(move |slice| work.advance(slice)).await??)
}

pub(super) fn in_chunks(
    mut moves: impl Iterator<Item = pb::Move>,
) -> impl Iterator<Item = pb::MoveChunk> {
    std::iter::repeat_with(move || moves.by_ref().take(MOVES_PER_CHUNK).collect())
        .map(|moves| pb::MoveChunk { moves })
        .take_while(|chunk| !chunk.moves.is_empty())
}

async fn grid(request: pb::SubmitBoardRequest) -> Result<Grid, Invalid> {
    match request.form.ok_or_else(|| Invalid::new("give the board as `text` or as `grid`"))? {
        Form::Text(text) => read_walls(&text, Grid::check_size)
            .await
            .and_then(|WallMap { rows, columns, movable }| Grid::new(rows, columns, movable))
            .map_err(|invalid| invalid.within("text")),
        Form::Grid(grid) => Grid::new(grid.rows as usize, grid.columns as usize, grid.movable)
            .map_err(|invalid| invalid.within("grid")),
    }
}

impl From<&pb::RouteQuery> for Query {
    fn from(query: &pb::RouteQuery) -> Self {
        // A negative coordinate becomes a huge one, which is off the board too.
        let position = |position: Option<pb::Position>| {
            let pb::Position { row, column } = position.unwrap_or_default();
            Position::new(row.cast_unsigned(), column.cast_unsigned())
        };
        Self {
            blank: position(query.blank),
            piece: position(query.piece),
            target: position(query.target),
        }
    }
}

fn answer(length: QueryResult) -> pb::RouteAnswer {
    let answer = match length {
        Ok(Some(length)) => Answer::Length(length),
        Ok(None) => Answer::Unreachable(true),
        Err(bad) => Answer::Error(QueryError::from(bad).into()),
    };
    pb::RouteAnswer { answer: Some(answer) }
}

fn wire_move((index, slide): (u64, Slide)) -> pb::Move {
    let coordinates = |Position { row, column }| vec![row, column];
    pb::Move {
        index: Some(index),
        tile: if slide.is_piece { 1 } else { 2 },
        source: coordinates(slide.source),
        target: coordinates(slide.target),
    }
}

impl From<BadQuery> for QueryError {
    fn from(bad: BadQuery) -> Self {
        match bad {
            BadQuery::OffBoard(Role::Blank) => Self::BlankOffBoard,
            BadQuery::OffBoard(Role::Piece) => Self::PieceOffBoard,
            BadQuery::OffBoard(Role::Target) => Self::TargetOffBoard,
            BadQuery::OnFixedCell(Role::Blank) => Self::BlankOnFixedCell,
            BadQuery::OnFixedCell(_) => Self::PieceOnFixedCell,
            BadQuery::SameCell => Self::BlankOnPiece,
        }
    }
}

impl QueryError {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Unspecified => "the query is invalid",
            Self::BlankOffBoard => "the blank is off the board",
            Self::PieceOffBoard => "the piece is off the board",
            Self::TargetOffBoard => "the target is off the board",
            Self::BlankOnFixedCell => "the blank is on a fixed cell",
            Self::PieceOnFixedCell => "the piece is on a fixed cell",
            Self::BlankOnPiece => "the blank and the piece are on one cell",
        }
    }
}
