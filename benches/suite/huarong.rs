//! Huarong Dao: preparing a large board and answering one far query, as a whole process, and the
//! first queries on a small board, through the daemon.

use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use slided::huarong::{Board, Grid, Position, Query};

use crate::daemon::client::{connect, route_query};
use crate::daemon::oracle::Floor;
use crate::daemon::process::Setup;
use crate::process::{Run, median_of};

/// A board, a query on it, and the right answer.
struct Case {
    grid: Grid,
    query: Query,
    moves: u64,
}

type Generator = fn(usize, &mut ChaCha8Rng) -> Case;

const KINDS: [(&str, Generator); 4] =
    [("open", open), ("20% fixed", scattered), ("maze with loops", maze), ("one long ring", ring)];

/// Prints three Markdown tables.
pub fn run(binary: &Path) {
    square_boards(binary);
    println!();
    rings_with_loops(binary);
    println!();
    first_queries(binary);
}

/// The larger size has ten times the cells.
fn square_boards(binary: &Path) {
    println!("| Board | 316x316 | 1000x1000 | Ratio | Peak memory | Moves |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, generate) in KINDS {
        let [(small, ..), (large, peak_bytes, moves)] = [316, 1000].map(|side| {
            let case = generate(side, &mut ChaCha8Rng::seed_from_u64(side as u64));
            let run = answer(binary, &case);
            (run.seconds, run.peak_bytes, case.moves)
        });
        let (ratio, megabytes) = (large / small, peak_bytes / 1_000_000);
        println!(
            "| {name} | {small:.3} s | {large:.3} s | {ratio:.1} | {megabytes} MB | {moves} |"
        );
    }
}

fn rings_with_loops(binary: &Path) {
    println!("| Ring | 10,000 columns | 100,000 columns | Ratio |\n|---|--:|--:|--:|");
    for size in [2, 4] {
        let [small, large] = [10_000, 100_000].map(|columns| ring_with_loops(columns, size));
        let first = answer(binary, &small).seconds;
        // In quadratic time, the larger ring would take many minutes.
        if first > 1.0 {
            println!("| with {size}x{size} loops | {first:.3} s | not run | |");
            continue;
        }
        let [small, large] =
            [small, large].map(|case| median_of(5, || answer(binary, &case)).seconds);
        let ratio = large / small;
        println!("| with {size}x{size} loops | {small:.3} s | {large:.3} s | {ratio:.1} |");
    }
}

/// One call with 500 queries on each of many boards that the daemon has just been given.
fn first_queries(binary: &Path) {
    const SIDE: usize = 30;
    const QUERIES: usize = 500;
    let daemon = Setup::new(&["--memory", "8GiB"]).binary(binary).start();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let client = runtime.block_on(connect(&daemon));
    let calls = (0..51).map(|seed| {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let movable = (0..SIDE * SIDE).map(|_| below(rng, 5) > 0).collect();
        let floor = Floor { side: SIDE, movable };
        let targets_movable = |&[_, _, target]: &[usize; 3]| floor.movable[target];
        let queries = floor.queries(2 * QUERIES, seed).into_iter().filter(targets_movable);
        let queries = queries.take(QUERIES).collect_vec();
        let asked = queries.iter().map(|&query| route_query(SIDE, query)).collect();
        let id = runtime.block_on(client.load(&floor)).unwrap();
        let started = Instant::now();
        let lengths = runtime.block_on(client.lengths(&id, asked)).unwrap();
        (started.elapsed(), floor, queries, lengths)
    });
    let calls = calls.sorted_by_key(|&(time, ..)| time).collect_vec();
    // Breadth-first search takes milliseconds for a query, so it checks a sample of each call.
    for (_, floor, queries, lengths) in &calls {
        for (&query, &length) in queries.iter().zip_eq(lengths).step_by(23) {
            assert_eq!(length, floor.distance(query), "{query:?}");
        }
    }
    let seconds = calls[calls.len() / 2].0.as_secs_f64();
    let (milliseconds, rate) = (seconds * 1e3, QUERIES as f64 / seconds);
    println!("| Through the daemon | Median time | Queries a second |\n|---|--:|--:|");
    println!(
        "| The first {QUERIES} queries on a fresh {SIDE}x{SIDE} board, 20% fixed \
         | {milliseconds:.2} ms | {rate:.0} |"
    );
}

/// Runs `slided query`, and checks its answer.
fn answer(binary: &Path, case: &Case) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, judge_input(case)).unwrap();
    let mut command = Command::new(binary);
    command.arg("query").arg(file.path());
    let run = crate::process::run(command);
    assert_eq!(run.stdout.trim(), case.moves.to_string(), "{:?}", case.grid);
    run
}

/// From corner to corner of a board without fixed cells, Gue and Kim's formula gives 8n - 11 moves.
fn open(side: usize, _: &mut ChaCha8Rng) -> Case {
    let (corner, piece) = (Position::new(0, 0), Position::new(side as u32 - 1, side as u32 - 1));
    let query = Query { blank: corner, piece, target: corner };
    Case { grid: square(side, vec![true; side * side]), query, moves: 8 * side as u64 - 11 }
}

fn scattered(side: usize, rng: &mut ChaCha8Rng) -> Case {
    let movable = (0..side * side).map(|_| below(rng, 5) > 0).collect();
    far_case(square(side, movable), rng)
}

