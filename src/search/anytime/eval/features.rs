//! The features of the evaluation, and which of them share a weight by symmetry.
//!
//! A tile's *displacement* is the vector from its cell to its home.

use std::iter::repeat_n;

use itertools::{Itertools, iproduct};

/// What stands on a cell: a tile's displacement, clamped on each axis and numbered in row-major
/// order, or one of the three constants below.
pub(crate) type TileCode = u8;
pub(crate) const BLANK: TileCode = 61;
/// A tile that may end anywhere.
pub(crate) const FREE: TileCode = 62;
/// Beyond the edge.
pub(crate) const WALL: TileCode = 63;
pub(crate) const TILE_CODES: usize = 64;

/// A code on two axes, reduced to the signs of the displacement: 3 × 3 values, and the three
/// constants.
pub(crate) const SIGNS: usize = 12;
pub(crate) static SIGN: [u8; TILE_CODES] = {
    let (mut signs, mut code) = ([0; TILE_CODES], 0);
    while code < TILE_CODES as i8 {
        let sign = 3 * (code / 7 - 3).signum() + (code % 7 - 3).signum() + 4;
        signs[code as usize] = if code < BLANK as i8 { sign } else { code - BLANK as i8 + 9 } as u8;
        code += 1;
    }
    signs
};

/// A displacement feature is indexed by the longest component and the sum of the others, each below
/// this.
pub(crate) const SPANS: usize = 16;
/// Distances from the blank's home fall into this many zones.
pub(crate) const ZONES: usize = 16;
/// Within a zone: a tile 0, 1, 2, 3, or 4 and more steps from home, or the blank.
pub(crate) const ZONE_FEATURES: usize = 6;

/// Where each table starts among the features.
pub(crate) const DISPLACEMENT: usize = 0;
pub(crate) const ZONE: usize = DISPLACEMENT + SPANS * SPANS;
pub(crate) const BLOCK: usize = ZONE + ZONES * ZONE_FEATURES;
pub(crate) const PAIR: usize = BLOCK + 2 * SIGNS.pow(4);

/// A tile is compared with those that stand near it, and with those whose homes are near its own.
#[derive(Clone, Copy)]
pub(crate) enum Adjacency {
    Cells,
    Homes,
}

/// The number of axes. Each has its own weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimensions {
    Two,
    Three,
    /// Four axes or more. There would be too many codes, so only the untrained cost is used.
    Higher,
}

type Vector = Vec<i32>;

impl Dimensions {
    pub fn of(axes: usize) -> Self {
        match axes {
            2 => Self::Two,
            3 => Self::Three,
            _ => Self::Higher,
        }
    }

    /// The greatest displacement along an axis that codes tell apart.
    pub const fn max_offset(self) -> i32 {
        [3, 1, 0][self as usize]
    }

    /// A tile is paired with those that stand on this many of [`Self::offsets`] from it.
    pub const fn neighbours(self) -> usize {
        [16, 18, 0][self as usize]
    }

    /// And with those whose homes lie on this many from its own.
    pub const fn home_neighbours(self) -> usize {
        [16, 6, 0][self as usize]
    }

    /// Nearest first. On two axes, the first eight are the ring around a cell in row-major order.
    pub fn offsets(self) -> Vec<Vector> {
        let ring = self.vectors(1).filter(|offset| length(offset) > 0);
        match self {
            Self::Two => {
                let lines = [-3, -2, 2, 3].into_iter().flat_map(|far| [vec![far, 0], vec![0, far]]);
                ring.chain(lines).collect()
            }
            _ => ring.sorted_by_key(|offset| length(offset)).take(self.neighbours()).collect(),
        }
    }

    /// The feature for the codes `a` and `b`. `partner` is the offset between them: first come
    /// those between cells, then those between homes.
    pub const fn pair(self, a: TileCode, partner: usize, b: TileCode) -> usize {
        PAIR + (a as usize * (self.neighbours() + self.home_neighbours()) + partner) * TILE_CODES
            + b as usize
    }

