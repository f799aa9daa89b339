//! The best-first loop of A* and weighted A*, for any [`StateSpace`] and any number of threads.
//!
//! As usual, g is the number of moves from the start, h the heuristic's value, and f = g + h. A
//! state that is reached again with a smaller g is reopened, so h need not be consistent, and the
//! threads need not expand nodes in strict order.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::context::SearchContext;
use super::depth_first::DepthFirst;
use super::open_list::{OpenList, OpenNode};
use super::state_registry::{PackedState, StateId, StateRegistry};
use super::state_space::{StateSpace, Vertex};
use crate::puzzle::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchMode {
    /// A*, on all threads. It raises the shared lower bound, and publishes each solution that it
    /// generates. It prunes nodes with f >= the incumbent's length, whichever search found that.
    Exact,
    /// Expands by g + h * `weight_quarters` / 4 on one thread, and ends at the first solution that
    /// is short enough.
    Weighted { weight_quarters: u32, shorter_than: Option<u64> },
}

pub(crate) enum SearchEnd {
    /// Only a weighted search ends this way.
    Found(Path),
    /// The open list is empty: no solution is shorter than the incumbent, or than `shorter_than`.
    Exhausted,
    OutOfNodes,
    /// An exact search ends this way only if there is no room even to go on depth first.
    OutOfMemory,
}

/// Searches `space`, and expands about `max_nodes` at most. When it returns, no thread uses `space`.
pub(crate) async fn search<S: StateSpace>(
    space: &Arc<S>,
    mode: SearchMode,
    max_nodes: u64,
    context: &mut SearchContext,
) -> SearchEnd {
    let mut search = Arc::new(BestFirst::new(space, mode, max_nodes, context));
    let mut worker = Worker::new(&search);
    if let Err(end) = worker.queue_start(context).await {
        return end;
    }
    if mode == SearchMode::Exact {
        let search = search.clone();
        context.invite_helpers(move |mut context| {
            let mut worker = Worker::new(&search);
            async move { worker.run(&mut context).await }
        });
    }
    worker.run(context).await;
    drop(worker);
    if mode == SearchMode::Exact {
        context.stop_inviting();
    }
    loop {
        match Arc::try_unwrap(search) {
            Ok(BestFirst { registry, end, .. }) => {
                registry.release(context).await;
                return end.into_inner().expect("workers stop only at the end");
            }
            Err(still_shared) => search = still_shared,
        }
        context.pause().await;
    }
}

/// What the threads of one search share.
pub(super) struct BestFirst<S> {
    pub space: Arc<S>,
    pub registry: StateRegistry,
    pub steps_per_child: usize,
    mode: SearchMode,
    open: Mutex<OpenList>,
    expanded: AtomicU64,
    max_nodes: u64,
    end: Mutex<Option<SearchEnd>>,
}

impl<S: StateSpace> BestFirst<S> {
    fn new(space: &Arc<S>, mode: SearchMode, max_nodes: u64, context: &SearchContext) -> Self {
        let weight_quarters = match mode {
            SearchMode::Exact => 4,
            SearchMode::Weighted { weight_quarters, .. } => weight_quarters,
        };
        Self {
            space: space.clone(),
            registry: StateRegistry::new(space.start().len(), space.vertex_count(), context),
            steps_per_child: space.steps_per_child(),
            mode,
            open: Mutex::new(OpenList::new(weight_quarters)),
            expanded: AtomicU64::new(0),
            max_nodes,
            end: Mutex::new(None),
        }
    }

    /// Nodes with f at or above this are pruned.
    pub fn f_limit(&self, context: &SearchContext) -> u64 {
        match self.mode {
            SearchMode::Exact => context.bounds.upper(),
            SearchMode::Weighted { shorter_than, .. } => shorter_than,
        }
        .unwrap_or(u64::MAX)
    }

    /// Counts expanded nodes, and fails once the search has had its share.
    pub fn count_nodes(&self, nodes: u64, context: &SearchContext) -> Result<(), SearchEnd> {
        context.bounds.add_nodes(nodes);
        let has_nodes_left = self.expanded.fetch_add(nodes, Relaxed) + nodes < self.max_nodes;
        if has_nodes_left { Ok(()) } else { Err(SearchEnd::OutOfNodes) }
    }

    /// The states from the start to `id`. The g falls from child to parent, whatever other threads
    /// change meanwhile, so the walk ends at the start.
    pub fn states_to(&self, mut id: StateId) -> Vec<Vec<Vertex>> {
        let (mut states, mut g) = (Vec::new(), u32::MAX);
        while g > 0 {
            let mut state = self.space.start().to_vec();
            (id, g) = self.registry.read(id, &mut state);
            states.push(state);
        }
        states.reverse();
        states
    }

    /// Takes the next batch, and returns its f. None if other threads have all the nodes for now.
    ///
    /// In an exact search, the least f in progress is then a lower bound on the optimal length C.
    /// While the incumbent is longer than C, some node of an optimal path is open or in progress
    /// with f <= C, and no open node has a smaller f than this batch. Once the incumbent has length
    /// C, only nodes with f < C are taken.
    fn take_batch(
        &self,
        batch: &mut Vec<OpenNode>,
        context: &SearchContext,
    ) -> Result<Option<u64>, SearchEnd> {
        /// Batches save locking, but blur the order, so they grow with the search.
        const MAX_BATCH: u64 = 32;
        let is_exact = self.mode == SearchMode::Exact;
        let size = if is_exact { (self.expanded.load(Relaxed) / 1024).min(MAX_BATCH) } else { 0 };
        let mut open = self.open.lock();
        let f = open.take(size.max(1) as usize, self.f_limit(context), batch);
        let least_f = open.least_f_in_progress().ok_or(SearchEnd::Exhausted)?;
        if is_exact && f.is_some() && least_f > context.bounds.lower() {
            context.bounds.raise_lower(least_f);
        }
        Ok(f)
    }
}

