//! A number that has one level before the change and another after it.
//!
//! The numbers are taken in logs, so that a change is a ratio. Each is its side's level plus normal
//! scatter, or else a wild outlier. The old level and the scatter are integrated out in closed form,
//! under a flat and an inverse-gamma prior, which leaves Student's t for the size of the change.
//! Outliers are summed over by dropping none, then the worst, then the worst two, and so on.

use std::f64::consts::{PI, TAU};

use super::math::{ln_gamma, median, normal_tail, t_tail};
use super::rounding::coarseness;
use super::{Fit, Outlook};

/// A forecast sorts the next number into so many bins.
pub(crate) const NUMBER_BINS: usize = 16;

/// The share of numbers that are outliers, and the scale of the Cauchy distribution that they follow.
/// A larger share trusts each number less, and takes more probes. `benches/numbers.rs` shows it.
const OUTLIER_SHARE: f64 = 0.05;
const OUTLIER_SCALE: f64 = 0.4;

/// The prior of the scatter is a mix of these: a weight, the inverse gamma's shape, and a typical
/// scatter. They stand for a number that repeats, a quiet benchmark and a usual one. More weight on the
/// first two ends a quiet search sooner, and finds more shifts that are not there.
/// `benches/numbers.rs` shows both.
const SCATTERS: [(f64, f64, f64); 3] = [(0.1, 0.25, 1e-6), (0.05, 0.5, 0.002), (0.85, 1.0, 0.035)];

/// The prior of a change's size: the start of each bin, as a multiple of the least that matters, and
/// its weight. The last entry only ends a bin.
const SIZES: [(f64, f64); 10] = [
    (0.0, 0.03),
    (0.7, 0.07),
    (1.0, 0.3),
    (2.0, 0.25),
    (4.0, 0.16),
    (8.0, 0.1),
    (16.0, 0.05),
    (32.0, 0.03),
    (256.0, 0.01),
    (1e6, 0.0),
];
/// The first bin is no shift. The second may be called either a shift or none, so that a change of
/// just the least size does not keep a search undecided for ever.
const FIRST_SHIFT_BIN: usize = 1;
const FIRST_LARGE_BIN: usize = 2;

/// "No shift" must be so many times less likely to be wrong than the confidence asks, since its mistakes
/// all fall on changes near the least size. More misses fewer of those, and takes more probes where there
/// is no shift. `benches/numbers.rs` shows both.
const NO_SHIFT_CAUTION: f64 = 4.0;

/// Real scatter is not quite normal, so in a long search the likelihood is raised to a power
/// ("tempered") that falls from 1 by up to this much. More is right more often, and takes more probes.
/// `benches/numbers.rs` shows both.
const LEVELS_TEMPERING: f64 = 0.05;
/// The power has fallen halfway after so many numbers.
const LEVELS_TEMPERING_NUMBERS: f64 = 20.0;

/// Which way a level moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Direction {
    /// The number rises.
    Up,
    /// The number falls.
    Down,
}

/// The change to look for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shift {
    /// The way that counts, from early candidates to later ones. `None` for either.
    pub direction: Option<Direction>,
    /// The smallest change that matters, as a fraction of the old level: 0.0001 to 1,000.
    pub least_change: f64,
}

impl Default for Shift {
    fn default() -> Self {
        Self { direction: None, least_change: 0.05 }
    }
}

impl Shift {
    /// Whether an end of the search must be measured again before an answer is given, because its `numbers`
    /// are few and far from the `level` that the answer gives it. A change right at the end looks like that,
    /// and the prior alone would call it an outlier.
    pub(crate) fn doubts_an_end(&self, numbers: &mut [f64], level: f64) -> bool {
        const ENOUGH: usize = 3;
        let is_far = |number: f64| {
            (number - level).abs() >= self.least_change * level.abs() && number != level
        };
        numbers.len() < ENOUGH && median(numbers).is_some_and(is_far)
    }
}

