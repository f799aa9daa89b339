//! A puzzle reduced to what the goal cares about.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::puzzle::{Board, Cell, Content, Puzzle, Shape};

/// A cell that is not fixed, numbered among those alone.
pub(super) type Spot = u16;

/// The blanks and the tiles that the goal names are tokens. The other tiles fill the spots that
/// are left, and are not tracked.
///
/// A state is each token's spot, sorted within its class, so equal boards have equal states.
pub(super) struct Model {
    pub shape: Shape,
    pub cells: Vec<Cell>,
    /// The blanks, and then the tiles by their first home.
    pub classes: Vec<Class>,
    pub class_of_token: Vec<usize>,
    pub start: Vec<Spot>,
    /// Where the goal asks for nothing.
    pub free: Vec<Spot>,
    /// Those of spot `s` are `neighbours[first_neighbour[s]..first_neighbour[s + 1]]`.
    neighbours: Vec<Spot>,
    first_neighbour: Vec<usize>,
}

/// Interchangeable tokens.
pub(super) struct Class {
    pub tokens: Range<usize>,
    /// The spots that need one of them, sorted. There may be fewer than tokens.
    pub homes: Vec<Spot>,
}

pub(super) const BLANKS: usize = 0;

impl Model {
    pub fn new(puzzle: &Puzzle) -> Self {
        let (shape, start, goal) =
            (puzzle.shape().squeezed(), puzzle.start().cells(), essential_goal(puzzle));
        let cells = start.iter().positions(|&content| content != Content::Fixed).collect_vec();

        let mut class_of = FxHashMap::from_iter([(Content::Blank, BLANKS)]);
        let (mut homes, mut free) = (vec![Vec::new()], Vec::new());
        for (&cell, spot) in cells.iter().zip(0..) {
            match goal.cells()[cell] {
                Content::Any => free.push(spot),
                content => {
                    let class = *class_of.entry(content).or_insert(homes.len());
                    homes.resize(class_of.len(), Vec::new());
                    homes[class].push(spot);
                }
            }
        }
        let token = |(&cell, spot): (&Cell, Spot)| Some((*class_of.get(&start[cell])?, spot));
        let (class_of_token, start): (Vec<_>, Vec<_>) =
            cells.iter().zip(0..).filter_map(token).sorted_unstable().unzip();
        let mut end = 0;
        let class = |(count, homes): (usize, _)| {
            end += count;
            Class { tokens: end - count..end, homes }
        };
        let counts = class_of_token.iter().dedup_with_count().map(|(count, _)| count);
        let classes = counts.zip(homes).map(class).collect();

        let mut spot_of = vec![None; shape.cell_count()];
        cells.iter().zip(0..).for_each(|(&cell, spot)| spot_of[cell] = Some::<Spot>(spot));
        let (mut neighbours, mut first_neighbour) = (Vec::new(), vec![0]);
        for &cell in &cells {
            neighbours.extend(shape.neighbours(cell).filter_map(|next| spot_of[next]));
            first_neighbour.push(neighbours.len());
        }
        Self { shape, cells, classes, class_of_token, start, free, neighbours, first_neighbour }
    }

    pub fn spots(&self) -> usize {
        self.cells.len()
    }

    pub fn neighbours(&self, spot: Spot) -> &[Spot] {
        let spot = usize::from(spot);
        &self.neighbours[self.first_neighbour[spot]..self.first_neighbour[spot + 1]]
    }

    pub fn blanks<'s>(&self, state: &'s [Spot]) -> &'s [Spot] {
        &state[self.classes[BLANKS].tokens.clone()]
    }

    pub fn tiles<'s>(&self, state: &'s [Spot]) -> &'s [Spot] {
        &state[self.classes[BLANKS].tokens.end..]
    }
}

/// Moves one token of a class, and keeps the class sorted.
pub(super) fn relocate(state: &mut [Spot], class: &Range<usize>, mut token: usize, to: Spot) {
    while token > class.start && state[token - 1] > to {
        state[token] = state[token - 1];
        token -= 1;
    }
    while token + 1 < class.end && state[token + 1] < to {
        state[token] = state[token + 1];
        token += 1;
    }
    state[token] = to;
}

/// The same goal, but a complete one leaves out a tile that fills most of the board: when all
/// else is in place, so are its copies.
pub(super) fn essential_goal(puzzle: &Puzzle) -> Board {
    let (goal, cells) = (puzzle.goal(), puzzle.goal().cells());
    let open = || cells.iter().copied().filter(|&content| content != Content::Fixed);
    let vote = |(leader, lead), content| match lead {
        0 => (content, 1),
        _ => (leader, if content == leader { lead + 1 } else { lead - 1 }),
    };
    let (leader, _) = open().fold((Content::Blank, 0), vote);
    let is_filler = leader != Content::Blank
        && !cells.contains(&Content::Any)
        && 3 * goal.find(leader).count() > 2 * open().count();
    goal.refilled(
        |cell| if is_filler && cells[cell] == leader { Content::Any } else { cells[cell] },
    )
}
