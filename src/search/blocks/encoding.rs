//! States as keys of a few words.
//!
//! Each placement has a code, and a state's key is the XOR of its pieces' codes. So a move changes
//! the key by two XORs, and equal pieces may change places without changing it. No two classes share
//! a bit, and each has codes whose XOR tells where its pieces are. So a key names exactly one state.

use std::array::from_fn;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;

use super::space::{BlockSpace, Class, Layout, Placement, members};
use crate::puzzle::limits::MAX_BLOCKS;

/// Bit 0 is always set, so zero can mark an empty slot.
pub(super) type Key<const N: usize> = [u64; N];

/// Room for the pieces of any state.
pub(super) type StateBuffer = [Placement; MAX_BLOCKS];

/// Calls `$work::<N>(...)` with the least N that fits the keys of a layout. Longer keys take
/// several classes of equal pieces on a large board, which is left to A*.
macro_rules! with_key_size {
    ($layout:expr, $work:ident($($argument:expr),*)) => {
        match $crate::search::blocks::encoding::key_words($layout) {
            1 => $work::<1>($($argument),*).await,
            2 => $work::<2>($($argument),*).await,
            3..=4 => $work::<4>($($argument),*).await,
            5..=8 => $work::<8>($($argument),*).await,
            _ => Err($crate::search::blocks::visited::OutOfMemory),
        }
    };
}
pub(super) use with_key_size;

pub(super) struct Encoding<const N: usize> {
    pub space: Arc<BlockSpace>,
    /// For each placement, its code and that of its mirror image.
    codes: Vec<[Key<N>; 2]>,
    fields: Vec<Field>,
    /// The bits of the classes that have one for each position.
    shared_bits: Key<N>,
    /// The placement for each such bit, and after those for each value of each field.
    placements: Vec<Placement>,
    /// A goal has the bits `goal_bits` within `goal_mask`.
    goal_mask: Key<N>,
    goal_bits: Key<N>,
}

/// The bits from which one piece is decoded. Both pieces of a pair have the same.
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
    /// Where its values begin in `placements`.
    first: usize,
}

/// The codes of a class.
#[derive(Clone, Copy, PartialEq)]
enum Scheme {
    /// For one piece: the number of its position.
    Number,
    /// For two pieces that the goal does not name: [`PAIR_CODES`].
    Pair,
    /// A bit for each position.
    OneHot,
}

/// No two pairs of these have the same XOR (they are a Sidon set), and the first n take about
/// 2 log n bits. Each is the least number that keeps it so.
static PAIR_CODES: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let (mut codes, mut is_taken) = (Vec::<u16>::new(), vec![false; 1 << 16]);
    let mut candidates = 0..;
    while codes.len() < 64 {
        let is_free = |&code: &u16| codes.iter().all(|other| !is_taken[usize::from(code ^ other)]);
        let code = candidates.find(is_free).expect("64 of them fit 16 bits");
        codes.iter().for_each(|other| is_taken[usize::from(code ^ other)] = true);
        codes.push(code);
    }
    codes
});

impl Scheme {
    fn of(class: &Class) -> Self {
        match (class.count, class.positions.count_ones()) {
            (1, _) => Self::Number,
            (2, 13..=64) if class.homes == 0 => Self::Pair,
            _ => Self::OneHot,
        }
    }

    fn width(self, class: &Class) -> usize {
        let positions = class.positions.count_ones() as usize;
        match self {
            Self::Number => (positions.max(2) - 1).ilog2() as usize + 1,
            Self::Pair => PAIR_CODES[positions - 1].ilog2() as usize + 1,
            Self::OneHot => positions,
        }
    }
}

pub(super) fn key_words(layout: &Layout) -> usize {
    words_of(&bit_ranges(layout))
}

fn words_of(ranges: &[(usize, usize)]) -> usize {
    ranges.iter().map(|(first, width)| first + width).max().unwrap_or(1).div_ceil(64)
}

/// The first bit and the number of bits of each class. No field crosses a word. Nor do the bits of
/// other classes, if that takes no more words: decoding is faster if each word has as many pieces
/// in every state.
fn bit_ranges(layout: &Layout) -> Vec<(usize, usize)> {
    let place = |keeps_in_word: bool| {
        let (mut ranges, mut end) = (vec![(0, 0); layout.classes.len()], 1_usize);
        let classes = layout.classes.iter().zip(&mut ranges);
        for (class, range) in
            classes.sorted_by_key(|(class, _)| Scheme::of(class) != Scheme::OneHot)
        {
            let scheme = Scheme::of(class);
            let width = scheme.width(class);
            if (keeps_in_word || scheme != Scheme::OneHot) && end % 64 + width > 64 {
                end = end.next_multiple_of(64);
            }
            (*range, end) = ((end, width), end + width);
        }
        ranges
    };
    [true, false].map(place).into_iter().min_by_key(|ranges| words_of(ranges)).unwrap_or_default()
}

