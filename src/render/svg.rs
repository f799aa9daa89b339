//! The SVG document. SMIL animates it, which also works inside an `<img>`.

use std::fmt::{self, Formatter};

use itertools::Itertools;

use super::animation::{Animation, CellStyle, Colour};
use super::layout::CELL;
use crate::puzzle::{Cell, Step};

const MARGIN: usize = 12;
/// The height of the progress line and the caption.
const FOOTER: usize = 26;
/// The width that the longest caption needs.
const MIN_WIDTH: usize = 160;
/// The longer side on a page, in pixels, unless cells would then be too large.
const PAGE: f64 = 960.0;

/// Seconds for which the start and the goal stand still.
const PAUSE: f64 = 1.2;

const STYLE: &str = "text{font-family:system-ui,sans-serif;font-weight:600;text-anchor:middle;\
    dominant-baseline:central;fill:#1f2937}";

impl fmt::Display for Animation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [board_width, board_height] = self.layout.size;
        // The footer grows with the board, to stay legible when the page shrinks both.
        let zoom = (board_width.max(board_height) / 400).max(1);
        let inner = board_width.max(MIN_WIDTH * zoom);
        let (width, height) = (inner + 2 * MARGIN, board_height + 2 * MARGIN + FOOTER * zoom);
        let scale = (PAGE / width.max(height) as f64).min(1.5);
        let [page_width, page_height] = [width, height].map(|side| (side as f64 * scale).ceil());
        let (caption, time) = (self.caption(), Timeline::new(self.steps.len()));

        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" "#)?;
        writeln!(f, r#"width="{page_width}" height="{page_height}" role="img">"#)?;
        writeln!(f, "<title>A sliding puzzle: {caption}</title><style>{STYLE}</style>")?;
        writeln!(f, r##"<rect width="100%" height="100%" rx="8" fill="#f8fafc"/>"##)?;
        writeln!(f, r#"<g transform="translate({} {MARGIN})">"#, (width - board_width) / 2)?;
        self.write_board(f, &time)?;
        writeln!(f, "</g>")?;

        let top = MARGIN + board_height + 8 * zoom;
        writeln!(f, r#"<g transform="translate({MARGIN} {top}) scale({zoom})">"#)?;
        write_footer(f, inner / zoom, &caption, &time)?;
        writeln!(f, "</g></svg>")
    }
}

impl Animation {
    fn caption(&self) -> String {
        match self.length {
            1 => "1 move".to_owned(),
            all if all == self.shown => format!("{all} moves"),
            all => format!("first {} of {all} moves", self.shown),
        }
    }

    fn write_board(&self, f: &mut Formatter, time: &Timeline) -> fmt::Result {
        for (is_fixed, colour) in [(false, "#64748b"), (true, "#0f172a")] {
            let cells =
                self.cells.iter().positions(|style| (*style == CellStyle::Fixed) == is_fixed);
            let outline = cells.map(|cell| self.square(cell)).format("");
            writeln!(f, r#"<path fill="{colour}" d="{outline}"/>"#)?;
        }
        for (cell, moves) in self.moves_by_tile().iter().enumerate() {
            let CellStyle::Piece { number, colour, cells } = &self.cells[cell] else { continue };
            write!(f, r#"<g transform="translate({})">"#, self.corner(cell))?;
            match cells[..] {
                [] => write_tile(f, *number, *colour)?,
                _ => self.write_block(f, cells, *colour)?,
            }
            self.write_motion(f, moves, time)?;
            writeln!(f, "</g>")?;
        }
        if self.targets.is_empty() {
            return Ok(());
        }
        let outline = self.targets.iter().map(|&cell| self.square(cell)).format("");
        let line = if self.targets.len() == 1 {
            r#"stroke-width="4""#
        } else {
            r#"stroke-width="2" stroke-dasharray="4""#
        };
        writeln!(f, r##"<path fill="none" stroke="#dc2626" {line} d="{outline}"/>"##)
    }

    /// Covers the block with rounded rectangles of one cell, two cells and 2x2 cells.
    fn write_block(&self, f: &mut Formatter, cells: &[Cell], colour: Colour) -> fmt::Result {
        let corners = cells.iter().map(|&cell| self.layout.corner(cell)).collect_vec();
        for (&[x, y], [wide, tall]) in
            corners.iter().cartesian_product([[0, 0], [CELL, 0], [0, CELL], [CELL, CELL]])
        {
            if [[x + wide, y], [x, y + tall], [x + wide, y + tall]]
                .iter()
                .all(|it| corners.contains(it))
            {
                let (x, y) = (x as isize - corners[0][0] as isize + 2, y - corners[0][1] + 2);
                let (width, height) = (CELL + wide - 4, CELL + tall - 4);
                write!(
                    f,
                    r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="5" fill="{colour}"/>"#
                )?;
            }
        }
        Ok(())
    }

    fn write_motion(
        &self,
        f: &mut Formatter,
        moves: &[(usize, Step)],
        time: &Timeline,
    ) -> fmt::Result {
        let (Some((_, first)), Some((_, last))) = (moves.first(), moves.last()) else {
            return Ok(());
        };
        let mut keys = vec![(0.0, first.source)];
        for &(index, Step { source, target }) in moves {
            keys.extend([(time.at(index as f64), source), (time.at(index as f64 + 0.8), target)]);
        }
        keys.push((1.0, last.target));
        let times = keys.iter().format_with(";", |(at, _), f| f(&format_args!("{at:.6}")));
        let corners = keys.iter().map(|&(_, cell)| self.corner(cell)).format(";");
        write!(f, r#"<animateTransform attributeName="transform" type="translate" "#)?;
        write!(f, r#"{time} keyTimes="{times}" values="{corners}"/>"#)
    }

    fn corner(&self, cell: Cell) -> String {
        self.layout.corner(cell).iter().join(" ")
    }

    fn square(&self, cell: Cell) -> String {
        format!("M{}h{CELL}v{CELL}h-{CELL}z", self.corner(cell))
    }
}

fn write_tile(f: &mut Formatter, number: Option<u32>, fill: Colour) -> fmt::Result {
    let (side, centre) = (CELL - 4, CELL / 2);
    write!(f, r#"<rect x="2" y="2" width="{side}" height="{side}" rx="5" fill="{fill}"/>"#)?;
    let Some(number) = number else { return Ok(()) };
    let size = (48 / (number.ilog10() + 1)).min(18);
    write!(f, r#"<text x="{centre}" y="{centre}" font-size="{size}">{number}</text>"#)
}

fn write_footer(f: &mut Formatter, width: usize, caption: &str, time: &Timeline) -> fmt::Result {
    let (begin, end) = (time.at(0.0), 1.0 - time.at(0.0));
    writeln!(f, r##"<rect width="{width}" height="3" fill="#e2e8f0"/>"##)?;
    write!(f, r##"<rect width="0" height="3" fill="#64748b"><animate attributeName="width" "##)?;
    write!(f, r#"{time} keyTimes="0;{begin:.6};{end:.6};1" values="0;0;{width};{width}"/>"#)?;
    writeln!(f, r#"</rect><text x="{}" y="15" font-size="11">{caption}</text>"#, width / 2)
}

/// The timing of one loop of the animation. It prints as the attributes that repeat it.
struct Timeline {
    seconds_per_move: f64,
    seconds: f64,
}

impl Timeline {
    /// A loop takes about a minute at most, unless the moves would be too quick to see.
    fn new(moves: usize) -> Self {
        let seconds_per_move = (60.0 / moves as f64).clamp(0.04, 0.35);
        Self { seconds_per_move, seconds: 2.0 * PAUSE + seconds_per_move * moves as f64 }
    }

    /// The fraction of a loop that has passed after this many moves.
    fn at(&self, moves: f64) -> f64 {
        (PAUSE + moves * self.seconds_per_move) / self.seconds
    }
}

impl fmt::Display for Timeline {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, r#"dur="{:.2}s" repeatCount="indefinite""#, self.seconds)
    }
}
