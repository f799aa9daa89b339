//! From a text to a checked puzzle, whatever its notation.

use itertools::Itertools;

use super::document::{self, Finish};
use super::format::Format;
use super::label::{self, goal_named_in, named_goal};
use super::limits::MAX_PUZZLE_BYTES;
use super::normalize::normalize;
use super::numbering::{self, Evidence, Tiles};
use super::options::{GoalInput, ReadOptions};
use super::parsed::{ParsedPuzzle, UncheckedPuzzle, WrittenGoal};
use super::record::{Record, Value};
use super::source::{Source, extended, is_gap, lines, quote};
use super::written::WrittenBoard;
use super::{burns, cell, drawing, json, muncher, title};
use crate::puzzle::{Board, Content, FaultyCell, Goal, Invalid, Pieces, Puzzle, Shape};

/// Reads from one to `most` puzzles. Only a PuzzleMuncher file holds more than one.
pub(super) fn read(
    source: &Source,
    options: &ReadOptions,
    most: usize,
) -> Result<Vec<ParsedPuzzle>, Invalid> {
    check_length(source)?;
    let puzzles = match object(source)? {
        Some(members) => {
            let record = Record::of_members(source, &members, false);
            read_record(source, &record, options).map(|puzzle| vec![puzzle])
        }
        None => read_checked(source, options, most),
    };
    let notes = source.take_notes();
    match (puzzles, notes.first()) {
        (Ok(mut puzzles), _) => {
            puzzles[0].notes = notes;
            Ok(puzzles)
        }
        // A note goes into the error, since skipped text may be its cause.
        (Err(error), Some(note)) => Err(extended(&error, format!(" ({note})"))),
        (Err(error), None) => Err(error),
    }
}

/// Reads the puzzle in the fields of a record. Its notes stay with `source`.
pub(super) fn read_record(
    source: &Source,
    record: &Record,
    options: &ReadOptions,
) -> Result<ParsedPuzzle, Invalid> {
    if let Some(fault) = &record.fault {
        return Err(fault.clone());
    }
    // In a table, `-` and `NaN` stand for no value, and not for a board of one blank.
    let is_given = |it: &&Value| !it.is_empty() && (it.text == "0" || !cell::is_blank(&it.text));
    let start = record.start.as_ref().filter(is_given);
    let start =
        start.ok_or_else(|| source.error(source.text(), "there is no `board` or `start`"))?;
    if let (Some(blank), Some(cells), None) = (&record.blank, start.cells(), options.blank) {
        numbering::refuse_other_blank(source, blank.span, &cells)?;
    }
    let mut options = options.clone();
    options.pieces = options.pieces.or(record.pieces);
    options.metric = options.metric.or(record.metric);
    match (&record.shape, &options.shape) {
        (Some(own), Some(given)) if own != given => {
            return Err(
                source.error(start.span, format!("the board is {own}, but --shape says {given}"))
            );
        }
        (Some(own), _) => options.shape = Some(own.clone()),
        (None, _) => {}
    }
    match (&record.goal, &options.goal) {
        (Some(own), Some(_)) => source.note(own.span, OVERRIDDEN),
        (Some(own), None) => options.goal = Some(GoalInput::Text(&own.text)),
        (None, _) => {}
    }
    let source = source.rewritten(start.span, &start.text);
    Ok(read_checked(&source, &options, 1)?.swap_remove(0))
}

/// Reads any notation but a JSON object, with the pieces and the metric of the options.
fn read_checked(
    source: &Source,
    options: &ReadOptions,
    most: usize,
) -> Result<Vec<ParsedPuzzle>, Invalid> {
    check_length(source)?;
    let as_tiles = || read_text(source, options, most, &|source, it| check(source, it, options));
    let mut puzzles = match options.pieces {
        Some(Pieces::Tiles) => as_tiles()?,
        Some(pieces) => vec![drawing::read(source, options, pieces)?.into()],
        None => recognise_pieces(source, options, as_tiles)?,
    };
    if let Some(metric) = options.metric {
        for parsed in &mut puzzles {
            parsed.puzzle = parsed.puzzle.clone().with_metric(metric)?;
        }
    }
    Ok(puzzles)
}

