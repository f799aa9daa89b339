//! Where text comes from, and the flags that say how to read it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, IsTerminal, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;

use super::console::{say, say_notes};
use crate::cli::limits::MAX_INPUT_BYTES;
use crate::notation::{self, Format, GoalInput, MoveStyle, ParsedPuzzle, ReadOptions};
use crate::puzzle::{Goal, Invalid, Metric, Pieces, Shape};
use crate::runtime::Limits;

/// A file, standard input, or the text itself.
pub(super) struct Input {
    name: Option<String>,
    pub reader: Box<dyn BufRead + Send>,
}

impl Input {
    /// No argument, like `-`, is standard input.
    pub fn open(argument: Option<&OsStr>) -> anyhow::Result<Self> {
        let Some(argument) = argument.filter(|&argument| argument != "-") else {
            if io::stdin().is_terminal() {
                say!("Reading from the terminal; end with Ctrl-D.");
            }
            return Ok(Self { name: None, reader: Box::new(BufReader::new(io::stdin())) });
        };
        let path = Path::new(argument);
        match argument.to_str() {
            Some(text) if !path.exists() && !is_file_name(text) => {
                Ok(Self { name: None, reader: Box::new(Cursor::new(text.to_owned())) })
            }
            _ => {
                let name = path.display().to_string();
                let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
                Ok(Self { name: Some(name), reader: Box::new(BufReader::new(file)) })
            }
        }
    }

    /// The name of the file, if it is one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The text as a stream, for input that is too large to hold.
    pub fn into_utf8(self) -> impl Read + Send {
        notation::decode_stream(self.reader)
    }

    /// Reads all of it, and gives the text to `parse`, whose errors then name the file.
    pub fn parse<T>(self, parse: impl FnOnce(&str) -> Result<T, Invalid>) -> anyhow::Result<T> {
        let mut bytes = Vec::new();
        let read = self.reader.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes);
        read.with_context(|| format!("cannot read {}", self.name.as_deref().unwrap_or("stdin")))?;
        let parsed = if bytes.len() as u64 > MAX_INPUT_BYTES {
            Err(Invalid::new(format!("the input is over the limit of {MAX_INPUT_BYTES} bytes")))
        } else {
            parse(&notation::decode(&bytes))
        };
        Ok(parsed.map_err(|error| self.name.iter().fold(error, Invalid::within))?)
    }

    pub fn text(self) -> anyhow::Result<String> {
        self.parse(|text| Ok(text.to_owned()))
    }
}

/// Tells a missing file, `boards/a.txt`, from a board, `413/726/x58` or `ABC/DEF/GH_`.
fn is_file_name(text: &str) -> bool {
    let is_cell = |c: char| c.is_ascii_hexdigit() || c.eq_ignore_ascii_case(&'x');
    let last_word = text.rsplit(' ').next().unwrap_or(text);
    let is_letter_rows = text.contains('/')
        && !text.contains(char::is_lowercase)
        && text.split('/').map(str::len).all_equal();
    !is_letter_rows
        && !text.split(' ').any(notation::is_drawn_word)
        && last_word.contains(['.', '/', '\\'])
        && last_word.contains(|c: char| c.is_alphabetic() && !is_cell(c))
        && !text.contains(['\n', '\t', '[', ',', '='])
        && !text.contains(": ")
}

#[derive(clap::Args)]
pub(super) struct GoalArgs {
    /// last (1, 2, ... then the blanks), first, snail, exit, a board, or a file with one
    /// [default: the input's own, else last; for blocks and cars, exit]
    #[arg(long, value_name = "GOAL")]
    goal: Option<OsString>,

    /// The sides, outermost first: 2x5 is two rows of five
    #[arg(long, value_name = "SIDES")]
    pub shape: Option<Shape>,
}

impl GoalArgs {
    /// A named goal, such as `last`, wins over a file of that name.
    fn text(&self) -> anyhow::Result<Option<String>> {
        let read = |goal: &OsStr| match goal.to_str() {
            Some(name) if notation::named_goal(name).is_some() => Ok(name.to_owned()),
            _ => Input::open(Some(goal))?.text(),
        };
        self.goal.as_deref().map(read).transpose()
    }

