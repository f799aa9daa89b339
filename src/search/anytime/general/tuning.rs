//! The weights of a [trip beam's score](super::scoring). No one set is best on every board, so
//! successive beams take turns with several.

use super::learned::LearnedScore;
use crate::search::astar::piece_space::PieceSpace;

/// All weights are in moves.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// A tile at the radius r from its home costs `radius_weight` × r^`exponent`.
    pub radius_weight: f32,
    pub exponent: f32,
    /// For each home that lacks its piece. Below 0, it keeps tiles from settling too early.
    pub unfilled_weight: f32,
    /// For each step between a tile and its nearest blank.
    pub blank_weight: f32,
    /// Added if that blank is behind the tile, and subtracted if it is ahead.
    pub behind_weight: f32,
    /// If present, the learned score is added, and this seeds its noise.
    pub learned_variant: Option<u64>,
    /// Seeds the hash, which breaks ties.
    pub seed: u64,
}

const PLAIN: Tuning = Tuning {
    radius_weight: 4.0,
    exponent: 1.0,
    unfilled_weight: 0.0,
    blank_weight: 0.0,
    behind_weight: 0.0,
    learned_variant: None,
    seed: 0,
};

/// A few loads among untracked tiles, with several blanks. The last set can trap a narrow beam, since
/// a step puts a blank behind its tile, which costs as much as the step gains.
const FOR_LOADS: [Tuning; 3] = [
    Tuning { blank_weight: 0.25, behind_weight: 1.0, ..PLAIN },
    Tuning { blank_weight: 0.5, behind_weight: 1.0, unfilled_weight: -1.0, ..PLAIN },
    Tuning { blank_weight: 1.0, behind_weight: 2.0, ..PLAIN },
];

/// Whether a puzzle is to bring a few loads through other tiles, with several blanks.
pub(super) fn is_warehouse(space: &PieceSpace) -> bool {
    let (blanks, tiles) = (space.blanks(&space.start), space.tiles(&space.start));
    blanks.len() > 1 && 4 * tiles.len() <= space.vertex_count() && space.has_untracked_tiles()
}

/// Many tracked tiles, which are in each other's way. A convex cost moves the farthest first.
const FOR_MANY_TILES: [Tuning; 4] = [
    Tuning { exponent: 2.0, unfilled_weight: 2.0, ..PLAIN },
    Tuning { exponent: 1.5, ..PLAIN },
    PLAIN,
    Tuning { exponent: 1.25, unfilled_weight: -0.5, ..PLAIN },
];

/// The learned score knows nothing of detours, so among fixed cells the radius is added.
const FOR_DISTINCT_TILES: [Tuning; 3] = [
    Tuning { radius_weight: 0.0, ..PLAIN },
    Tuning { radius_weight: 1.0, exponent: 2.0, ..PLAIN },
    Tuning { radius_weight: 3.0, exponent: 2.0, ..PLAIN },
];

impl Tuning {
    pub fn of_run(run: u64, space: &PieceSpace) -> Self {
        let pick = |tunings: &[Self]| Self { seed: run, ..tunings[run as usize % tunings.len()] };
        if LearnedScore::applies(space) {
            let has_fixed_cells = space.vertex_count() < space.grid.cells().len();
            let tunings = &FOR_DISTINCT_TILES[..if has_fixed_cells { 3 } else { 2 }];
            Self { learned_variant: Some(run / 4), ..pick(tunings) }
        } else if is_warehouse(space) {
            pick(&FOR_LOADS)
        } else {
            pick(&FOR_MANY_TILES)
        }
    }
}