/// The numbers of a search, ready to be parted in many ways.
pub(crate) struct Levels {
    logs: Vec<f64>,
    /// The variance that rounding adds to each.
    rounding: f64,
    bins: Vec<SizeBin>,
    /// The borders between the bins of a forecast.
    borders: [f64; NUMBER_BINS - 1],
    least: f64,
}

/// Changes from `low` to `high`, in logs.
struct SizeBin {
    low: f64,
    high: f64,
    weight: f64,
    /// 0 if it is no shift, 1 if it is one, and 2 if it is also at least the least that matters.
    class: usize,
}

/// How well one place of the change explains the numbers.
pub(crate) struct LevelFit {
    /// For a change here that is a shift.
    pub fit: Fit<NUMBER_BINS>,
    /// The log likelihood of a change here that is too small to be one, or that goes the other way.
    pub log_no_shift: f64,
    /// The share of `fit`'s likelihood in which the change is at least the least that matters.
    pub large_share: f64,
}

/// The count, sum and sum of squares of some logs, measured from their side's median.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, residual: f64) {
        self.count += 1.0;
        self.sum += residual;
        self.squares += residual * residual;
    }

    fn mean(&self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    fn squared_deviations(&self) -> f64 {
        (self.squares - self.sum * self.mean()).max(0.0)
    }
}

/// One choice of outliers and of the scatter's prior.
struct Account {
    /// The log likelihood, with the size of the change integrated out under a density of 1.
    log_weight: f64,
    means: [f64; 2],
    counts: [f64; 2],
    variance: f64,
    freedom: f64,
}

impl Levels {
    /// The prior's weight for no change at all, where all the places of a change together have 1.
    pub(crate) const NO_SHIFT_WEIGHT: f64 = 0.3;

    /// Whether a shift that matters is ruled out, now that its chance is `shifted`.
    pub(crate) fn rules_out(shifted: f64, confidence: f64) -> bool {
        shifted * NO_SHIFT_CAUTION <= 1.0 - confidence
    }

    /// The power to raise the likelihood to, after so many numbers.
    pub(crate) fn tempering(numbers: usize) -> f64 {
        1.0 - LEVELS_TEMPERING / (1.0 + (LEVELS_TEMPERING_NUMBERS / numbers as f64).powi(2))
    }

    /// `places` says where each number was measured.
    pub(crate) fn new(shift: Shift, places: &[u64], numbers: &[f64]) -> Self {
        let mut sizes: Vec<f64> = numbers.iter().map(|number| number.abs()).collect();
        sizes.retain(|&size| size > 0.0);
        let typical = median(&mut sizes).unwrap_or(1.0);
        // Numbers that reach 0 have no logs. Their changes are shares of a typical number instead.
        let has_logs = numbers.iter().all(|&number| number > 0.0);
        let to_log = |&number: &f64| {
            if has_logs { number.ln() } else { (number / typical).clamp(-1e9, 1e9) }
        };
        let logs: Vec<f64> = numbers.iter().map(to_log).collect();

        let least = shift.least_change.ln_1p();
        let rounding = coarseness(places, numbers, typical, least).powi(2) / 12.0;
        let borders = borders(&logs, least);
        Self { logs, rounding, bins: size_bins(shift), borders, least }
    }

    /// The steps that one [`fit`](Self::fit) takes.
    pub(crate) fn steps(numbers: usize) -> usize {
        20_000 + 150 * numbers
    }

