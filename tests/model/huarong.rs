//! Huarong Dao against published answers, breadth-first search and closed forms.

use std::collections::VecDeque;

use slided::huarong::{BadQuery, Board, Grid, Position, Query, Role};

use crate::oracle::TestRng;
use crate::support;

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn the_noip_cases_match() {
    let numbers = |name: String| -> Vec<i64> {
        let text = std::fs::read_to_string(support::data(&name)).unwrap();
        text.split_whitespace().map(|word| word.parse().unwrap()).collect()
    };
    for case in (1..=20).map(|case| format!("{case:02}")).chain(["open30".to_owned()]) {
        let input = numbers(format!("noip2013/{case}.in"));
        let (rows, columns) = (input[0] as usize, input[1] as usize);
        let (cells, queries) = input[3..].split_at(rows * columns);
        let board = Board::new(Grid::new(rows, columns, cells.iter().map(|&n| n == 1)).unwrap());
        let answers = queries.chunks(6).take(input[2] as usize).map(|numbers| {
            let at = |i: usize| Position::new(numbers[i] as u32 - 1, numbers[i + 1] as u32 - 1);
            let distance = board.distance(Query { blank: at(0), piece: at(2), target: at(4) });
            distance.unwrap().map_or(-1, |moves| moves as i64)
        });
        assert_eq!(answers.collect::<Vec<_>>(), numbers(format!("noip2013/{case}.ans")), "{case}");
    }
}

#[test]
fn distances_and_routes_agree_with_breadth_first_search() {
    let mut rng = TestRng::new(3);
    let (mut reached, mut longest) = (0, 0);
    for round in 0..400 {
        let grid = random_grid(&mut rng, round);
        let board = Board::new(grid.clone());
        let cells = 0..grid.cells().len();
        let movable: Vec<_> = cells.clone().filter(|&cell| grid.cells()[cell]).collect();
        // Every target is asked for many times, so that both searches and cached tables answer.
        for _ in 0..if movable.len() < 2 { 0 } else { 12 } {
            let (blank, piece) = (rng.pick(&movable), rng.pick(&movable));
            if blank == piece {
                continue;
            }
            for (target, expected) in plain_distances(&grid, blank, piece).into_iter().enumerate() {
                let [blank, piece, target] = [blank, piece, target].map(|at| position(&grid, at));
                let query = Query { blank, piece, target };
                assert_eq!(board.distance(query), Ok(expected), "{query:?} in round {round}");
                assert_eq!(replay(&board, query), expected, "{query:?} in round {round}");
                reached += usize::from(expected.is_some());
                longest = longest.max(expected.unwrap_or(0));
            }
        }
    }
    assert!(reached > 50_000 && longest > 500);
}

#[test]
fn open_boards_follow_the_formula_of_gue_and_kim() {
    let board = Board::new(Grid::new(40, 55, vec![true; 40 * 55]).unwrap());
    let corner = Position::new(0, 0);
    for (i, j) in (1..=40).flat_map(|i| (1..=55).map(move |j| (i, j))).skip(1) {
        let expected = if i == j { 8 * i - 11 } else { 6 * u32::max(i, j) + 2 * i.min(j) - 13 };
        let query = Query { blank: corner, piece: Position::new(i - 1, j - 1), target: corner };
        assert_eq!(board.distance(query), Ok(Some(expected.into())), "({i}, {j})");
    }
}

#[test]
fn a_long_ring_passes_32_bits_and_its_moves_come_at_once() {
    let columns = 70_000;
    let on_ring =
        |cell| cell / columns != 1 || cell % columns == 0 || cell % columns == columns - 1;
    let board = Board::new(Grid::new(3, columns, (0..3 * columns).map(on_ring)).unwrap());
    let (ring, steps) = (2 * columns as u64 + 2, columns as u64 - 1);
    let [blank, piece, target] = [1, 0, steps as u32].map(|column| Position::new(0, column));
    let query = Query { blank, piece, target };
    // After the first, each step takes the blank all the way round.
    let expected = 1 + (steps - 1) * (ring - 1);
    assert!(expected > 1 << 32);
    for _ in 0..3 {
        assert_eq!(board.distance(query), Ok(Some(expected)));
    }
    let route = board.route(query).unwrap().unwrap();
    assert_eq!(route.length(), expected);
    assert_eq!(route.take(3 * (ring as usize - 1)).filter(|slide| slide.is_piece).count(), 3);
}

