//! The moves of a shortest route, computed as they are read.

use std::fmt;
use std::sync::Arc;

use super::blank_search::{BlankSearch, BlankWalk};
use super::grid::{Position, ValidQuery};
use super::open_list::IndexedOpenList;
use super::prepared::{OutOfMemory, PreparedBoard};
use crate::puzzle::Cell;
use crate::runtime::Reservation;
use crate::runtime::coroutine::run_to_completion;

/// A shortest sequence of moves. Its memory depends on the board's size, not on its length.
pub struct Route {
    board: Arc<PreparedBoard>,
    length: u64,
    blank: Cell,
    piece: Cell,
    /// The cells that the piece has yet to step on, the next one last.
    piece_path: Vec<u32>,
    /// The same for the blank, up to the piece's next cell.
    blank_path: Vec<u32>,
    search: BlankSearch,
    _reservation: Reservation,
}

/// One move: what stands on `source` slides into the blank on `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Slide {
    /// Where the blank is afterwards.
    pub source: Position,
    /// Where the blank was.
    pub target: Position,
    /// Whether it is the marked piece that moves.
    pub is_piece: bool,
}

impl Route {
    pub(super) async fn find(
        board: Arc<PreparedBoard>,
        query: ValidQuery,
    ) -> Result<Option<Self>, OutOfMemory> {
        let ValidQuery { blank, piece, target } = query;
        let (mut length, mut piece_path) = (0, Vec::new());
        if piece != target {
            let Some(mut search) = board.search(query) else { return Ok(None) };
            let mut space = board.take_workspace()?;
            (length, piece_path) = search.piece_path(&mut space).await;
            piece_path.shrink_to_fit();
            board.return_workspace(space);
        }
        let graph = &board.graph.topology.graph;
        let per_cell = IndexedOpenList::BYTES_PER_NODE + size_of::<u32>();
        let bytes = graph.cell_count() * per_cell + size_of_val(&piece_path[..]);
        let _reservation = board.reserve(bytes)?;
        let (search, blank_path) = (BlankSearch::new(graph), Vec::new());
        Ok(Some(Self { board, length, blank, piece, piece_path, blank_path, search, _reservation }))
    }

    /// The number of moves, those already read included.
    pub fn length(&self) -> u64 {
        self.length
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.piece_path.is_empty()
    }

    /// The next `count` moves, and the rest of the route. Unlike [`Iterator::next`], this pauses
    /// during its searches.
    pub(crate) async fn split_off(mut self, count: usize) -> (Vec<Slide>, Self) {
        let mut slides = Vec::new();
        while slides.len() < count && !self.is_finished() {
            if let Some(walk) = self.missing_walk() {
                self.trace(walk).await;
            }
            slides.extend(self.next());
        }
        (slides, self)
    }

    /// The walk that has to be searched before the next move is known, if there is one.
    fn missing_walk(&self) -> Option<BlankWalk> {
        let (from, to) = (self.blank, *self.piece_path.last()? as Cell);
        (from != to && self.blank_path.is_empty()).then_some(BlankWalk {
            from,
            to,
            piece: self.piece,
        })
    }

    async fn trace(&mut self, walk: BlankWalk) {
        self.search.trace(&self.board.graph.topology.graph, walk, &mut self.blank_path).await;
    }
}

impl Iterator for Route {
    type Item = Slide;

    fn next(&mut self) -> Option<Slide> {
        if let Some(walk) = self.missing_walk() {
            run_to_completion(self.trace(walk));
        }
        let (graph, ahead) = (&self.board.graph.topology.graph, *self.piece_path.last()? as Cell);
        let (target, is_piece) = (self.blank, self.blank == ahead);
        if is_piece {
            self.piece_path.pop();
            (self.blank, self.piece) = (self.piece, ahead);
        } else {
            self.blank = self.blank_path.pop()? as Cell;
        }
        Some(Slide { source: graph.position(self.blank), target: graph.position(target), is_piece })
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Route").field("length", &self.length).finish_non_exhaustive()
    }
}
