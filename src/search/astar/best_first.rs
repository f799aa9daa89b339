//! The best-first loop of A* and weighted A*.
//!
//! As usual, g is the number of moves from the start, h the heuristic's value, and f = g + h. A
//! state that is reached again with a smaller g is reopened, so h need not be consistent.

use std::collections::BTreeMap;

use super::context::SearchContext;
use super::heuristic::Heuristic;
use super::state_registry::{StateId, StateRegistry};
use super::state_space::{BLANKS, StateSpace, Vertex, move_piece};
use crate::puzzle::{Path, Step};

#[derive(Clone, Copy)]
pub(crate) enum SearchMode {
    /// A*. It raises the shared lower bound, and publishes each solution that it generates. It
    /// prunes nodes with f >= the incumbent's length, whichever search found the incumbent.
    Exact,
    /// Expands by g + h * `weight_quarters` / 4, and ends at the first solution that is short
    /// enough.
    Weighted { weight_quarters: u32, shorter_than: Option<u64> },
}

pub(crate) enum SearchEnd {
    /// Only a weighted search ends this way.
    Found(Path),
    /// The open list is empty: no solution is shorter than the incumbent, or than `shorter_than`.
    Exhausted,
    OutOfNodes,
    OutOfMemory,
}

/// Searches the heuristic's state space, and expands at most `max_nodes`.
pub(crate) async fn search(
    heuristic: &mut Heuristic<'_>,
    mode: SearchMode,
    max_nodes: u64,
    context: &mut SearchContext,
) -> SearchEnd {
    let space = heuristic.space;
    let mut search = BestFirst {
        space,
        mode,
        registry: StateRegistry::new(space, context),
        open: BTreeMap::new(),
        state: space.start.clone(),
        piece_on: vec![None; space.vertex_count()],
    };
    let end = search.run(heuristic, max_nodes, context).await;
    search.registry.release(context).await;
    end
}

struct BestFirst<'a> {
    space: &'a StateSpace,
    mode: SearchMode,
    registry: StateRegistry,
    /// Buckets by (priority, h). Each is a stack of states, with the g that they had when queued.
    open: BTreeMap<(u64, u32), Vec<(StateId, u32)>>,
    /// The state being expanded, and its tracked piece on each vertex.
    state: Vec<Vertex>,
    piece_on: Vec<Option<u16>>,
}

const START: StateId = 0;

