//! Every public item of the release, with its exact type. A break is an error at compile time.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZeroU32;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use slided::huarong::{self, BadQuery, Grid, Position, Query, Role, Route, Slide};
use slided::{
    Answer, Board, Config, Content, Engine, Goal, Hint, IllegalMove, Invalid, Limits, Move,
    MoveStyle, Moves, Outcome, Puzzle, Scramble, Scrambled, Shape, Solution, StopCause, Verdict,
};

macro_rules! implements {
    ($($type:ty),+: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

implements!(Engine, Route, huarong::Board: Send + Sync + Unpin + 'static);
implements!(Engine, huarong::Board: Clone);
implements!(Route, huarong::Board: Debug);
implements!(
    Answer, BadQuery, Board, Config, Content, Goal, Grid, Hint, IllegalMove, Invalid, Limits, Move,
    MoveStyle, Moves, Outcome, Position, Puzzle, Query, Role, Scramble, Scrambled, Shape, Slide,
    Solution, StopCause, Verdict:
    Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static
);
implements!(
    BadQuery, Content, MoveStyle, Outcome, Position, Query, Role, Slide, StopCause: Copy + Eq + Hash
);
implements!(Board, Goal, Grid, Puzzle, Shape: Eq + Hash);
implements!(IllegalMove, Invalid, Limits, Move, Scrambled: Eq);
implements!(Limits: Copy);
implements!(Content: Ord);
implements!(Config, Goal, Limits, MoveStyle: Default);
implements!(Board, Content, Goal, Move, MoveStyle, Outcome, Role, Shape: Display);
implements!(Board, Goal, MoveStyle, Shape: FromStr<Err = Invalid>);
implements!(BadQuery, Invalid: Error);
implements!(Moves: Iterator<Item = Move>);
implements!(Route: Iterator<Item = Slide>);

type Checked<T> = Result<T, Invalid>;
type Answered<T> = Result<Option<T>, BadQuery>;
type Verify = fn(&Engine, &Puzzle, &str, Option<MoveStyle>, Option<Limits>) -> Checked<Verdict>;

const _: fn(Config) -> Engine = Engine::new;
const _: fn(&Engine, &Puzzle, Limits) -> Answer = Engine::solve;
const _: fn(&Engine, &Puzzle, Limits) -> Hint = Engine::hint;
const _: Verify = Engine::verify;
const _: fn(&Engine, &Scramble, u64, Limits) -> Scrambled = Engine::scramble;
const _: fn(Config, usize) -> Config = Config::with_threads;
const _: fn(Config, u64) -> Config = Config::with_memory;
const _: fn(Config, PathBuf) -> Config = Config::with_cache_dir;
const _: fn(Config, &'static str) -> Config = Config::with_cache_dir;
const _: fn(Config) -> Config = Config::without_cache;
const _: fn(Limits, Duration) -> Limits = Limits::with_time;
const _: fn(Limits, u64) -> Limits = Limits::with_nodes;
const _: fn(&Answer) -> Option<u64> = Answer::length;
const _: fn(&[usize]) -> Checked<Shape> = Shape::new;
const _: fn(&Shape) -> &[usize] = Shape::sides;
const _: fn(&Shape) -> usize = Shape::cell_count;
const _: fn(u32) -> Content = Content::from_number;
const _: fn(Shape, Vec<Content>) -> Checked<Board> = Board::new;
const _: fn(Shape, [Content; 4]) -> Checked<Board> = Board::new;
const _: fn(&Board) -> &Shape = Board::shape;
const _: fn(&Board) -> &[Content] = Board::cells;
const _: fn(Board, Goal) -> Checked<Puzzle> = Puzzle::new;
const _: [fn(&Puzzle) -> &Board; 2] = [Puzzle::start, Puzzle::goal];
const _: fn(&Puzzle) -> &Shape = Puzzle::shape;
const _: fn(&Solution) -> u64 = Solution::length;
const _: fn(&Solution) -> Moves = Solution::moves;
const _: fn(&Move) -> u32 = Move::tile;
const _: [fn(&Move) -> Vec<usize>; 2] = [Move::source, Move::target];
const _: fn(&Shape, Goal, u64) -> Checked<Scramble> = Scramble::new;
const _: fn(Scramble, u64) -> Checked<Scramble> = Scramble::at_distance;
const _: fn(&Scramble) -> &Board = Scramble::goal;

const _: fn(usize, usize, Vec<bool>) -> Checked<Grid> = Grid::new;
const _: fn(usize, usize, [bool; 4]) -> Checked<Grid> = Grid::new;
const _: [fn(&Grid) -> usize; 2] = [Grid::rows, Grid::columns];
const _: fn(&Grid) -> &[bool] = Grid::cells;
const _: fn(u32, u32) -> Position = Position::new;
const _: fn(Grid) -> huarong::Board = huarong::Board::new;
const _: fn(&huarong::Board) -> &Grid = huarong::Board::grid;
const _: fn(&huarong::Board, Query) -> Answered<u64> = huarong::Board::distance;
const _: fn(&huarong::Board, Query) -> Answered<Route> = huarong::Board::route;
const _: fn(&Route) -> u64 = Route::length;

macro_rules! has_fields {
    ($type:ty { $($field:ident: $field_type:ty),+ }) => {
        $(const _: fn($type) -> $field_type = |value| value.$field;)+
    };
}

has_fields!(Limits { time: Option<Duration>, nodes: Option<u64> });
has_fields!(Answer {
    outcome: Outcome, solution: Option<Solution>, lower_bound: u64, reason: Option<String>,
    stopped_by: StopCause, nodes: u64, time: Duration
});
has_fields!(Hint {
    outcome: Outcome, distance: Option<u64>, lower_bound: u64, moves: Vec<Move>, proven: bool,
    complete: bool, reason: Option<String>
});
has_fields!(Verdict {
    length: u64, illegal: Option<IllegalMove>, reaches_goal: bool, works_reversed: bool,
    best: Option<Answer>, excess: Option<u64>, excess_is_exact: bool
});
has_fields!(IllegalMove { index: u64, reason: String });
has_fields!(Scrambled { board: Option<Board>, distance: Option<u64> });
has_fields!(Slide { source: Position, target: Position, is_piece: bool });

// Programs may write these structs as literals, and match these enums without a wildcard.
const _: fn(u32, u32) -> Position = |row, column| Position { row, column };
const _: fn(Position) -> Query = |at| Query { blank: at, piece: at, target: at };
const _: fn(Outcome) =
    |(Outcome::Optimal | Outcome::Bounded | Outcome::Unsolvable | Outcome::Unknown)| ();
const _: fn(Content) = |(Content::Tile(_) | Content::Blank | Content::Fixed | Content::Any)| ();
const _: fn(Role) = |(Role::Blank | Role::Piece | Role::Target)| ();

const _: fn(NonZeroU32) -> Content = Content::Tile;
const _: fn(Board) -> [Goal; 4] =
    |board| [Goal::Last, Goal::First, Goal::Snail, Goal::Board(board)];
const _: fn(Role) -> [BadQuery; 3] =
    |role| [BadQuery::OffBoard(role), BadQuery::OnFixedCell(role), BadQuery::SameCell];
const _: [StopCause; 5] = {
    use StopCause::{Cancellation, Memory, Nodes, Proof, Time};
    [Proof, Time, Nodes, Memory, Cancellation]
};

#[test]
fn values_print_and_parse_as_released() {
    use MoveStyle::{BlankDirections, Lines, TileDirections, Tiles};

    let names = ["lines", "tiles", "tile-directions", "blank-directions"];
    for (style, name) in [Lines, Tiles, TileDirections, BlankDirections].into_iter().zip(names) {
        assert_eq!((style.to_string(), name.parse()), (name.to_owned(), Ok(style)));
    }
    for goal in ["last", "first", "snail", "[[1,?],[@,0]]"] {
        assert_eq!(goal.parse::<Goal>().unwrap().to_string(), goal);
    }
    assert_eq!("2X3".parse::<Shape>().unwrap().to_string(), "2x3");
    assert_eq!((Goal::default(), MoveStyle::default()), (Goal::Last, Lines));
}

#[test]
fn a_seed_gives_the_released_board_and_it_solves_as_released() {
    let engine = Engine::new(Config::default().without_cache());
    let scramble = Scramble::new(&"2x3".parse().unwrap(), Goal::Last, 5).unwrap();
    let board = engine.scramble(&scramble.at_distance(3).unwrap(), 0, Limits::default()).board;
    assert_eq!(board.as_ref().unwrap().to_string(), "[[0,1,2],[4,5,3]]");

    let answer = engine.solve(&Puzzle::new(board.unwrap(), Goal::Last).unwrap(), Limits::default());
    let moves = Vec::from_iter(answer.solution.unwrap().moves().map(|next| next.to_string()));
    assert_eq!(moves, ["[0,1] -> [0,0]", "[0,2] -> [0,1]", "[1,2] -> [0,2]"]);
    assert_eq!(answer.outcome.to_string(), "optimal");
}