impl<const N: usize> Encoding<N> {
    const NO_PIECES: Key<N> = {
        let mut key = [0; N];
        key[0] = 1;
        key
    };

    /// With `merges_mirror_images`, a state and its image under the layout's reflection get one key.
    pub fn new(space: &Arc<BlockSpace>, merges_mirror_images: bool) -> Self {
        let layout = &space.layout;
        let (mut codes, mut fields) = (vec![[0; N]; layout.placement_count()], Vec::new());
        let (mut shared_bits, mut goal_mask, mut goal_bits) = ([0; N], [0; N], [0; N]);
        let mut placements = vec![0; 64 * N];
        for ((index, class), (first, width)) in
            layout.classes.iter().enumerate().zip(bit_ranges(layout))
        {
            let shifted = |value: u64, bit: usize| -> Key<N> {
                from_fn(|word| if word == bit / 64 { value << (bit % 64) } else { 0 })
            };
            let (scheme, mask) = (Scheme::of(class), u64::MAX >> (64 - width.min(64)));
            let own = members(class.positions).map(|it| layout.placement(index, it)).collect_vec();
            let table = placements.len();
            if scheme != Scheme::OneHot {
                let (word, shift) = (first / 64, first as u32 % 64);
                let field = |piece| Field { word, shift, mask, first: table + (piece << width) };
                fields.extend((0..class.count).map(field));
                placements.resize(table + (class.count << width), 0);
            }
            for (number, &placement) in own.iter().enumerate() {
                let (code, bits) = match scheme {
                    Scheme::Number => {
                        placements[table + number] = placement;
                        (shifted(number as u64, first), shifted(mask, first))
                    }
                    Scheme::Pair => {
                        for (code, &other) in PAIR_CODES.iter().zip(&own[..number]) {
                            let value = table + usize::from(code ^ PAIR_CODES[number]);
                            (placements[value], placements[value + (1 << width)]) =
                                (other, placement);
                        }
                        (shifted(PAIR_CODES[number].into(), first), shifted(mask, first))
                    }
                    Scheme::OneHot => {
                        placements[first + number] = placement;
                        let bit = shifted(1, first + number);
                        shared_bits = xor(shared_bits, bit);
                        (bit, bit)
                    }
                };
                codes[usize::from(placement)] = code;
                if layout.is_home(placement) {
                    (goal_mask, goal_bits) = (xor(goal_mask, bits), xor(goal_bits, code));
                }
            }
        }
        let images = merges_mirror_images.then(|| layout.reflection()).flatten();
        let image = |placement: usize| images.as_ref().map_or(placement, |it| it[placement].into());
        let codes = (0..codes.len()).map(|it| [codes[it], codes[image(it)]]).collect();
        Self { space: space.clone(), codes, fields, shared_bits, placements, goal_mask, goal_bits }
    }

    pub fn key(&self, state: &[Placement]) -> Key<N> {
        let key = state.iter().fold(Self::NO_PIECES, |key, &it| xor(key, self.codes(it)[0]));
        key.min(self.image(state))
    }

    /// The pieces of a state with this key, in no particular order.
    #[inline(always)]
    pub fn decode<'b>(&self, key: &Key<N>, buffer: &'b mut StateBuffer) -> &'b mut [Placement] {
        for (field, piece) in self.fields.iter().zip(&mut *buffer) {
            let value = key[field.word % N] >> field.shift & field.mask;
            *piece = self.placements[field.first + value as usize];
        }
        let mut count = self.fields.len();
        for (word, (bits, shared)) in key.iter().zip(&self.shared_bits).enumerate() {
            let mut bits = bits & shared;
            while bits != 0 {
                buffer[count % MAX_BLOCKS] =
                    self.placements[64 * word + bits.trailing_zeros() as usize];
                (bits, count) = (bits & (bits - 1), count + 1);
            }
        }
        &mut buffer[..count]
    }

    /// The code of a placement, and that of its mirror image.
    #[inline(always)]
    pub fn codes(&self, placement: Placement) -> &[Key<N>; 2] {
        &self.codes[usize::from(placement)]
    }

    /// The key of a state's mirror image, before the lesser of the two is chosen.
    #[inline(always)]
    pub fn image(&self, state: &[Placement]) -> Key<N> {
        state.iter().fold(Self::NO_PIECES, |key, &it| xor(key, self.codes(it)[1]))
    }

    #[inline(always)]
    pub fn is_goal(&self, key: &Key<N>) -> bool {
        let layout = &self.space.layout;
        (0..N).all(|word| key[word] & self.goal_mask[word] == self.goal_bits[word])
            && (layout.cleared == 0 || layout.is_goal(self.decode(key, &mut [0; _])))
    }
}

#[inline(always)]
pub(super) fn xor<const N: usize>(a: Key<N>, b: Key<N>) -> Key<N> {
    from_fn(|word| a[word] ^ b[word])
}