    /// `is_after` says which numbers, by their index, come after the change.
    pub(crate) fn fit(&self, is_after: impl Fn(usize) -> bool) -> LevelFit {
        let accounts = self.accounts(is_after);
        let peak = accounts.iter().map(|account| account.log_weight).fold(f64::MIN, f64::max);
        let mut by_class = [0.0; 3];
        let mut best = (f64::MIN, &accounts[0]);
        // Beyond this an account is too unlikely to matter.
        for account in accounts.iter().filter(|account| account.log_weight > peak - 12.0) {
            let weight = (account.log_weight - peak).exp();
            let densities = self.size_densities(account);
            (0..3).for_each(|class| by_class[class] += weight * densities[class]);
            let as_shift = weight * (densities[1] + densities[2]);
            if as_shift > best.0 {
                best = (as_shift, account);
            }
        }
        let shift = by_class[1] + by_class[2];
        LevelFit {
            fit: Fit {
                log_likelihood: peak + shift.max(1e-300).ln(),
                outlooks: [0, 1].map(|side| self.outlook(best.1, side)),
            },
            log_no_shift: peak + by_class[0].max(1e-300).ln(),
            large_share: by_class[2] / shift.max(1e-300),
        }
    }

    /// The fit of one level for all the numbers.
    pub(crate) fn level(&self) -> Fit<NUMBER_BINS> {
        let LevelFit { fit, log_no_shift, .. } = self.fit(|_| false);
        let log_likelihood = super::log_sum([fit.log_likelihood, log_no_shift].into_iter());
        Fit { log_likelihood, outlooks: [fit.outlooks[0]; 2] }
    }

    fn accounts(&self, is_after: impl Fn(usize) -> bool) -> Vec<Account> {
        let mut sides = [Vec::new(), Vec::new()];
        for (index, &log) in self.logs.iter().enumerate() {
            sides[usize::from(is_after(index))].push(log);
        }
        // Of two middle numbers, either may be an outlier. The one nearer the other side is less so.
        let overall = median(&mut self.logs.clone()).unwrap_or(0.0);
        let centres = [0, 1].map(|side| {
            let mut logs = sides[side].clone();
            if logs.len() % 2 == 0 {
                logs.push(overall);
            }
            median(&mut logs).unwrap_or(overall)
        });
        let mut residuals: Vec<(f64, usize)> = (0..2)
            .flat_map(|side| sides[side].iter().map(move |log| (log - centres[side], side)))
            .collect();
        residuals.sort_unstable_by(|a, b| a.0.abs().total_cmp(&b.0.abs()).then(a.1.cmp(&b.1)));

        let as_outlier = |residual: f64| {
            let cauchy = OUTLIER_SCALE / PI / (OUTLIER_SCALE.powi(2) + residual * residual);
            (OUTLIER_SHARE / (1.0 - OUTLIER_SHARE) * cauchy).ln()
        };
        let total = residuals.len();
        let fewest_kept = total.saturating_sub(2 + total / 5).max(2).min(total);
        let mut log_outliers: f64 =
            residuals[fewest_kept..].iter().map(|&(residual, _)| as_outlier(residual)).sum();
        let mut moments = [Moments::default(); 2];
        residuals[..fewest_kept].iter().for_each(|&(residual, side)| moments[side].add(residual));
        let mut accounts = Vec::new();
        for kept in fewest_kept..=total {
            accounts.extend(SCATTERS.map(|prior| {
                let account = self.account(moments, centres, prior);
                Account { log_weight: account.log_weight + log_outliers, ..account }
            }));
            if let Some(&(residual, side)) = residuals.get(kept) {
                moments[side].add(residual);
                log_outliers -= as_outlier(residual);
            }
        }
        accounts
    }

    /// The usual normal and inverse-gamma update, for one or two means.
    fn account(&self, moments: [Moments; 2], centres: [f64; 2], prior: (f64, f64, f64)) -> Account {
        let (weight, shape, typical) = prior;
        let counts = moments.map(|side| side.count);
        let residual_count: f64 = counts.iter().map(|count| (count - 1.0).max(0.0)).sum();
        let squares: f64 = moments.iter().map(Moments::squared_deviations).sum();
        let scale = shape * (typical * typical + self.rounding);
        let new_shape = shape + residual_count / 2.0;
        let new_scale = scale + (squares + residual_count * self.rounding) / 2.0;
        let log_weight = weight.ln() + shape * scale.ln() - ln_gamma(shape) + ln_gamma(new_shape)
            - new_shape * new_scale.ln()
            - residual_count * TAU.ln() / 2.0
            - counts.iter().map(|count| count.max(1.0).ln() / 2.0).sum::<f64>();
        Account {
            log_weight,
            means: [0, 1].map(|side| centres[side] + moments[side].mean()),
            counts,
            variance: new_scale / new_shape,
            freedom: 2.0 * new_shape,
        }
    }

