//! Sets of boards: published ones, or seeded ones of the same kind.

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::args::Args;
use crate::process;

/// Boards of one shape, for one goal.
#[derive(Clone)]
pub struct BoardSet {
    pub name: String,
    pub shape: &'static str,
    pub goal: &'static str,
    pub boards: Vec<Board>,
}

#[derive(Clone)]
pub struct Board {
    pub id: String,
    /// The published length.
    pub length: Option<u64>,
    pub tiles: Vec<usize>,
}

impl BoardSet {
    /// A file of `id<TAB>length<TAB>tiles` in the data folder, if there is one.
    pub fn published(
        args: &Args,
        file: &str,
        shape: &'static str,
        goal: &'static str,
    ) -> Option<Self> {
        let text = std::fs::read_to_string(args.data.as_ref()?.join(file)).unwrap();
        let board = |line: &str| {
            let (id, length, tiles) = line.split('\t').collect_tuple().unwrap();
            Board {
                id: id.to_owned(),
                length: Some(length.parse().unwrap()),
                tiles: numbers(tiles),
            }
        };
        Some(Self {
            name: format!("`{file}`"),
            shape,
            goal,
            boards: text.lines().map(board).collect(),
        })
    }

    /// Princeton's 15-puzzles of these lengths, if there is a data folder.
    pub fn princeton(args: &Args, lengths: &[u64]) -> Option<Self> {
        let folder = args.data.as_ref()?.join("princeton");
        let board = |&length: &u64| {
            let id = format!("puzzle4x4-{length}.txt");
            let text = std::fs::read_to_string(folder.join(&id)).unwrap();
            let (_size, rows) = text.split_once('\n').unwrap();
            Board { id, length: Some(length), tiles: numbers(rows) }
        };
        let boards = lengths.iter().map(board).collect();
        Some(Self { name: "Princeton's files".into(), shape: "4x4", goal: "last", boards })
    }

    /// Uniformly random solvable boards.
    pub fn random(args: &Args, count: usize, shape: &'static str, goal: &'static str) -> Self {
        let arguments = [
            "scramble",
            "--seed",
            "1",
            "--shape",
            shape,
            "--goal",
            goal,
            "--count",
            &count.to_string(),
        ];
        let lines = process::run(args.slided(&arguments)).stdout;
        let boards = lines.lines().map(|line| numbers(line.rsplit('\t').next().unwrap()));
        Self { name: format!("random {shape}"), shape, goal, boards: unpublished(boards) }
    }

    /// Boards after `moves` random moves, for shapes whose random boards are too hard to prove.
    pub fn shuffled(count: usize, moves: usize, shape: &'static str, goal: &'static str) -> Self {
        let mut set = Self {
            name: format!("{shape} shuffled by {moves} moves"),
            shape,
            goal,
            boards: Vec::new(),
        };
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let shuffle = |_| {
            let mut tiles = set.goal_tiles();
            let mut blank = tiles.iter().position(|&tile| tile == 0).unwrap();
            let mut previous = blank;
            for _ in 0..moves {
                let neighbours = (0..tiles.len())
                    .filter(|&cell| cell != previous && set.distance(cell, blank) == 1)
                    .collect_vec();
                (previous, blank) = (blank, neighbours[random.random_range(0..neighbours.len())]);
                tiles.swap(previous, blank);
            }
            tiles
        };
        set.boards = unpublished((0..count).map(shuffle));
        set
    }

    pub fn only(mut self, name: &str, ids: &[&str]) -> Self {
        self.boards.retain(|board| ids.contains(&board.id.as_str()));
        Self { name: format!("{name} of {}", self.name), ..self }
    }

    pub fn sides(&self) -> Vec<usize> {
        numbers(self.shape)
    }

    pub fn goal_tiles(&self) -> Vec<usize> {
        let mut tiles = (0..self.sides().iter().product()).collect_vec();
        tiles.rotate_left(usize::from(self.goal == "last"));
        tiles
    }

    /// The sum of the tiles' distances from their goal cells.
    pub fn manhattan(&self, board: &Board) -> u64 {
        let goal_cell = |tile| tile - usize::from(self.goal == "last");
        let tiles = board.tiles.iter().enumerate().filter(|&(_, &tile)| tile != 0);
        tiles.map(|(cell, &tile)| self.distance(cell, goal_cell(tile))).sum()
    }

    /// One board a line.
    pub fn text(&self) -> String {
        self.boards.iter().map(|board| board.tiles.iter().join(" ") + "\n").collect()
    }

    fn distance(&self, mut a: usize, mut b: usize) -> u64 {
        let along = |side: usize| {
            let distance = (a % side).abs_diff(b % side);
            (a, b) = (a / side, b / side);
            distance as u64
        };
        self.sides().into_iter().rev().map(along).sum()
    }
}

fn unpublished(boards: impl Iterator<Item = Vec<usize>>) -> Vec<Board> {
    boards
        .zip(1..)
        .map(|(tiles, id): (_, u32)| Board { id: id.to_string(), length: None, tiles })
        .collect()
}

pub fn numbers(text: &str) -> Vec<usize> {
    text.split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}
