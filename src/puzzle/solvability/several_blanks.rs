//! Solvability with several blanks, in a component that is neither a line nor a ring.
//!
//! The tiles fall into classes. Those of one class can be permuted freely, and no move changes a
//! tile's class, so a goal can be reached if it asks for the same tiles in each class.
//!
//! Tiles can change their order only at a *hub*: a cell that has three or more neighbours or lies
//! on a cycle. A *corridor* is a chain of bridges (edges on no cycle) that leads from a hub away
//! from the root of the depth-first tree. "Below" and "under" mean further from that root. The
//! class of a tile in a corridor depends only on how many tiles are below it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use itertools::Itertools;

use super::common::Solvability::{self, Solvable, Undecided, Unsolvable};
use super::common::{constraints, count_blanks, first_shortage};
use super::component::Component;
use crate::puzzle::cell::Content;

/// The root must have three or more neighbours. The result may be `Undecided` if the goal leaves a
/// choice of which `?` cells hold blanks.
pub(super) fn in_component(part: &Component, held: &[Content], wanted: &[Content]) -> Solvability {
    let hubs = HubMap::new(part, count_blanks(held));
    let supply = hubs.classes(held).map(|(node, class)| (held[node], class)).collect_vec();

    // Try one choice of cells for the blanks that the goal does not show.
    let unplaced = count_blanks(held) - count_blanks(wanted);
    let free = wanted.iter().positions(|&content| content == Content::Any).collect_vec();
    let mut ending = wanted.to_vec();
    for &node in free.iter().sorted_by_key(|&&node| held[node] != Content::Blank).take(unplaced) {
        ending[node] = Content::Blank;
    }
    let demand = hubs.classes(&ending).map(|(node, class)| (node, (ending[node], class)));
    let demand = demand.filter(|(_, (content, _))| *content != Content::Any);
    let Some(mut failed_node) = first_shortage(supply.iter().copied(), demand) else {
        return Solvable;
    };

    if unplaced > 0 && unplaced < free.len() {
        // The blanks could also end elsewhere, so only a cell that is out of reach proves anything.
        let supply = BTreeSet::from_iter(supply);
        let out_of_reach = |&(node, tile): &(usize, Content)| {
            let supplied = |classes: RangeInclusive<TileClass>| {
                supply.range((tile, *classes.start())..=(tile, *classes.end())).next().is_some()
            };
            tile != Content::Blank && !hubs.possible_classes(node).into_iter().any(supplied)
        };
        match constraints(wanted).find(out_of_reach) {
            Some((node, _)) => failed_node = node,
            None if constraints(wanted).count() == 1 => return Solvable,
            None => return Undecided,
        }
    }
    Unsolvable(format!(
        "there are too few blanks to take tiles past each other in the narrow passages, so {} \
         cannot get its tile {}",
        part.name(failed_node),
        wanted[failed_node]
    ))
}

/// A set of tiles that can be exchanged with each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum TileClass {
    /// The tiles that can enter a group of hubs. The group is named by its node nearest the root.
    Group(usize),
    /// A single tile that can enter no hub.
    Confined { corridor: usize, tiles_below: usize },
}

/// The hubs and corridors of a component.
pub(super) struct HubMap<'a> {
    part: &'a Component,
    blanks: usize,
    tiles: usize,
    /// For a hub, its group: the hubs between which there are enough blanks to carry a tile.
    group: Vec<Option<usize>>,
    /// For a node under a bridge, the first node of its corridor. Corridors are ranges of nodes.
    corridor: Vec<Option<usize>>,
    /// For the first node of a corridor, its last: a hub or a dead end.
    last: Vec<usize>,
}

