//! Scrambles: solvable boards that are made from a seed.
//!
//! A seed must give the same boards in every release. So no call to the random number generator in
//! this module may be added, removed or reordered.

mod enumerate;
mod random_walk;
mod rearrange;
mod repeats;
mod rng;

use std::ops::RangeInclusive;
use std::sync::Arc;

use futures::executor::block_on;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Engine;
use super::solver::{LimitedSolver, Solver};
use crate::puzzle::solvability::{self, Solvability};
use crate::puzzle::{Board, Content, Goal, Invalid, Metric, Puzzle, Shape};
use crate::runtime::Limits;
use enumerate::BoardLayer;
use random_walk::board_at;
use rearrange::Rearrangements;
pub(crate) use repeats::RepeatFilter;
use rng::SeededRng;

/// An endless series of boards for one goal. A seed gives the same series on every machine and in
/// every release.
///
/// The boards have the goal's tiles and blanks. Its `?` cells stand for the lowest numbers that it
/// does not use, and for one blank if it has none.
#[derive(Clone, Debug)]
pub struct Scramble {
    goal: Board,
    /// What the `?` cells stand for, any blank first.
    unnamed: Arc<[Content]>,
    seed: u64,
    metric: Metric,
    method: Method,
}

#[derive(Clone, Debug)]
enum Method {
    Uniform,
    /// Picks among all the boards at this distance, or at one of the next.
    Enumerate(u64, Arc<[BoardLayer]>),
    /// Makes random moves until a solve proves a distance that is drawn from these.
    RandomWalk(RangeInclusive<u64>),
    /// For blocks and cars.
    Rearrange(Arc<Rearrangements>),
}

/// One board of a [`Scramble`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scrambled {
    /// None if the distance was not reached within the limits.
    pub board: Option<Board>,
    /// The proven length of its shortest solution, if one was asked for. Blocks and cars always have it.
    pub distance: Option<u64>,
    /// Why there is no board, if wider limits would not help.
    pub reason: Option<String>,
}

impl Scrambled {
    fn found(board: Board, distance: Option<u64>) -> Self {
        Self { board: Some(board), distance, reason: None }
    }

    fn failed(reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::default() }
    }
}

impl Engine {
    /// Board number `index` of a scramble. `limits` matter only for an exact distance, and decide
    /// whether the board is found, never which it is.
    ///
    /// ```
    /// use slided::{Config, Engine, Goal, Limits, Puzzle, Scramble};
    ///
    /// let engine = Engine::new(Config::default().without_cache());
    /// let scramble = Scramble::new(&"3x3".parse()?, Goal::Last, 7)?.at_distance(20)?;
    /// let board = engine.scramble(&scramble, 0, Limits::default()).board.unwrap();
    /// let answer = engine.solve(&Puzzle::new(board, Goal::Last)?, Limits::default());
    /// assert_eq!(answer.length(), Some(20));
    /// # Ok::<(), slided::Invalid>(())
    /// ```
    pub fn scramble(&self, series: &Scramble, index: u64, limits: Limits) -> Scrambled {
        let Ok(scrambled) = block_on(scramble(self, series, index, limits));
        scrambled
    }

    /// The boards of a scramble in order, without those that have come before. If no new one turns
    /// up, the last item has no board.
    ///
    /// ```
    /// use slided::{Config, Engine, Goal, Limits, Scramble};
    ///
    /// let engine = Engine::new(Config::default().without_cache());
    /// let scramble = Scramble::new(&"3x3".parse()?, Goal::Last, 7)?.at_distances(1..=2)?;
    /// let boards = engine.unique_scrambles(&scramble, Limits::default()).flat_map(|it| it.board);
    /// assert_eq!(boards.count(), 2 + 4);
    /// # Ok::<(), slided::Invalid>(())
    /// ```
    pub fn unique_scrambles(
        &self,
        series: &Scramble,
        limits: Limits,
    ) -> impl Iterator<Item = Scrambled> {
        let (mut filter, mut indices) = (RepeatFilter::new(series, limits), 0..);
        std::iter::from_fn(move || match filter.is_exhausted {
            true => None,
            false => indices.find_map(|index| filter.pass(self.scramble(series, index, limits))),
        })
    }
}

