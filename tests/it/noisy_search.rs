//! The noisy search: its belief against Bayes' rule by brute force, and its confidence by simulation.

use eggladder::solver::eggs::{Observation, Outcome};
use eggladder::solver::threshold::NoiseKind::{Flaky, Gradual};
use eggladder::solver::threshold::{Note, Problem, Progress};
use fastrand::Rng;

use crate::support::noisy::{
    MOST_DROPS, World, outcome, problem, score, search, with_eggs, with_rates,
};

#[test]
fn with_given_rates_every_figure_follows_from_bayes_rule() {
    let mut random = Rng::with_seed(1);
    for _ in 0..400 {
        let (floors, rates) = (random.u64(1..40), (random.f64() * 0.3, 0.01 + random.f64() * 0.6));
        let (world, critical) = (World::Flaky(rates.0, rates.1), random.u64(0..=floors));
        let drop = |random: &mut Rng| {
            let floor = random.u64(1..=floors);
            Observation {
                floor,
                outcome: outcome(random.f64() < world.break_chance(floor, critical)),
            }
        };
        let history: Vec<_> = (0..random.u8(..40)).map(|_| drop(&mut random)).collect();
        let step = with_rates(problem(Flaky, floors, 0), rates.0, rates.1).plan(&history).unwrap();

        let chance = |entry: &Observation, critical| {
            let breaking = world.break_chance(entry.floor, critical);
            if entry.outcome == Outcome::Broken { breaking } else { 1.0 - breaking }
        };
        let weights: Vec<f64> = (0..=floors)
            .map(|critical| history.iter().map(|entry| chance(entry, critical)).product())
            .collect();
        let total: f64 = weights.iter().sum();
        let within =
            |low: u64, high: u64| weights[low as usize..=high as usize].iter().sum::<f64>() / total;
        assert!(
            step.belief
                .iter()
                .all(|run| (run.probability - within(run.low, run.high)).abs() < 1e-9)
        );

        let (low, high) = (step.low, step.high.unwrap());
        assert!(
            (step.confidence.unwrap() - within(low, high)).abs() < 1e-9
                && within(low, high) > 0.95 - 1e-9
        );
        let shorter = (high - low).checked_sub(1);
        assert!(shorter.is_none_or(|width| (0..=floors - width).all(|low| within(low, low + width) < 0.95)));
        let peak = (low..=high).map(|value| within(value, value)).fold(0.0, f64::max);
        assert!(within(step.likeliest.unwrap(), step.likeliest.unwrap()) > peak - 1e-9);
        let breaking = |floor| {
            (0..=floors)
                .map(|value| within(value, value) * world.break_chance(floor, value))
                .sum::<f64>()
        };
        assert_eq!(step.safe_floor, (1..=floors).rfind(|&floor| breaking(floor) <= 0.05));
    }
}

/// The benchmark has the full table. With these few runs, a true 95% passes and 88% does not.
#[test]
fn the_stated_confidence_is_honest_and_the_drops_are_few() {
    for (problem, world, runs, most_drops) in [
        (problem(Flaky, 128, 0), World::Flaky(0.2, 0.2), 400, 57.0),
        (problem(Flaky, 1_024, 0), World::Flaky(0.1, 0.1), 400, 32.0),
        (with_rates(problem(Flaky, 1_024, 0), 0.0, 0.5), World::Flaky(0.0, 0.5), 400, 37.0),
        (problem(Gradual, 200, 10), World::Logistic(3.0, 0.0), 60, 31.0),
        (problem(Gradual, 200, 10), World::Ramp(20.0), 60, 36.0),
        (problem(Gradual, 200, 10), World::Lopsided(1.0, 6.0), 60, 34.0),
    ] {
        let score = score(&problem, world, problem.floors.unwrap(), runs);
        assert!(
            score.right > 0.925 && score.concluded > 0.99 && score.drops < most_drops,
            "{world:?} {score:?}"
        );
    }
}

#[test]
fn few_eggs_or_costly_breaks_make_the_plan_gentle() {
    let (free, world) = (with_rates(problem(Flaky, 1_024, 0), 0.0, 0.5), World::Flaky(0.0, 0.5));
    let capped = score(&with_eggs(free, 4), world, 1_024, 200);
    assert!(capped.concluded >= 0.8 && capped.right > 0.94, "{capped:?}");

    let first = |problem: Problem| problem.plan(&[]).unwrap().floors[0];
    assert!([2, 4, 40].map(|eggs| first(with_eggs(free, eggs))).is_sorted_by(|a, b| a < b));
    let mut costly = free;
    costly.costs.broken = 30.try_into().unwrap();
    let cost = |problem| {
        let score = score(&problem, world, 1_024, 200);
        score.drops + 29.0 * score.breaks
    };
    assert!(cost(costly) < 0.85 * cost(free));
}

