//! Comparisons with peers, as table rows and as a picture.

use std::time::Duration;

use crate::process::Run;

/// How many times faster than a peer each piece of work was done.
#[derive(Default)]
pub struct Chart(Vec<(String, f64)>);

impl Chart {
    pub fn print_heading() {
        println!(
            "| Work | slided: time | CPU | Peak MB | Peer: time | CPU | Peak MB | Times faster |\n|---|--:|--:|--:|--:|--:|--:|--:|"
        );
    }

    pub fn compare(&mut self, work: &str, ours: &Run, peer: Option<&Run>) {
        let cells = |run: &Run| {
            let [time, cpu] = [run.seconds, run.cpu_seconds].map(Duration::from_secs_f64);
            format!("{time:.2?} | {cpu:.2?} | {}", run.peak_megabytes())
        };
        let Some(peer) = peer else { return println!("| {work} | {} | | | | |", cells(ours)) };
        let ratio = peer.seconds / ours.seconds;
        println!("| {work} | {} | {} | {ratio:.1} |", cells(ours), cells(peer));
        self.0.push((work.to_owned(), ratio));
    }

    pub fn svg(&self) -> String {
        const ROW: usize = 28;
        let height = ROW * (self.0.len() + 2);
        let scale = 380.0 / self.0.iter().map(|(_, ratio)| *ratio).fold(1.0, f64::max);
        let bar = |(index, (work, ratio)): (usize, &(String, f64))| {
            let (top, width) = (ROW * index + 42, ratio * scale);
            let (line, end) = (top + 14, 266.0 + width);
            format!(
                r##"<text x="250" y="{line}" text-anchor="end">{work}</text>
<rect x="260" y="{top}" width="{width:.1}" height="19" fill="#2f6fb3"/>
<text x="{end:.1}" y="{line}">{ratio:.1}×</text>
"##
            )
        };
        let bars: String = self.0.iter().enumerate().map(bar).collect();
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="260" y="26" font-weight="bold">Times faster than the peer, on two cores</text>
{bars}</svg>
"##
        )
    }
}
