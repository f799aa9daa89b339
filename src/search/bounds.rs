//! The bounds on the solution length, which all searches of one puzzle share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::puzzle::{Grouping, Path};
use crate::runtime::StopFlag;

/// The proven lower bound, the incumbent (the shortest solution so far), and the node count.
///
/// It raises its stop flag as soon as the bounds meet, the puzzle is proven unsolvable, or the node
/// limit is reached.
#[derive(Debug)]
pub(crate) struct Bounds {
    lower: AtomicU64,
    upper: AtomicU64,
    /// With its length.
    incumbent: Mutex<Option<(u64, Arc<Path>)>>,
    grouping: Grouping,
    unsolvable: OnceLock<String>,
    nodes: AtomicU64,
    node_limit: u64,
    stop: Arc<StopFlag>,
}

impl Bounds {
    /// Bounds on the number of steps.
    pub fn new(node_limit: Option<u64>) -> Self {
        Self::with_grouping(Grouping::Single, node_limit)
    }

    /// Bounds on the number of moves, of which each may have several steps.
    pub fn with_grouping(grouping: Grouping, node_limit: Option<u64>) -> Self {
        Self {
            grouping,
            lower: AtomicU64::new(0),
            upper: AtomicU64::new(u64::MAX),
            incumbent: Mutex::new(None),
            unsolvable: OnceLock::new(),
            nodes: AtomicU64::new(0),
            node_limit: node_limit.unwrap_or(u64::MAX),
            stop: Arc::default(),
        }
    }

    /// No solution is shorter than this.
    pub fn lower(&self) -> u64 {
        self.lower.load(SeqCst)
    }

    /// The length of the incumbent.
    pub fn upper(&self) -> Option<u64> {
        Some(self.upper.load(SeqCst)).filter(|&length| length != u64::MAX)
    }

    pub fn incumbent(&self) -> Option<Arc<Path>> {
        Some(self.incumbent_with_length()?.1)
    }

    pub fn incumbent_with_length(&self) -> Option<(u64, Arc<Path>)> {
        self.incumbent.lock().clone()
    }

    /// Records a proof that no solution is shorter than `lower`.
    pub fn raise_lower(&self, lower: u64) {
        self.lower.fetch_max(lower, SeqCst);
        self.stop_if_settled();
    }

    /// Keeps `path`, from the start to the goal, if it is the shortest so far.
    pub fn update_incumbent(&self, path: impl Into<Arc<Path>>) {
        let path = path.into();
        let length = self.grouping.length(&path);
        let mut incumbent = self.incumbent.lock();
        if self.upper.fetch_min(length, SeqCst) > length {
            *incumbent = Some((length, path));
        }
        self.stop_if_settled();
    }

    /// Records a proof that there is no solution.
    pub fn prove_unsolvable(&self, reason: String) {
        self.unsolvable.get_or_init(|| reason);
        self.stop.raise();
    }

    pub fn unsolvable_reason(&self) -> Option<&str> {
        self.unsolvable.get().map(String::as_str)
    }

    /// Whether the bounds have met, or the puzzle is proven unsolvable.
    pub fn is_settled(&self) -> bool {
        self.upper().is_some_and(|upper| upper <= self.lower())
            || self.unsolvable_reason().is_some()
    }

    /// Counts expanded nodes. Searches call it every thousand or so, which enforces the node limit.
    pub fn add_nodes(&self, nodes: u64) {
        if self.nodes.fetch_add(nodes, Relaxed).saturating_add(nodes) >= self.node_limit {
            self.stop.raise();
        }
    }

    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    pub fn nodes_left(&self) -> u64 {
        self.node_limit.saturating_sub(self.nodes())
    }

    pub fn stop_flag(&self) -> &Arc<StopFlag> {
        &self.stop
    }

    fn stop_if_settled(&self) {
        if self.is_settled() {
            self.stop.raise();
        }
    }
}
