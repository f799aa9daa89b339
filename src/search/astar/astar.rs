//! A*, exact or weighted.

use std::collections::BTreeMap;

use super::Context;
use super::guide::Guide;
use super::model::{BLANKS, Model, Spot, relocate};
use super::nodes::{Id, Nodes};
use crate::puzzle::{Path, Step};

#[derive(Clone, Copy)]
pub(super) enum Aim {
    /// Raises the context's lower bound, offers it paths, and looks only for shorter ones.
    Proof,
    /// Ends at the first path that is short enough. `greed` is the heuristic's weight, in quarters.
    Path { greed: u32, shorter_than: Option<u64> },
}

pub(super) enum End {
    Found(Path),
    /// No path is short enough.
    Exhausted,
    OutOfNodes,
    OutOfMemory,
}

/// Expands at most `max_nodes`.
pub(super) async fn search(
    guide: &mut Guide<'_>,
    aim: Aim,
    max_nodes: u64,
    context: &mut Context,
) -> End {
    let model = guide.model;
    let mut search = Search {
        model,
        aim,
        nodes: Nodes::new(model, context),
        open: BTreeMap::new(),
        state: model.start.clone(),
        occupant: vec![None; model.spots()],
    };
    let end = search.run(guide, max_nodes, context).await;
    search.nodes.release(context).await;
    end
}

struct Search<'a> {
    model: &'a Model,
    aim: Aim,
    nodes: Nodes,
    /// Nodes with their cost when queued, by priority and then by estimate; the latest goes first.
    open: BTreeMap<(u64, u32), Vec<(Id, u32)>>,
    /// The state being expanded, and its token on each spot.
    state: Vec<Spot>,
    occupant: Vec<Option<u16>>,
}

const START: Id = 0;

impl Search<'_> {
    async fn run(&mut self, guide: &mut Guide<'_>, max_nodes: u64, context: &mut Context) -> End {
        let model = self.model;
        guide.focus(&model.start);
        let estimate = guide.bound(&model.start, None);
        if let Some(end) = self.arrive(&model.start, START, 0, estimate, context) {
            return end;
        }
        let (blanks, mut next) = (&model.classes[BLANKS].tokens, model.start.clone());
        let effort = 2 + model.start.len() / 8;
        for _ in 0..max_nodes {
            let Some((id, cost)) = self.pop(context).await else { return End::Exhausted };
            self.load(id);
            guide.focus(&self.state);
            context.bounds.add_nodes(1);
            for blank in blanks.clone() {
                let target = self.state[blank];
                for &source in model.neighbours(target) {
                    let token = self.occupant[usize::from(source)].map(usize::from);
                    let class = token.map(|token| model.class_of_token[token]);
                    if class == Some(BLANKS) {
                        continue;
                    }
                    next.copy_from_slice(&self.state);
                    relocate(&mut next, blanks, blank, source);
                    if let Some((token, class)) = token.zip(class) {
                        relocate(&mut next, &model.classes[class].tokens, token, target);
                    }
                    let estimate = guide.bound(&next, class);
                    if let Some(end) = self.arrive(&next, id, cost + 1, estimate, context) {
                        return end;
                    }
                    context.pace.spend(effort).await;
                }
            }
        }
        End::OutOfNodes
    }

    /// Queues a state if it is worth it, and says if that ends the search.
    fn arrive(
        &mut self,
        state: &[Spot],
        parent: Id,
        cost: u32,
        estimate: Option<u32>,
        context: &Context,
    ) -> Option<End> {
        let estimate =
            estimate.filter(|&rest| u64::from(cost) + u64::from(rest) < self.limit(context))?;
        if !self.nodes.has_room(context) {
            return Some(End::OutOfMemory);
        }
        let id = self.nodes.offer(state, parent, cost)?;
        let greed = if let Aim::Path { greed, .. } = self.aim { greed } else { 4 };
        if estimate > 0 {
            let priority = 4 * u64::from(cost) + u64::from(greed) * u64::from(estimate);
            self.open.entry((priority, estimate)).or_default().push((id, cost));
            return None;
        }
        match self.aim {
            Aim::Proof => context.bounds.update_incumbent(self.path_to(id)),
            Aim::Path { .. } => return Some(End::Found(self.path_to(id))),
        }
        None
    }

    /// The most promising node that could still lead to a path within the limit.
    async fn pop(&mut self, context: &mut Context) -> Option<(Id, u32)> {
        loop {
            context.pace.step().await;
            let limit = self.limit(context);
            let mut bucket = self.open.first_entry()?;
            let (_, estimate) = *bucket.key();
            let (id, cost) = bucket.get_mut().pop().expect("no bucket is empty");
            let total = u64::from(cost) + u64::from(estimate);
            if bucket.get().is_empty() || total >= limit {
                bucket.remove();
            }
            if total < limit && cost == self.nodes.cost(id) {
                if matches!(self.aim, Aim::Proof) && total > context.bounds.lower() {
                    context.bounds.raise_lower(total);
                }
                return Some((id, cost));
            }
        }
    }

    /// Only shorter paths are of interest.
    fn limit(&self, context: &Context) -> u64 {
        match self.aim {
            Aim::Proof => context.bounds.upper(),
            Aim::Path { shorter_than, .. } => shorter_than,
        }
        .unwrap_or(u64::MAX)
    }

    fn load(&mut self, id: Id) {
        self.state.iter().for_each(|&spot| self.occupant[usize::from(spot)] = None);
        self.nodes.unpack(id, &mut self.state);
        for (&spot, token) in self.state.iter().zip(0..) {
            self.occupant[usize::from(spot)] = Some(token);
        }
    }

    /// Reads each move off the one blank in which a node and its parent differ.
    fn path_to(&self, mut id: Id) -> Path {
        let blanks = self.model.classes[BLANKS].tokens.len();
        let (mut before, mut after, mut steps) = (vec![0; blanks], vec![0; blanks], Vec::new());
        let only_in = |these: &[Spot], others: &[Spot]| {
            let spot = these.iter().find(|spot| others.binary_search(spot).is_err());
            self.model.cells[usize::from(*spot.expect("a move displaces a blank"))]
        };
        while id != START {
            self.nodes.unpack(id, &mut after);
            id = self.nodes.parent(id);
            self.nodes.unpack(id, &mut before);
            steps.push(Step { source: only_in(&after, &before), target: only_in(&before, &after) });
        }
        let mut path = Path::new(&self.model.shape);
        steps.into_iter().rev().for_each(|step| path.push(step));
        path
    }
}