/// One thread's part in a search.
struct Worker<S: StateSpace> {
    search: Arc<BestFirst<S>>,
    scratch: S::Scratch,
    state: Vec<Vertex>,
    child: Vec<Vertex>,
    packed: PackedState,
    moves: Vec<S::Move>,
    /// The nodes to queue at the end of the batch.
    generated: Vec<OpenNode>,
    /// How many states this worker has claimed room for and not used.
    room: usize,
    depth_first: Option<DepthFirst<S>>,
}

impl<S: StateSpace> Worker<S> {
    fn new(search: &Arc<BestFirst<S>>) -> Self {
        Self {
            search: search.clone(),
            scratch: search.space.scratch(),
            state: search.space.start().to_vec(),
            child: search.space.start().to_vec(),
            packed: PackedState::default(),
            moves: Vec::new(),
            generated: Vec::new(),
            room: 0,
            depth_first: None,
        }
    }

    async fn queue_start(&mut self, context: &mut SearchContext) -> Result<(), SearchEnd> {
        let BestFirst { space, registry, open, .. } = &*self.search;
        while let Err(bytes) = registry.claim(1, context.max_bytes) {
            context.wait_for(bytes).await.ok_or(SearchEnd::OutOfMemory)?;
        }
        let h = space.heuristic(space.start(), &mut self.scratch);
        let h = h.filter(|&h| u64::from(h) < self.search.f_limit(context));
        registry.pack(space.start(), &mut self.packed);
        match h.zip(registry.relax(&self.packed, 0, 0)) {
            Some((0, id)) => self.report(self.search.states_to(id), context)?,
            Some((h, id)) => open.lock().push(OpenNode { id, g: 0, h }),
            None => {}
        }
        Ok(())
    }

    /// Works until some worker has ended the search.
    async fn run(&mut self, context: &mut SearchContext) {
        let mut batch = Vec::new();
        while self.search.end.lock().is_none() {
            if let Err(end) = self.run_batch(&mut batch, context).await {
                self.search.end.lock().get_or_insert(end);
            }
        }
    }

    /// A batch that fails stays in progress, so no other worker takes the search for exhausted.
    async fn run_batch(
        &mut self,
        batch: &mut Vec<OpenNode>,
        context: &mut SearchContext,
    ) -> Result<(), SearchEnd> {
        batch.clear();
        let Some(f) = self.search.take_batch(batch, context)? else {
            context.pause().await;
            return Ok(());
        };
        let mut expanded = 0;
        for &node in batch.iter() {
            // If g has changed, the state was reopened and this entry is stale.
            if self.search.registry.read(node.id, &mut self.state).1 == node.g {
                self.expand(node, context).await?;
                expanded += 1;
            }
            context.counter.step().await;
        }
        let mut open = self.search.open.lock();
        self.generated.drain(..).for_each(|node| open.push(node));
        open.finish(f);
        self.search.count_nodes(expanded, context)
    }

    async fn expand(
        &mut self,
        node: OpenNode,
        context: &mut SearchContext,
    ) -> Result<(), SearchEnd> {
        self.moves.clear();
        let work = self.search.space.list_moves(&self.state, &mut self.scratch, &mut self.moves);
        context.counter.spend(work).await;
        while let Err(bytes) = self.claim_room(context) {
            if self.search.mode == SearchMode::Exact {
                return self.search_depth_first(node, context).await;
            }
            context.wait_for(bytes).await.ok_or(SearchEnd::OutOfMemory)?;
        }
        let f_limit = self.search.f_limit(context);
        for index in 0..self.moves.len() {
            context.counter.spend(self.search.steps_per_child).await;
            let (BestFirst { space, registry, .. }, next) = (&*self.search, self.moves[index]);
            self.child.copy_from_slice(&self.state);
            let g = node.g + space.apply(&mut self.child, next);
            let h = space.child_heuristic(&self.child, next, &mut self.scratch);
            let Some(h) = h.filter(|&h| u64::from(g) + u64::from(h) < f_limit) else { continue };
            registry.pack(&self.child, &mut self.packed);
            let Some(id) = registry.relax(&self.packed, node.id, g) else { continue };
            self.room -= 1;
            match h {
                0 => self.report(self.search.states_to(id), context)?,
                _ => self.generated.push(OpenNode { id, g, h }),
            }
        }
        Ok(())
    }

    /// Makes sure of room for a child by each move. A node is expanded wholly or not at all.
    fn claim_room(&mut self, context: &SearchContext) -> Result<(), u64> {
        if self.room < self.moves.len() {
            self.search.registry.claim(self.moves.len(), context.max_bytes)?;
            self.room += self.moves.len();
        }
        Ok(())
    }

    /// Searches below `node` up to its f, and queues it again with the next f found there.
    async fn search_depth_first(
        &mut self,
        node: OpenNode,
        context: &mut SearchContext,
    ) -> Result<(), SearchEnd> {
        let depth_first = self.depth_first.get_or_insert_with(|| DepthFirst::new(context));
        let next_f = depth_first.run(&self.search, node, &mut self.scratch, context).await?;
        let raised = |f: u64| OpenNode { h: (f - u64::from(node.g)) as u32, ..node };
        self.generated.extend(next_f.map(raised));
        Ok(())
    }

    fn report(&self, states: Vec<Vec<Vertex>>, context: &SearchContext) -> Result<(), SearchEnd> {
        let path = self.search.space.path(&states);
        if self.search.mode != SearchMode::Exact {
            return Err(SearchEnd::Found(path));
        }
        context.bounds.update_incumbent(path);
        Ok(())
    }
}