impl<'a> HubMap<'a> {
    pub fn new(part: &'a Component, blanks: usize) -> Self {
        let count = part.nodes.len();
        let (mut group, mut corridor, mut last) =
            (vec![Some(0); count], vec![None; count], vec![0; count]);
        let mut under_bridge = vec![false; count];
        for block in part.blocks() {
            under_bridge[block.nodes[1]] = block.nodes.len() == 2;
        }
        for (index, node) in part.nodes.iter().enumerate().skip(1) {
            if !under_bridge[index] {
                group[index] = group[node.parent];
                continue;
            }
            let first = corridor[node.parent].filter(|_| group[node.parent].is_none());
            let first = first.unwrap_or(index);
            (corridor[index], last[first]) = (Some(first), index);
            // Taking a tile from hub to hub needs a blank for each edge, and one at either end.
            let joins_above = index - first + 3 <= blanks;
            group[index] = match node.degree {
                ..=2 => None,
                _ if joins_above => group[part.nodes[first].parent],
                _ => Some(index),
            };
        }
        Self { part, blanks, tiles: count - blanks, group, corridor, last }
    }

    /// The class of the tile on each node that has no blank.
    pub fn classes(&self, cells: &[Content]) -> impl Iterator<Item = (usize, TileClass)> {
        let mut blanks_before = vec![0];
        for (node, &content) in cells.iter().enumerate() {
            blanks_before.push(blanks_before[node] + usize::from(content == Content::Blank));
        }
        cells.iter().positions(|&content| content != Content::Blank).map(move |node| {
            let blanks_in = |top| blanks_before[top + self.size(top)] - blanks_before[top];
            let class = match self.group[node] {
                None => self.in_corridor(node, self.size(node) - 1 - blanks_in(node)),
                Some(group) => {
                    let mut forced_exits = self.forced_exits(node);
                    let forced = forced_exits.find(|&(top, blanks, _)| blanks_in(top) == blanks);
                    forced.map_or(TileClass::Group(group), |(_, _, class)| class)
                }
            };
            (node, class)
        })
    }

    /// The classes of all tiles that can ever stand on `node`.
    fn possible_classes(&self, node: usize) -> Vec<RangeInclusive<TileClass>> {
        if let Some(group) = self.group[node] {
            let classes = self.forced_exits(node).map(|(_, _, class)| class);
            return classes.chain([TileClass::Group(group)]).map(|class| class..=class).collect();
        }
        let cells_above = self.part.nodes.len() - self.size(node);
        let fewest = (self.tiles - 1).saturating_sub(cells_above);
        let most = self.tiles.min(self.size(node)) - 1;
        let corridor = self.corridor[node].expect("a node is a hub or in a corridor");
        let confined = |tiles_below| TileClass::Confined { corridor, tiles_below };
        let ends = [fewest, most].map(|below| self.in_corridor(node, below));
        vec![ends[0]..=ends[0], confined(fewest)..=confined(most), ends[1]..=ends[1]]
    }

    /// If all blanks lie beyond one corridor of `hub`, the tile on the hub can move only into that
    /// corridor, and counts as being in it. For each corridor, this gives the root of a subtree,
    /// the number of blanks in that subtree in this case, and the tile's class.
    fn forced_exits(&self, hub: usize) -> impl Iterator<Item = (usize, usize, TileClass)> {
        let up = (self.corridor[hub].is_some() && self.size(hub) <= self.tiles)
            .then(|| (hub, 0, self.in_corridor(hub, self.size(hub) - 1)));
        let down = self.part.children(hub).filter_map(|child| {
            self.corridor[child]?;
            let tiles_below = self.size(child).checked_sub(self.blanks)?;
            Some((child, self.blanks, self.in_corridor(child, tiles_below)))
        });
        up.into_iter().chain(down)
    }

    /// The class of a tile in the corridor of `node`. It can use a hub at either end if the tiles
    /// beyond that hub leave a blank there.
    fn in_corridor(&self, node: usize, tiles_below: usize) -> TileClass {
        let corridor = self.corridor[node].expect("the node is under a bridge");
        let (top, bottom) = (self.part.nodes[corridor].parent, self.last[corridor]);
        let tiles_above = self.tiles - 1 - tiles_below;
        let cells_above = self.part.nodes.len() - self.size(corridor) - 1;
        let above = self.group[top].filter(|_| tiles_above < cells_above);
        let below = self.group[bottom].filter(|_| tiles_below < self.size(bottom) - 1);
        above.or(below).map_or(TileClass::Confined { corridor, tiles_below }, TileClass::Group)
    }

    fn size(&self, node: usize) -> usize {
        self.part.nodes[node].size
    }
}
