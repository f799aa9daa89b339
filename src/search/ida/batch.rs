//! The hot loop: depth-first search over pattern databases, a few dozen nodes at a time.
//!
//! Nearly every look-up misses the cache. So a batch first works out where all its entries lie and
//! asks for them, and only then reads any.

use std::sync::Arc;

use super::subtrees::{Prefix, Subtrees};
use super::walker::{Harvest, Heuristic, Horizon, Stack};
use crate::puzzle::Classic;
use crate::tables::cpu::{Cpu, Lanes, Portable, prefetch, vector_cpu};
use crate::tables::{Guide, MAX_PARTS, PRUNED, PerCell, Placement, Probe, State};

/// Nodes expanded together.
const BATCH: usize = 32;

/// Words for a node's moves.
const TRAIL_WORDS: usize = 8;

/// The guide's heuristic for one start, on the best instructions that the processor has.
pub(super) fn heuristic(classic: &Classic, guide: Arc<Guide>) -> Arc<dyn Heuristic> {
    match vector_cpu() {
        Some(cpu) => heuristic_on(cpu, classic, guide),
        None => heuristic_on(Portable, classic, guide),
    }
}

/// Nodes are copied, so they are kept no larger than the guide needs.
pub(super) fn heuristic_on<C: Cpu>(
    cpu: C,
    classic: &Classic,
    guide: Arc<Guide>,
) -> Arc<dyn Heuristic> {
    match guide.lookups.len() {
        ..=8 => Arc::new(Root::<C, 8>::new(cpu, classic, guide)),
        9..=32 => Arc::new(Root::<C, 32>::new(cpu, classic, guide)),
        _ => Arc::new(Root::<C, MAX_PARTS>::new(cpu, classic, guide)),
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Node<const PARTS: usize> {
    /// The home of each cell's tile.
    board: PerCell,
    /// For each view, how many more moves may lead uphill before it passes the bound.
    slack: Lanes,
    placements: [Placement; PARTS],
    /// The directions that led here.
    trail: [u64; TRAIL_WORDS],
    /// The views without slack.
    tight: u32,
    state: State,
    blank: u8,
    depth: u8,
}

/// The start of the search, and what all its stacks share.
#[derive(Clone)]
struct Root<C, const PARTS: usize> {
    cpu: C,
    guide: Arc<Guide>,
    node: Node<PARTS>,
    goal: PerCell,
    /// The bits that a direction takes in a trail.
    move_bits: usize,
}

impl<C: Cpu, const PARTS: usize> Root<C, PARTS> {
    fn new(cpu: C, classic: &Classic, guide: Arc<Guide>) -> Self {
        let goal = std::array::from_fn(|cell| cell as u8);
        let mut node = Node {
            board: goal,
            slack: Lanes::default(),
            placements: [Placement::default(); PARTS],
            trail: [0; _],
            tight: 0,
            state: guide.automaton.start(classic.blank),
            blank: classic.blank as u8,
            depth: 0,
        };
        node.board.iter_mut().zip(&classic.homes).for_each(|(tile, &home)| *tile = home as u8);
        for (placement, lookup) in node.placements.iter_mut().zip(&guide.lookups) {
            *placement = lookup.locate(&node.board[..classic.homes.len()], classic.blank);
        }
        let move_bits = if classic.shape.axes() == 2 { 2 } else { 4 };
        Self { cpu, guide, node, goal, move_bits }
    }

    /// The node at the end of `prefix`, unless it is pruned.
    #[inline(always)]
    fn descend(&self, prefix: &[u8], horizon: Horizon) -> Option<Node<PARTS>> {
        let (guide, mut node) = (&*self.guide, self.node);
        let allowance = horizon.limit_at(prefix.len() as u64).checked_sub(prefix.len() as u64)?;
        for &direction in prefix {
            let state = guide.automaton.rows()[node.state as usize + usize::from(direction)];
            if state == PRUNED {
                return None;
            }
            let step = Step::new(guide, &node, 0, direction, state);
            for &index in guide.lookups_of(step.tile) {
                node.placements[usize::from(index)] =
                    step.probe(guide, &node, index.into()).placement();
            }
            self.slide(&mut node, &step);
        }
        node.slack = [u8::MAX / 2; _];
        for (slack, estimate) in
            node.slack.iter_mut().zip(guide.estimates(&node.placements)).take(guide.views)
        {
            *slack = (allowance.checked_sub(estimate.into())? / 2) as u8;
        }
        node.tight = self.cpu.decrement(&mut node.slack, 0);
        Some(node)
    }

    /// Makes a move in all but the heuristic.
    #[inline(always)]
    fn slide(&self, node: &mut Node<PARTS>, step: &Step) {
        let bit = usize::from(node.depth) * self.move_bits;
        node.trail[bit / 64 % TRAIL_WORDS] |= u64::from(step.direction) << (bit % 64);
        node.board[step.to()] = step.tile;
        node.board[step.from()] = step.blank_home;
        (node.blank, node.state, node.depth) = (step.from, step.state, node.depth + 1);
    }

    fn prefix_of(&self, node: &Node<PARTS>) -> Prefix {
        let bits = (0..usize::from(node.depth)).map(|index| index * self.move_bits);
        bits.map(|bit| (node.trail[bit / 64] >> (bit % 64)) as u8 & ((1 << self.move_bits) - 1))
            .collect()
    }
}

impl<C: Cpu, const PARTS: usize> Heuristic for Root<C, PARTS> {
    fn at_start(&self) -> u64 {
        self.guide.estimates(&self.node.placements).into_iter().fold(0, u16::max).into()
    }

    fn max_depth(&self) -> u64 {
        (64 * TRAIL_WORDS / self.move_bits).min(u8::MAX.into()) as u64
    }

    fn stack(&self, horizon: Horizon) -> Box<dyn Stack> {
        Box::new(Batches {
            root: self.clone(),
            horizon,
            nodes: Vec::new(),
            free: Vec::new(),
            stack: Vec::new(),
        })
    }
}

/// A move out of a node.
#[derive(Clone, Copy, Default)]
struct Step {
    parent: u32,
    state: State,
    direction: u8,
    tile: u8,
    blank_home: u8,
    from: u8,
    to: u8,
}

impl Step {
    #[inline(always)]
    fn new<const PARTS: usize>(
        guide: &Guide,
        node: &Node<PARTS>,
        parent: u32,
        direction: u8,
        state: State,
    ) -> Self {
        let to = usize::from(node.blank) % size_of::<PerCell>();
        let from = guide.grid.steps()[usize::from(direction)][to];
        let tile = node.board[usize::from(from) % size_of::<PerCell>()];
        Self { parent, state, direction, tile, blank_home: node.board[to], from, to: node.blank }
    }

    #[inline(always)]
    fn from(&self) -> usize {
        usize::from(self.from) % size_of::<PerCell>()
    }

    #[inline(always)]
    fn to(&self) -> usize {
        usize::from(self.to) % size_of::<PerCell>()
    }

    #[inline(always)]
    fn probe<'g, const PARTS: usize>(
        &self,
        guide: &'g Guide,
        parent: &Node<PARTS>,
        lookup: usize,
    ) -> Probe<'g> {
        guide.lookups[lookup].probe(parent.placements[lookup % PARTS], self.from(), self.to())
    }
}

