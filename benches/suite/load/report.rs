//! The two tables of the load section.

use std::time::Duration;

#[derive(Default)]
pub struct Report(Vec<Case>);

/// One load, and what was measured under it.
pub struct Case {
    pub name: String,
    pub budget_mib: u64,
    pub admitted: usize,
    pub refused: usize,
    pub peak_bytes: u64,
    pub samples: Vec<Samples>,
}

/// The latencies of one kind of call.
pub struct Samples {
    pub name: &'static str,
    pub times: Vec<Duration>,
    /// Calls that were refused, got no answer in time, or were not given the proof that they need.
    pub missed: usize,
}

impl Report {
    pub fn add(&mut self, case: Case) {
        eprintln!("measured: {}", case.name);
        self.0.push(case);
    }

    pub fn print(self) {
        println!("The bound on memory is 1.15 times the budget, plus 64 MiB.\n");
        println!("| Load | Admitted | Refused | Budget MiB | Peak MiB | Bound MiB |");
        println!("|---|--:|--:|--:|--:|--:|");
        for Case { name, budget_mib, admitted, refused, peak_bytes, .. } in &self.0 {
            let (peak, bound) = (peak_bytes >> 20, budget_mib * 115 / 100 + 64);
            println!("| {name} | {admitted} | {refused} | {budget_mib} | {peak} | {bound} |");
        }
        println!(
            "\nA call is missed if it is refused, takes over 10 s, or lacks a proof that it needs.\n"
        );
        println!("| Load | Call | Calls | Missed | Median ms | 99th percentile ms |");
        println!("|---|---|--:|--:|--:|--:|");
        for case in self.0 {
            for Samples { name, mut times, missed } in case.samples {
                times.sort();
                let count = times.len();
                let [median, high] = [50, 99]
                    .map(|percent| times[(count * percent).div_ceil(100) - 1].as_secs_f64() * 1e3);
                println!(
                    "| {} | {name} | {count} | {missed} | {median:.1} | {high:.1} |",
                    case.name
                );
            }
        }
    }
}
