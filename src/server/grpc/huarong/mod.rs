//! The Huarong Dao calls: SubmitBoard, Query and QueryMoves.
//!
//! All long work runs on the compute threads, and all large allocations are reserved first.

mod memory;
mod messages;

use std::sync::Arc;

use futures::Stream;
use futures::future::join_all;

use super::codec::over_limit;
use super::error::Error;
use super::pb;
use super::pb::query_moves_response::Kind;
use super::pb::submit_board_request::Form;
use crate::huarong::limits::MAX_BOARD_CELLS;
use crate::huarong::{Board, Grid, OutOfMemory, Query, Route};
use crate::notation::noip::{WallMap, read_walls};
use crate::puzzle::Invalid;
use crate::runtime::coroutine::Coroutine;
use crate::server::board_cache::{Boards, board_id};
use crate::server::jobs::Jobs;
use crate::server::limits::{INLINE_TEXT_BYTES, MAX_QUERIES, MOVES_PER_CHUNK, QUERIES_PER_THREAD};
use memory::{budget_for, reserve, retry};
use messages::{answer, indexed_move};

/// While a board is read, it exists as a value of the text, a growing vector and a grid.
const READING_BYTES_PER_CELL: usize = 4;

/// A query's copy for a compute thread, its result, and its answer.
const BYTES_PER_QUERY: usize = 64;

/// A move of the chunk that is being made: a `Slide`, and a message with two vectors.
const BYTES_PER_MOVE: usize = 160;

pub(super) async fn submit_board(
    jobs: &Jobs,
    boards: &Boards,
    request: pb::SubmitBoardRequest,
) -> Result<pb::SubmitBoardResponse, Error> {
    let form = request.form.ok_or_else(|| Invalid::new("give the board as `text` or as `grid`"))?;
    let (grid, board_id, notes) = read_grid(jobs, form).await?;
    retry(jobs, || boards.submit(&board_id, grid.clone(), |grid| prepare(jobs, grid))).await?;
    let (rows, columns) = (grid.rows() as u32, grid.columns() as u32);
    Ok(pb::SubmitBoardResponse { board_id, rows, columns, notes })
}

pub(super) async fn query(
    jobs: &Jobs,
    boards: &Boards,
    pb::QueryRequest { board_id, queries }: pb::QueryRequest,
) -> Result<pb::QueryResponse, Error> {
    if queries.len() > MAX_QUERIES {
        return Err(over_limit(MAX_QUERIES).within("queries").into());
    }
    let per_thread = queries.len().div_ceil(jobs.pool().size()).max(QUERIES_PER_THREAD);
    let attempt = || async {
        let board = boards.get(&board_id, |grid| prepare_for_search(jobs, grid)).await?;
        let bytes = queries.len() * BYTES_PER_QUERY;
        let _reservation = reserve(&budget_for(jobs, bytes), bytes)?;
        let run = |part: &[pb::RouteQuery]| {
            on_pool(jobs, board.clone().distances(part.iter().map(Query::from).collect()))
        };
        let results = join_all(queries.chunks(per_thread).map(run)).await;
        let mut answers = Vec::with_capacity(queries.len());
        for (result, part) in results.into_iter().zip(queries.chunks(per_thread)) {
            let distances = match result {
                // There may be memory for fewer searches at once than there are threads.
                Err(Error::BoardTooLarge(_)) => run(part).await?,
                result => result?,
            };
            answers.extend(distances.into_iter().map(answer));
        }
        Ok(pb::QueryResponse { answers })
    };
    retry(jobs, attempt).await
}

