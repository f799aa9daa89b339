//! PuzzleMuncher files (T. Lane, University of New Mexico, 2004): puzzles, limits and commands.

use std::time::Duration;

use super::parsed::{Show, UncheckedPuzzle};
use super::source::{Scanner, Source, lines, quote};
use super::written::WrittenBoard;
use super::{nested, title};
use crate::puzzle::{Invalid, Shape};
use crate::runtime::Limits;

const FAMILY: &str = "NToTheKPuzzle";

const COMMANDS: [(&str, Command); 17] = [
    ("Puzzle", Command::Puzzle),
    ("Run", Command::Run),
    ("Reset", Command::Reset),
    ("SolnPathLen", Command::Show(|show| show.length = true)),
    ("MoveSeq", Command::Show(|show| show.moves = true)),
    ("StatePath", Command::Show(|show| show.states = true)),
    ("NodesOpened", Command::Show(|show| show.nodes = true)),
    ("TimeBound", Command::Limit(|limits, ms| limits.with_time(Duration::from_millis(ms)))),
    ("TotalNodesBound", Command::Limit(Limits::with_nodes)),
    ("OutFile", Command::Ignored(Argument::Path)),
    ("LogFile", Command::Ignored(Argument::Path)),
    ("ErrFile", Command::Ignored(Argument::Path)),
    ("OpenListBound", Command::Ignored(Argument::Number)),
    ("OpenListMaxLen", Command::Ignored(Argument::None)),
    ("NodesClosed", Command::Ignored(Argument::None)),
    ("NumReopened", Command::Ignored(Argument::None)),
    ("OpenClosedRatio", Command::Ignored(Argument::None)),
];

#[derive(Clone, Copy)]
enum Command {
    Puzzle,
    Run,
    Reset,
    Show(fn(&mut Show)),
    Limit(fn(Limits, u64) -> Limits),
    Ignored(Argument),
}

#[derive(Clone, Copy)]
enum Argument {
    None,
    Number,
    Path,
}

/// Whether the text has a puzzle with a state, or the head of any puzzle: `Puzzle Name(Name) = {`.
pub(super) fn recognises(text: &str) -> bool {
    let is_head = |(at, keyword): (usize, &str)| {
        let mut scanner = Scanner { rest: &text[at + keyword.len()..] };
        // A head is short; looking no further keeps this linear.
        scanner.rest = &scanner.rest[..scanner.rest.floor_char_boundary(200)];
        scanner.rest.starts_with(char::is_whitespace)
            && !word(&mut scanner).is_empty()
            && scanner.take_if(|c| c == '(').is_some()
            && !word(&mut scanner).is_empty()
            && ")=".chars().all(|next| scanner.take_if(|c| c == next).is_some())
    };
    let has_state = || lines(text).any(|line| line.contains("StartState"));
    text.contains("Puzzle") && (has_state() || text.match_indices("Puzzle").any(is_head))
}

/// Reads one puzzle for each `Run`: at least one, and no more than `most`.
pub(super) fn read<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
    most: usize,
) -> Result<Vec<UncheckedPuzzle<'a>>, Invalid> {
    let text = title::skip_where(source, text, is_title);
    let mut reader = ScriptReader { source, scanner: Scanner { rest: text }, shape };
    let (mut limits, mut show) = (Limits::default(), Show::default());
    let (mut latest, mut runs, mut ignored) = (None, Vec::new(), Vec::new());
    while reader.scanner.peek().is_some() {
        let (name, command) = reader.command()?;
        match command {
            Command::Puzzle => latest = Some(reader.puzzle()?),
            Command::Run if runs.len() == most => {
                return Err(source.error(name, format!("`Run` is over the limit of {most} here")));
            }
            Command::Run => match &latest {
                Some(puzzle) => runs.push(UncheckedPuzzle { limits, show, ..puzzle.clone() }),
                None => return Err(source.error(name, "`Run` comes before any puzzle")),
            },
            Command::Reset => (limits, show) = Default::default(),
            Command::Show(choose) => choose(&mut show),
            Command::Limit(set) => limits = set(limits, reader.number()?),
            Command::Ignored(argument) => {
                reader.skip(argument)?;
                if !ignored.contains(&name) {
                    ignored.push(name);
                    source.note(name, format!("`{name}` has no effect"));
                }
            }
        }
    }
    if runs.is_empty() {
        let puzzle = latest.ok_or_else(|| source.error(text, "there is no puzzle"))?;
        source.note(reader.scanner.rest, "there is no `Run`; solving the last puzzle");
        runs.push(UncheckedPuzzle { limits, show, ..puzzle });
    }
    Ok(runs)
}

