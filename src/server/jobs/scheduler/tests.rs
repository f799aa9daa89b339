use super::*;

const ENDLESS: u32 = u32::MAX;
const EASY: WorkClass = WorkClass { priority: Priority::Normal, size: 2 };
const HARD: WorkClass = WorkClass { priority: Priority::Normal, size: 6 };

/// Threads that take full slices, evenly staggered, on a simulated clock.
struct Simulation {
    scheduler: FairScheduler<usize>,
    threads: u32,
    now: Instant,
    running: VecDeque<Option<(WorkId, usize)>>,
    jobs: Vec<SimulatedJob>,
}

struct SimulatedJob {
    arrival: Instant,
    slices_needed: u32,
    slices: u32,
    latency: Option<Duration>,
}

impl Simulation {
    fn new(threads: u32) -> Self {
        let running = vec![None; threads as usize].into();
        let (scheduler, now) = (FairScheduler::new(), Instant::now());
        Self { scheduler, threads, now, running, jobs: Vec::new() }
    }

    /// Two threads on endless jobs whose head starts are over.
    fn of_old(priorities: &[Priority]) -> Self {
        let mut simulation = Self::new(2);
        for &priority in priorities {
            simulation.add(WorkClass { priority, ..HARD }, ENDLESS);
        }
        simulation.run(200);
        simulation.jobs.iter_mut().for_each(|job| job.slices = 0);
        simulation
    }

    fn add(&mut self, class: WorkClass, slices_needed: u32) -> usize {
        self.scheduler.add(self.jobs.len(), class, Parallelism::Any, self.now);
        self.jobs.push(SimulatedJob { arrival: self.now, slices_needed, slices: 0, latency: None });
        self.jobs.len() - 1
    }

    /// One thread ends its slice and begins the next. Returns the job that it takes.
    fn step(&mut self) -> Option<usize> {
        self.now += SLICE / self.threads;
        if let Some((id, number)) = self.running.pop_front().unwrap() {
            let (job, mut status) = (&mut self.jobs[number], SliceStatus::Worked);
            job.slices += 1;
            if job.slices >= job.slices_needed {
                job.latency.get_or_insert(self.now - job.arrival);
                status = SliceStatus::Finished;
            }
            self.scheduler.report(id, status, SLICE, self.now);
        }
        let taken = self.scheduler.take(self.now);
        self.running.push_back(taken);
        taken.map(|(_, number)| number)
    }

    fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            self.step();
        }
    }
}

#[test]
fn threads_gather_on_lone_work_and_spread_over_equals() {
    let mut alone = Simulation::of_old(&[Priority::Normal]);
    assert!((0..100).all(|_| alone.step() == Some(0)));
    for count in 2..=4 {
        let mut simulation = Simulation::of_old(&vec![Priority::Normal; count]);
        let slices: Vec<_> = (0..120).map(|_| simulation.step().unwrap()).collect();
        assert!(slices.windows(2).all(|pair| pair[0] != pair[1]), "{slices:?}");
        let firsts = slices.iter().filter(|&&job| job == 0).count();
        assert!(firsts.abs_diff(120 / count) <= 1, "{slices:?}");
    }
}

#[test]
fn each_priority_gets_eight_times_the_share_of_the_one_below() {
    let mut simulation = Simulation::of_old(&[Priority::Low, Priority::Normal, Priority::High]);
    simulation.run(73_000);
    for (job, share) in simulation.jobs.iter().zip([1000, 8000, 64_000]) {
        assert!(job.slices.abs_diff(share) < share / 20, "{} for {share}", job.slices);
    }
}

#[test]
fn new_work_goes_first_but_cannot_starve_the_old() {
    let mut simulation = Simulation::of_old(&[Priority::High; 4]);
    let new = simulation.add(WorkClass { priority: Priority::Low, ..HARD }, 1);
    assert_eq!(simulation.step(), Some(new));
    for _ in 0..1000 {
        simulation.add(EASY, 3);
    }
    simulation.run(1000);
    let (old, new) = simulation.jobs.split_at(4);
    assert!(old.iter().all(|job| job.slices > 25));
    assert!(new.iter().map(|job| job.slices).sum::<u32>() > 750);
}

#[test]
fn short_jobs_are_quick_during_a_burst_and_after_it() {
    for threads in [1, 2, 8] {
        let (mut simulation, mut short) = (Simulation::new(threads), Vec::new());
        for round in 0..80 {
            if round < 40 {
                (0..100).for_each(|_| _ = simulation.add(HARD, ENDLESS));
            } else {
                // It looks just like the jobs of the burst, so only its late arrival helps it.
                short.push(simulation.add(HARD, 3));
            }
            short.push(simulation.add(EASY, 3));
            simulation.run(30 * threads as usize);
        }
        simulation.run(100);
        let slowest = short.iter().map(|&job| simulation.jobs[job].latency.unwrap()).max();
        assert!(slowest < Some(Duration::from_millis(100)), "{slowest:?} on {threads} threads");
    }
}

#[test]
fn lasting_overload_starves_no_one_and_leaves_few_head_starts_half_done() {
    let mut simulation = Simulation::new(2);
    let head_start = HEAD_START.div_duration_f64(SLICE) as u32;
    for _ in 0..3000 {
        simulation.add(HARD, head_start);
        simulation.step();
        let half_done = simulation.jobs.iter().filter(|job| (1..head_start).contains(&job.slices));
        assert!(half_done.count() <= 2);
    }
    assert!(simulation.jobs[..60].iter().all(|job| job.latency.is_some()));
}

#[test]
fn idle_work_backs_off() {
    let (mut scheduler, now) = (FairScheduler::new(), Instant::now());
    let id = scheduler.add((), EASY, Parallelism::Any, now);
    scheduler.take(now).unwrap();
    scheduler.report(id, SliceStatus::Idle, Duration::ZERO, now);
    assert!(scheduler.take(now).is_none());
    assert!(scheduler.take(scheduler.next_due().unwrap()).is_some());
}
