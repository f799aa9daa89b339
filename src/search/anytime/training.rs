//! Trains the weights of the beam's evaluation by self-play on seeded random boards.
//!
//! A narrow beam solves a board. In each layer, the solution's ancestor should have scored better
//! than a sample of its rivals. With p(b) proportional to exp(-score(b) / UNIT), the loss is
//! -ln p(ancestor), and RMSProp follows its gradient. `src/bin/train-weights.rs` is the command.

use std::iter::repeat_n;
use std::sync::Arc;

use itertools::{Itertools, izip};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::beam::Beam;
use super::blank_potential::BlankPotential;
use super::eval::features::Dimensions;
use super::eval::weights::{UNIT, Weights};
use super::eval::{Evaluator, Score};
use super::reduction::{Reduction, Subproblem};
use super::sub_box::SubBox;
use crate::puzzle::{Board, Content, Goal, Invalid, Puzzle, Shape};

/// A part of the training with its own boards and beam.
struct TrainingPhase {
    /// Each board's shape is drawn from these, so a repeated one is more frequent.
    shapes: &'static str,
    boards: usize,
    width: usize,
    /// The learning rate goes linearly from the first to the second.
    rates: [f32; 2],
}

const PHASES_2D: &[TrainingPhase] = &[
    TrainingPhase {
        boards: 2000,
        width: 32,
        rates: [0.004, 0.004],
        shapes: "4x4 5x5 5x5 6x6 3x7 4x6",
    },
    TrainingPhase {
        boards: 22_000,
        width: 32,
        rates: [0.005, 0.002],
        shapes: "5x5 6x6 6x6 7x7 7x7 7x7 8x8 9x9 4x9 3x8",
    },
    TrainingPhase {
        boards: 8000,
        width: 80,
        rates: [0.002, 0.0001],
        shapes: "5x5 6x6 6x6 7x7 7x7 7x7 8x8 9x9 4x9 3x8 7x7 6x6 10x10 2x9",
    },
];

const PHASES_3D: &[TrainingPhase] = &[
    TrainingPhase { boards: 2000, width: 32, rates: [0.004, 0.004], shapes: "3x3x3 2x3x4 3x3x4" },
    TrainingPhase {
        boards: 6000,
        width: 32,
        rates: [0.004, 0.0002],
        shapes: "3x3x3 3x3x4 3x4x4 4x4x4 4x4x4 2x5x5 4x5x5",
    },
];

/// Boards between two updates of the weights.
const BATCH: usize = 8;

/// The weights of small boards go on learning, from solutions that are nearer to the shortest.
const PHASES_2D_WIDE: &[TrainingPhase] = &[TrainingPhase {
    boards: 5000,
    width: 256,
    rates: [0.002, 0.0001],
    shapes: "6x6 6x6 7x7 7x7 7x7 8x8 5x5 4x9",
}];

const PHASES_2D_LARGE: &[TrainingPhase] = &[TrainingPhase {
    boards: 3600,
    width: 24,
    rates: [0.004, 0.0002],
    shapes: "9x9 10x10 10x10 10x10 10x10 11x11 12x12 12x12 14x14 16x16 6x16 4x20",
}];

/// Returns the contents of a `.weights` file, trained on a `set` of boards: `2d`, `2d-wide`,
/// `2d-large` or `3d`. The weights start as those in `from`, which is empty or such a file.
///
/// `boards` scales all phases so that they add up to about that many. After each batch, `progress`
/// gets the number of boards so far, and their total. Equal arguments give equal bytes, as long as
/// the platform's `exp` and `pow` round alike.
pub fn train(
    set: &str,
    from: &[u8],
    seed: u64,
    boards: Option<usize>,
    mut progress: impl FnMut(usize, usize),
) -> Result<Vec<u8>, Invalid> {
    let (phases, dimensions, is_large) = match set {
        "2d" => (PHASES_2D, Dimensions::Two, false),
        "2d-wide" => (PHASES_2D_WIDE, Dimensions::Two, false),
        "2d-large" => (PHASES_2D_LARGE, Dimensions::Two, true),
        "3d" => (PHASES_3D, Dimensions::Three, false),
        _ => return Err(Invalid::new("the sets are 2d, 2d-wide, 2d-large and 3d")),
    };
    let mut trainer = Trainer { is_large, ..Trainer::new(dimensions) };
    if ![0, 2 * trainer.weights.len()].contains(&from.len()) {
        return Err(Invalid::new("the weights to start from are for other features"));
    }
    for (weight, bytes) in trainer.weights.iter_mut().zip(from.as_chunks().0) {
        *weight = f32::from(i16::from_le_bytes(*bytes)) / UNIT;
    }
    let full: usize = phases.iter().map(|phase| phase.boards).sum();
    let batches = |phase: &TrainingPhase| {
        phase.boards.saturating_mul(boards.unwrap_or(full)).div_ceil(full * BATCH)
    };
    let (mut done, total) = (0, BATCH * phases.iter().map(batches).sum::<usize>());
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    for phase in phases {
        let shapes: Vec<Shape> = phase.shapes.split(' ').map(str::parse).try_collect()?;
        let [first, last] = phase.rates;
        for batch in 0..batches(phase) {
            let weights = trainer.weights();
            for _ in 0..BATCH {
                let subproblem = random_subproblem(shapes.choose(rng).expect("is not empty"), rng);
                trainer.add_gradient(&subproblem, &weights, phase.width, rng);
            }
            trainer.update(first + (last - first) * batch as f32 / batches(phase) as f32);
            done += BATCH;
            progress(done, total);
        }
    }
    Ok(trainer.rounded().into_iter().flat_map(i16::to_le_bytes).collect())
}

