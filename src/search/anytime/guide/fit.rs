//! Fits the guide's weights by self-play on seeded random boards.
//!
//! A beam solves a board. In each layer, the board from which the solution descends should have
//! scored better than its rivals: that is a softmax loss, and the weights follow its gradient.
//!
//! `cargo test --release --lib fit_ -- --ignored` rewrites the weight files.

use std::iter::repeat_n;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::puzzle::geometry::grid::Region;
use crate::puzzle::{Board, Content, Goal, Puzzle};
use crate::search::anytime::beam::Beam;
use crate::search::anytime::problem::Problem;

#[test]
#[ignore = "takes minutes, and rewrites plane.weights"]
fn fit_plane() {
    let small = ["4x4", "5x5", "5x5", "6x6", "3x7", "4x6"];
    let mixed = ["5x5", "6x6", "6x6", "7x7", "7x7", "7x7", "8x8", "9x9", "4x9", "3x8"];
    let wider = [&mixed[..], &["7x7", "6x6", "10x10", "2x9"]].concat();
    fit(
        "plane",
        &[
            Course { shapes: &small, boards: 2000, width: 32, rates: [0.004, 0.004] },
            Course { shapes: &mixed, boards: 22_000, width: 32, rates: [0.005, 0.002] },
            Course { shapes: &wider, boards: 8000, width: 80, rates: [0.002, 0.0001] },
        ],
    );
}

#[test]
#[ignore = "takes minutes, and rewrites solid.weights"]
fn fit_solid() {
    let small = ["3x3x3", "2x3x4", "3x3x4"];
    let mixed = ["3x3x3", "3x3x4", "3x4x4", "4x4x4", "4x4x4", "2x5x5", "4x5x5"];
    fit(
        "solid",
        &[
            Course { shapes: &small, boards: 2000, width: 32, rates: [0.004, 0.004] },
            Course { shapes: &mixed, boards: 6000, width: 32, rates: [0.004, 0.0002] },
        ],
    );
}

/// One part of the fitting.
struct Course<'a> {
    shapes: &'a [&'a str],
    boards: usize,
    width: usize,
    /// The size of the steps at its start and at its end.
    rates: [f32; 2],
}

fn fit(name: &str, courses: &[Course]) {
    const BATCH: usize = 8;
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    let shape = |name: &&str| name.parse::<Shape>().unwrap();
    let mut student = Student::new(Family::of(shape(&courses[0].shapes[0]).axes()));
    for &Course { shapes, boards, width, rates: [first, last] } in courses {
        for done in (0..boards).step_by(BATCH) {
            let weights = student.weights();
            for _ in 0..BATCH {
                let stage = random_stage(&shape(shapes.choose(random).unwrap()), random);
                student.study(&stage, &weights, width, random);
            }
            student.learn(first + (last - first) * done as f32 / boards as f32);
        }
    }
    let packed = student.rounded().into_iter().flat_map(i16::to_le_bytes).collect_vec();
    let path = std::path::Path::new(file!()).with_file_name(format!("{name}.weights"));
    std::fs::write(path, packed).unwrap();
}

/// Most goals have the blank in a corner. The others stand for searches run backwards, and a few
/// leave some cells free.
fn random_stage(shape: &Shape, random: &mut ChaCha8Rng) -> Stage {
    let mut start = (0..shape.cell_count() as u32).map(Content::from_number).collect_vec();
    let mut goal = start.clone();
    if random.random_bool(0.4) {
        goal.shuffle(random);
    }
    if random.random_bool(0.04) {
        let share = random.random_range(0.1..0.7);
        goal.iter_mut().filter(|_| random.random_bool(share)).for_each(|cell| *cell = Content::Any);
    }
    let board = |cells: &[Content]| Board::new(shape.clone(), cells.to_vec()).unwrap();
    loop {
        start.shuffle(random);
        let puzzle = Puzzle::new(board(&start), Goal::Board(board(&goal))).unwrap();
        if let Some(problem) = Problem::new(&puzzle) {
            return problem.stage(&problem.start, &Region::whole(&problem.grid));
        }
    }
}

/// Weights in the making, moved by RMSProp.
struct Student {
    family: Family,
    weight_numbers: Vec<u16>,
    weights: Vec<f32>,
    gradient: Vec<f32>,
    mean_squares: Vec<f32>,
    steps: i32,
}

impl Student {
    fn new(family: Family) -> Self {
        let weight_numbers = family.weight_numbers();
        let zeros = vec![0.0; usize::from(*weight_numbers.iter().max().unwrap()) + 1];
        let (weights, gradient, mean_squares) = (zeros.clone(), zeros.clone(), zeros);
        Self { family, weight_numbers, weights, gradient, mean_squares, steps: 0 }
    }

    fn rounded(&self) -> Vec<i16> {
        self.weights.iter().map(|weight| (weight * UNIT).round() as i16).collect()
    }

    fn weights(&self) -> Arc<Weights> {
        let rounded = self.rounded();
        let values = self.weight_numbers.iter().map(|&number| rounded[usize::from(number)]);
        Arc::new(Weights::new(self.family, values.collect()))
    }

