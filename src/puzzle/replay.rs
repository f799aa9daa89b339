//! A board that is being played on, by the rules of its pieces.

use super::board::Board;
use super::cell::{Cell, Content};
use super::instance::Puzzle;
use super::path::Step;
use super::rigid::Piece;
use super::rules::{Grouping, Pieces};
use super::shape::Shape;

#[derive(Clone, Debug)]
pub(crate) struct Replay {
    shape: Shape,
    cells: Vec<Content>,
    pieces: Pieces,
}

/// Why a step between neighbours cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    /// The source holds no piece.
    NoPiece,
    /// The source is part of the piece whose position is this cell.
    NotPosition(Cell),
    /// A car would go sideways.
    Sideways,
    /// The piece would leave the board.
    Edge,
    /// This cell is fixed, or holds another piece.
    Taken(Cell),
}

impl Replay {
    /// For tiles.
    pub fn new(start: &Board) -> Self {
        Self { shape: start.shape().clone(), cells: start.cells().to_vec(), pieces: Pieces::Tiles }
    }

    pub fn of(puzzle: &Puzzle) -> Self {
        Self { pieces: puzzle.pieces(), ..Self::new(puzzle.start()) }
    }

    /// Makes a step between neighbours, and gives the piece's number. An illegal step changes nothing.
    #[inline]
    pub fn try_slide(&mut self, step @ Step { source, target }: Step) -> Result<u32, Obstacle> {
        let Content::Tile(number) = self.cells[source] else { return Err(Obstacle::NoPiece) };
        if self.pieces.are_rigid() {
            self.slide_rigid(step)?;
        } else if self.cells[target] == Content::Blank {
            self.cells.swap(source, target);
        } else {
            return Err(Obstacle::Taken(target));
        }
        Ok(number.get())
    }

    #[inline]
    pub fn slide(&mut self, step: Step) -> Option<u32> {
        self.try_slide(step).ok()
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn cells(&self) -> &[Content] {
        &self.cells
    }

    pub fn board(&self) -> Board {
        Board::new(self.shape.clone(), self.cells.clone()).expect("sliding keeps the cell count")
    }

    /// Every move of the piece on `position`, as its fewest steps: one for each place that it can
    /// reach. This is a breadth-first search.
    pub fn moves_of(&self, position: Cell, grouping: Grouping) -> Vec<Vec<Step>> {
        let (piece, mut moves) = (self.piece_on(position), vec![Vec::<Step>::new()]);
        let mut read = 0;
        while let Some(last) = moves.get(read).map(|steps| steps.last().copied()) {
            let source = last.map_or(position, |last| last.target);
            for direction in self.shape.directions() {
                let Some(target) = self.shape.step(source, direction) else { continue };
                let step = Step { source, target };
                let ends_there =
                    |steps: &Vec<Step>| steps.last().is_some_and(|it| it.target == target);
                if last.is_none_or(|last| grouping.joins(last, step))
                    && target != position
                    && self.check(&piece, source, direction).is_ok()
                    && !moves.iter().any(ends_there)
                {
                    moves.push([&moves[read][..], &[step]].concat());
                }
            }
            read += 1;
        }
        moves.split_off(1)
    }

    fn slide_rigid(&mut self, step: Step) -> Result<(), Obstacle> {
        let piece = self.piece_on(step.source);
        if piece.position() != step.source {
            return Err(Obstacle::NotPosition(piece.position()));
        }
        let leads_there = |&it: &usize| self.shape.step(step.source, it) == Some(step.target);
        let direction = self.shape.directions().find(leads_there).ok_or(Obstacle::Edge)?;
        self.check(&piece, step.source, direction)?;
        piece.cells.iter().for_each(|&cell| self.cells[cell] = Content::Blank);
        for cell in piece.cells {
            self.cells[cell.wrapping_add_signed(step.offset())] = piece.label;
        }
        Ok(())
    }

    fn piece_on(&self, cell: Cell) -> Piece {
        let label = self.cells[cell];
        let cells = match self.pieces.are_rigid() {
            true => (0..self.cells.len()).filter(|&it| self.cells[it] == label).collect(),
            false => vec![cell],
        };
        Piece { label, cells }
    }

    /// Whether `piece` could go in `direction`, had it been lifted and put down on `position`.
    fn check(&self, piece: &Piece, position: Cell, direction: usize) -> Result<(), Obstacle> {
        if self.pieces == Pieces::Cars && piece.long_axis(&self.shape) != Some(direction / 2) {
            return Err(Obstacle::Sideways);
        }
        for cell in &piece.cells {
            let cell = cell - piece.position() + position;
            let next = self.shape.step(cell, direction).ok_or(Obstacle::Edge)?;
            if self.cells[next] != Content::Blank && !piece.cells.contains(&next) {
                return Err(Obstacle::Taken(next));
            }
        }
        Ok(())
    }
}

/// Every move from a puzzle's start, as the [corners](Grouping::corners) of its path.
pub(crate) fn legal_moves(puzzle: &Puzzle) -> Vec<Vec<Cell>> {
    let (start, shape, grouping) = (puzzle.start(), puzzle.shape(), puzzle.grouping());
    let holds_tile = |cell: &Cell| start.cells()[*cell].is_tile();
    if puzzle.moves_whole_pieces() {
        let replay = Replay::of(puzzle);
        let is_position =
            |&cell: &Cell| holds_tile(&cell) && replay.piece_on(cell).position() == cell;
        let positions = (0..shape.cell_count()).filter(is_position);
        let moves = positions.flat_map(|position| replay.moves_of(position, grouping));
        return moves.map(|steps| grouping.corners(&steps)).collect();
    }
    let longest = if grouping == Grouping::PushedRow { usize::MAX } else { 1 };
    let mut moves = Vec::new();
    for (blank, direction) in itertools::iproduct!(start.find(Content::Blank), shape.directions()) {
        let next = |&cell: &Cell| shape.step(cell, direction).filter(holds_tile);
        let row = std::iter::successors(next(&blank), next).take(longest);
        moves.extend(row.map(|farthest| vec![farthest, blank]));
    }
    moves
}
