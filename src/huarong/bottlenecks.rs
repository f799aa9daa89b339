//! Long detours that share their search.
//!
//! A detour goes round the faces on one side of the piece. So it is long only at a *bottleneck*: a
//! cell with a large face on both sides. A ring with small loops along it has a bottleneck at every
//! loop, and a search round the ring for each would take quadratic time.
//!
//! Let the cells v and w both touch the same two faces. A closed line through one face, v, the other
//! face and w meets the graph nowhere else, and divides the edges at v and at w into two sides. So
//! every cycle that crosses from one side to the other at v crosses back at w. It follows that:
//!
//! - The cheapest detour from one side to the other costs the same at v as at w, since a detour is
//!   a cycle less two edges.
//! - All detours across v pass through all such cells w in the same order. They can differ only up
//!   to the first of those, and from the last on. Searches that far give what each costs extra.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::blank_search::{BlankSearch, BlankWalk};
use super::faces::{CLOCKWISE, FaceId};
use super::topology::Topology;
use crate::puzzle::Cell;
use crate::puzzle::geometry::grid::{Direction, Directions};

/// The least area of a large face. The way round a smaller one takes only a short search.
const LARGE_AREA: usize = 32;

/// A pair of faces shares its searches after this many. Two faces that meet along just one corridor
/// have up to five detours across it, and would gain nothing.
const UNSHARED_SEARCHES: u32 = 5;

/// A detour across a bottleneck.
#[derive(Clone, Copy)]
pub(super) struct Bottleneck {
    piece: Cell,
    /// The largest face on each side of the detour's two edges, in ascending order.
    faces: [FaceId; 2],
    /// For each end of the detour: its direction, and all the block's directions on that side.
    sides: [(Direction, Directions); 2],
}

impl Bottleneck {
    /// `None` unless both faces are large. The two edges must be in one block.
    pub fn new(topology: &Topology, piece: Cell, [from, to]: [Direction; 2]) -> Option<Self> {
        let faces = topology.faces.around(&topology.graph, piece);
        let area = |&corner: &usize| topology.faces.area(faces[corner]);
        let [start, end] = [from, to].map(|it| CLOCKWISE.iter().take_while(|&&d| d != it).count());
        let left = corners(start, end).max_by_key(area)?;
        let right = corners(end, start).max_by_key(area)?;
        if area(&left).min(area(&right)) < LARGE_AREA {
            return None;
        }
        let exits = topology.exits_in_block(piece, topology.block_of_edge(piece, from));
        let side = |first, end| {
            exits.within(corners(first, end).map(|corner| CLOCKWISE[(corner + 1) % 4]).collect())
        };
        Some(Self {
            piece,
            faces: [faces[left].min(faces[right]), faces[left].max(faces[right])],
            sides: [(from, side(right, left)), (to, side(left, right))],
        })
    }

    /// How much more this detour costs than the cheapest. Another cell must touch both faces.
    async fn extra_cost(self, topology: &Topology, search: &mut BlankSearch) -> u32 {
        let Topology { graph, faces, .. } = topology;
        let Self { piece, sides: [near, far], .. } = self;
        // On a side with several exits, the first such cell is a junction, because a corridor has
        // the same two faces from one of its ends to the other.
        let touches_both =
            |cell| self.faces.iter().all(|face| faces.around(graph, cell).contains(face));
        let mut extra = 0;
        for ((exit, side), (other_end, _)) in [(near, far), (far, near)] {
            if !side.is_only(exit) {
                let walk = BlankWalk { from: piece, to: graph.step(piece, other_end), piece };
                let own = Directions::from_iter([exit]);
                extra += search.length_to_junction(topology, walk, own, touches_both).await;
                extra -= search.length_to_junction(topology, walk, side, touches_both).await;
            }
        }
        extra
    }
}

/// The corners of a cell, clockwise from `first` up to, but not including, `end`.
fn corners(first: usize, end: usize) -> impl Iterator<Item = usize> {
    (first..).map(|corner| corner % 4).take_while(move |&corner| corner != end)
}

/// What is known of the detours between each pair of large faces.
#[derive(Default)]
pub(super) struct FacePairs(Mutex<FxHashMap<[FaceId; 2], FacePair>>);

#[derive(Clone, Copy)]
struct FacePair {
    first_bottleneck: u32,
    searches: u32,
    cheapest: Option<u32>,
}

impl FacePairs {
    /// At most four faces meet at a cell, so fewer pairs of them touch than four times their number.
    /// A hash table has up to twice the room that it needs.
    pub const BYTES_PER_CELL: usize = 4 * 2 * size_of::<([FaceId; 2], FacePair)>() / LARGE_AREA;

    /// The length of `walk`, which is the detour across `bottleneck`.
    pub async fn detour_cost(
        &self,
        topology: &Topology,
        search: &mut BlankSearch,
        walk: BlankWalk,
        bottleneck: Bottleneck,
    ) -> u32 {
        let pair = self.update(bottleneck, |pair| pair.searches += 1);
        if let Some(cheapest) = pair.cheapest {
            return cheapest + bottleneck.extra_cost(topology, search).await;
        }
        let cost = search.length(topology, walk).await;
        if pair.searches > UNSHARED_SEARCHES && pair.first_bottleneck as Cell != bottleneck.piece {
            let cheapest = cost - bottleneck.extra_cost(topology, search).await;
            self.update(bottleneck, |pair| pair.cheapest = Some(cheapest));
        }
        cost
    }

    fn update(&self, bottleneck: Bottleneck, change: impl FnOnce(&mut FacePair)) -> FacePair {
        let new =
            FacePair { first_bottleneck: bottleneck.piece as u32, searches: 0, cheapest: None };
        let mut pairs = self.0.lock();
        let pair = pairs.entry(bottleneck.faces).or_insert(new);
        change(pair);
        *pair
    }
}
