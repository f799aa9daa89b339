//! A puzzle of whole pieces, reduced to what matters for its moves and its goal.

use itertools::Itertools;

use super::move_generator::Generator;
use crate::puzzle::{Board, Cell, Content, Grouping, Path, Piece, Pieces, Puzzle, Shape, Step};
use crate::search::astar::state_space::Vertex;

/// A set of cells, with bit c for cell c.
pub(super) type Cells = u128;

/// A class of pieces on a position: the class's index times the number of cells, plus the position.
/// A state is a list of these, one for each piece.
pub(super) type Placement = Vertex;

/// Interchangeable pieces.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Class {
    /// The positions on which the goal wants one.
    pub homes: Cells,
    /// The cells of a piece, shifted down by its position.
    pub outline: Cells,
    /// The positions on which one fits between the walls. For a car, they are on its own line.
    pub positions: Cells,
    pub count: usize,
}

/// All that defines a graph of states and its goals. Puzzles that differ only in their starts and
/// their labels have equal layouts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub shape: Shape,
    pub grouping: Grouping,
    pub classes: Vec<Class>,
    /// The cells that the goal wants empty.
    pub cleared: Cells,
}

pub(super) struct BlockSpace {
    pub puzzle: Puzzle,
    pub layout: Layout,
    /// Sorted, as every state is outside the breadth-first search.
    pub start: Vec<Placement>,
    pub blanks: usize,
    pub generator: Generator,
    /// The label of each piece of `start`.
    labels: Vec<Content>,
}

impl BlockSpace {
    pub fn new(puzzle: &Puzzle) -> Self {
        let (start, shape) = (puzzle.start(), puzzle.shape());
        let pieces = match puzzle.pieces() {
            Pieces::Tiles => single_cells(start),
            _ => Piece::all(start),
        };
        let members = pieces.iter().map(|piece| (class_of(piece, puzzle), piece));
        let members = members.sorted_by(|(a, _), (b, _)| a.cmp(b));
        let (mut classes, mut placements, mut labels) = (Vec::new(), Vec::new(), Vec::new());
        for (class, members) in &members.chunk_by(|(class, _)| class.clone()) {
            let first = placements.len();
            for (_, piece) in members {
                placements
                    .push((classes.len() * shape.cell_count() + piece.position()) as Placement);
                labels.push(piece.label);
            }
            classes.push(Class { count: placements.len() - first, ..class });
        }
        let cleared = set_of(puzzle.goal().find(Content::Blank));
        let layout = Layout { shape: shape.clone(), grouping: puzzle.grouping(), classes, cleared };
        let (generator, blanks) = (Generator::new(&layout), start.find(Content::Blank).count());
        Self { puzzle: puzzle.clone(), layout, start: placements, blanks, generator, labels }
    }

    /// The board of a sorted state.
    pub fn board(&self, state: &[Placement]) -> Board {
        let emptied = |content: &Content| if content.is_tile() { Content::Blank } else { *content };
        let mut cells = self.puzzle.start().cells().iter().map(emptied).collect_vec();
        for (&placement, &label) in state.iter().zip(&self.labels) {
            members(self.layout.cells_of(placement)).for_each(|cell| cells[cell] = label);
        }
        self.puzzle.start().refilled(|cell| cells[cell])
    }

    /// The steps of moves from the start, each given by where its piece is before and after.
    pub fn path(&self, moves: impl IntoIterator<Item = [Placement; 2]>) -> Path {
        let Layout { shape, grouping, .. } = &self.layout;
        let (mut state, mut path) = (self.start.clone(), Path::new(shape));
        for [from, to] in moves {
            let piece = state.iter().position(|&it| it == from).expect("a piece is there");
            let [source, target] = [from, to].map(|it| self.layout.split(it).1);
            if *grouping == Grouping::SamePiece {
                let places = self.generator.reach(from, &state) | 1 << source;
                way_through(shape, places, source, target)
                    .into_iter()
                    .for_each(|step| path.push(step));
            } else {
                grouping
                    .leg(shape, source, target)
                    .into_iter()
                    .flatten()
                    .for_each(|step| path.push(step));
            }
            state[piece] = to;
        }
        path
    }
}

/// The fewest steps from `source` to `target` within `places`, which must join them.
fn way_through(shape: &Shape, places: Cells, source: Cell, target: Cell) -> Vec<Step> {
    let columns = shape.sides()[1];
    let is_beside = |a: Cell, b: Cell| match a.abs_diff(b) {
        1 if columns > 1 => !a.max(b).is_multiple_of(columns),
        difference => difference == columns,
    };
    // A breadth-first search from the target. Each entry is a place, and the entry after it.
    let (mut queue, mut left, mut read) = (vec![(target, 0)], places & !(1 << target), 0);
    while left >> source & 1 == 1 {
        let place = queue[read].0;
        for next in members(left).filter(|&next| is_beside(place, next)) {
            queue.push((next, read));
            left ^= 1 << next;
        }
        read += 1;
    }
    let first = queue.iter().find(|&&(place, _)| place == source);
    let places =
        std::iter::successors(first, |&&(place, after)| (place != target).then(|| &queue[after]));
    places.tuple_windows().map(|(&(source, _), &(target, _))| Step { source, target }).collect()
}