    /// For commands without a start: the shape comes from its flag, or from the goal.
    pub fn resolve(&self) -> anyhow::Result<(Shape, Goal)> {
        let read = |text: String| notation::read_goal(&text, self.shape.as_ref(), None);
        let goal = self.text()?.map(read).transpose().map_err(|error| error.within("goal"))?;
        match (goal.unwrap_or_default(), &self.shape) {
            (Goal::Board(board), _) => Ok((board.shape().clone(), Goal::Board(board))),
            (goal, Some(shape)) => Ok((shape.clone(), goal)),
            (_, None) => Err(Invalid::new("give --shape, or a board as --goal").into()),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct PuzzleArgs {
    /// A file, `-` or nothing for stdin, or the board itself
    #[arg(value_hint = clap::ValueHint::FilePath)]
    input: Option<OsString>,

    #[command(flatten)]
    pub target: GoalArgs,

    /// The notation of the input [default: recognised]
    #[arg(long, value_name = "NAME", value_parser = named::<Format>(Format::ALL.map(Format::name)))]
    format: Option<Format>,

    /// How the blank is written, such as 9 or B [default: recognised]
    #[arg(long, value_name = "CELL", allow_hyphen_values = true)]
    blank: Option<String>,

    /// What equal labels are: tiles of one cell, one block (Klotski), or one car (Rush Hour)
    /// [default: tiles, unless the board can only be Klotski's or Rush Hour's]
    #[arg(long, value_name = "KIND", value_parser = named::<Pieces>(Pieces::ALL.map(Pieces::name)))]
    pub pieces: Option<Pieces>,

    /// What one move is: one cell, one straight push, or one piece along any path
    /// [default: step for tiles, piece for blocks, slide for cars]
    #[arg(long, value_name = "NAME", value_parser = named::<Metric>(Metric::ALL.map(Metric::name)))]
    pub metric: Option<Metric>,
}

impl PuzzleArgs {
    pub fn open(&self) -> anyhow::Result<Input> {
        Input::open(self.input.as_deref())
    }

    pub fn has_input(&self) -> bool {
        self.input.is_some()
    }

    pub fn is_stdin(&self) -> bool {
        self.input.as_ref().is_none_or(|input| input == "-")
    }

    /// The options for reading. A batch's reader thread uses them until the process ends, so their
    /// texts are leaked.
    pub fn read_options(&self) -> anyhow::Result<ReadOptions<'static>> {
        let goal = self.target.text()?.map(|text| GoalInput::Text(text.leak()));
        let blank = self.blank.clone().map(|blank| &*blank.leak());
        let Self { format, pieces, metric, .. } = *self;
        Ok(ReadOptions { shape: self.target.shape.clone(), goal, format, blank, pieces, metric })
    }

    /// Reads the input as one puzzle, and passes its notes on to the user.
    pub fn read(&self) -> anyhow::Result<ParsedPuzzle> {
        let hints = self.read_options()?;
        let reading = self.open()?.parse(|text| notation::read_puzzle(text, &hints))?;
        say_notes(&reading.notes);
        Ok(reading)
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct LimitArgs {
    /// Settle for the best answer after this long on a puzzle, such as 500ms or 5s
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,

    /// Settle for the best answer after this many search nodes
    #[arg(long, value_name = "N")]
    node_limit: Option<u64>,
}

impl LimitArgs {
    /// Each flag overrides the limit that a file sets.
    pub fn or(self, own: Limits) -> Limits {
        Limits { time: self.time_limit.or(own.time), nodes: self.node_limit.or(own.nodes) }
    }
}

/// A bare number is seconds.
fn duration(text: &str) -> anyhow::Result<Duration> {
    match text.parse() {
        Ok(seconds) => Ok(Duration::try_from_secs_f64(seconds)?),
        Err(_) => Ok(humantime::parse_duration(text)?),
    }
}

pub(super) fn move_style() -> impl TypedValueParser<Value = MoveStyle> {
    named(MoveStyle::ALL.map(MoveStyle::name))
}

/// A parser that shows its names in the help and in completions.
fn named<T>(names: impl IntoIterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: std::str::FromStr<Err = Invalid> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}
