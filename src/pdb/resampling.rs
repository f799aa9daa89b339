//! Thins a weighted sample without bias, to estimate the size of search trees (Chen, 1992).

use rand::{Rng, RngExt};

/// A sampled item that stands for `weight` items like it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Weighted<T> {
    pub item: T,
    pub weight: f64,
}

/// Keeps about `count` items, which must be at least 1.
///
/// An item is kept with probability p = min(1, weight * importance / cutoff), and its weight is
/// divided by p. So the expected total weight of any subset stays the same, whatever `importance`
/// is. The variance is least if that is proportional to what the item will contribute.
pub(crate) fn resample<T>(
    sample: &mut Vec<Weighted<T>>,
    count: usize,
    importance: impl Fn(&T) -> f64,
    rng: &mut impl Rng,
) {
    if sample.len() <= count {
        return;
    }
    let masses: Vec<_> = sample.iter().map(|it| it.weight * importance(&it.item)).collect();
    // Lower the cutoff until the probabilities add up to `count`.
    let (mut cutoff, mut certain) = (f64::INFINITY, 0);
    loop {
        cutoff =
            masses.iter().filter(|&&mass| mass < cutoff).sum::<f64>() / (count - certain) as f64;
        let above = masses.iter().filter(|&&mass| mass >= cutoff).count();
        if above <= certain || above >= count {
            break;
        }
        certain = above;
    }
    // Systematic sampling: one random offset, and then an item whenever the sum passes 1.
    let (mut sum, mut masses) = (rng.random::<f64>(), masses.into_iter());
    sample.retain_mut(|it| {
        let mass = masses.next().expect("one for each item");
        let probability = if mass > 0.0 { (mass / cutoff).min(1.0) } else { 0.0 };
        it.weight /= probability;
        sum += probability;
        let is_kept = sum >= 1.0;
        sum -= f64::from(is_kept);
        is_kept
    });
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn each_item_keeps_its_expected_weight() {
        const RUNS: f64 = 20_000.0;
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let weights = [1.0, 50.0, 2.0, 3.0, 1.0, 400.0, 2.0, 1.0];
        let mut means = [0.0; 8];
        for _ in 0..RUNS as usize {
            let items = weights.into_iter().enumerate();
            let mut sample = items.map(|(item, weight)| Weighted { item, weight }).collect();
            resample(&mut sample, 4, |&item| (1 + item % 2) as f64, &mut rng);
            assert_eq!(sample.len(), 4);
            sample.iter().for_each(|it| means[it.item] += it.weight / RUNS);
        }
        for (mean, weight) in means.into_iter().zip(weights) {
            assert!((mean / weight - 1.0).abs() < 0.06, "{mean} for {weight}");
        }
    }
}