/// Prose, and not a command, however badly spelt.
fn is_title(line: &str) -> bool {
    let first = word(&mut Scanner { rest: line });
    let has_inner_capital = first.chars().skip(1).any(char::is_uppercase);
    let is_command = COMMANDS.iter().any(|&(name, _)| name == first);
    !is_command && !has_inner_capital && !line.contains('=') && title::is_title(line)
}

fn word<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    scanner.peek();
    scanner.take_while(|c| c.is_alphanumeric() || c == '_')
}

struct ScriptReader<'r, 'a> {
    source: &'r Source<'a>,
    scanner: Scanner<'a>,
    shape: Option<&'r Shape>,
}

impl<'a> ScriptReader<'_, 'a> {
    fn command(&mut self) -> Result<(&'a str, Command), Invalid> {
        let mut before = self.scanner;
        let name = word(&mut self.scanner);
        match COMMANDS.iter().find(|&&(known, _)| known == name) {
            Some(&(_, command)) => Ok((name, command)),
            None => Err(before.unexpected(self.source, "a PuzzleMuncher command")),
        }
    }

    fn puzzle(&mut self) -> Result<UncheckedPuzzle<'a>, Invalid> {
        let family = word(&mut self.scanner);
        if family != FAMILY {
            let problem = format!("the puzzle family {} is not solved here", quote(family));
            return Err(self.source.error(family, format!("{problem}; only {FAMILY} is")));
        }
        self.expect("(")?;
        word(&mut self.scanner);
        self.expect(")={")?;
        let (mut start, mut goal) = (None, None);
        loop {
            let mut before = self.scanner;
            match (word(&mut self.scanner), &start, &goal) {
                ("StartState", None, _) => start = Some(self.state()?),
                ("GoalState", _, None) => goal = Some(self.state()?),
                ("", Some(start), _) => {
                    self.expect("}")?;
                    return Ok(UncheckedPuzzle::new(start.clone(), goal));
                }
                (_, None, _) => return Err(before.unexpected(self.source, "`StartState`")),
                (_, _, None) => return Err(before.unexpected(self.source, "`GoalState`")),
                _ => return Err(before.unexpected(self.source, "`}`")),
            }
        }
    }

    /// Here nesting alone gives the axes: a list of four cells is no square.
    fn state(&mut self) -> Result<WrittenBoard<'a>, Invalid> {
        self.expect("=")?;
        let (sides, cells) = nested::read(self.source, &mut self.scanner)?;
        match self.shape {
            Some(_) if sides.len() == 1 => WrittenBoard::flat(self.source, cells, self.shape),
            _ => WrittenBoard::shaped(self.source, &sides, cells, self.shape),
        }
    }

    fn number(&mut self) -> Result<u64, Invalid> {
        self.expect("=")?;
        let mut before = self.scanner;
        let number = word(&mut self.scanner).parse();
        number.map_err(|_| before.unexpected(self.source, "a whole number below 2^64"))
    }

    fn skip(&mut self, argument: Argument) -> Result<(), Invalid> {
        match argument {
            Argument::None => Ok(()),
            Argument::Number => self.number().map(drop),
            Argument::Path => {
                self.expect("=\"")?;
                self.scanner.take_while(|c| !matches!(c, '"' | '\n' | '\r'));
                self.expect("\"")
            }
        }
    }

    fn expect(&mut self, signs: &str) -> Result<(), Invalid> {
        signs.chars().try_for_each(|sign| match self.scanner.take_if(|c| c == sign) {
            Some(_) => Ok(()),
            None => Err(self.scanner.unexpected(self.source, &format!("`{sign}`"))),
        })
    }
}
