//! Counts the paths of the shortest length, depth first, and remembers each state's count.
//!
//! With C the shortest length, a state at depth g has count(s) = the sum of count(child) over the
//! children with g + 1 + h(child) <= C. A state that was seen at a smaller depth is on no shortest
//! solution at this one. So each state is expanded about once, however many solutions there are.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::Sink;
use crate::search::astar::context::SearchContext;
use crate::search::astar::state_registry::{PackedState, StateRegistry};
use crate::search::astar::state_space::{StateSpace, Vertex};

/// A state on the current path.
struct Frame<M> {
    /// The moves that are still to be tried.
    moves: Vec<M>,
    count: BigUint,
}

/// `None` if memory runs out. With a `sink`, each solution is walked, and sent there.
pub(super) async fn count<S: StateSpace>(
    space: &S,
    length: u64,
    sink: Option<&Sink>,
    context: &mut SearchContext,
) -> Option<BigUint> {
    let state_bytes = size_of_val(space.start());
    let _path_memory = context.try_reserve(length * (state_bytes as u64 + 256))?;
    // Every state that was reached, as far as there is room, with its least depth.
    let seen = StateRegistry::new(space.start().len(), space.vertex_count(), context);
    // The depth and the count of each state that is on a solution.
    let mut counts = FxHashMap::<Vec<u64>, (usize, BigUint)>::default();
    let (mut count_memory, mut count_bytes) = (context.memory.empty_reservation(), 0);

    let (mut scratch, mut packed) = (space.scratch(), PackedState::default());
    let mut states = vec![space.start().to_vec()];
    let mut frames = vec![expand(space, &states[0], length, &mut scratch, context).await];
    loop {
        let depth = frames.len();
        let frame = &mut frames[depth - 1];
        let Some(next) = frame.moves.pop() else {
            let (state, count) = (states.pop()?, frames.pop()?.count);
            let Some(parent) = frames.last_mut() else { return Some(count) };
            parent.count += &count;
            if count != BigUint::ZERO {
                seen.pack(&state, &mut packed);
                let bytes = 192 + size_of_val(&packed.words[..]) as u64 + count.bits() / 8;
                if counts.insert(packed.words.clone(), (depth - 1, count)).is_none() {
                    count_bytes += bytes;
                }
                if count_bytes > context.max_bytes || !count_memory.resize(count_bytes) {
                    return None;
                }
            }
            continue;
        };
        let mut child = states[depth - 1].clone();
        space.apply(&mut child, next);
        context.counter.spend(space.steps_per_child()).await;
        if depth as u64 == length {
            frame.count += 1_u8;
            if let Some(sink) = sink {
                states.push(child);
                sink.send(space.path(&states)).await;
                states.pop();
            }
            continue;
        }
        seen.pack(&child, &mut packed);
        let is_worth_a_visit = match counts.get(&packed.words) {
            Some((known, _)) if *known != depth => false,
            Some((_, count)) if sink.is_none() => {
                frame.count += count;
                false
            }
            Some(_) => true,
            None if depth > 1 && child == states[depth - 2] => false,
            None if seen.find(&packed).is_some_and(|known| known as usize <= depth) => false,
            None => {
                if seen.claim(1, context.max_bytes).is_ok() {
                    seen.relax(&packed, 0, depth as u32);
                }
                true
            }
        };
        if is_worth_a_visit {
            frames.push(expand(space, &child, length - depth as u64, &mut scratch, context).await);
            states.push(child);
        }
    }
}

/// Lists the moves after which the goal may still be reached with `left` moves in all.
async fn expand<S: StateSpace>(
    space: &S,
    state: &[Vertex],
    left: u64,
    scratch: &mut S::Scratch,
    context: &mut SearchContext,
) -> Frame<S::Move> {
    let (mut all, mut moves, mut child) = (Vec::new(), Vec::new(), state.to_vec());
    context.bounds.add_nodes(1);
    context.counter.spend(space.list_moves(state, scratch, &mut all)).await;
    while let Some(next) = all.pop() {
        child.copy_from_slice(state);
        space.apply(&mut child, next);
        if space.child_heuristic(&child, next, scratch).is_some_and(|h| u64::from(h) < left) {
            moves.push(next);
        }
        context.counter.spend(space.steps_per_child()).await;
    }
    Frame { moves, count: BigUint::ZERO }
}