/// Most goals have the blank in a corner. The others stand for searches that run backwards, and a
/// few leave some cells free.
fn random_subproblem(shape: &Shape, rng: &mut ChaCha8Rng) -> Subproblem {
    let mut start = (0..shape.cell_count() as u32).map(Content::from_number).collect_vec();
    let mut goal = start.clone();
    if rng.random_bool(0.4) {
        goal.shuffle(rng);
    }
    if rng.random_bool(0.04) {
        let share = rng.random_range(0.1..0.7);
        goal.iter_mut().filter(|_| rng.random_bool(share)).for_each(|cell| *cell = Content::Any);
    }
    let board = |cells: &[Content]| Board::new(shape.clone(), cells.to_vec()).expect("they fit");
    loop {
        start.shuffle(rng);
        let puzzle = Puzzle::new(board(&start), Goal::Board(board(&goal))).expect("tiles match");
        if let Some(reduction) = Reduction::new(&puzzle) {
            return reduction.subproblem(&reduction.start, &SubBox::whole(&reduction.grid));
        }
    }
}

/// A board that the solution did not pass, with its score.
type Rival = (Score, Vec<u8>);

/// The weights in units of [`UNIT`], and the state of RMSProp.
struct Trainer {
    dimensions: Dimensions,
    is_large: bool,
    weight_indices: Vec<u16>,
    weights: Vec<f32>,
    gradient: Vec<f32>,
    mean_squares: Vec<f32>,
    updates: i32,
}

impl Trainer {
    fn new(dimensions: Dimensions) -> Self {
        let weight_indices = dimensions.weight_indices();
        let zeros = vec![0.0; usize::from(weight_indices.iter().copied().fold(0, u16::max)) + 1];
        let (weights, gradient, mean_squares) = (zeros.clone(), zeros.clone(), zeros);
        Self {
            dimensions,
            is_large: false,
            weight_indices,
            weights,
            gradient,
            mean_squares,
            updates: 0,
        }
    }

    fn rounded(&self) -> Vec<i16> {
        self.weights.iter().map(|weight| (weight * UNIT).round() as i16).collect()
    }

    fn weights(&self) -> Arc<Weights> {
        let rounded = self.rounded();
        let values = self.weight_indices.iter().map(|&index| rounded[usize::from(index)]);
        Arc::new(Weights::new(self.dimensions, values.collect()))
    }

    /// Runs a beam, and adds the gradient of the loss if it finds a solution.
    fn add_gradient(
        &mut self,
        subproblem: &Subproblem,
        weights: &Arc<Weights>,
        width: usize,
        rng: &mut ChaCha8Rng,
    ) {
        const RIVALS: usize = 4;
        let new_evaluator = || Evaluator::with_weights(subproblem, weights.clone(), self.is_large);
        let mut beam = Beam::new(subproblem.clone(), new_evaluator(), width);
        let mut layers: Vec<(Vec<Rival>, BlankPotential)> = Vec::new();
        let result = loop {
            if let Some(result) = beam.advance(&mut 0) {
                break result;
            }
            if beam.depth() > layers.len() {
                // Successive layers are much alike, so only some are sampled.
                let draws = repeat_n((), if rng.random_bool(0.4) { RIVALS } else { 0 });
                let rivals = draws.filter_map(|()| beam.sample(rng.random::<u32>() as usize));
                let rivals = rivals.map(|(score, board)| (score, board.to_vec())).collect();
                layers.push((rivals, beam.potential().clone()));
            }
        };
        // On a large board, a beam seldom gets all the way.
        if !result.solved && !self.is_large {
            return;
        }

        let evaluator = new_evaluator();
        let (mut board, mut blank, mut score) =
            (evaluator.board(subproblem), subproblem.tiles.blank(), 0);
        for (&direction, (rivals, potential)) in result.route.iter().zip(layers) {
            let source = subproblem.grid.step(blank, direction);
            score += evaluator.change(&mut board, source, blank);
            evaluator.slide(&mut board, source, blank);
            blank = source;
            // The loss's derivative by a board's score is 1 - p for the ancestor, and -p for a
            // rival.
            let odds = |rival: Score| {
                ((score + potential.at(blank) - rival) as f32 / UNIT).min(30.0).exp()
            };
            let total = 1.0 + rivals.iter().map(|&(rival, _)| odds(rival)).sum::<f32>();
            let derivatives = rivals.iter().map(|(rival, board)| (-odds(*rival) / total, board));
            for (derivative, board) in derivatives.chain([(1.0 - 1.0 / total, &board)]) {
                if derivative.abs() > 1e-3 {
                    evaluator.for_each_feature(board, |feature| {
                        self.gradient[usize::from(self.weight_indices[feature])] += derivative;
                    });
                }
            }
        }
    }

