//! The heuristic of the multi-tile metric, and when to build stronger tables for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use itertools::Itertools;
use parking_lot::Mutex;

use super::loader::{PdbLoader, SharedBuild};
use super::slide_table::{ColouredGoal, Colours, MAX_SLIDE_CELLS, SlideTable, bound};
use crate::puzzle::{Cell, Shape};

/// Each tier has three colourings: by rows, by columns and by quadrants.
pub(crate) const VIEWS: usize = 3;

/// The colours of each tier. On 4x4, a table has 0.1 MB, 12 MB and 252 MB.
const TIERS: [usize; 3] = [2, 3, 4];

/// The bytes that are built, and that are loaded, in the time that a search takes for a node.
const BUILT_PER_NODE: u64 = 24;
const LOADED_PER_NODE: u64 = 256;

/// One colouring of the board.
#[derive(Clone)]
pub(crate) struct View {
    /// For each cell, its cell in the table. A colouring by columns is one by rows, transposed.
    pub cells: [u8; MAX_SLIDE_CELLS],
    /// 1 if the table's axes are the other way round.
    pub axis_swap: u8,
    colour_of_home: [u8; MAX_SLIDE_CELLS],
    table: SlideTable,
}

/// The maximum over the views.
pub(crate) type SlideHeuristic = [View; VIEWS];

impl View {
    /// `homes` has, for each cell, the home of what stands on it.
    pub fn colours(&self, homes: &[u16]) -> Colours {
        let colour = |home: &u16| Colours::from(self.colour_of_home[usize::from(*home)]);
        homes.iter().zip(self.cells).map(|(home, cell)| colour(home) << (2 * cell)).sum()
    }

    /// `blank` is the board's own cell.
    #[inline(always)]
    pub fn entry(&self, colours: Colours, blank: u8) -> &u8 {
        let blank = self.cells[usize::from(blank) % MAX_SLIDE_CELLS];
        &self.table.entries.mapped()[self.table.ranking.index(colours, blank)]
    }

    /// A lower bound on the moves that are left, if the next is along the board's `axis`.
    #[inline(always)]
    pub fn bound(&self, entry: u8, axis: u8) -> u8 {
        bound(entry, axis ^ self.axis_swap)
    }

    /// A lower bound whatever the next move is.
    pub fn distance(&self, homes: &[u16], blank: u8) -> u8 {
        self.entry(self.colours(homes), blank) >> 2
    }
}

/// The tiers for one shape and one home of the blank. All jobs share them.
pub(crate) struct SlidePdbs {
    loader: Arc<PdbLoader>,
    shape: Shape,
    blank_home: Cell,
    /// The nodes that all searches have expanded.
    nodes: AtomicU64,
    state: Mutex<TierState>,
}

#[derive(Default)]
struct TierState {
    /// The tiers before this one are in use, or have been passed over.
    next: usize,
    /// With its builds, through which the loader finds its tables for other homes.
    current: Option<(Arc<SlideHeuristic>, Vec<SharedBuild<SlideTable>>)>,
    pending: Vec<SharedBuild<SlideTable>>,
    /// After a tier has failed for lack of memory, none is tried until this many nodes.
    retry_at: u64,
}

impl SlidePdbs {
    pub(super) fn new(loader: Arc<PdbLoader>, shape: &Shape, blank_home: Cell) -> Self {
        let (nodes, state) = Default::default();
        Self { loader, shape: shape.clone(), blank_home, nodes, state }
    }

    pub fn record_nodes(&self, nodes: u64) {
        self.nodes.fetch_add(nodes, Relaxed);
    }

    /// How many more nodes a search that has had `own_nodes` should expand before it asks for a
    /// [`heuristic`](Self::heuristic) again.
    pub fn nodes_until_upgrade(&self, own_nodes: u64) -> u64 {
        let next = self.state.lock().next;
        (next..TIERS.len()).map(|tier| self.wait_for(tier, own_nodes)).min().unwrap_or(u64::MAX)
    }

    /// The strongest tier that the searches so far justify. `None` if not even the first fits.
    pub async fn heuristic(&self, own_nodes: u64) -> Option<Arc<SlideHeuristic>> {
        let next = self.state.lock().next;
        let is_due = |&tier: &usize| tier == 0 || self.wait_for(tier, own_nodes) == 0;
        if let Some(tier) = (next..TIERS.len()).rfind(is_due) {
            self.load(tier).await;
        }
        self.state.lock().current.as_ref().map(|(heuristic, _)| heuristic.clone())
    }

    pub fn is_building(&self) -> bool {
        !self.state.lock().pending.is_empty()
    }

    /// A tier is due once all searches have cost half as much as it would. An easy board must not
    /// wait for what others have made due, so the search at hand has to have had some share of that.
    fn wait_for(&self, tier: usize, own_nodes: u64) -> u64 {
        let goals = self.colourings(tier).map(|(goal, ..)| goal).into_iter().unique().collect_vec();
        if !self.loader.has_room_for_slides(goals.iter().map(ColouredGoal::bytes).sum()) {
            return u64::MAX;
        }
        let per_node =
            |goal| if self.loader.has_file(goal) { LOADED_PER_NODE } else { BUILT_PER_NODE };
        let cost: u64 = goals.iter().map(|goal| goal.bytes() / per_node(goal)).sum();
        let due = (cost / 2).max(self.state.lock().retry_at);
        due.saturating_sub(self.nodes.load(Relaxed)).max((cost / 64).saturating_sub(own_nodes))
    }

    async fn load(&self, tier: usize) {
        let colourings = self.colourings(tier);
        let builds =
            Vec::from(colourings.map(|(goal, ..)| self.loader.slide_table(&self.shape, goal)));
        self.state.lock().pending = builds.clone();
        let mut views = Vec::new();
        for (index, (_, cells, colour_of_home)) in colourings.into_iter().enumerate() {
            let Some(table) = builds[index].finish().await.clone() else { break };
            views.push(View { cells, axis_swap: u8::from(index == 1), colour_of_home, table });
        }
        let mut state = self.state.lock();
        state.pending.clear();
        match SlideHeuristic::try_from(views) {
            Ok(heuristic) if tier >= state.next => {
                (state.next, state.current) = (tier + 1, Some((Arc::new(heuristic), builds)));
            }
            Ok(_) => {}
            Err(_) => state.retry_at = 2 * self.nodes.load(Relaxed) + (1 << 20),
        }
    }

    /// For each view: its goal, its cells, and the colour of each home.
    fn colourings(&self, tier: usize) -> [(ColouredGoal, [u8; 16], [u8; 16]); VIEWS] {
        let (&[rows, columns], count) = (self.shape.sides(), self.shape.cell_count()) else {
            unreachable!("the registry checks the shape");
        };
        [0, 1, 2].map(|view| {
            let (mut cells, mut colour_of_home, mut colours) = ([0; 16], [0; 16], 0);
            for home in 0..count {
                let (row, column) = (home / columns, home % columns);
                let cell = if view == 1 { column * rows + row } else { home };
                let colour = match view {
                    _ if home == self.blank_home => 0,
                    2 => (2 * row / rows * 2 + 2 * column / columns) % TIERS[tier],
                    _ => cell * TIERS[tier] / count,
                };
                (cells[home], colour_of_home[home]) = (cell as u8, colour as u8);
                colours |= (colour as Colours) << (2 * cell);
            }
            let sides = if view == 1 { [columns, rows] } else { [rows, columns] };
            (
                ColouredGoal { sides, colours, blank: cells[self.blank_home].into() },
                cells,
                colour_of_home,
            )
        })
    }
}
