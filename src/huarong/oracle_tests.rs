//! Detours, sweeps and batches against breadth-first search, on seeded boards.

use std::collections::VecDeque;

use itertools::{Itertools, iproduct};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::blank_search::BlankSearch;
use super::detours::{Detour, IMPOSSIBLE};
use super::graph::{CellGraph, HalfEdge};
use super::grid::ValidQuery;
use super::search::PieceGraph;
use super::sweeps::{LANES, Sweeper};
use super::*;
use crate::puzzle::Cell;
use crate::runtime::coroutine::YieldCounter;

#[test]
fn every_detour_is_a_shortest_walk() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut long_detours = 0;
    for round in 0..300 {
        let board = Board::new(if round % 3 == 0 { scattered(rng, 24) } else { loops(rng, 60) });
        let PieceGraph { topology, detours } = &board.0.graph;
        let (graph, search) = (&topology.graph, &mut BlankSearch::new(&topology.graph));
        // What a detour can share depends on which were computed before it.
        let mut starts = (0..graph.cell_count())
            .flat_map(|cell| graph.exits(cell).map(move |exit| HalfEdge::new(cell, exit)))
            .collect_vec();
        starts.shuffle(rng);
        for from in starts {
            let piece = from.cell();
            let walks = bfs(graph.cell_count(), graph.twin(from).cell(), |cell| {
                neighbours(graph, cell).filter(|&next| next != piece)
            });
            for to in graph.exits(piece).without(from.direction()) {
                let detour = Detour { from, to };
                let cost = detours
                    .quick(graph, detour)
                    .unwrap_or_else(|| run_to_completion(detours.far(topology, search, detour)));
                let expected = walks[graph.step(piece, to)];
                assert_eq!(cost, expected.unwrap_or(IMPOSSIBLE), "{from:?} in round {round}");
                long_detours += usize::from(expected > Some(40));
            }
        }
    }
    assert!(long_detours > 10_000, "{long_detours}");
}

#[test]
fn sweeps_give_the_fewest_moves_and_the_same_tables_as_searches() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let mut answered = 0;
    for round in 0..120 {
        let board = Board::new(if round % 3 == 0 { loops(rng, 24) } else { scattered(rng, 12) });
        let (topology, mut sweeper) = (&board.0.graph.topology, sweeper(&board));
        // The second run must not see what the first has left behind.
        for count in [LANES, rng.random_range(1..LANES)] {
            let mut queries = random_queries(rng, &board, 2 * count);
            queries.retain(|&it| it.piece != it.target && topology.block_for(it).is_some());
            queries.truncate(count);
            let expected = queries.iter().map(|&query| fewest_moves(&topology.graph, query));
            assert_eq!(sweep(&mut sweeper, &board, &queries, 1 << 40), expected.collect());
            answered += queries.len();

            let space = &mut board.0.take_workspace().unwrap();
            for (lane, query) in queries.iter().enumerate() {
                let key = distance_cache::TableKey::Target(query.target);
                let expected = run_to_completion(key.build(&board.0.graph, space)).unwrap();
                let mut table = sweeper.target_table(lane).unwrap();
                // No query reads the row of the target itself.
                table[query.target] = expected[query.target];
                assert_eq!(table, expected, "round {round}");
            }
        }
    }
    assert!(answered > 3000, "{answered}");
}

#[test]
fn sweeps_give_up_rather_than_overflow_or_run_on() {
    let columns = 400;
    let on_ring = |cell| cell / columns != 1 || [0, columns - 1].contains(&(cell % columns));
    let board = Board::new(Grid::new(3, columns, (0..3 * columns).map(on_ring)).unwrap());
    let mut sweeper = sweeper(&board);
    let to = |target| [ValidQuery { blank: 1, piece: 0, target }];
    // After the first, each step of the piece takes 801 moves.
    assert_eq!(sweep(&mut sweeper, &board, &to(82), 1 << 40), Some(vec![1 + 81 * 801]));
    assert_eq!(sweeper.target_table(0), None);
    assert_eq!(sweep(&mut sweeper, &board, &to(83), 1 << 40), None);
    assert_eq!(sweep(&mut sweeper, &board, &to(82), 10), None);
}