/// Tiles come first. Only a text that makes none can be blocks or cars.
fn recognise_pieces(
    source: &Source,
    options: &ReadOptions,
    as_tiles: impl FnOnce() -> Result<Vec<ParsedPuzzle>, Invalid>,
) -> Result<Vec<ParsedPuzzle>, Invalid> {
    let (tiles, notes) = source.attempt(as_tiles);
    let board = tiles.is_err().then(|| drawing::lettered_board(source.text())).flatten();
    let Some(board) = board else {
        source.add_notes(notes);
        if tiles.as_ref().is_ok_and(|puzzles| drawing::looks_rigid(puzzles[0].puzzle.start())) {
            let remark = "read equal numbers as separate tiles; if they are one piece, give --pieces blocks or cars";
            source.note(source.text(), remark);
        }
        let lacks_advice = |error: &Invalid| {
            drawing::resembles_drawing(source.text()) && !error.to_string().contains("--pieces")
        };
        return tiles.map_err(|error| match lacks_advice(&error) {
            true => {
                extended(&error, "; if equal letters are one piece, give --pieces blocks or cars")
            }
            false => error,
        });
    };
    let Some(pieces) = drawing::recognise(&board) else {
        let readings = [
            ("equal tiles", "write numbers"),
            ("a piece of several cells", "give --pieces blocks or cars"),
        ];
        return Err(source.ambiguous(source.text(), readings));
    };
    Ok(vec![drawing::read(source, options, pieces)?.into()])
}

pub(super) const OVERRIDDEN: &str = "skipped this goal, since --goal is given";

/// The error for prose that describes a goal.
pub(super) fn unclear_goal(source: &Source, prose: &str) -> Invalid {
    source.ambiguous(
        prose,
        [("a goal", "give it with --goal"), ("a mere remark", "give --goal last")],
    )
}

/// Reads the start of a text, which need not be a valid puzzle.
pub(super) fn read_board(text: &str) -> Result<Board, Invalid> {
    let source = Source::new(text);
    let field = json_field(&source, |record| record.start)?;
    let source = source.rewritten(field.span, &field.text);
    let finish = |source: &Source, puzzle: UncheckedPuzzle| {
        Ok(numbering::number(source, &puzzle.start, Evidence::default())?.0)
    };
    Ok(read_text(&source, &ReadOptions::default(), 1, &finish)?.swap_remove(0))
}

/// Reads the name of a goal, or a board, where there is no start to compare it with.
pub(crate) fn read_goal(
    text: &str,
    shape: Option<&Shape>,
    blank: Option<&str>,
) -> Result<Goal, Invalid> {
    let options = ReadOptions { shape: shape.cloned(), blank, ..ReadOptions::default() };
    read_goal_text(&Source::new(text), &options, &|source, goal| match goal {
        GoalForm::Value(goal) => Ok(goal),
        GoalForm::Written(_, goal) => {
            let evidence = Evidence { blank, start: Some(Tiles::FromOne), ..Evidence::default() };
            Ok(Goal::Board(numbering::number(source, goal, evidence)?.0))
        }
    })
}

fn check_length(source: &Source) -> Result<(), Invalid> {
    if source.text().len() > MAX_PUZZLE_BYTES {
        let problem = format!("the text is over the limit of {MAX_PUZZLE_BYTES} bytes a puzzle");
        return Err(source.error(source.text(), problem));
    }
    Ok(())
}

/// The members of the JSON object that the text is, but for titles and remarks around it.
fn object<'a>(source: &Source<'a>) -> Result<Option<json::Members<'a>>, Invalid> {
    let text = source.text();
    let Some(start) = text.find('{') else { return Ok(None) };
    let end = text.rfind('}').map_or(text.len(), |at| at + 1).max(start);
    let around = lines(&text[..start]).chain(lines(&text[end..])).collect_vec();
    let is_idle = |line: &&str| {
        title::is_title(line)
            && !line.contains(['[', ']', '{', '}'])
            && label::roles(line).is_empty()
    };
    if !around.iter().all(is_idle) {
        return json::members(source, text);
    }
    let members = json::members(source, &text[start..end])?;
    for line in around.iter().filter(|_| members.is_some()) {
        source.note(line, format!("skipped the text {}", quote(line.trim())));
    }
    Ok(members)
}