#[test]
fn bad_queries_and_grids_say_what_is_wrong() {
    let board = Board::new(Grid::new(1, 4, [true, true, true, false]).unwrap());
    let ask = |columns: [u32; 3]| {
        let [blank, piece, target] = columns.map(|column| Position::new(0, column));
        board.distance(Query { blank, piece, target })
    };
    assert_eq!(ask([0, 1, u32::MAX]), Err(BadQuery::OffBoard(Role::Target)));
    assert_eq!(ask([3, 1, 1]), Err(BadQuery::OnFixedCell(Role::Blank)));
    assert_eq!(ask([0, 3, 3]), Err(BadQuery::OnFixedCell(Role::Piece)));
    assert_eq!(ask([1, 1, 1]), Err(BadQuery::SameCell));
    assert_eq!(ask([0, 1, 3]), Ok(None));

    let refusal = |rows, columns| Grid::new(rows, columns, std::iter::repeat(true)).unwrap_err();
    assert!(refusal(usize::MAX, 2).to_string().contains("limit of 4000000 cells"));
    assert!(refusal(0, 2).to_string().contains("at least one row"));
    assert!(refusal(2, 2).to_string().contains("4 cells, but more are given"));
}

/// Open, scattered and disconnected boards, single rows and columns, and lattices of corridors.
fn random_grid(rng: &mut TestRng, round: usize) -> Grid {
    let is_lattice = round.is_multiple_of(4);
    let mut side = || if is_lattice { 7 + 2 * rng.below(5) } else { 1 + rng.below(10) };
    let (rows, columns) = (side(), side());
    let fixed_percent = rng.pick(&[0, 10, 20, 30, 45]);
    let movable = (0..rows * columns).map(|cell| match (cell / columns % 2, cell % columns % 2) {
        (0, 0) if is_lattice => true,
        (1, 1) if is_lattice => rng.below(10) == 0,
        _ => rng.below(100) >= fixed_percent,
    });
    Grid::new(rows, columns, movable).unwrap()
}

fn position(grid: &Grid, cell: usize) -> Position {
    Position::new((cell / grid.columns()) as u32, (cell % grid.columns()) as u32)
}

/// For each target, the fewest moves, by search over all pairs of blank and piece.
fn plain_distances(grid: &Grid, blank: usize, piece: usize) -> Vec<Option<u64>> {
    let (count, columns) = (grid.cells().len(), grid.columns());
    let mut distances = vec![None; count];
    let mut seen = vec![false; count * count];
    let mut queue = VecDeque::from([(blank, piece, 0)]);
    while let Some((blank, piece, moves)) = queue.pop_front() {
        distances[piece].get_or_insert(moves);
        for next in [blank.wrapping_sub(columns), blank.wrapping_sub(1), blank + 1, blank + columns]
        {
            if grid.cells().get(next) == Some(&true)
                && adjacent(position(grid, blank), position(grid, next))
            {
                let piece = if next == piece { blank } else { piece };
                if !std::mem::replace(&mut seen[next * count + piece], true) {
                    queue.push_back((next, piece, moves + 1));
                }
            }
        }
    }
    distances
}

fn adjacent(a: Position, b: Position) -> bool {
    a.row.abs_diff(b.row) + a.column.abs_diff(b.column) == 1
}

/// Plays the board's route by the rules, and counts its moves.
fn replay(board: &Board, Query { mut blank, mut piece, target }: Query) -> Option<u64> {
    let route = board.route(Query { blank, piece, target }).unwrap()?;
    let (grid, length) = (board.grid(), route.length());
    let mut moves = 0;
    for slide in route {
        assert!(slide.target == blank && adjacent(slide.source, blank));
        assert!(
            grid.cells()[slide.source.row as usize * grid.columns() + slide.source.column as usize]
        );
        assert_eq!(slide.is_piece, slide.source == piece);
        if slide.is_piece {
            piece = blank;
        }
        blank = slide.source;
        moves += 1;
    }
    assert_eq!((piece, moves), (target, length));
    Some(moves)
}