#[test]
fn batches_give_the_fewest_moves_from_cold_to_warm() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    for round in 0..24 {
        let board = Board::new(if round % 3 == 0 { loops(rng, 24) } else { scattered(rng, 14) });
        let graph = &board.0.graph.topology.graph;
        let valid = random_queries(rng, &board, 150);
        let expected = valid.iter().map(|&query| Ok(fewest_moves(graph, query))).collect_vec();
        let queries = valid.iter().map(|query| Query {
            blank: graph.position(query.blank),
            piece: graph.position(query.piece),
            target: graph.position(query.target),
        });
        for _ in 0..12 {
            let answers = run_to_completion(board.clone().distances(queries.clone().collect()));
            assert_eq!(answers.unwrap(), expected, "round {round}");
        }
    }
}

fn sweeper(board: &Board) -> Sweeper {
    let search = &mut BlankSearch::new(&board.0.graph.topology.graph);
    run_to_completion(Sweeper::new(&board.0.graph, search, board.0.reserve(0).unwrap()))
}

fn sweep(
    sweeper: &mut Sweeper,
    board: &Board,
    queries: &[ValidQuery],
    max_steps: u64,
) -> Option<Vec<u64>> {
    let graph = &board.0.graph.topology.graph;
    run_to_completion(sweeper.run(graph, queries, max_steps, &mut YieldCounter::default()))
}

fn scattered(rng: &mut ChaCha8Rng, max_side: usize) -> Grid {
    let [rows, columns] = [(); 2].map(|()| rng.random_range(1..=max_side));
    let fixed = *[0.0, 0.1, 0.2, 0.3, 0.4].choose(rng).unwrap();
    Grid::new(rows, columns, (0..rows * columns).map(|_| !rng.random_bool(fixed))).unwrap()
}

/// A ring round the board and a few lines across it, with loops of all sizes and dead ends on them.
fn loops(rng: &mut ChaCha8Rng, max_length: usize) -> Grid {
    let mut sides = [rng.random_range(5..=14), rng.random_range(max_length / 2..=max_length)];
    sides.shuffle(rng);
    let [rows, columns] = sides;
    let mut movable = vec![false; rows * columns];
    let mut outline = |[top, left]: [usize; 2], [height, width]: [usize; 2]| {
        let (bottom, right) = ((top + height).min(rows - 1), (left + width).min(columns - 1));
        for (row, column) in iproduct!(top..=bottom, left..=right) {
            movable[row * columns + column] |=
                [top, bottom].contains(&row) || [left, right].contains(&column);
        }
    };
    outline([0, 0], sides);
    let count = rng.random_range(0..rows * columns / 6);
    for index in 0..count {
        let corner = sides.map(|side| rng.random_range(0..side));
        let largest = [max_length, 8, 8].get(index + count % 3).copied().unwrap_or(2);
        outline(corner, [(); 2].map(|()| rng.random_range(0..=largest)));
    }
    Grid::new(rows, columns, movable).unwrap()
}

fn random_queries(rng: &mut ChaCha8Rng, board: &Board, count: usize) -> Vec<ValidQuery> {
    let movable = board.grid().cells().iter().positions(|&movable| movable).collect_vec();
    let query = |_| {
        let [blank, piece] = movable.sample_array(rng)?;
        Some(ValidQuery { blank, piece, target: *movable.choose(rng)? })
    };
    (0..count).filter_map(query).collect()
}

/// By a search of all pairs of blank and piece.
fn fewest_moves(graph: &CellGraph, ValidQuery { blank, piece, target }: ValidQuery) -> Option<u64> {
    let cells = graph.cell_count();
    let moves = bfs(cells * cells, piece * cells + blank, |state| {
        let (piece, blank) = (state / cells, state % cells);
        neighbours(graph, blank).map(move |next| {
            if next == piece { blank * cells + next } else { piece * cells + next }
        })
    });
    moves[target * cells..][..cells].iter().flatten().min().map(|&moves| moves.into())
}

fn neighbours(graph: &CellGraph, cell: Cell) -> impl Iterator<Item = Cell> {
    graph.exits(cell).map(move |exit| graph.step(cell, exit))
}

fn bfs<I: Iterator<Item = usize>>(
    states: usize,
    start: usize,
    successors: impl Fn(usize) -> I,
) -> Vec<Option<u32>> {
    let (mut distances, mut queue) = (vec![None; states], VecDeque::from([(start, 0)]));
    while let Some((state, distance)) = queue.pop_front() {
        if distances[state].is_none() {
            distances[state] = Some(distance);
            queue.extend(successors(state).map(|next| (next, distance + 1)));
        }
    }
    distances
}