    /// Runs a beam, and adds to the gradient if it finds a solution.
    fn study(
        &mut self,
        stage: &Stage,
        weights: &Arc<Weights>,
        width: usize,
        random: &mut ChaCha8Rng,
    ) {
        const RIVALS: usize = 4;
        let new_guide = || Guide::with_weights(stage, weights.clone(), false);
        let mut beam = Beam::new(stage.clone(), new_guide(), width);
        let mut layers: Vec<Vec<(Score, Vec<u8>)>> = Vec::new();
        let ending = loop {
            if let Some(ending) = beam.advance(&mut 0) {
                break ending;
            }
            if beam.depth() > layers.len() {
                // Successive layers teach much the same.
                let draws = repeat_n((), if random.random_bool(0.4) { RIVALS } else { 0 });
                let rivals = draws.filter_map(|()| beam.sample(random.random::<u32>() as usize));
                layers.push(rivals.map(|(score, board)| (score, board.to_vec())).collect());
            }
        };
        if !ending.solved {
            return;
        }

        let guide = new_guide();
        let (mut board, mut blank, mut score) = (guide.board(stage), stage.tiles.blank(), 0);
        for (&direction, rivals) in ending.route.iter().zip(layers) {
            let source = stage.grid.step(blank, direction);
            score += guide.change(&mut board, source, blank);
            guide.slide(&mut board, source, blank);
            blank = source;
            let odds = |rival: Score| ((score - rival) as f32 / UNIT).min(30.0).exp();
            let total = 1.0 + rivals.iter().map(|&(rival, _)| odds(rival)).sum::<f32>();
            let shares = rivals.iter().map(|(rival, board)| (-odds(*rival) / total, board));
            for (share, board) in shares.chain([(1.0 - 1.0 / total, &board)]) {
                if share.abs() > 1e-3 {
                    guide.for_each_term(board, |term| {
                        self.gradient[usize::from(self.weight_numbers[term])] += share;
                    });
                }
            }
        }
    }

    fn learn(&mut self, rate: f32) {
        const DECAY: f32 = 0.995;
        /// Keeps the steps of rare terms small.
        const DAMPING: f32 = 3.0;
        self.steps += 1;
        let warmth = 1.0 - DECAY.powi(self.steps);
        let all = itertools::izip!(&mut self.weights, &mut self.gradient, &mut self.mean_squares);
        for (weight, gradient, mean_square) in all {
            *mean_square = DECAY * *mean_square + (1.0 - DECAY) * gradient.powi(2);
            *weight -= rate * std::mem::take(gradient) / ((*mean_square / warmth).sqrt() + DAMPING);
        }
    }
}

impl Guide {
    /// The terms whose weights, with the prior, add up to a board's score.
    fn for_each_term(&self, board: &[u8], mut visit: impl FnMut(usize)) {
        let (family, cells) = (self.family, self.cells);
        let (by_cell, by_home) = board.split_at(cells + 1);
        for (cell, own) in (0..cells).zip(0..) {
            let zone = usize::from(self.zones[cell]);
            if by_cell[cell] == BLANK {
                visit(zone + ZONE_TERMS - 1);
            } else {
                let journey = self.journey(cell, self.home(board, cell));
                visit(zone + usize::from(journey.zone_term));
                visit(terms::TRAVEL + usize::from(journey.spans));
            }

            let around = &self.around[cell * family.neighbours()..][..family.neighbours()];
            let relatives = &around[..family.relatives()];
            let views = [
                (View::Cells, by_cell, 0, around),
                (View::Homes, by_home, around.len(), relatives),
            ];
            for (view, looks, first, others) in views {
                let look = |at: u16| looks[usize::from(at)];
                // Each pair and block is counted at the first of its cells that is on the board.
                for (partner, &other) in (first..).zip(others).filter(|&(_, &other)| other > own) {
                    visit(family.pair(look(own), partner, look(other)));
                }
                if let (Family::Plane, Some(&ring)) = (family, others.first_chunk()) {
                    for block in terms::blocks_around(own, ring) {
                        if block.iter().all(|&other| other >= own) {
                            visit(terms::block(view, block.map(|at| SIGN[usize::from(look(at))])));
                        }
                    }
                }
            }
        }
    }
}

#[test]
fn the_weight_files_suit_the_terms() {
    let files: [(_, &[u8]); 2] = [
        (Family::Plane, include_bytes!("plane.weights")),
        (Family::Solid, include_bytes!("solid.weights")),
    ];
    for (family, packed) in files {
        assert_eq!(packed.len(), size_of_val(&*Student::new(family).rounded()), "{family:?}");
    }
}

#[test]
fn a_move_changes_the_score_by_the_change_in_its_terms() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    for shape in ["2x3", "5x6", "3x4x2", "2x3x2x2"].repeat(25) {
        let stage = random_stage(&shape.parse().unwrap(), random);
        let mut student = Student::new(Family::of(stage.grid.shape().axes()));
        student.weights.fill_with(|| random.random_range(-1.0..1.0));
        let (guide, weights) =
            (Guide::with_weights(&stage, student.weights(), false), student.rounded());
        let weight = |term: usize| i32::from(weights[usize::from(student.weight_numbers[term])]);
        let score = |board: &[u8]| {
            let tiles =
                stage.grid.cells().filter(|&cell| board[cell] != BLANK && board[cell] != FREE);
            let journeys = tiles.map(|cell| guide.journey(cell, guide.home(board, cell)));
            let mut sum: i32 = journeys.map(|way| way.cost - weight(way.spans.into())).sum();
            guide.for_each_term(board, |term| sum += weight(term));
            Score::from(sum)
        };
        let (mut board, mut blank) = (guide.board(&stage), stage.tiles.blank());
        for _ in 0..50 {
            let source =
                *stage.grid.shape().neighbours(blank).collect_vec().choose(random).unwrap();
            let expected = score(&board) + guide.change(&mut board, source, blank);
            guide.slide(&mut board, source, blank);
            assert_eq!(score(&board), expected, "{shape}");
            blank = source;
        }
    }
}
