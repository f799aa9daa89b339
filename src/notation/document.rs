//! A whole text of boards and prose: which of its boards is the start, and which the goal.

use itertools::Itertools;

use super::format::Format;
use super::label::{self, BoardRole, Field};
use super::layout::{self, Layout, TextBlock};
use super::numbering::{self, Evidence};
use super::options::ReadOptions;
use super::parsed::{UncheckedPuzzle, WrittenGoal};
use super::source::{Source, offset, quote, words};
use super::written::WrittenBoard;
use super::{board, cell, split};
use crate::puzzle::{Goal, Invalid};

/// Checks a reading, and makes the caller's result of it.
pub(super) type Finish<'f, T> = &'f dyn Fn(&Source, UncheckedPuzzle) -> Result<T, Invalid>;

/// Reads the text of `source`. The plainest reading that `finish` accepts wins.
pub(super) fn read<T>(
    source: &Source,
    options: &ReadOptions,
    finish: Finish<T>,
) -> Result<T, Invalid> {
    let Some(marked) = layout::with_hashes_as_cells(source.text()) else {
        return read_layout(source, options, finish);
    };
    let with_words = |source: &Source, puzzle: UncheckedPuzzle| {
        let words = &puzzle.start.words;
        let is_numbered = words.iter().filter(|&&word| word != cell::HASH).all_unique();
        let is_ordinary = cell::is_ordinary(words);
        Ok((finish(source, puzzle)?, is_numbered, is_ordinary))
    };
    let read = |source: &Source| source.attempt(|| read_layout(source, options, &with_words));
    let as_cells = read(&source.rewritten(source.text(), &marked));
    let is_ambiguous = source.is_ambiguous();
    let (result, notes) = match (as_cells, read(source)) {
        (cells @ (Err(_), _), _) if is_ambiguous => cells,
        // A comment such as `# 3 3` would repeat the tiles of an ordinary board.
        ((Ok((_, false, _)), _), comment @ (Ok((_, _, true)), _)) | ((Err(_), _), comment) => {
            comment
        }
        (cells, _) => cells,
    };
    source.add_notes(notes);
    Ok(result?.0)
}

fn read_layout<T>(source: &Source, options: &ReadOptions, finish: Finish<T>) -> Result<T, Invalid> {
    let mut layout = layout::read(source, options.shape.as_ref())?;
    // A size that a label has parted from its board.
    if let [size, board, ..] = &mut layout.blocks[..]
        && let [row] = size.rows[..]
        && row.trim().len() <= 5
        && words(row).count() <= 2
        && size.roles.is_empty()
    {
        board.rows.insert(0, row);
        board.breaks.iter_mut().for_each(|at| *at += 1);
        layout.blocks.remove(0);
    }
    layout.note_skipped(source);
    let document = Document { source, options, layout: &layout };
    match &layout.blocks[..] {
        [block] => document.read_block(block, finish),
        [first, second] => finish(source, document.read_pair(first, second)?),
        blocks => {
            let problem = "this is a third board, but a puzzle has only a start and a goal";
            Err(source.error(blocks[2].rows[0], problem))
        }
    }
}

struct Document<'d, 'a> {
    source: &'d Source<'a>,
    options: &'d ReadOptions<'d>,
    layout: &'d Layout<'a>,
}

/// What the text calls a board, and whether it does so in a few words rather than a sentence.
#[derive(Clone, Copy, Default)]
struct Caption {
    role: Option<BoardRole>,
    is_short: bool,
}

