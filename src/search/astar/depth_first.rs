//! How A* goes on when it can store no more states: by iterative deepening below each open node
//! (A*+IDA*; Bu and Korf, 2019).
//!
//! The search skips a state that the registry holds with a g that is no greater. That loses no
//! shortest solution. Of the states that lie on one and are held with their true g, take the one
//! nearest to the goal. It is still open, or its successor would be held too, and nothing beyond it
//! is skipped.

use super::best_first::{BestFirst, SearchEnd};
use super::context::SearchContext;
use super::open_list::OpenNode;
use super::state_registry::PackedState;
use super::state_space::{StateSpace, Vertex};
use crate::runtime::Reservation;

/// One thread's buffers.
pub(super) struct DepthFirst<S: StateSpace> {
    /// The states from the open node to the current one, concatenated.
    path: Vec<Vertex>,
    /// Moves still to be tried, each with the length that `path` had, and the g that it leads to.
    stack: Vec<(S::Move, usize, u32)>,
    moves: Vec<S::Move>,
    packed: PackedState,
    transpositions: TranspositionTable,
    reservation: Reservation,
}

impl<S: StateSpace> DepthFirst<S> {
    pub fn new(context: &SearchContext) -> Self {
        Self {
            path: Vec::new(),
            stack: Vec::new(),
            moves: Vec::new(),
            packed: PackedState::default(),
            transpositions: TranspositionTable::new(context),
            reservation: context.memory.empty_reservation(),
        }
    }

    /// Visits the states below `root` whose f is at most the root's, and publishes any solution.
    /// Returns the least greater f that could still lead to a shorter one.
    pub async fn run(
        &mut self,
        search: &BestFirst<S>,
        root: OpenNode,
        scratch: &mut S::Scratch,
        context: &mut SearchContext,
    ) -> Result<Option<u64>, SearchEnd> {
        let (space, width) = (&*search.space, search.space.start().len());
        let (mut state, mut child) = (space.start().to_vec(), space.start().to_vec());
        search.registry.read(root.id, &mut state);
        self.path.clear();
        self.transpositions.clear();
        let (mut next_g, mut next_f) = (Some(root.g), None);
        while let Some(parent_g) = next_g {
            self.moves.clear();
            let work = space.list_moves(&state, scratch, &mut self.moves);
            context.counter.spend(work + self.path.len() / 256).await;
            self.reserve(width, context).await?;
            self.path.extend(&state);
            for &next in &self.moves {
                context.counter.spend(search.steps_per_child).await;
                child.copy_from_slice(&state);
                let g = parent_g + space.apply(&mut child, next);
                let Some(h) = space.child_heuristic(&child, next, scratch) else { continue };
                match u64::from(g) + u64::from(h) {
                    f if f >= search.f_limit(context) => {}
                    _ if h == 0 => {
                        let mut states = search.states_to(root.id);
                        let below = self.path.chunks(width).skip(1).chain([&child[..]]);
                        states.extend(below.map(<[Vertex]>::to_vec));
                        context.bounds.update_incumbent(space.path(&states));
                    }
                    f if f > root.f() => next_f = Some(f.min(next_f.unwrap_or(f))),
                    _ => self.stack.push((next, self.path.len(), g)),
                }
            }
            next_g = self.descend(search, &mut state);
            search.count_nodes(next_g.is_some().into(), context)?;
        }
        Ok(next_f)
    }

    /// Makes `state` the next state that is no duplicate, and returns its g.
    fn descend(&mut self, search: &BestFirst<S>, state: &mut [Vertex]) -> Option<u32> {
        loop {
            let (next, path_len, g) = self.stack.pop()?;
            self.path.truncate(path_len);
            state.copy_from_slice(&self.path[path_len - state.len()..]);
            search.space.apply(state, next);
            search.registry.pack(state, &mut self.packed);
            if self.transpositions.insert(&self.packed, g)
                && search.registry.find(&self.packed).is_none_or(|known| g < known)
                && !self.path.chunks(state.len()).any(|ancestor| ancestor == state)
            {
                return Some(g);
            }
        }
    }

    /// Reserves for one more state and its moves, in vectors that double as they grow.
    async fn reserve(
        &mut self,
        width: usize,
        context: &mut SearchContext,
    ) -> Result<(), SearchEnd> {
        let (path, stack) = (self.path.len() + width, self.stack.len() + self.moves.len());
        if path > self.path.capacity() || stack > self.stack.capacity() {
            let (path, stack) = (path.max(self.path.capacity()), stack.max(self.stack.capacity()));
            let bytes = path * size_of::<Vertex>() + stack * size_of::<(S::Move, usize, u32)>();
            if !context.resize(&mut self.reservation, 2 * bytes as u64).await {
                return Err(SearchEnd::OutOfMemory);
            }
        }
        Ok(())
    }
}

/// Some of the states that were visited below the current open node, each with its g.
struct TranspositionTable {
    /// A slot is one word for the generation and g, and then the packed state.
    slots: Vec<u64>,
    generation: u32,
    _reservation: Option<Reservation>,
}

impl TranspositionTable {
    /// It is smaller, or empty, if the states have taken nearly all the memory.
    fn new(context: &SearchContext) -> Self {
        const MAX_BYTES: u64 = 4 << 20;
        let sizes = [1, 4, 16, 64].map(|part| MAX_BYTES.min(context.max_bytes / 64) / part);
        let reserve = |bytes| Some((bytes as usize / 8, context.try_reserve(bytes)?));
        let (words, reservation) = sizes.into_iter().find_map(reserve).unzip();
        let words = words.unwrap_or(0);
        Self { slots: vec![0; words], generation: 0, _reservation: reservation }
    }

    fn clear(&mut self) {
        self.generation = self.generation.checked_add(1).unwrap_or_else(|| {
            self.slots.fill(0);
            1
        });
    }

    /// False if the state was visited with a g that is no greater.
    fn insert(&mut self, state: &PackedState, g: u32) -> bool {
        let words = 1 + state.words.len();
        let Some(slot) = (state.hash as usize).checked_rem(self.slots.len() / words) else {
            return true;
        };
        let (header, known) = self.slots[slot * words..][..words].split_at_mut(1);
        let is_current = (header[0] >> 32) as u32 == self.generation;
        if is_current && header[0] as u32 <= g && *known == state.words {
            return false;
        }
        header[0] = u64::from(self.generation) << 32 | u64::from(g);
        known.copy_from_slice(&state.words);
        true
    }
}