pub(crate) async fn scramble<S: Solver>(
    solver: &S,
    series: &Scramble,
    index: u64,
    limits: Limits,
) -> Result<Scrambled, S::Error> {
    let rng = &mut SeededRng::new(series.seed, index);
    Ok(match &series.method {
        Method::Uniform => Scrambled::found(series.uniform(rng), None),
        Method::Enumerate(first, layers) => {
            let layer = rng.within(0..=layers.len() as u64 - 1);
            Scrambled::found(series.pick(&layers[layer as usize], rng), Some(first + layer))
        }
        Method::RandomWalk(distances) => {
            let distance = rng.within(distances.clone());
            let solved =
                series.solved_puzzle(series.metric, rng).expect("the board meets the goal");
            let board =
                board_at(distance, &solved, LimitedSolver::new(solver, limits), rng).await?;
            board.map(|board| Scrambled::found(board, Some(distance))).unwrap_or_default()
        }
        Method::Rearrange(boards) => boards.pick(solver, limits, rng).await?,
    })
}

impl Scramble {
    /// Boards that are uniformly random among the solvable ones. A named goal has one blank.
    pub fn new(shape: &Shape, goal: Goal, seed: u64) -> Result<Self, Invalid> {
        let numbered = (0..shape.cell_count() as u32).map(Content::from_number);
        let goal = goal.board_for(&Board::new(shape.clone(), numbered)?)?;
        if goal.shape() != shape {
            let problem = format!("the shape is {shape}, but the goal is {}", goal.shape());
            return Err(Invalid::new(problem));
        }
        let used: FxHashSet<_> = goal.cells().iter().collect();
        if !used.contains(&Content::Blank) && !used.contains(&Content::Any) {
            return Err(Invalid::new("the goal has no blank; write it as 0"));
        }
        let unused = (0..).map(Content::from_number).filter(|content| !used.contains(content));
        let unnamed = unused.take(goal.find(Content::Any).count()).collect();
        Ok(Self { goal, unnamed, seed, metric: Metric::Step, method: Method::Uniform })
    }

    /// Boards of blocks or cars that are uniformly random among those that moves can make of the
    /// layout's start. They have its goal and its metric.
    ///
    /// The first board takes as long as a search of all of them.
    pub fn of_layout(layout: &Puzzle, seed: u64) -> Result<Self, Invalid> {
        if !layout.pieces().are_rigid() {
            return Err(Invalid::new(
                "a layout has blocks or cars; tiles are scrambled from their goal",
            ));
        }
        let (goal, metric) = (layout.goal().clone(), layout.metric());
        let method = Method::Rearrange(Rearrangements::new(layout.clone(), None));
        Ok(Self { goal, unnamed: Arc::default(), seed, metric, method })
    }

    /// Makes the distances count in this metric. Give it before them.
    pub fn with_metric(self, metric: Metric) -> Result<Self, Invalid> {
        let method = match &self.method {
            Method::Uniform => {
                self.solved_puzzle(metric, &mut SeededRng::new(0, 0)).map(|_| Method::Uniform)?
            }
            Method::Rearrange(boards) if boards.distance_count().is_none() => Method::Rearrange(
                Rearrangements::new(boards.layout.clone().with_metric(metric)?, None),
            ),
            _ => return Err(Invalid::new("give a scramble its metric before its distances")),
        };
        Ok(Self { metric, method, ..self })
    }

    /// Boards whose shortest solution has exactly `distance` moves, unless it is known that there
    /// are none.
    ///
    /// Boards made from a layout are uniformly random among all such boards. So are others in the
    /// metric `step`, up to the size of the 8-puzzle.
    pub fn at_distance(self, distance: u64) -> Result<Self, Invalid> {
        self.at_distances(distance..=distance)
    }

    /// Like [`at_distance`](Self::at_distance), with each board's distance drawn evenly from a
    /// range. Distances that are known to have no board are left out.
    pub fn at_distances(self, distances: RangeInclusive<u64>) -> Result<Self, Invalid> {
        let (distance, last) = distances.clone().into_inner();
        if distance > last {
            return Err(Invalid::new(format!("no distance is from {distance} to {last}")));
        }
        if let Method::Rearrange(boards) = &self.method {
            let method =
                Method::Rearrange(Rearrangements::new(boards.layout.clone(), Some(distances)));
            return Ok(Self { method, ..self });
        }
        let impossible = |greatest| {
            let shape = self.goal.shape();
            Invalid::new(format!(
                "no {shape} board is {distance} moves from this goal: none needs more than \
                 {greatest}"
            ))
        };
        // No metric counts more moves than there are steps.
        let layers = (self.metric == Metric::Step).then(|| BoardLayer::at(&distances, &self.goal));
        let method = match (layers.flatten(), greatest_distance(&self.goal)) {
            (Some(layers), _) => Method::Enumerate(distance, layers.map_err(impossible)?.into()),
            (None, Some(greatest)) if distance > greatest => return Err(impossible(greatest)),
            (None, greatest) => Method::RandomWalk(distance..=last.min(greatest.unwrap_or(last))),
        };
        Ok(Self { method, ..self })
    }