/// A stack of nodes. They stay where they were written, and only their indices move.
struct Batches<C, const PARTS: usize> {
    root: Root<C, PARTS>,
    horizon: Horizon,
    nodes: Vec<Node<PARTS>>,
    free: Vec<u32>,
    stack: Vec<u32>,
}

/// The work in hand on one batch.
struct Bench<'g> {
    parents: Vec<u32>,
    steps: Vec<Step>,
    probes: Vec<Probe<'g>>,
}

impl<C: Cpu, const PARTS: usize> Stack for Batches<C, PARTS> {
    fn expand(&mut self, todo: &mut Subtrees, effort: u64, harvest: &mut Harvest) -> bool {
        let guide = self.root.guide.clone();
        let mut bench = Bench { parents: Vec::new(), steps: Vec::new(), probes: Vec::new() };
        harvest.profile.resize(1 << u8::BITS, 0);
        self.root.cpu.run(
            #[inline(always)]
            || {
                let mut spent = 0;
                while spent < effort && harvest.solution.is_none() {
                    if self.stack.len() < BATCH
                        && let Some(prefix) = todo.0.pop()
                    {
                        self.admit(&prefix, harvest);
                        spent += prefix.len() as u64;
                        continue;
                    }
                    if self.stack.is_empty() {
                        break;
                    }
                    bench.parents.clear();
                    bench
                        .parents
                        .extend(self.stack.drain(self.stack.len().saturating_sub(BATCH)..));
                    self.list_steps(&guide, &mut bench, harvest);
                    self.drop_steps_that_one_view_refuses(&guide, &mut bench);
                    self.take_steps_that_all_views_allow(&guide, &mut bench, harvest);
                    self.free.extend(&bench.parents);
                    spent += bench.parents.len() as u64;
                    harvest.nodes += bench.parents.len() as u64;
                }
            },
        );
        self.stack.is_empty() && todo.is_empty()
    }

    fn open(&self) -> Subtrees {
        Subtrees(
            self.stack
                .iter()
                .map(|&index| self.root.prefix_of(&self.nodes[index as usize]))
                .collect(),
        )
    }