    /// For each class of size, the prior's density averaged over what the numbers say of the size.
    fn size_densities(&self, account: &Account) -> [f64; 3] {
        let mut densities = [0.0; 3];
        let [before, after] = account.counts;
        let size = account.means[1] - account.means[0];
        let error = (account.variance * (1.0 / before + 1.0 / after)).sqrt();
        let tail = |distance: f64| t_tail(distance / error, account.freedom);
        for bin in &self.bins {
            densities[bin.class] += if before == 0.0 || after == 0.0 {
                bin.weight
            } else {
                // The difference of two small tails keeps its digits, and that of two large ones does not.
                let chance = if size < bin.low {
                    tail(bin.low - size) - tail(bin.high - size)
                } else {
                    tail(size - bin.high) - tail(size - bin.low)
                };
                bin.weight * chance.max(0.0) / (bin.high - bin.low)
            };
        }
        densities
    }

    /// Where the next number on one side of a shift would fall.
    fn outlook(&self, account: &Account, side: usize) -> Outlook<NUMBER_BINS> {
        let Account { means, counts, variance, .. } = *account;
        let (mean, spread) = if counts[side] > 0.0 {
            (means[side], (variance * (1.0 + 1.0 / counts[side])).sqrt())
        } else {
            (means[1 - side], variance.sqrt() + 3.0 * self.least)
        };
        let mut chances = [0.0; NUMBER_BINS];
        let mut above = 1.0;
        for (bin, chance) in chances.iter_mut().enumerate() {
            let border = self.borders.get(bin);
            let next = border.map_or(0.0, |border| normal_tail((border - mean) / spread));
            *chance = (1.0 - OUTLIER_SHARE) * (above - next) + OUTLIER_SHARE / NUMBER_BINS as f64;
            above = next;
        }
        Outlook::new(chances)
    }
}

fn size_bins(shift: Shift) -> Vec<SizeBin> {
    let mut bins = Vec::new();
    for direction in [Direction::Up, Direction::Down] {
        let (least, sign) = match direction {
            Direction::Up => (shift.least_change.ln_1p(), 1.0),
            // A fall of 100% or more has no log.
            Direction::Down => (-(-shift.least_change.min(0.999)).ln_1p(), -1.0),
        };
        let (share, counts) = match shift.direction {
            None => (0.5, true),
            Some(asked) if asked == direction => (0.9, true),
            Some(_) => (0.1, false),
        };
        for (index, pair) in SIZES.windows(2).enumerate() {
            let [near, far] = [pair[0].0, pair[1].0].map(|size| sign * size * least);
            let class =
                usize::from(index >= FIRST_SHIFT_BIN) + usize::from(index >= FIRST_LARGE_BIN);
            bins.push(SizeBin {
                low: near.min(far),
                high: near.max(far),
                weight: share * pair[0].1,
                class: if counts { class } else { 0 },
            });
        }
    }
    bins
}

/// Even borders over the bulk of the numbers, and a little beyond.
fn borders(logs: &[f64], least: f64) -> [f64; NUMBER_BINS - 1] {
    let mut sorted = logs.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let trimmed = sorted.len() / 10;
    let low = sorted.get(trimmed).unwrap_or(&0.0) - least;
    let high = sorted.iter().nth_back(trimmed).unwrap_or(&0.0) + least;
    std::array::from_fn(|index| low + (high - low) * index as f64 / (NUMBER_BINS - 2) as f64)
}
