//! Huarong Dao on large boards: preparing one and answering one far query, as a whole process.

use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use slided::huarong::{Board, Grid, Position, Query};

/// A square board, a query on it, and the right answer.
struct Case {
    grid: Grid,
    query: Query,
    moves: u64,
}

type Generator = fn(usize, &mut ChaCha8Rng) -> Case;

const KINDS: [(&str, Generator); 4] =
    [("open", open), ("20% fixed", scattered), ("maze with loops", maze), ("one long ring", ring)];

/// Prints a Markdown table. The larger size has ten times the cells.
pub fn run(binary: &Path) {
    println!("| Board | 316x316 | 1000x1000 | Ratio | Peak memory | Moves |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, generate) in KINDS {
        let [(small, ..), (large, peak_bytes, moves)] = [316, 1000].map(|side| {
            let case = generate(side, &mut ChaCha8Rng::seed_from_u64(side as u64));
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, judge_input(&case)).unwrap();
            let mut command = Command::new(binary);
            command.arg("query").arg(file.path());
            let run = crate::process::run(command);
            assert_eq!(run.stdout.trim(), case.moves.to_string(), "{name}, {side}x{side}");
            (run.seconds, run.peak_bytes, case.moves)
        });
        let (ratio, megabytes) = (large / small, peak_bytes / 1_000_000);
        println!(
            "| {name} | {small:.3} s | {large:.3} s | {ratio:.1} | {megabytes} MB | {moves} |"
        );
    }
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
