//! What the guide looks at, and which of those things share a weight by symmetry.

use std::iter::repeat_n;

use itertools::{Itertools, iproduct};

/// How a cell looks to its neighbours: its tile's way home, cut short on each axis, or one of the
/// three below.
pub(super) type Look = u8;
pub(super) const BLANK: Look = 61;
/// A tile that may end anywhere.
pub(super) const FREE: Look = 62;
/// Beyond the edge.
pub(super) const WALL: Look = 63;
pub(super) const LOOKS: usize = 64;

/// A look on two axes reduced to the signs of the way home: nine, and the three other looks.
pub(super) const SIGNS: usize = 12;
pub(super) static SIGN: [u8; LOOKS] = {
    let (mut signs, mut look) = ([0; LOOKS], 0);
    while look < LOOKS as i8 {
        let sign = 3 * (look / 7 - 3).signum() + (look % 7 - 3).signum() + 4;
        signs[look as usize] = if look < BLANK as i8 { sign } else { look - BLANK as i8 + 9 } as u8;
        look += 1;
    }
    signs
};

/// A travel term is by the distance along the longest axis, and along all others, up to this.
pub(super) const SPANS: usize = 16;
/// Distances from the blank's home fall into this many zones.
pub(super) const ZONES: usize = 16;
/// Within a zone: a tile 0, 1, 2, 3 or more from home, or the blank.
pub(super) const ZONE_TERMS: usize = 6;

/// Where each table starts among the terms.
pub(super) const TRAVEL: usize = 0;
pub(super) const ZONE: usize = TRAVEL + SPANS * SPANS;
pub(super) const BLOCK: usize = ZONE + ZONES * ZONE_TERMS;
pub(super) const PAIR: usize = BLOCK + 2 * SIGNS.pow(4);

/// Tiles are compared with those that stand near them, and with those whose homes are near theirs.
#[derive(Clone, Copy)]
pub(super) enum View {
    Cells,
    Homes,
}

/// Boxes that share their weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Plane,
    Solid,
    /// Four axes or more. Looks would be too many, so the prior is all there is.
    Higher,
}

type Offset = Vec<i32>;

impl Family {
    pub fn of(axes: usize) -> Self {
        match axes {
            2 => Self::Plane,
            3 => Self::Solid,
            _ => Self::Higher,
        }
    }

    /// How far along each axis a look tells the way home.
    pub const fn reach(self) -> i32 {
        [3, 1, 0][self as usize]
    }

    /// A tile is paired with those that stand on this many of [`Self::offsets`] from it.
    pub const fn neighbours(self) -> usize {
        [16, 18, 0][self as usize]
    }

    /// And with those whose homes lie on this many from its own.
    pub const fn relatives(self) -> usize {
        [16, 6, 0][self as usize]
    }

    /// Nearest first. On two axes, the first eight are the ring around a cell in row-major order.
    pub fn offsets(self) -> Vec<Offset> {
        let ring = self.vectors(1).filter(|offset| length(offset) > 0);
        match self {
            Self::Plane => {
                let lines = [-3, -2, 2, 3].into_iter().flat_map(|far| [vec![far, 0], vec![0, far]]);
                ring.chain(lines).collect()
            }
            _ => ring.sorted_by_key(|offset| length(offset)).take(self.neighbours()).collect(),
        }
    }

    /// The term for look `a` with look `b` as its `partner`: neighbours first, then relatives.
    pub const fn pair(self, a: Look, partner: usize, b: Look) -> usize {
        PAIR + (a as usize * (self.neighbours() + self.relatives()) + partner) * LOOKS + b as usize
    }