    /// One step of RMSProp, which also clears the gradient.
    fn update(&mut self, rate: f32) {
        const DECAY: f32 = 0.995;
        /// Keeps the steps of rare features small.
        const EPSILON: f32 = 3.0;
        self.updates += 1;
        let bias_correction = 1.0 - DECAY.powi(self.updates);
        for (weight, gradient, mean_square) in
            izip!(&mut self.weights, &mut self.gradient, &mut self.mean_squares)
        {
            *mean_square = DECAY * *mean_square + (1.0 - DECAY) * gradient.powi(2);
            let scale = (*mean_square / bias_correction).sqrt() + EPSILON;
            *weight -= rate * std::mem::take(gradient) / scale;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::anytime::eval::features::{BLANK, FREE};

    #[test]
    fn the_seed_alone_decides_the_weights() {
        let [first, again, other] =
            [1, 1, 2].map(|seed| train("3d", &[], seed, Some(1), |_, _| ()).unwrap());
        assert!(first == again && first != other);
        assert!(train("4d", &[], 1, Some(1), |_, _| ()).is_err());
    }

    #[test]
    fn training_shortens_the_solutions_of_other_boards() {
        let (mut trainer, shape) = (Trainer::new(Dimensions::Two), "4x4".parse().unwrap());
        let total_length = |weights: Arc<Weights>| {
            let rng = &mut ChaCha8Rng::seed_from_u64(1);
            let length = |_| {
                let subproblem = random_subproblem(&shape, rng);
                let evaluator = Evaluator::with_weights(&subproblem, weights.clone(), false);
                let mut beam = Beam::new(subproblem, evaluator, 16);
                let result =
                    std::iter::repeat_with(|| beam.advance(&mut 0)).flatten().next().unwrap();
                if result.solved { result.route.len() } else { 150 }
            };
            (0..60).map(length).sum::<usize>()
        };
        let (before, rng) = (total_length(trainer.weights()), &mut ChaCha8Rng::seed_from_u64(2));
        for _ in 0..20 {
            let weights = trainer.weights();
            for _ in 0..BATCH {
                trainer.add_gradient(&random_subproblem(&shape, rng), &weights, 32, rng);
            }
            trainer.update(0.01);
        }
        let after = total_length(trainer.weights());
        assert!(after < before - before / 10, "{before} moves before, {after} after");
    }

    #[test]
    fn the_committed_files_have_a_weight_for_each_feature() {
        let files: [(_, &[u8]); 2] = [
            (Dimensions::Two, include_bytes!("eval/2d.weights")),
            (Dimensions::Three, include_bytes!("eval/3d.weights")),
        ];
        for (dimensions, packed) in files {
            assert_eq!(packed.len(), size_of_val(&*Trainer::new(dimensions).rounded()));
        }
    }

    #[test]
    fn a_move_changes_the_score_by_the_change_in_its_features() {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        for shape in ["2x3", "5x6", "3x4x2", "2x3x2x2"] {
            let shape: Shape = shape.parse().unwrap();
            let mut trainer = Trainer::new(Dimensions::of(shape.axes()));
            let zeros = trainer.weights();
            for _ in 0..25 {
                let subproblem = random_subproblem(&shape, rng);
                trainer.weights.fill_with(|| rng.random_range(-1.0..1.0));
                let [evaluator, untrained] = [trainer.weights(), zeros.clone()]
                    .map(|weights| Evaluator::with_weights(&subproblem, weights, false));
                let weights = trainer.rounded();
                let score = |board: &[u8]| {
                    let tiles = subproblem
                        .grid
                        .cells()
                        .filter(|&cell| ![BLANK, FREE].contains(&board[cell]));
                    let cost =
                        |cell| untrained.displacement_cost(cell, evaluator.home(board, cell));
                    let mut sum: i32 = tiles.map(cost).sum();
                    evaluator.for_each_feature(board, |feature| {
                        sum += i32::from(weights[usize::from(trainer.weight_indices[feature])]);
                    });
                    Score::from(sum)
                };
                let (mut board, mut blank) =
                    (evaluator.board(&subproblem), subproblem.tiles.blank());
                for _ in 0..50 {
                    let source = *shape.neighbours(blank).collect_vec().choose(rng).unwrap();
                    let expected = score(&board) + evaluator.change(&mut board, source, blank);
                    evaluator.slide(&mut board, source, blank);
                    assert_eq!(score(&board), expected, "{shape}");
                    blank = source;
                }
            }
        }
    }
}