/// A depth-first maze, with one in fifty of its inner walls knocked out.
fn maze(side: usize, rng: &mut ChaCha8Rng) -> Case {
    let mut movable = vec![false; side * side];
    movable[0] = true;
    let mut path = vec![(0usize, 0usize)];
    while let Some(&(y, x)) = path.last() {
        let neighbours = [(y + 2, x), (y, x + 2), (y.wrapping_sub(2), x), (y, x.wrapping_sub(2))];
        let is_new = |&(y, x): &(usize, usize)| y < side && x < side && !movable[y * side + x];
        let neighbours = neighbours.into_iter().filter(is_new).collect_vec();
        if neighbours.is_empty() {
            path.pop();
            continue;
        }
        let (row, column) = neighbours[below(rng, neighbours.len())];
        movable[row * side + column] = true;
        movable[row.midpoint(y) * side + column.midpoint(x)] = true;
        path.push((row, column));
    }
    for (row, column) in (0..side - 1).cartesian_product(0..side - 1) {
        movable[row * side + column] |= (row + column) % 2 == 1 && below(rng, 50) == 0;
    }
    far_case(square(side, movable), rng)
}

/// A serpentine over the whole board, closed along its left edge. The blank must go all the way
/// round for each step of the piece but the first: moves = 1 + (steps - 1) * (cells - 1).
fn ring(side: usize, _: &mut ChaCha8Rng) -> Case {
    let mut cells = Vec::new();
    for top in (0..side - 3).step_by(4) {
        cells.extend((2..side).map(|column| (top, column)));
        cells.push((top + 1, side - 1));
        cells.extend((2..side).rev().map(|column| (top + 2, column)));
        cells.push((top + 3, 2));
    }
    let bottom = cells.pop().unwrap().0 - 1;
    cells.push((bottom, 1));
    cells.extend((0..=bottom).rev().map(|row| (row, 0)));
    cells.push((0, 1));

    let mut movable = vec![false; side * side];
    cells.iter().for_each(|(row, column)| movable[row * side + column] = true);
    let at = |index: usize| Position::new(cells[index].0 as u32, cells[index].1 as u32);
    let steps = cells.len() / 2;
    let query = Query { blank: at(1), piece: at(0), target: at(steps) };
    let moves = 1 + (steps as u64 - 1) * (cells.len() as u64 - 1);
    Case { grid: square(side, movable), query, moves }
}

/// A ring round the board, with square loops of side `size` under its top row, two columns apart.
/// The piece goes along that row, from just before the first loop to just after the last.
fn ring_with_loops(columns: usize, size: usize) -> Case {
    let (rows, period) = (size + 2, size + 2);
    let loops = (columns - 2) / period;
    let movable = (0..rows).cartesian_product(0..columns).map(|(row, column)| {
        let along = column % period;
        let on_loop =
            (row == size - 1 && along >= 2) || (row < size && [2, size + 1].contains(&along));
        let on_ring = [0, rows - 1].contains(&row) || [0, columns - 1].contains(&column);
        on_ring || (on_loop && column < loops * period)
    });
    let [blank, piece, target] = [2, 1, loops * period].map(|at| Position::new(0, at as u32));
    // After its first step, the piece takes `size + 2` for each loop, less the two before the first.
    // Four of those send the blank round the ring. For the others, it goes round the loop.
    let (round_ring, round_loop) = (2 * (rows + columns) - 5, 4 * size - 5);
    let moves = 1 + (4 * loops - 2) * round_ring + loops * (size - 2) * round_loop;
    let grid = Grid::new(rows, columns, movable).unwrap();
    Case { grid, query: Query { blank, piece, target }, moves: moves as u64 }
}

/// A query between opposite corners. There is no formula for the answer, so this replays the
/// library's route, checks each move and counts them.
fn far_case(grid: Grid, rng: &mut ChaCha8Rng) -> Case {
    let (board, side) = (Board::new(grid.clone()), grid.rows());
    let mut near = |corner: usize| {
        let mut coordinate = || corner.abs_diff(below(rng, side / 10)) as u32;
        Position::new(coordinate(), coordinate())
    };
    let queries =
        (0..100_000).map(|_| Query { blank: near(0), piece: near(side - 1), target: near(0) });
    let mut routes = queries.filter_map(|query| Some((query, board.route(query).ok()??)));
    let (query, route) = routes.next().expect("the corners are connected");

    let Query { mut blank, mut piece, target } = query;
    let mut moves = 0;
    for source in route.map(|slide| slide.source) {
        assert_eq!(source.row.abs_diff(blank.row) + source.column.abs_diff(blank.column), 1);
        assert!(grid.cells()[source.row as usize * side + source.column as usize]);
        piece = if source == piece { blank } else { piece };
        (blank, moves) = (source, moves + 1);
    }
    assert_eq!(piece, target);
    Case { grid, query, moves }
}

fn square(side: usize, movable: Vec<bool>) -> Grid {
    Grid::new(side, side, movable).unwrap()
}

fn judge_input(Case { grid, query, .. }: &Case) -> String {
    let mut text = format!("{} {} 1\n", grid.rows(), grid.columns());
    for row in grid.cells().chunks(grid.columns()) {
        writeln!(text, "{}", row.iter().map(|&movable| u8::from(movable)).format(" ")).unwrap();
    }
    let numbers = [query.blank, query.piece, query.target].map(|at| [at.row + 1, at.column + 1]);
    text + &numbers.as_flattened().iter().join(" ")
}

fn below(rng: &mut ChaCha8Rng, bound: usize) -> usize {
    (rng.next_u64() % bound as u64) as usize
}