pub(super) async fn query_moves(
    jobs: &Arc<Jobs>,
    boards: &Boards,
    pb::QueryMovesRequest { board_id, query }: pb::QueryMovesRequest,
) -> Result<impl Stream<Item = Result<pb::QueryMovesResponse, Error>> + use<>, Error> {
    let query = Query::from(&query.ok_or_else(|| Invalid::new("query: missing"))?);
    let attempt = || async {
        let board = boards.get(&board_id, |grid| prepare_for_search(jobs, grid)).await?;
        let route = on_pool(jobs, board.find_route(query)).await?;
        let length = route.as_ref().map(|it| it.as_ref().map(Route::length)).map_err(|&bad| bad);
        // A slow reader can keep a route of several chunks for long, so it may not use the headroom.
        let has_more_chunks = matches!(length, Ok(Some(moves)) if moves > MOVES_PER_CHUNK as u64);
        let chunk = || reserve(jobs.engine().memory(), MOVES_PER_CHUNK * BYTES_PER_MOVE);
        Ok((length, route.ok().flatten(), has_more_chunks.then(chunk).transpose()?))
    };
    let (length, mut rest, reservation) = retry(jobs, attempt).await?;
    let (jobs, reply) = (jobs.clone(), |kind| pb::QueryMovesResponse { kind: Some(kind) });
    Ok(async_stream::try_stream! {
        let (_reservation, mut indices) = (reservation, 0..);
        yield reply(Kind::Answer(answer(length)));
        while let Some(route) = rest.take().filter(|route| !route.is_finished()) {
            let next_chunk = async { Ok(route.split_off(MOVES_PER_CHUNK).await) };
            let (slides, route) = on_pool(&jobs, next_chunk).await?;
            rest = (!route.is_finished()).then_some(route);
            let moves = slides.into_iter().zip(&mut indices).map(indexed_move).collect();
            yield reply(Kind::Moves(pb::MoveChunk { moves }));
            // Most chunks are made without leaving this thread, which other calls need too.
            tokio::task::yield_now().await;
        }
    })
}

/// The board of a request, its id, and the notes on its text.
async fn read_grid(jobs: &Jobs, form: Form) -> Result<(Grid, String, Vec<String>), Error> {
    let (field, size) = match &form {
        Form::Text(text) => ("text", text.len()),
        Form::Grid(grid) => ("grid", grid.movable.len()),
    };
    let bytes = size.min(MAX_BOARD_CELLS) * READING_BYTES_PER_CELL;
    let _reservation =
        retry(jobs, || async { Ok(reserve(&budget_for(jobs, bytes), bytes)?) }).await?;
    let (WallMap { rows, columns, movable }, notes) = match form {
        Form::Text(text) => {
            let read = async move { Ok(read_walls(&text, Grid::check_size).await) };
            let file = on_pool(jobs, read).await?.map_err(|error| error.within(field))?;
            (file.walls, file.notes)
        }
        Form::Grid(pb::Grid { rows, columns, movable }) => {
            (WallMap { rows: rows as usize, columns: columns as usize, movable }, Vec::new())
        }
    };
    let identify = move || {
        let grid = Grid::new(rows, columns, movable).map_err(|error| error.within(field))?;
        let id = board_id(&grid);
        Ok((grid, id, notes))
    };
    if size <= INLINE_TEXT_BYTES { identify() } else { jobs.pool().call(identify).await? }
}

async fn prepare(jobs: &Jobs, grid: Grid) -> Result<Board, Error> {
    let budget = budget_for(jobs, Board::bytes(&grid) + Board::search_bytes(&grid));
    on_pool(jobs, Board::prepare(grid, budget)).await
}

/// Keeps room for a search meanwhile. Otherwise many calls could fill the budget with boards, and
/// then none of them could search.
async fn prepare_for_search(jobs: &Jobs, grid: Grid) -> Result<Board, Error> {
    let (search, total) =
        (Board::search_bytes(&grid), Board::bytes(&grid) + Board::search_bytes(&grid));
    let shortage = OutOfMemory { needed: total as u64 };
    let _room = reserve(&budget_for(jobs, total), search).map_err(|_| shortage)?;
    match prepare(jobs, grid).await {
        Err(Error::BoardTooLarge(_)) => Err(shortage.into()),
        result => result,
    }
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