impl BestFirst<'_> {
    async fn run(
        &mut self,
        heuristic: &mut Heuristic<'_>,
        max_nodes: u64,
        context: &mut SearchContext,
    ) -> SearchEnd {
        let space = self.space;
        if !self.registry.grow(context).await {
            return SearchEnd::OutOfMemory;
        }
        let h = heuristic.evaluate(&space.start);
        if let Some(end) = self.generate(&space.start, START, 0, h, context) {
            return end;
        }
        let (blanks, mut child) = (&space.classes[BLANKS].pieces, space.start.clone());
        let steps_per_child = 2 + space.start.len() / 8;
        for _ in 0..max_nodes {
            let Some((id, g)) = self.pop(context).await else { return SearchEnd::Exhausted };
            self.load(id);
            heuristic.set_parent(&self.state);
            context.bounds.add_nodes(1);
            for blank in blanks.clone() {
                let target = self.state[blank];
                for &source in space.neighbours(target) {
                    let piece = self.piece_on[usize::from(source)].map(usize::from);
                    let class = piece.map(|piece| space.class_of_piece[piece]);
                    if class == Some(BLANKS) {
                        continue;
                    }
                    if self.registry.is_full() && !self.registry.grow(context).await {
                        return SearchEnd::OutOfMemory;
                    }
                    child.copy_from_slice(&self.state);
                    move_piece(&mut child, blanks, blank, source);
                    if let Some((piece, class)) = piece.zip(class) {
                        move_piece(&mut child, &space.classes[class].pieces, piece, target);
                    }
                    let h = heuristic.evaluate_child(&child, class);
                    if let Some(end) = self.generate(&child, id, g + 1, h, context) {
                        return end;
                    }
                    context.counter.spend(steps_per_child).await;
                }
            }
        }
        SearchEnd::OutOfNodes
    }

    /// Queues a state unless it is a dead end, pruned or a duplicate. Says if that ends the search.
    fn generate(
        &mut self,
        state: &[Vertex],
        parent: StateId,
        g: u32,
        h: Option<u32>,
        context: &SearchContext,
    ) -> Option<SearchEnd> {
        let h = h.filter(|&h| u64::from(g) + u64::from(h) < self.f_limit(context))?;
        let id = self.registry.relax(state, parent, g)?;
        let weight_quarters = match self.mode {
            SearchMode::Exact if h == 0 => {
                context.bounds.update_incumbent(self.path_to(id));
                return None;
            }
            SearchMode::Weighted { .. } if h == 0 => {
                return Some(SearchEnd::Found(self.path_to(id)));
            }
            SearchMode::Exact => 4,
            SearchMode::Weighted { weight_quarters, .. } => weight_quarters,
        };
        let priority = 4 * u64::from(g) + u64::from(weight_quarters) * u64::from(h);
        self.open.entry((priority, h)).or_default().push((id, g));
        None
    }

    /// The best open node with f below the limit, and its g.
    ///
    /// In an exact search its f is a lower bound on the optimal length C. While the incumbent is
    /// longer than C, some node of an optimal path is open with f <= C, and this node's f is no
    /// greater. Once the incumbent has length C, only nodes with f < C are returned.
    async fn pop(&mut self, context: &mut SearchContext) -> Option<(StateId, u32)> {
        loop {
            context.counter.step().await;
            let f_limit = self.f_limit(context);
            let mut bucket = self.open.first_entry()?;
            let (_, h) = *bucket.key();
            let (id, g) = bucket.get_mut().pop().expect("no bucket is empty");
            let f = u64::from(g) + u64::from(h);
            if bucket.get().is_empty() || f >= f_limit {
                bucket.remove();
            }
            // If g has changed, the state was reopened and this entry is stale.
            if f < f_limit && g == self.registry.g(id) {
                if matches!(self.mode, SearchMode::Exact) && f > context.bounds.lower() {
                    context.bounds.raise_lower(f);
                }
                return Some((id, g));
            }
        }
    }

    /// Nodes with f at or above this are pruned.
    fn f_limit(&self, context: &SearchContext) -> u64 {
        match self.mode {
            SearchMode::Exact => context.bounds.upper(),
            SearchMode::Weighted { shorter_than, .. } => shorter_than,
        }
        .unwrap_or(u64::MAX)
    }

    fn load(&mut self, id: StateId) {
        self.state.iter().for_each(|&vertex| self.piece_on[usize::from(vertex)] = None);
        self.registry.unpack(id, &mut self.state);
        for (&vertex, piece) in self.state.iter().zip(0..) {
            self.piece_on[usize::from(vertex)] = Some(piece);
        }
    }

    /// Moves are not stored: each is read off the one blank in which a state and its parent differ.
    fn path_to(&self, mut id: StateId) -> Path {
        let blanks = self.space.classes[BLANKS].pieces.len();
        let (mut before, mut after, mut steps) = (vec![0; blanks], vec![0; blanks], Vec::new());
        let only_in = |these: &[Vertex], others: &[Vertex]| {
            let vertex = these.iter().find(|vertex| others.binary_search(vertex).is_err());
            self.space.cell(*vertex.expect("a move displaces a blank"))
        };
        while id != START {
            self.registry.unpack(id, &mut after);
            id = self.registry.parent(id);
            self.registry.unpack(id, &mut before);
            steps.push(Step { source: only_in(&after, &before), target: only_in(&before, &after) });
        }
        let mut path = Path::new(self.space.grid.shape());
        steps.into_iter().rev().for_each(|step| path.push(step));
        path
    }
}