    /// For each feature, the index of its weight. Weight 0 is for features that never occur.
    pub fn weight_indices(self) -> Vec<u16> {
        let mut indices = vec![0; self.pair(TILE_CODES as TileCode, 0, 0)];
        let mut count = 0;
        let mut share = |features: &mut dyn Iterator<Item = usize>| {
            if let Some(first) = features.next().filter(|&first| indices[first] == 0) {
                count += 1;
                features.chain([first]).for_each(|feature| indices[feature] = count);
            }
        };
        (DISPLACEMENT..BLOCK).for_each(|feature| share(&mut [feature].into_iter()));

        let symmetries = self.symmetries();
        let codes = (0..self.vectors(self.max_offset()).count() as TileCode).chain(BLANK..=WALL);
        let partners = [(0, self.neighbours()), (self.neighbours(), self.home_neighbours())];
        for (first, count) in partners {
            for (offset, a, b) in iproduct!(0..count, codes.clone(), codes.clone()) {
                share(&mut symmetries.iter().flat_map(|symmetry| {
                    let [there, back] = symmetry.offsets[offset].map(|offset| first + offset);
                    let [a, b] = [a, b].map(|code| symmetry.codes[usize::from(code)]);
                    [self.pair(a, there, b), self.pair(b, back, a)]
                }));
            }
        }
        if self == Self::Two {
            let codes = codes.unique_by(|&code| SIGN[usize::from(code)]).collect_vec();
            for (adjacency, a, b, c, d) in
                iproduct!([Adjacency::Cells, Adjacency::Homes], &codes, &codes, &codes, &codes)
            {
                share(&mut symmetries.iter().map(|symmetry| {
                    let mut signs = [0; 4];
                    for (&corner, &code) in symmetry.corners.iter().zip([a, b, c, d]) {
                        signs[corner] = SIGN[usize::from(symmetry.codes[usize::from(code)])];
                    }
                    block(adjacency, signs)
                }));
            }
        }
        indices
    }

    /// All vectors within `max_offset` on each axis, in row-major order.
    fn vectors(self, max_offset: i32) -> impl Iterator<Item = Vector> + Clone {
        repeat_n(-max_offset..=max_offset, self.axes()).multi_cartesian_product()
    }

    fn axes(self) -> usize {
        [2, 3, 0][self as usize]
    }

    /// The identity first.
    fn symmetries(self) -> Vec<FeatureSymmetry> {
        let (offsets, clamped) = (self.offsets(), self.vectors(self.max_offset()).collect_vec());
        let corners = self.vectors(1).filter(|corner| !corner.contains(&0)).collect_vec();
        let orders = (0..self.axes()).permutations(self.axes());
        let symmetry = |(order, flips): (Vec<usize>, &Vector)| {
            let images = |all: &[Vector], sign: i32| {
                let image = |vector: &Vector| {
                    let turned = order.iter().zip(flips).map(|(&axis, flip)| vector[axis] * flip);
                    let image = turned.map(|along| along * sign).collect_vec();
                    all.iter().position(|other| *other == image).expect("the set is symmetric")
                };
                all.iter().map(image).collect_vec()
            };
            let codes = images(&clamped, 1).into_iter().chain(clamped.len()..TILE_CODES);
            let with_opposites = images(&offsets, 1).into_iter().zip(images(&offsets, -1));
            FeatureSymmetry {
                codes: codes.map(|code| code as TileCode).collect(),
                offsets: with_opposites.map(Into::into).collect(),
                corners: images(&corners, 1),
            }
        };
        iproduct!(orders, corners.iter().rev()).map(symmetry).collect()
    }
}

/// The feature for a 2x2 block with these signs, in row-major order.
pub(crate) fn block(adjacency: Adjacency, signs: [u8; 4]) -> usize {
    BLOCK + signs.iter().fold(adjacency as usize, |index, &sign| index * SIGNS + usize::from(sign))
}

/// The four 2x2 blocks that hold `centre`.
pub(crate) fn blocks_around<T: Copy>(centre: T, ring: [T; 8]) -> [[T; 4]; 4] {
    let [nw, n, ne, w, e, sw, s, se] = ring;
    [[nw, n, w, centre], [n, ne, centre, e], [w, centre, sw, s], [centre, e, s, se]]
}

fn length(offset: &[i32]) -> i32 {
    offset.iter().map(|along| along.abs()).sum()
}

/// The images of codes, offsets and the corners of a block under one rotation or reflection.
struct FeatureSymmetry {
    codes: Vec<TileCode>,
    /// Each offset's image, and the opposite of that.
    offsets: Vec<[usize; 2]>,
    corners: Vec<usize>,
}