/// One field of a JSON object, or all of any other text.
fn json_field<'a>(
    source: &Source<'a>,
    pick: fn(Record<'a>) -> Option<Value<'a>>,
) -> Result<Value<'a>, Invalid> {
    check_length(source)?;
    let Some(members) = object(source)? else {
        return Ok(Value::plain(source.text()));
    };
    let field = pick(Record::of_members(source, &members, false));
    field.ok_or_else(|| source.error(source.text(), "there is no `board` or `start`"))
}

/// Reads any notation but a JSON object, and gives each of its puzzles to `finish`.
fn read_text<T>(
    source: &Source,
    options: &ReadOptions,
    most: usize,
    finish: Finish<T>,
) -> Result<Vec<T>, Invalid> {
    check_length(source)?;
    let text = normalize(source.text());
    let (source, shape) = (&source.rewritten(source.text(), &text), options.shape.as_ref());
    match options.format.or_else(|| format_by_keywords(&text)) {
        Some(Format::PuzzleMuncher) => {
            let puzzles = muncher::read(source, &text, shape, most)?;
            puzzles.into_iter().map(|puzzle| finish(source, puzzle)).collect()
        }
        Some(Format::Burns) => Ok(vec![finish(source, burns::read(source, &text, shape)?)?]),
        _ => Ok(vec![document::read(source, options, finish)?]),
    }
}

fn format_by_keywords(text: &str) -> Option<Format> {
    if !text.bytes().any(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    if burns::recognises(text) {
        return Some(Format::Burns);
    }
    muncher::recognises(text).then_some(Format::PuzzleMuncher)
}

enum GoalForm<'g> {
    Value(Goal),
    Written(&'g Source<'g>, &'g WrittenBoard<'g>),
}

/// Reads a text that is given as a goal. Of a text with both boards, the goal is meant.
fn read_goal_text<T>(
    source: &Source,
    options: &ReadOptions,
    finish: &dyn Fn(&Source, GoalForm) -> Result<T, Invalid>,
) -> Result<T, Invalid> {
    let field = json_field(source, |record| record.goal.or(record.start))?;
    let source = &source.rewritten(field.span, &field.text);
    let name = field.text.trim_matches(is_gap);
    if let Some(goal) = named_goal(name).or_else(|| {
        goal_named_in(name).filter(|_| name.len() < 30 && !name.contains(char::is_numeric))
    }) {
        return finish(source, GoalForm::Value(goal));
    }
    if title::is_word(name)
        && name.chars().all(char::is_alphabetic)
        && name.contains(char::is_lowercase)
    {
        return Err(source
            .error(&field.text, format!("{} is not last, first, snail or a board", quote(name))));
    }
    let pick = |source: &Source, puzzle: UncheckedPuzzle| match &puzzle.goal {
        Some(WrittenGoal::Board(goal)) => finish(source, GoalForm::Written(source, goal)),
        Some(WrittenGoal::Named(goal, _)) => finish(source, GoalForm::Value(goal.clone())),
        _ => finish(source, GoalForm::Written(source, &puzzle.start)),
    };
    Ok(read_text(source, options, 1, &pick)?.swap_remove(0))
}

