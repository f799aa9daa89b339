//! Words around a list. They may be skipped only if no move can be hidden in them.

use super::phrase::is_count;
use super::token::MoveToken::*;
use super::token::Tokens;
use super::words::{DIRECTION_NAMES, Word as W, direction_of_letter, runs};

/// What a line of prose, or a part of one, contains.
#[derive(Default)]
pub(super) struct Prose<'a> {
    pub text: &'a str,
    /// It has a word that is no move, not even a mistyped one.
    pub has_words: bool,
    /// It has a direction, an arrow, or words such as `slide 7` or `undo`.
    pub names_move: bool,
    /// It has a word such as `solved` or `moves`, as a remark after a list does.
    pub sums_up: bool,
    /// It speaks of the blank and not of tiles.
    pub names_blank: bool,
    /// It has a noun for a list of moves.
    pub names_list: bool,
    /// The first and last of the numbers that could be tiles.
    pub tiles: Option<[u64; 2]>,
    /// Two of those numbers stand side by side.
    pub lists_tiles: bool,
    /// The number in `6 moves`.
    pub count: Option<u64>,
}

impl<'a> Prose<'a> {
    /// Takes tokens up to the end of the line, or until only `rest_len` bytes are left.
    pub fn take(tokens: &mut Tokens<'a>, rest_len: usize, largest_tile: u64) -> Self {
        let (start, mut prose) = (*tokens, Self::default());
        let (mut previous, mut word_count, mut directions) = (LineEnd, 0, [false; 4]);
        let (mut is_mistyped, mut has_colon, mut names_tile, mut is_data) =
            (false, false, false, false);
        while !tokens.is_at_line_end() && tokens.rest.len() > rest_len {
            let next = tokens.advanced();
            match tokens.token {
                Directions => runs(tokens.text()).for_each(|run| directions[run.direction] = true),
                Arrow(direction) => directions[direction] = true,
                Link => prose.names_move |= matches!(previous, Close | Number(_)),
                Word(W::To) if previous == Close && next.token == Open => prose.names_move = true,
                Colon => has_colon = true,
                Number(number) if is_count(*tokens) => prose.count = Some(number),
                Number(_) if names_puzzle(previous == Word(W::Times), next) => {}
                Number(number) => {
                    // No tile has this number, so the line is a board, a date or the like.
                    is_data |= !(1..=largest_tile).contains(&number);
                    prose.lists_tiles |= matches!(previous, Number(_));
                    prose.names_move |=
                        matches!(previous, Word(W::Move | W::Slide | W::Tile | W::Then));
                    prose.tiles = Some([prose.tiles.map_or(number, |[first, _]| first), number]);
                }
                Word(word) => {
                    let text = tokens.text();
                    word_count += 1;
                    is_mistyped = word == W::Unknown && resembles_move(text);
                    prose.has_words |= foreign_letters(text) > 1 || word != W::Unknown;
                    prose.names_move |=
                        matches!(word, W::Undo | W::Twice) || is_mistyped_letters(text);
                    prose.names_blank |= word == W::Blank;
                    prose.names_list |= is_list_noun(word);
                    prose.sums_up |=
                        matches!(word, W::Solved | W::Move | W::Moves | W::Steps | W::Solution);
                    names_tile |= word == W::Tile;
                }
                _ => {}
            }
            if !matches!(tokens.token, Comma | Dash | Word(W::The)) {
                previous = tokens.token;
            }
            *tokens = next;
        }
        prose.text = start.up_to(tokens);
        // A legend, such as `U = up, D = down, ...`, names all four directions.
        let is_legend = directions == [true; 4] && has_legend_marks(prose.text);
        prose.names_move |= directions.contains(&true) && !is_legend;
        prose.has_words &= !(word_count == 1 && is_mistyped && !has_colon);
        prose.names_blank &= !names_tile;
        if is_data {
            (prose.tiles, prose.lists_tiles) = (None, false);
        }
        prose
    }

    /// Whether it ends like `Moves: 6`.
    pub fn ends_in_value(&self) -> bool {
        self.text.trim_end_matches(|c: char| !c.is_alphabetic() && c != ':').ends_with(':')
            && !self.text.ends_with(':')
    }
}

pub(super) fn is_list_noun(word: W) -> bool {
    matches!(word, W::Answer | W::Solution | W::Moves | W::Steps | W::Sequence | W::Tile)
}

fn has_legend_marks(text: &str) -> bool {
    text.matches('=').count() >= 4 || text.contains('/') && text.ends_with(':')
}

/// Whether the number before `next` is part of `8-puzzle` or `3x3`.
fn names_puzzle(follows_x: bool, mut next: Tokens) -> bool {
    next.take(&[Dash]);
    follows_x || matches!(next.token, Word(W::Puzzle | W::Times))
}

/// How many letters of `word` are not U, D, L or R.
pub(super) fn foreign_letters(word: &str) -> usize {
    word.chars().filter(|&letter| direction_of_letter(letter).is_none()).count()
}

/// `DDXUUL`, but not `Full`.
fn is_mistyped_letters(word: &str) -> bool {
    word.len() > 3 && foreign_letters(word) == 1 && word.bytes().all(|it| it.is_ascii_uppercase())
}

/// `DDXXUL` or `Dwon`.
fn resembles_move(word: &str) -> bool {
    let is_misspelling = |name: &&str| {
        let letters = word.chars().map(|letter| letter.to_ascii_lowercase());
        letters.clone().next() == name.chars().next()
            && word.len().abs_diff(name.len()) <= 1
            && letters.filter(|&it| !name.contains(it)).count() <= 1
    };
    2 * foreign_letters(word) < word.len() && word.is_ascii()
        || DIRECTION_NAMES.iter().any(is_misspelling)
}
