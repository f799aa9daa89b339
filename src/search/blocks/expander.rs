//! The hot loop: the keys of all children of a batch of states.
//!
//! How many pieces of a state can move, and how far, cannot be predicted. So each stage is one flat
//! loop over the whole batch, and keeps its survivors without a branch.

use std::hint::select_unpredictable;
use std::sync::Arc;

use super::encoding::{Encoding, Key, xor};
use super::move_generator::{Bits, Generator, MoveGenerator};
use super::space::Placement;
use crate::runtime::simd::Cpu;

/// One thread's buffers.
pub(super) struct Expander<const N: usize> {
    encoding: Arc<Encoding<N>>,
    narrow: Stages<N, u64>,
    wide: Stages<N, u128>,
    children: Vec<Key<N>>,
}

#[derive(Default)]
struct Stages<const N: usize, B> {
    /// For each parent: its key, that of its mirror image, and its occupied cells.
    parents: Vec<([Key<N>; 2], B)>,
    movers: Vec<Mover<B>>,
}

/// A piece that can move.
#[derive(Clone, Copy, Default)]
struct Mover<B> {
    /// The positions for which no child has been made yet.
    reach: B,
    parent: u16,
    from: Placement,
    /// The placement of its class on position 0.
    first_of_class: Placement,
}

impl<const N: usize> Expander<N> {
    pub fn new(encoding: &Arc<Encoding<N>>) -> Self {
        let (narrow, wide, children) = Default::default();
        Self { encoding: encoding.clone(), narrow, wide, children }
    }

    /// The most parents to expand at once. A piece has at most one move for each empty cell.
    pub fn batch_size(&self) -> usize {
        const MAX_WORDS: usize = 1 << 15;
        let space = &self.encoding.space;
        (MAX_WORDS / (N * space.start.len().max(1) * space.blanks)).clamp(1, 256)
    }

    pub fn children(&mut self, parents: &[Key<N>]) -> &[Key<N>] {
        let Self { encoding, narrow, wide, children } = self;
        children.clear();
        match &encoding.space.generator {
            Generator::Narrow(moves) => Cpu::fastest().run(
                #[inline(always)]
                |_| narrow.expand(encoding, moves, parents, children),
            ),
            Generator::Wide(moves) => wide.expand(encoding, moves, parents, children),
        }
        children
    }
}

impl<const N: usize, B: Bits> Stages<N, B> {
    #[inline(always)]
    fn expand(
        &mut self,
        encoding: &Encoding<N>,
        generator: &MoveGenerator<B>,
        keys: &[Key<N>],
        children: &mut Vec<Key<N>>,
    ) {
        let (mut buffer, mut count) = ([0; _], 0);
        self.movers.resize(
            self.movers.len().max(keys.len() * encoding.space.start.len()),
            Mover::default(),
        );
        self.parents.clear();
        let movers = &mut self.movers[..];
        for (key, parent) in keys.iter().zip(0..) {
            let state = &*encoding.decode(key, &mut buffer);
            let occupied = generator.occupied(state);
            self.parents.push(([*key, encoding.image(state)], occupied));
            let can_move = |&piece: &Placement| u64::from(generator.can_move(piece, occupied));
            let mut movable =
                state.iter().rfold(0, |movable, piece| movable << 1 | can_move(piece));
            for &from in state {
                (movers[count].parent, movers[count].from) = (parent, from);
                (count, movable) = (count + (movable & 1) as usize, movable >> 1);
            }
        }
        let parents = &self.parents[..];
        for mover in &mut movers[..count] {
            mover.reach = generator.reach(mover.from, parents[usize::from(mover.parent)].1);
            mover.first_of_class = generator.first_of_class(mover.from);
        }
        // Each round makes one more child of every piece that has one.
        while count > 0 {
            let first = children.len();
            children.resize(first + count, [0; N]);
            let mut kept = 0;
            for (index, child) in children[first..].iter_mut().enumerate() {
                let mut mover = movers[index];
                let to = mover.first_of_class + mover.reach.pop() as Placement;
                let (from, to) = (encoding.codes(mover.from), encoding.codes(to));
                let parent = &parents[usize::from(mover.parent)].0;
                let [key, image] =
                    [xor(xor(parent[0], from[0]), to[0]), xor(xor(parent[1], from[1]), to[1])];
                let is_less = is_less(&key, &image);
                *child = std::array::from_fn(|word| {
                    select_unpredictable(is_less, key[word], image[word])
                });
                movers[kept] = mover;
                kept += usize::from(mover.reach != B::NONE);
            }
            count = kept;
        }
    }
}

/// `a < b`, without a branch.
#[inline(always)]
fn is_less<const N: usize>(a: &Key<N>, b: &Key<N>) -> bool {
    a.iter().zip(b).rev().fold(false, |is_less, (a, b)| (a < b) | (a == b) & is_less)
}