impl<'a> Document<'_, 'a> {
    fn read_block<T>(&self, block: &TextBlock<'a>, finish: Finish<T>) -> Result<T, Invalid> {
        let Self { source, options, .. } = *self;
        let shape = options.shape.as_ref();
        let as_halves = |is_certain| {
            let halves = split::halves(source, block, shape, is_certain)?;
            Some(halves.and_then(|halves| {
                let captions = Caption::of_both(block);
                finish(source, self.pair(halves.boards, captions, halves.are_adjacent_lines)?)
            }))
        };
        if options.format == Some(Format::StartGoal) {
            let problem = "--format start-goal needs two boards of the same shape";
            return as_halves(true).unwrap_or_else(|| Err(source.error(block.rows[0], problem)));
        }
        let (whole, notes) = source.attempt(|| {
            let board = board::read(source, &block.rows, shape, options.format)?;
            finish(source, self.single(board)?)
        });
        // Rows that fit the user's shape or goal are one board, whatever empty lines they have.
        let is_constrained = shape.is_some() || options.goal.is_some();
        let may_be_two =
            split::has_break_in_middle(block) && block.rows.len() > 2 && !is_constrained;
        if (whole.is_err() || may_be_two) && options.format.is_none() {
            if let Some(result) = as_halves(false) {
                return result;
            }
            if whole.is_err()
                && let Some(board) = split::without_indices(source, block, shape)
            {
                return finish(source, self.single(board)?);
            }
        }
        source.add_notes(notes);
        whole
    }

    fn read_pair(
        &self,
        first: &TextBlock<'a>,
        second: &TextBlock<'a>,
    ) -> Result<UncheckedPuzzle<'a>, Invalid> {
        let source = self.source;
        let format = self.options.format.filter(|&format| format != Format::StartGoal);
        let read = |block: &TextBlock<'a>, shape| {
            let board = board::read(source, &block.rows, shape, format);
            match board {
                Ok(ref board) if cell::is_ordinary(&board.words) => Ok(board.clone()),
                _ => split::without_indices(source, block, shape).map_or(board, Ok),
            }
        };
        let one = read(first, self.options.shape.as_ref())?;
        let other = read(second, Some(&one.shape))?;
        let captions = match first.roles.len() {
            2 if second.roles.is_empty() => Caption::of_both(first),
            _ => [first, second].map(Caption::of),
        };
        // `Puzzle 1` and `Puzzle 2`.
        let [name, other_name] = [first, second].map(|block| block.label.map(label::terms));
        let is_series =
            name == other_name || captions.map(|it| it.role) == [Some(BoardRole::Start); 2];
        self.pair([one, other], captions, is_series)
    }

    /// Puts two boards in order. `is_series` if they may as well be two puzzles.
    fn pair(
        &self,
        [first, second]: [WrittenBoard<'a>; 2],
        captions: [Caption; 2],
        is_series: bool,
    ) -> Result<UncheckedPuzzle<'a>, Invalid> {
        use BoardRole::{Goal, Start};
        let source = self.source;
        let is_told = self.options.format == Some(Format::StartGoal);
        let [first_is_solved, second_is_solved] = [&first, &second].map(|it| self.is_solved(it));
        let is_short = captions.iter().all(|it| it.role.is_none() || it.is_short);
        let in_order = ("a start and its goal", "give --format start-goal");
        let is_goal_first = match captions.map(|caption| caption.role) {
            [Some(Goal), Some(Start)] => true,
            [Some(Goal), None] | [None, Some(Start)] if is_short || first_is_solved => true,
            [Some(Start), Some(Goal) | None] | [None, Some(Goal)] => false,
            _ if is_told => false,
            // One 2x2 board in eight is a named goal, so there that proves nothing.
            _ if is_series && (!second_is_solved || second.words.len() == 4) => {
                return Err(
                    source.ambiguous(second.words[0], [in_order, ("two puzzles", "give --batch")])
                );
            }
            [None, None] | [Some(_), Some(_)]
                if second_is_solved || (!first_is_solved && captions[0].role.is_none()) =>
            {
                source.note(second.words[0], "read this second board as the goal");
                false
            }
            _ => {
                let reversed = ("a goal and its start", "write `Goal:` and `Start:` above them");
                return Err(source.ambiguous(first.words[0], [in_order, reversed]));
            }
        };
        let (start, goal) = if is_goal_first { (second, first) } else { (first, second) };
        self.check_against_prose(&start)?;
        Ok(UncheckedPuzzle::new(start, Some(goal)))
    }

    /// Whether the board is one of the named goals.
    fn is_solved(&self, written: &WrittenBoard) -> bool {
        let evidence =
            Evidence { blank: self.options.blank, is_constrained: true, ..Evidence::default() };
        let (board, _) = self.source.attempt(|| numbering::number(self.source, written, evidence));
        let Ok((board, _)) = board else { return false };
        written.words.contains(&"?")
            || Goal::NAMED.iter().any(|goal| goal.board_for(&board).as_ref() == Ok(&board))
    }

    /// A lone board, and what the prose says of its goal.
    fn single(&self, start: WrittenBoard<'a>) -> Result<UncheckedPuzzle<'a>, Invalid> {
        self.check_against_prose(&start)?;
        let is_unread_start = |prose: &&&str| {
            let (name, value) = prose.split_once([':', '=']).unwrap_or_default();
            label::exact_role(name) == Some(BoardRole::Start)
                && !prose.starts_with('#')
                && self.layout.blocks[0].roles == [BoardRole::Goal]
                && words(value).next().is_some()
        };
        if let Some(prose) = self.layout.prose.iter().find(is_unread_start) {
            return Err(self.source.error(prose, "this start is no board"));
        }
        let position = |part| offset(self.source.text(), part);
        let is_unread = |prose: &'a str| {
            let (name, value) = prose.split_once([':', '=']).unwrap_or((prose, ""));
            let has_cells = value.matches(|c: char| c.is_ascii_digit()).nth(2).is_some();
            let is_label = self.layout.blocks[0].label.map(position) == Some(position(prose));
            let is_cut_off = words(value).next().is_none() && !is_label;
            let is_goal =
                label::exact_role(name) == Some(BoardRole::Goal) && !prose.starts_with('#');
            (is_goal && (has_cells || is_cut_off)) || label::describes_a_goal(prose)
        };
        let prose = || self.layout.prose.iter().copied();
        let named = prose().find_map(|it| Some(WrittenGoal::Named(label::goal_named_in(it)?, it)));
        let goal = named.or_else(|| prose().find(|it| is_unread(it)).map(WrittenGoal::Described));
        Ok(UncheckedPuzzle { goal, ..UncheckedPuzzle::new(start, None) })
    }

    /// Refuses a board if the text around it names another blank or another size.
    fn check_against_prose(&self, board: &WrittenBoard) -> Result<(), Invalid> {
        let names_blank =
            |prose: &&&str| self.options.blank.is_none() && label::names_only_the_blank(prose);
        if let Some(prose) = self.layout.prose.iter().find(names_blank) {
            numbering::refuse_other_blank(self.source, prose, &board.words)?;
        }
        self.refuse_other_size(board)
    }

    /// A list of 16 cells under the title `2x8` is no square.
    fn refuse_other_size(&self, board: &WrittenBoard) -> Result<(), Invalid> {
        let is_flat = self.layout.blocks[0].rows.len() == 1;
        if self.options.shape.is_some() || !is_flat {
            return Ok(());
        }
        // `rows = 2` and `columns = 8` may have a line each.
        let is_side = |prose: &&&str| matches!(Field::named(prose), Field::Height | Field::Width);
        let side_lines = self.layout.prose.iter().filter(is_side).join(", ");
        for prose in self.layout.prose.iter().copied().chain([&*side_lines]) {
            let numbers =
                prose.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok());
            let is_other = |&(a, b): &(usize, usize)| {
                let sides = board.shape.sides();
                a.min(b) > 1
                    && a.checked_mul(b) == Some(board.words.len())
                    && sides != [a, b]
                    && sides != [b, a]
            };
            if let Some((a, b)) = numbers.tuple_windows().find(is_other) {
                let (own, said) = (&board.shape, format!("{a}x{b}, as {} says", quote(prose)));
                let readings = [
                    (&*own.to_string(), &*format!("give --shape {own}")),
                    (&said, &format!("give --shape {a}x{b}, rows first")),
                ];
                return Err(self.source.ambiguous(board.words[0], readings));
            }
        }
        Ok(())
    }
}

impl Caption {
    fn of(block: &TextBlock) -> Self {
        let role = block.roles.iter().copied().exactly_one().ok();
        Self { role, is_short: block.label.is_none_or(|it| label::terms(it).len() <= 3) }
    }

    /// For a label that stands above both boards, such as `Start    Goal`.
    fn of_both(block: &TextBlock) -> [Self; 2] {
        let is_short = block.label.is_none_or(|it| label::terms(it).len() <= 5);
        let caption = |role| Self { role: Some(role), is_short };
        match block.roles[..] {
            // "Reach the goal from the start" does not say which comes first.
            [BoardRole::Goal, _] if !is_short => [caption(BoardRole::Goal), Self::default()],
            [first, second] => [first, second].map(caption),
            [_] => [Self::of(block), Self::default()],
            _ => Default::default(),
        }
    }
}