#[test]
fn a_test_with_no_threshold_is_reported_as_what_it_is() {
    for problem in [problem(Flaky, 1_024, 0), problem(Gradual, 200, 0)] {
        for (breaks, end) in [(true, 0), (false, problem.floors.unwrap())] {
            let searched = search(&problem, |_| outcome(breaks));
            assert_eq!(
                (searched.last.progress, searched.last.low, searched.last.high),
                (Progress::Found, end, Some(end))
            );
            assert!(searched.history.len() < 100, "{}", searched.history.len());
        }
        let score = score(&problem, World::Flaky(0.5, 0.5), 100, 20);
        assert!(score.random >= 0.85 && score.drops < 500.0, "{score:?}");
    }
}

#[test]
fn outcomes_that_do_not_fit_get_a_note() {
    let notes = |problem: Problem, breaks: fn(u64) -> bool| {
        let history: Vec<_> =
            (1..=100).map(|floor| Observation { floor, outcome: outcome(breaks(floor)) }).collect();
        problem.plan(&history).unwrap().notes
    };
    let (learnt, given) = (problem(Flaky, 100, 0), with_rates(problem(Flaky, 100, 0), 0.01, 0.01));
    assert!(notes(learnt, |floor| floor < 50).contains(&Note::LooksReversed));
    assert_eq!(notes(given, |floor| floor > 70 || floor % 4 == 0), [Note::RatesTooLow]);
    assert_eq!(notes(given, |floor| floor > 70), []);
}

#[test]
fn every_mix_of_fields_ends_and_is_mostly_right() {
    let (mut random, mut right) = (Rng::with_seed(2), 0);
    for case in 0..200 {
        let floors = random.u64(0..1 << 63) >> if case % 8 == 0 { 0 } else { random.u32(54..63) };
        let kind = if case % 5 == 1 { Gradual } else { Flaky };
        let mut problem = with_eggs(
            problem(kind, floors, random.u64(0..4)),
            random.u32(0..2) * random.u32(1..60),
        );
        (problem.parallel, problem.guess) =
            (random.u32(1..=4), random.bool().then(|| random.u64(0..=floors)));
        problem.floors = problem.floors.filter(|_| random.u8(..3) > 0);
        let (critical, first_skip) = (random.u64(0..=floors), random.u64(0..=floors));
        let skips = first_skip..first_skip + random.u64(0..2) * random.u64(0..20);
        let searched = search(&problem, |floor| match skips.contains(&floor) {
            true => Outcome::Skipped,
            false => outcome((floor > critical) != (random.u8(..30) == 0)),
        });
        let (last, drops) = (searched.last, searched.history.len());
        assert!(drops < MOST_DROPS, "{problem:?} {critical} {skips:?}");
        right += u32::from((last.low..=last.high.unwrap_or(u64::MAX)).contains(&critical));

        let belief = &last.belief;
        assert!(
            belief.len() <= 1_000 && belief.windows(2).all(|pair| pair[0].high + 1 == pair[1].low)
        );
        assert_eq!(
            (belief[0].low, belief[belief.len() - 1].high),
            (0, problem.floors.unwrap_or(Problem::MAX_FLOORS))
        );
        assert!((belief.iter().map(|run| run.probability).sum::<f64>() - 1.0).abs() < 1e-9);
    }
    assert!(right >= 188, "{right}");
}

#[test]
fn a_long_history_in_any_order_gives_one_answer_and_a_short_plot() {
    for (kind, length) in [(Flaky, 50_000), (Gradual, 2_000)] {
        let mut random = Rng::with_seed(3);
        let mut history: Vec<_> = (1..=length)
            .map(|floor| Observation {
                floor,
                outcome: outcome((floor > 700) != (random.u8(..20) == 0)),
            })
            .collect();
        let step = problem(kind, length, 20).plan(&history).unwrap();
        assert!(
            step.progress == Progress::Found
                && step.likeliest.unwrap().abs_diff(700) < 5
                && step.belief.len() <= 1_000
        );
        random.shuffle(&mut history);
        assert_eq!(problem(kind, length, 20).plan(&history).unwrap(), step);
    }
}
