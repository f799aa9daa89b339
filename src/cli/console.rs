//! The standard streams: results on stdout, and notes and a progress line on stderr.

use std::fmt;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::sync::OnceLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tracing::Level;

const BAR_WIDTH: usize = 12;

/// The one progress bar. It is made when there is first some progress to show on a terminal.
static BAR: OnceLock<Option<ProgressBar>> = OnceLock::new();

/// Prints a line on stderr. Unlike `eprintln!`, it does not garble the progress bar, and
/// does not panic on a closed pipe.
macro_rules! say {
    ($($argument:tt)*) => {
        $crate::cli::console::say_line(format_args!($($argument)*))
    };
}
pub(super) use say;

pub(super) fn say_line(line: fmt::Arguments) {
    let _ = Stderr.write_all(format!("{line}\n").as_bytes());
}

pub(super) fn say_notes(notes: &[String]) {
    notes.iter().for_each(|note| say!("note: {note}"));
}

/// Lets the engine's warnings, such as that of an unwritable cache, reach the user.
pub(super) fn show_warnings() {
    let logs = tracing_subscriber::fmt().with_max_level(Level::WARN).with_writer(|| Stderr);
    logs.with_ansi(false).with_target(false).without_time().init();
}

/// Where results go. Whoever writes must flush, to learn of a full disk.
pub(super) fn results() -> BufWriter<impl Write> {
    BufWriter::with_capacity(1 << 16, Stdout(io::stdout().lock()))
}

pub(super) fn write_json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// A field of a table, with `-` where it does not apply.
pub(super) fn or_dash(value: Option<impl fmt::Display>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// `1 move`, `2 moves`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A line of progress, shown while this lives if stderr is a terminal.
pub(super) struct ProgressLine;

impl ProgressLine {
    /// Shows `message`, beside a bar if the `share` that is done, from 0 to 1, is known.
    pub fn show(&self, share: Option<f64>, message: impl FnOnce() -> String) {
        let Some(bar) = BAR.get_or_init(|| io::stderr().is_terminal().then(new_bar)) else {
            return;
        };
        if bar.is_finished() {
            bar.reset();
        }
        let drawn = share.map(|share| {
            let filled = (share.clamp(0.0, 1.0) * BAR_WIDTH as f64) as usize;
            format!("[{:BAR_WIDTH$}] ", "=".repeat(filled))
        });
        bar.set_message(drawn.unwrap_or_default() + &message());
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        clear_progress_line();
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
    let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

fn live_bar() -> Option<&'static ProgressBar> {
    BAR.get()?.as_ref().filter(|bar| !bar.is_finished())
}

pub(super) fn clear_progress_line() {
    live_bar().map(ProgressBar::finish_and_clear);
}

fn beside_bar<T>(write: impl FnOnce() -> T) -> T {
    match live_bar() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

struct Stdout(StdoutLock<'static>);

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        beside_bar(|| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

struct Stderr;

impl Write for Stderr {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        beside_bar(|| io::stderr().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
