//! The rules of every kind of piece and every metric, written plainly on whole boards, and a
//! breadth-first search over them. It shares nothing with the solver.

use std::collections::{BTreeSet, HashMap};

use slided::{Board, Content, Metric, Move, Pieces, Puzzle};

pub type Cells = Vec<Content>;

const WAYS: [(isize, isize); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

pub struct Rules {
    rows: usize,
    columns: usize,
    pieces: Pieces,
    metric: Metric,
    goal: Board,
}

impl Rules {
    pub fn of(puzzle: &Puzzle) -> Self {
        let &[rows, columns] = puzzle.shape().sides() else { panic!("two axes") };
        Self {
            rows,
            columns,
            pieces: puzzle.pieces(),
            metric: puzzle.metric(),
            goal: puzzle.goal().clone(),
        }
    }

    pub fn is_goal(&self, cells: &[Content]) -> bool {
        self.goal
            .cells()
            .iter()
            .zip(cells)
            .all(|(wanted, held)| wanted == held || *wanted == Content::Any)
    }

    /// The length of the shortest solutions and their number, or `None` if there is none.
    pub fn search(&self, start: &[Content]) -> Option<(u64, u128)> {
        let mut seen = BTreeSet::from([start.to_vec()]);
        let mut layer = HashMap::from([(start.to_vec(), 1_u128)]);
        for depth in 0.. {
            match layer.iter().filter(|(cells, _)| self.is_goal(cells)).map(|(_, ways)| ways).sum()
            {
                0 if layer.is_empty() => break,
                0 => {}
                ways => return Some((depth, ways)),
            }
            let mut next = HashMap::new();
            for (cells, ways) in &layer {
                for child in self.moves(cells).into_iter().filter(|child| !seen.contains(child)) {
                    *next.entry(child).or_default() += ways;
                }
            }
            seen.extend(next.keys().cloned());
            layer = next;
        }
        None
    }

    /// The boards that are one move away.
    pub fn moves(&self, cells: &[Content]) -> BTreeSet<Cells> {
        let mut boards = BTreeSet::new();
        for (cell, way) in (0..cells.len()).flat_map(|cell| WAYS.map(|way| (cell, way))) {
            let mut open = Vec::from_iter(self.step(cells, cell, way));
            let mut seen = BTreeSet::new();
            while let Some((board, target)) = open.pop() {
                if !seen.insert(board.clone()) {
                    continue;
                }
                match (self.metric, self.pieces) {
                    (Metric::Slide, Pieces::Tiles) => {
                        let back = (-way.0, -way.1);
                        let behind = self.beside(target, back).and_then(|it| self.beside(it, back));
                        open.extend(behind.and_then(|behind| self.step(&board, behind, way)));
                    }
                    (Metric::Slide, _) => open.extend(self.step(&board, target, way)),
                    (Metric::Piece, _) => {
                        open.extend(WAYS.iter().flat_map(|&it| self.step(&board, target, it)))
                    }
                    _ => {}
                }
            }
            boards.extend(seen);
        }
        boards.remove(cells);
        boards
    }

    /// Plays steps with rigid pieces, checks that each turn is one move, and returns the board after each.
    pub fn replay(&self, start: &[Content], steps: impl IntoIterator<Item = Move>) -> Vec<Cells> {
        let (mut boards, mut first_turn) = (vec![start.to_vec()], None);
        for step in steps {
            let (from, to) = (step.source(), step.target());
            let way = (to[0] as isize - from[0] as isize, to[1] as isize - from[1] as isize);
            let (cell, last) = (from[0] * self.columns + from[1], boards.len() - 1);
            assert!(WAYS.contains(&way) && boards[last][cell] == Content::from_number(step.tile()));
            let (board, _) = self.step(&boards[last], cell, way).expect("a legal step");
            match step.turn() - *first_turn.get_or_insert(step.turn()) + 1 {
                turn if turn == last as u64 => boards[last] = board,
                turn => {
                    assert_eq!(turn, last as u64 + 1);
                    boards.push(board);
                }
            }
        }
        assert!(boards.windows(2).all(|pair| self.moves(&pair[0]).contains(&pair[1])));
        boards.split_off(1)
    }

    /// Moves the piece whose first cell is `cell`. Returns the board, and its new first cell.
    fn step(&self, cells: &[Content], cell: usize, way: (isize, isize)) -> Option<(Cells, usize)> {
        let label @ Content::Tile(_) = cells[cell] else { return None };
        let is_own = |&it: &usize| it == cell || self.pieces != Pieces::Tiles && cells[it] == label;
        let own: Vec<usize> = (0..cells.len()).filter(is_own).collect();
        let is_sideways =
            self.pieces == Pieces::Cars && (own[1] - own[0] == self.columns) != (way.1 == 0);
        if own[0] != cell || is_sideways {
            return None;
        }
        let mut board = cells.to_vec();
        own.iter().for_each(|&it| board[it] = Content::Blank);
        for &it in &own {
            let target = self.beside(it, way).filter(|&target| board[target] == Content::Blank)?;
            board[target] = label;
        }
        Some((board, self.beside(cell, way)?))
    }

    fn beside(&self, cell: usize, (down, right): (isize, isize)) -> Option<usize> {
        let row = (cell / self.columns).checked_add_signed(down).filter(|&it| it < self.rows)?;
        let column =
            (cell % self.columns).checked_add_signed(right).filter(|&it| it < self.columns)?;
        Some(row * self.columns + column)
    }
}
