//! A beam search in which every blank moves, and equal tiles change homes as they go.
//!
//! A move brings one of the nearest blanks beside a tracked tile, and slides the tile into it. Such
//! moves differ in length, so a layer holds the best boards that are equally far from the start.

use std::collections::VecDeque;

use super::beam_moves::{BeamMove, MoveFinder};
use super::scoring::{Scorer, Totals};
use crate::puzzle::{Path, Step};
use crate::runtime::Reservation;
use crate::search::astar::context::SearchContext;
use crate::search::astar::occupancy::Occupancy;
use crate::search::astar::piece_space::PieceSpace;
use crate::search::astar::state_space::Vertex;

pub(super) const MIN_WIDTH: usize = 2;

pub(super) enum BeamEnd {
    Solved(Path),
    /// The beam stopped making progress. The path leads to its best board.
    Stuck(Path),
    /// It reached the length that it had to stay below.
    TooLong,
    /// It needs more than its share of the memory budget.
    TooWide,
    /// Other work holds the memory that it needs.
    NoRoom,
}

pub(super) struct TripBeam<'a> {
    space: &'a PieceSpace,
    scorer: Scorer<'a>,
    finder: MoveFinder,
    width: usize,
    /// One for each length from `first_length` on. Past layers stay while a child may need them.
    layers: VecDeque<Layer>,
    first_length: u32,
    /// For each board that any layer has held, its parent's index here and its last move.
    history: Vec<(u32, BeamMove)>,
    /// A lossy filter for duplicates: 32 bits of each hash that was seen lately.
    seen: Vec<u32>,
    moves: Vec<BeamMove>,
    /// Whether any child was dropped because its layer was full.
    pub narrowed: bool,
}

#[derive(Default)]
struct Layer {
    children: Vec<Child>,
    /// No child with a higher rank can be among the best.
    cutoff: Option<i64>,
    /// Concatenated, in the scorer's form.
    boards: Vec<u16>,
    totals: Vec<Totals>,
    /// The index in the history of the first board.
    first_entry: u32,
    /// The greatest length of a child of these boards.
    needed_until: u32,
}

#[derive(Clone, Copy)]
struct Child {
    /// The score, with bits of the hash to break ties.
    rank: i64,
    totals: Totals,
    parent: u32,
    last: BeamMove,
    /// The piece with which the tile that moved exchanges homes.
    partner: u16,
}

impl<'a> TripBeam<'a> {
    const SEEN_PER_SLOT: usize = 128;

    pub fn new(space: &'a PieceSpace, scorer: Scorer<'a>, width: usize) -> Self {
        Self {
            space,
            scorer,
            finder: MoveFinder::new(space, width <= MIN_WIDTH),
            width,
            layers: VecDeque::new(),
            first_length: 0,
            history: Vec::new(),
            seen: Vec::new(),
            moves: Vec::new(),
            narrowed: false,
        }
    }

    /// Looks for a solution of fewer than `shorter_than` moves.
    pub async fn run(&mut self, shorter_than: u64, context: &mut SearchContext) -> BeamEnd {
        let mut reservation = context.memory.empty_reservation();
        if let Err(end) = self.reserve(&mut reservation, context).await {
            return end;
        }
        self.seen = vec![0; self.seen_len()];
        context.counter.spend(self.seen.len() / 1024).await;
        let (boards, totals) = self.scorer.start(context).await;
        self.layers.push_back(Layer { boards, totals: vec![totals], ..Layer::default() });
        self.history.push((0, BeamMove::default()));

        // Time for a blank to go anywhere and back.
        let max_stall = 40 + 3 * self.space.grid.shape().sides().iter().sum::<usize>() as u32;
        let (mut best_score, mut best_entry, mut best_length) = (i64::MAX, 0, 0);
        for length in 0.. {
            if u64::from(length) >= shorter_than {
                return BeamEnd::TooLong;
            }
            let Some(layer) = self.layers.get((length - self.first_length) as usize) else { break };
            if !layer.children.is_empty() {
                self.select(length, context).await;
            }
            let Layer { totals, first_entry, .. } = self.layer(length);
            // A board on the goal has the lowest rank, but its cost need not be the lowest.
            let entries = totals.iter().map(|it| (it.unfilled > 0, it.cost)).zip(*first_entry..);
            let best = entries.min();
            match best {
                Some(((false, _), entry)) => {
                    return BeamEnd::Solved(self.path_to(entry, context).await);
                }
                Some(((_, cost), entry)) if cost < best_score => {
                    (best_score, best_entry, best_length) = (cost, entry, length);
                }
                _ => {}
            }
            let count = totals.len();
            if count > 0 && length > best_length + max_stall {
                break;
            }
            for index in 0..count {
                let work = self.expand(length, index);
                context.counter.spend(work).await;
            }
            context.bounds.add_nodes(count as u64);
            while self.first_length <= length && self.layers[0].needed_until <= length {
                self.layers.pop_front();
                self.first_length += 1;
            }
            if count > 0
                && let Err(end) = self.reserve(&mut reservation, context).await
            {
                return end;
            }
        }
        BeamEnd::Stuck(self.path_to(best_entry, context).await)
    }

    fn layer(&mut self, length: u32) -> &mut Layer {
        let index = (length - self.first_length) as usize;
        if index >= self.layers.len() {
            self.layers.resize_with(index + 1, Layer::default);
        }
        &mut self.layers[index]
    }