    /// Every other one of the oldest nodes, which have the largest subtrees.
    fn donate(&mut self) -> Subtrees {
        let oldest = self.stack.len().saturating_sub(2 * BATCH).min(2 * BATCH);
        let mut count = 0..;
        let given: Vec<u32> =
            self.stack.extract_if(..oldest, |_| count.next().is_some_and(|n| n % 2 == 0)).collect();
        self.free.extend(&given);
        Subtrees(
            given.iter().map(|&index| self.root.prefix_of(&self.nodes[index as usize])).collect(),
        )
    }

    fn stop_overshooting(&mut self) {
        self.horizon.overshoot_depth = Horizon::NO_OVERSHOOT;
    }
}

impl<C: Cpu, const PARTS: usize> Batches<C, PARTS> {
    #[inline(always)]
    fn admit(&mut self, prefix: &[u8], harvest: &mut Harvest) {
        match self.root.descend(prefix, self.horizon) {
            Some(node) if node.board == self.root.goal => harvest.offer(prefix.to_vec()),
            Some(node) => {
                let index = self.allocate();
                self.nodes[index] = node;
                self.stack.push(index as u32);
            }
            None => {}
        }
    }

    #[inline(always)]
    fn allocate(&mut self) -> usize {
        match self.free.pop() {
            Some(index) => index as usize,
            None => {
                self.nodes.push(self.root.node);
                self.nodes.len() - 1
            }
        }
    }

    /// Lists the moves that the automaton allows. Here and below, a list grows by a condition
    /// rather than under a branch, which could not be predicted.
    #[inline(always)]
    fn list_steps(&self, guide: &Guide, bench: &mut Bench, harvest: &mut Harvest) {
        let (rows, directions) = (guide.automaton.rows(), guide.grid.steps().len());
        bench.steps.resize(bench.parents.len() * directions, Step::default());
        let mut count = 0;
        for &parent in &bench.parents {
            let node = &self.nodes[parent as usize];
            let is_within_bound =
                (u64::from(node.depth) < self.horizon.overshoot_depth) | (node.tight == 0);
            harvest.profile[usize::from(node.depth)] += u64::from(is_within_bound);
            for (&state, direction) in rows[node.state as usize..][..directions].iter().zip(0..) {
                bench.steps[count] = Step::new(guide, node, parent, direction, state);
                count += usize::from(state != PRUNED);
            }
        }
        bench.steps.truncate(count);
    }

    /// Most moves fail, and a view without slack usually shows it in one look-up.
    #[inline(always)]
    fn drop_steps_that_one_view_refuses<'g>(&self, guide: &'g Guide, bench: &mut Bench<'g>) {
        bench.probes.clear();
        bench.probes.extend(bench.steps.iter().map(
            #[inline(always)]
            |step| {
                let parent = &self.nodes[step.parent as usize];
                let view = parent.tight.trailing_zeros() as usize;
                let probe = step.probe(guide, parent, guide.lookup_in_view(step.tile, view));
                prefetch(probe.entry);
                probe
            },
        ));
        let mut count = 0;
        for (index, probe) in bench.probes.iter().enumerate() {
            let step = bench.steps[index];
            bench.steps[count] = step;
            count +=
                usize::from(!probe.is_uphill() | (self.nodes[step.parent as usize].tight == 0));
        }
        bench.steps.truncate(count);
    }

    #[inline(always)]
    fn take_steps_that_all_views_allow<'g>(
        &mut self,
        guide: &'g Guide,
        bench: &mut Bench<'g>,
        harvest: &mut Harvest,
    ) {
        bench.probes.clear();
        for step in &bench.steps {
            let parent = &self.nodes[step.parent as usize];
            prefetch(&guide.automaton.rows()[step.state as usize]);
            bench.probes.extend(guide.lookups_of(step.tile).iter().map(
                #[inline(always)]
                |&lookup| {
                    let probe = step.probe(guide, parent, lookup.into());
                    prefetch(probe.entry);
                    probe
                },
            ));
        }
        let mut probes = bench.probes.iter();
        for step in &bench.steps {
            let index = self.allocate();
            let [parent, child] =
                self.nodes.get_disjoint_mut([step.parent as usize, index]).expect("a free node");
            *child = *parent;
            let mut uphill = 0;
            for (&lookup, probe) in guide.lookups_of(step.tile).iter().zip(&mut probes) {
                child.placements[usize::from(lookup) % PARTS] = probe.placement();
                uphill |= guide.lookups[usize::from(lookup)].views * u32::from(probe.is_uphill());
            }
            if uphill & parent.tight != 0 {
                self.free.push(index as u32);
                continue;
            }
            self.root.slide(child, step);
            if u64::from(child.depth) == self.horizon.overshoot_depth {
                child.slack = child.slack.map(|slack| slack + 1);
            }
            child.tight = self.root.cpu.decrement(&mut child.slack, uphill);
            if u64::from(child.depth) >= self.horizon.bound && child.board == self.root.goal {
                harvest.offer(self.root.prefix_of(child));
                self.free.push(index as u32);
            } else {
                self.stack.push(index as u32);
            }
        }
    }
}