    /// The goal, written out cell by cell.
    pub fn goal(&self) -> &Board {
        &self.goal
    }

    /// An upper bound on the number of distances that its boards are drawn from.
    fn distance_count(&self) -> u64 {
        match &self.method {
            Method::Uniform => 1,
            Method::Enumerate(_, layers) => layers.len() as u64,
            Method::RandomWalk(distances) => {
                (distances.end() - distances.start()).saturating_add(1)
            }
            Method::Rearrange(boards) => boards.distance_count().unwrap_or(1),
        }
    }

    fn solved_puzzle(&self, metric: Metric, rng: &mut SeededRng) -> Result<Puzzle, Invalid> {
        Puzzle::new(self.solved(rng), Goal::Board(self.goal.clone()))?.with_metric(metric)
    }

    fn pick(&self, layer: &BoardLayer, rng: &mut SeededRng) -> Board {
        let board = layer.pick(&self.goal, rng);
        let mut tiles = self.unnamed.to_vec();
        tiles.retain(|&content| content != Content::Blank);
        rng.permute(&mut tiles);
        fill(&board, |content| *content == Content::Any, &tiles)
    }

    fn uniform(&self, rng: &mut SeededRng) -> Board {
        /// Rejection sampling gives up after shuffling this many cells in all. That is enough for
        /// small boards and for those without fixed cells, where half of the samples are solvable.
        const MAX_SHUFFLED_CELLS: usize = 1 << 18;

        let solved = self.solved(rng);
        // If the blank may end on several cells, some boards can be reached from more solved boards
        // than others, and shuffling a solved board would favour them. Rejection sampling does not.
        if self.unnamed.len() > 1 && self.unnamed[0] == Content::Blank {
            let is_movable = |content: &Content| *content != Content::Fixed;
            let mut contents = solved.cells().iter().copied().filter(is_movable).collect_vec();
            for _ in 0..MAX_SHUFFLED_CELLS / solved.cells().len() {
                rng.permute(&mut contents);
                let board = fill(&solved, is_movable, &contents);
                if solvability::between(&board, &self.goal) == Solvability::Solvable {
                    return board;
                }
            }
        }
        solvability::shuffle(&solved, &mut |bound| rng.below(bound))
    }

    /// A random one of the boards that meet the goal.
    fn solved(&self, rng: &mut SeededRng) -> Board {
        let mut unnamed = self.unnamed.to_vec();
        rng.permute(&mut unnamed);
        fill(&self.goal, |content| *content == Content::Any, &unnamed)
    }
}

/// `board` with `contents`, in order, on the cells that are `chosen`.
fn fill(board: &Board, chosen: impl Fn(&Content) -> bool, contents: &[Content]) -> Board {
    let mut contents = contents.iter();
    board.refilled(|cell| {
        let old = &board.cells()[cell];
        *if chosen(old) { contents.next().expect("one for each chosen cell") } else { old }
    })
}

/// A distance that no board exceeds, if one is known without search.
fn greatest_distance(goal: &Board) -> Option<u64> {
    /// The published diameters for a blank that ends in a corner, by the sorted side lengths.
    const DIAMETERS: [([usize; 2], usize); 4] =
        [([2, 5], 55), ([2, 6], 80), ([3, 4], 53), ([4, 4], 80)];

    let (shape, cells) = (goal.shape().squeezed(), goal.cells());
    let blanks = || goal.find(Content::Blank);
    let has_no_tile = |cell: usize| matches!(cells[cell], Content::Blank | Content::Fixed);
    let is_frozen =
        blanks().count() > 0 && blanks().all(|cell| shape.neighbours(cell).all(has_no_tile));
    if is_frozen || cells.iter().all(|content| matches!(content, Content::Any | Content::Fixed)) {
        return Some(0);
    }
    let greatest = match *shape.sides() {
        [length] => blanks().count().max(1) * (length - blanks().count().max(1)),
        [rows, columns] if !cells.contains(&Content::Fixed) => {
            let sides = [rows.min(columns), rows.max(columns)];
            let (_, diameter) = DIAMETERS.into_iter().find(|(known, _)| *known == sides)?;
            let corners = [0, columns - 1, cells.len() - columns, cells.len() - 1];
            let to_corners = blanks().cartesian_product(corners).map(|(a, b)| shape.distance(a, b));
            // Any board can be solved by way of the goal with its blank moved into a corner.
            diameter + to_corners.min()?
        }
        _ => return None,
    };
    Some(greatest as u64)
}