    /// Makes boards of the best children of a layer.
    async fn select(&mut self, length: u32, context: &mut SearchContext) {
        let (size, width) = (self.scorer.board_len(), self.width);
        let mut layer = std::mem::take(self.layer(length));
        layer.narrow(width);
        self.narrowed |= layer.cutoff.is_some();
        layer.first_entry = self.history.len() as u32;
        layer.boards.reserve_exact(layer.children.len() * size);
        for Child { totals, parent, last, partner, .. } in std::mem::take(&mut layer.children) {
            let slot = self.slot(totals.hash);
            self.seen[slot] = (totals.hash >> 32) as u32;
            let before = &self.layers[(length - last.length() - self.first_length) as usize];
            layer.boards.extend(&before.boards[parent as usize * size..][..size]);
            self.scorer.apply(&mut layer.boards[layer.totals.len() * size..], last, partner);
            layer.totals.push(totals);
            self.history.push((before.first_entry + parent, last));
            context.counter.spend(1 + size / 256).await;
        }
        *self.layer(length) = layer;
    }

    /// Scores the children of a board. Returns the work done, in the steps of a `YieldCounter`.
    fn expand(&mut self, length: u32, index: usize) -> usize {
        let (size, own) = (self.scorer.board_len(), (length - self.first_length) as usize);
        let (mut boards, totals) =
            (std::mem::take(&mut self.layers[own].boards), self.layers[own].totals[index]);
        let board = &mut boards[index * size..][..size];
        self.moves.clear();
        let work = self.finder.list(self.space, &self.scorer, board, totals, &mut self.moves);
        let pairs = self.scorer.set_parent(board);
        for index_of_move in 0..self.moves.len() {
            let last = self.moves[index_of_move];
            let (hash, child_length) =
                (self.scorer.hash_after(board, totals, last), length + last.length());
            // It may have been in an earlier layer, or be a child for this one already.
            let in_layer = hash ^ u64::from(child_length).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let (slot, tag) = (self.slot(in_layer), (in_layer >> 32) as u32);
            if self.seen[self.slot(hash)] == (hash >> 32) as u32 || self.seen[slot] == tag {
                continue;
            }
            let (totals, partner) =
                self.scorer.totals_after(board, Totals { hash, ..totals }, last);
            let score = self.scorer.score_after(board, last, totals, partner);
            let (rank, width) = (score << 16 | (hash & 0xFFFF) as i64, self.width);
            let layer = self.layer(child_length);
            if layer.cutoff.is_none_or(|cutoff| rank < cutoff) {
                layer.children.push(Child { rank, totals, parent: index as u32, last, partner });
                if layer.children.len() == 2 * width {
                    layer.narrow(width);
                }
                self.seen[slot] = tag;
                self.layers[own].needed_until = self.layers[own].needed_until.max(child_length);
            }
        }
        self.layers[own].boards = boards;
        work + pairs / 32 + self.moves.len() * (1 + size / 128)
    }

    fn slot(&self, hash: u64) -> usize {
        hash as usize & (self.seen.len() - 1)
    }

    fn seen_len(&self) -> usize {
        (Self::SEEN_PER_SLOT * self.width).next_power_of_two().clamp(1 << 12, 1 << 24)
    }

    /// Only the narrowest beam waits for memory. Any other makes way for a narrower one.
    async fn reserve(
        &self,
        reservation: &mut Reservation,
        context: &mut SearchContext,
    ) -> Result<(), BeamEnd> {
        let bytes = self.bytes();
        if bytes > context.max_bytes / 2 {
            return Err(BeamEnd::TooWide);
        }
        let fits = reservation.resize(bytes)
            || self.width <= MIN_WIDTH && context.resize(reservation, bytes).await;
        if fits { Ok(()) } else { Err(BeamEnd::NoRoom) }
    }

    /// The memory in use, and what the next layer may add.
    fn bytes(&self) -> u64 {
        let board = 2 * self.scorer.board_len() + 2 * size_of::<Totals>();
        let children = 2 * self.width * size_of::<Child>();
        let boards: usize = self.layers.iter().map(|layer| layer.totals.len()).sum();
        let waiting = self.layers.iter().filter(|layer| !layer.children.is_empty()).count();
        let history = 2 * (self.history.len() + self.width) * size_of::<(u32, BeamMove)>();
        let buffers = 4 * self.seen_len() + self.scorer.bytes();
        ((boards + self.width) * board + (waiting + 2) * children + history + buffers) as u64
    }

    async fn path_to(&self, mut entry: u32, context: &mut SearchContext) -> Path {
        let (space, mut moves) = (self.space, Vec::new());
        while entry != 0 {
            moves.push(self.history[entry as usize].1);
            entry = self.history[entry as usize].0;
        }
        let (mut path, mut occupancy) = (Path::new(space.grid.shape()), Occupancy::new(space));
        let mut pieces: Vec<Vertex> = space.start.clone();
        for next in moves.into_iter().rev() {
            if next.travel > 0 {
                occupancy.load(&pieces);
                occupancy.write_trip(space, pieces[usize::from(next.blank)], next.to, &mut path);
                context.counter.spend(occupancy.take_work() + pieces.len() / 64).await;
            }
            if let Some(tile) = next.tile {
                let source = space.cell(pieces[usize::from(tile)]);
                path.push(Step { source, target: space.cell(next.to) });
            }
            next.apply(&mut pieces);
        }
        path
    }
}

impl Layer {
    /// Keeps the best `width` children.
    fn narrow(&mut self, width: usize) {
        if self.children.len() > width {
            self.cutoff =
                Some(self.children.select_nth_unstable_by_key(width, |it| it.rank).1.rank);
            self.children.truncate(width);
        }
    }
}