/// Makes a puzzle of the boards of a text and the user's goal, which overrides the text's.
fn check(
    source: &Source,
    unchecked: UncheckedPuzzle,
    options: &ReadOptions,
) -> Result<ParsedPuzzle, Invalid> {
    let UncheckedPuzzle { start, goal, limits, show } = unchecked;
    let join = |goal| join(source, &start, goal, options);
    match (&options.goal, &goal) {
        (Some(_), Some(WrittenGoal::Board(own))) => source.note(own.words[0], OVERRIDDEN),
        (Some(_), Some(WrittenGoal::Named(_, at))) => source.note(at, OVERRIDDEN),
        _ => {}
    }
    let puzzle = match (&options.goal, &goal) {
        (Some(GoalInput::Value(goal)), _) | (None, Some(WrittenGoal::Named(goal, _))) => {
            join(Some(GoalForm::Value(goal.clone())))
        }
        (Some(GoalInput::Text(text)), _) => {
            let shape = Some(start.shape.clone());
            let goal_options =
                ReadOptions { shape, blank: options.blank, ..ReadOptions::default() };
            let finish =
                |_: &Source, goal: GoalForm| self::join(source, &start, Some(goal), options);
            read_goal_text(&source.companion(text).named("goal"), &goal_options, &finish)
        }
        (None, Some(WrittenGoal::Board(goal))) => join(Some(GoalForm::Written(source, goal))),
        (None, Some(WrittenGoal::Described(prose))) => Err(unclear_goal(source, prose)),
        (None, None) => join(None),
    }?;
    let one_axis = options.shape.is_none() && puzzle.shape().axes() == 1;
    let unsolvable_note =
        one_axis.then_some("the list was read as a board of one axis; give --shape if it has rows");
    Ok(ParsedPuzzle { puzzle, limits, show, notes: Vec::new(), unsolvable_note })
}

/// Numbers the tiles of both boards alike, and finds a faulty cell in whichever text holds it.
fn join(
    source: &Source,
    start: &WrittenBoard,
    goal: Option<GoalForm>,
    options: &ReadOptions,
) -> Result<Puzzle, Invalid> {
    let (has_several_blanks, is_partial) = match &goal {
        Some(GoalForm::Written(_, goal)) => {
            (numbering::has_several_blanks(&goal.words), goal.words.contains(&"?"))
        }
        Some(GoalForm::Value(Goal::Board(goal))) => {
            (goal.find(Content::Blank).nth(1).is_some(), goal.find(Content::Any).next().is_some())
        }
        _ => (false, false),
    };
    let is_drawn = matches!(goal, Some(GoalForm::Written(..) | GoalForm::Value(Goal::Board(_))));
    let is_constrained = is_drawn || options.shape.is_some();
    let evidence =
        Evidence { blank: options.blank, has_several_blanks, is_constrained, start: None };
    let (board, tiles) = numbering::number(source, start, evidence)?;
    let zero_is_unclear = || {
        let readings = [
            ("tiles from 0", "give --blank, and write the goal alike"),
            ("several blanks", "write them alike"),
        ];
        source.ambiguous(start.words[0], readings)
    };
    if tiles == Tiles::FromZero && is_partial && options.blank.is_none() {
        return Err(zero_is_unclear());
    }
    let (goal, written) = match goal {
        None if tiles == Tiles::Letters => {
            let problem =
                "letter tiles need a goal: give --goal, with `last` for alphabetical order";
            return Err(source.error(start.words[0], problem));
        }
        None => (Goal::default(), None),
        Some(GoalForm::Value(goal)) => (goal, None),
        Some(GoalForm::Written(goal_source, written)) => {
            let has_several_blanks = board.find(Content::Blank).nth(1).is_some();
            let evidence = Evidence { has_several_blanks, start: Some(tiles), ..evidence };
            let (goal, goal_tiles) = numbering::number(goal_source, written, evidence)?;
            if tiles == Tiles::FromZero && goal_tiles != tiles {
                return Err(zero_is_unclear());
            }
            (Goal::Board(goal), Some((goal_source, written)))
        }
    };
    Puzzle::new(board, goal).map_err(|error| match (error.faulty_cell(), written) {
        (Some(FaultyCell::Start(cell)), _) => source.error(start.words[cell], error),
        (Some(FaultyCell::Goal(cell)), Some((source, goal))) => {
            source.error(goal.words[cell], error)
        }
        (Some(FaultyCell::Goal(_)), None) => error,
        (None, _) => source.error(start.words[0], error),
    })
}
