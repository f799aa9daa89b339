//! The state space of blocks with a heuristic, for A* and for counting.

use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;

use super::distances::Distances;
use super::move_generator::Generator;
use super::space::{BlockSpace, Layout, Placement, members};
use crate::puzzle::{Grouping, Path};
use crate::search::astar::state_space::StateSpace;

pub(crate) struct InformedSpace {
    space: Arc<BlockSpace>,
    estimate: Estimate,
}

enum Estimate {
    /// A sum with a term for each placement. `None` is a piece that can never get home.
    Sum(Vec<Option<u32>>),
    /// States outside the table count as dead ends.
    Table(Arc<dyn Distances>),
}

impl InformedSpace {
    /// Its heuristic adds, for each piece that has a home, the moves to get there among the walls
    /// alone, and 1 for each other piece that stands in the way. A move moves one piece, so that is
    /// admissible if `grouping` is the puzzle's own.
    pub(super) fn with_grouping(grouping: Grouping, space: &Arc<BlockSpace>) -> Self {
        let layout = &space.layout;
        let homes = layout.classes.iter().enumerate().flat_map(|(index, class)| {
            members(class.homes).map(move |position| layout.placement(index, position))
        });
        let homes = homes.collect_vec();
        let wanted =
            homes.iter().fold(layout.cleared, |cells, &home| cells | layout.cells_of(home));

        let generator = Generator::new(&Layout { grouping, ..layout.clone() });
        let mut terms = vec![None; layout.placement_count()];
        homes.iter().for_each(|&home| terms[usize::from(home)] = Some(0));
        let mut queue: VecDeque<_> = homes.iter().map(|&home| (home, 0)).collect();
        while let Some((placement, distance)) = queue.pop_front() {
            generator.for_each_move(&[placement], |_, next| {
                if terms[usize::from(next)].is_none() {
                    terms[usize::from(next)] = Some(distance + 1);
                    queue.push_back((next, distance + 1));
                }
            });
        }
        for (term, placement) in terms.iter_mut().zip(0..) {
            let (class, _) = layout.split(placement);
            if class.count > class.homes.count_ones() as usize && !layout.is_home(placement) {
                *term = Some((layout.cells_of(placement) & wanted != 0).into());
            }
        }
        Self { space: space.clone(), estimate: Estimate::Sum(terms) }
    }

    pub(super) fn within(table: Arc<dyn Distances>, space: &Arc<BlockSpace>) -> Self {
        Self { space: space.clone(), estimate: Estimate::Table(table) }
    }
}

impl StateSpace for InformedSpace {
    /// The index of the piece, and where it goes.
    type Move = (usize, Placement);
    type Scratch = ();

    fn start(&self) -> &[Placement] {
        &self.space.start
    }

    fn vertex_count(&self) -> usize {
        self.space.layout.placement_count()
    }

    fn scratch(&self) {}

    fn heuristic(&self, state: &[Placement], (): &mut ()) -> Option<u32> {
        match &self.estimate {
            Estimate::Table(table) => table.get(state),
            Estimate::Sum(terms) => {
                let sum: u32 = state.iter().map(|&it| terms[usize::from(it)]).sum::<Option<_>>()?;
                Some(if sum == 0 && !self.space.layout.is_goal(state) { 1 } else { sum })
            }
        }
    }

    fn list_moves(&self, state: &[Placement], (): &mut (), moves: &mut Vec<Self::Move>) -> usize {
        self.space.generator.for_each_move(state, |piece, to| moves.push((piece, to)));
        1 + state.len() / 16
    }

    fn steps_per_child(&self) -> usize {
        1 + self.space.start.len() / 16
    }

    fn apply(&self, state: &mut [Placement], (piece, to): Self::Move) -> u32 {
        state[piece] = to;
        state.sort_unstable();
        1
    }

    fn child_heuristic(&self, child: &[Placement], _: Self::Move, (): &mut ()) -> Option<u32> {
        self.heuristic(child, &mut ())
    }

    fn path(&self, states: &[Vec<Placement>]) -> Path {
        let only_in = |this: &[Placement], other: &[Placement]| {
            *this.iter().find(|it| !other.contains(it)).expect("a move displaces a piece")
        };
        self.space.path(states.iter().tuple_windows().map(|(a, b)| [only_in(a, b), only_in(b, a)]))
    }
}