    /// For each term, the number of its weight. Weight 0 is for terms that never occur.
    pub fn weight_numbers(self) -> Vec<u16> {
        let mut numbers = vec![0; self.pair(LOOKS as Look, 0, 0)];
        let mut count = 0;
        let mut share = |terms: &mut dyn Iterator<Item = usize>| {
            if let Some(first) = terms.next().filter(|&first| numbers[first] == 0) {
                count += 1;
                terms.chain([first]).for_each(|term| numbers[term] = count);
            }
        };
        (TRAVEL..BLOCK).for_each(|term| share(&mut [term].into_iter()));

        let symmetries = self.symmetries();
        let looks = (0..self.vectors(self.reach()).count() as Look).chain(BLANK..=WALL);
        let partners = [(0, self.neighbours()), (self.neighbours(), self.relatives())];
        for (first, count) in partners {
            for (offset, a, b) in iproduct!(0..count, looks.clone(), looks.clone()) {
                share(&mut symmetries.iter().flat_map(|symmetry| {
                    let [there, back] = symmetry.offsets[offset].map(|offset| first + offset);
                    let [a, b] = [a, b].map(|look| symmetry.looks[usize::from(look)]);
                    [self.pair(a, there, b), self.pair(b, back, a)]
                }));
            }
        }
        if self == Self::Plane {
            let looks = looks.unique_by(|&look| SIGN[usize::from(look)]).collect_vec();
            for (view, a, b, c, d) in
                iproduct!([View::Cells, View::Homes], &looks, &looks, &looks, &looks)
            {
                share(&mut symmetries.iter().map(|symmetry| {
                    let mut signs = [0; 4];
                    for (&corner, &look) in symmetry.corners.iter().zip([a, b, c, d]) {
                        signs[corner] = SIGN[usize::from(symmetry.looks[usize::from(look)])];
                    }
                    block(view, signs)
                }));
            }
        }
        numbers
    }

    /// All vectors within `reach` on each axis, in row-major order.
    fn vectors(self, reach: i32) -> impl Iterator<Item = Offset> + Clone {
        repeat_n(-reach..=reach, self.axes()).multi_cartesian_product()
    }

    fn axes(self) -> usize {
        [2, 3, 0][self as usize]
    }

    /// The identity first.
    fn symmetries(self) -> Vec<Symmetry> {
        let (offsets, ways) = (self.offsets(), self.vectors(self.reach()).collect_vec());
        let corners = self.vectors(1).filter(|corner| !corner.contains(&0)).collect_vec();
        let orders = (0..self.axes()).permutations(self.axes());
        let symmetry = |(order, flips): (Vec<usize>, &Offset)| {
            let images = |all: &[Offset], sign: i32| {
                let image = |vector: &Offset| {
                    let turned = order.iter().zip(flips).map(|(&axis, flip)| vector[axis] * flip);
                    let image = turned.map(|along| along * sign).collect_vec();
                    all.iter().position(|other| *other == image).expect("the set is symmetric")
                };
                all.iter().map(image).collect_vec()
            };
            let looks = images(&ways, 1).into_iter().chain(ways.len()..LOOKS);
            let both_ways = images(&offsets, 1).into_iter().zip(images(&offsets, -1));
            Symmetry {
                looks: looks.map(|look| look as Look).collect(),
                offsets: both_ways.map(Into::into).collect(),
                corners: images(&corners, 1),
            }
        };
        iproduct!(orders, corners.iter().rev()).map(symmetry).collect()
    }
}

/// The term for a 2x2 block with these signs, in row-major order.
pub(super) fn block(view: View, signs: [u8; 4]) -> usize {
    BLOCK + signs.iter().fold(view as usize, |term, &sign| term * SIGNS + usize::from(sign))
}

/// The four 2x2 blocks that hold `centre`.
pub(super) fn blocks_around<T: Copy>(centre: T, ring: [T; 8]) -> [[T; 4]; 4] {
    let [nw, n, ne, w, e, sw, s, se] = ring;
    [[nw, n, w, centre], [n, ne, centre, e], [w, centre, sw, s], [centre, e, s, se]]
}

fn length(offset: &[i32]) -> i32 {
    offset.iter().map(|along| along.abs()).sum()
}

/// What a rotation or reflection turns things into.
struct Symmetry {
    looks: Vec<Look>,
    /// Each offset's image, and the opposite of that.
    offsets: Vec<[usize; 2]>,
    corners: Vec<usize>,
}