impl Layout {
    /// Every placement is below this.
    pub fn placement_count(&self) -> usize {
        self.classes.len() * self.shape.cell_count()
    }

    pub fn placement(&self, class: usize, position: Cell) -> Placement {
        (class * self.shape.cell_count() + position) as Placement
    }

    /// The class and the position.
    pub fn split(&self, placement: Placement) -> (&Class, Cell) {
        let (index, cells) = (usize::from(placement), self.shape.cell_count());
        (&self.classes[index / cells], index % cells)
    }

    pub fn cells_of(&self, placement: Placement) -> Cells {
        let (class, position) = self.split(placement);
        class.outline << position
    }

    pub fn is_home(&self, placement: Placement) -> bool {
        let (class, position) = self.split(placement);
        class.homes >> position & 1 == 1
    }

    pub fn is_goal(&self, state: &[Placement]) -> bool {
        let homes: u32 = self.classes.iter().map(|class| class.homes.count_ones()).sum();
        state.iter().filter(|&&placement| self.is_home(placement)).count() == homes as usize
            && state.iter().all(|&placement| self.cells_of(placement) & self.cleared == 0)
    }

    /// The image of each placement under a reflection that maps the layout to itself, if there is
    /// one. A state and its image are then equally far from the goal.
    pub fn reflection(&self) -> Option<Vec<Placement>> {
        [1, 0].into_iter().find_map(|axis| self.reflection_along(axis))
    }

    fn reflection_along(&self, axis: usize) -> Option<Vec<Placement>> {
        let (side, stride) = (self.shape.sides()[axis], self.shape.strides()[axis]);
        let flip = |cell| {
            let at = self.shape.coordinate(cell, axis);
            cell - at * stride + (side - 1 - at) * stride
        };
        let reflect = |cells| set_of(members(cells).map(flip));
        if reflect(self.cleared) != self.cleared {
            return None;
        }
        let mut images = vec![0; self.placement_count()];
        // The goal's classes come last, and are the likeliest to have no image.
        for (index, class) in self.classes.iter().enumerate().rev() {
            let image = |position: Cell| reflect(class.outline << position);
            let position_of = |position| image(position).trailing_zeros() as Cell;
            let some = class.positions.trailing_zeros() as Cell;
            let reflected = Class {
                outline: image(some) >> position_of(some),
                homes: set_of(members(class.homes).map(position_of)),
                positions: set_of(members(class.positions).map(position_of)),
                count: class.count,
            };
            let other = self.classes.iter().position(|other| *other == reflected)?;
            for position in members(class.positions) {
                images[usize::from(self.placement(index, position))] =
                    self.placement(other, position_of(position));
            }
        }
        Some(images)
    }
}

fn single_cells(board: &Board) -> Vec<Piece> {
    let cells = board.cells().iter().enumerate().filter(|(_, content)| content.is_tile());
    cells.map(|(cell, &label)| Piece { label, cells: vec![cell] }).collect()
}

fn class_of(piece: &Piece, puzzle: &Puzzle) -> Class {
    let (shape, walls) = (puzzle.shape(), set_of(puzzle.start().find(Content::Fixed)));
    let (rows, columns) = (shape.sides()[0], shape.sides()[1]);
    let (row, column) = (piece.position() / columns, piece.position() % columns);
    let [height, width] = piece.size(shape);
    let indent = column - piece.cells.iter().map(|cell| cell % columns).min().unwrap_or(column);
    let (mut tops, mut lefts) = (0..=rows - height, indent..=columns - width + indent);
    match piece.long_axis(shape).filter(|_| puzzle.pieces() == Pieces::Cars) {
        Some(0) => lefts = column..=column,
        Some(_) => tops = row..=row,
        None => {}
    }
    let outline = set_of(piece.cells.iter().copied()) >> piece.position();
    let inside = tops.cartesian_product(lefts).map(|(top, left)| top * columns + left);
    let positions = set_of(inside.filter(|&position| (outline << position) & walls == 0));
    let homes_per_label = if puzzle.pieces().are_rigid() { 1 } else { usize::MAX };
    let homes = set_of(puzzle.goal().find(piece.label).take(homes_per_label));
    Class { homes, outline, positions, count: 1 }
}

pub(super) fn set_of(cells: impl IntoIterator<Item = Cell>) -> Cells {
    cells.into_iter().fold(0, |set, cell| set | 1 << cell)
}

pub(super) fn members(mut cells: Cells) -> impl Iterator<Item = Cell> + Clone {
    std::iter::from_fn(move || {
        let first = (cells != 0).then(|| cells.trailing_zeros() as Cell);
        cells &= cells.wrapping_sub(1);
        first
    })
}
