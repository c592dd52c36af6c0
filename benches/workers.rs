//! Four workers that each take up a new probe when they are free, beside whole rounds. Time is simulated.

mod common;
#[allow(dead_code)]
#[path = "../tests/it/support/searches.rs"]
mod searches;

use std::num::NonZeroU32;

use common::trials::means;
use common::{ratio, row, table};
use eggladder::search::{Probe, Question, Search};
use searches::{believed, normal, run_on_workers, up_to, verdict};

/// The mean time in whole rounds, and on free workers. Durations are lognormal, with this sigma.
fn times(question: &Question, values: u64, wrong_share: f64, sigma: f64) -> [f64; 2] {
    let search = Search::new(question.clone()).unwrap();
    means(300, |random| {
        let truth = random.u64(1..values);
        let mut test = |value: u64| {
            let outcome = verdict((value > truth) != (random.f64() < wrong_share));
            (outcome, (sigma * normal(random)).exp())
        };
        let mut probes = Vec::new();
        let mut in_rounds = 0.0;
        loop {
            let round = search.answer(&probes).unwrap().next;
            if round.is_empty() {
                break;
            }
            let mut longest: f64 = 0.0;
            for value in round {
                let (outcome, duration) = test(value.parse().unwrap());
                longest = longest.max(duration);
                probes.push(Probe::new(value, outcome));
            }
            in_rounds += longest;
        }
        [in_rounds, run_on_workers(&search, test).1]
    })
}

fn main() {
    table(
        "Four workers: the time, in median probes",
        "Search | Durations | Whole rounds | Refilled | Against rounds",
    );
    let mut capped = believed(up_to(1_000));
    capped.max_failures = NonZeroU32::new(6);
    for (name, mut question, values, wrong_share) in [
        ("1,000 values, none", believed(up_to(1_000)), 1_000, 0.0),
        ("1,000,000 values, none", believed(up_to(1_000_000)), 1_000_000, 0.0),
        ("1,000 values, 6 failures, none", capped, 1_000, 0.0),
        ("1,000 values", up_to(1_000), 1_000, 0.0),
        ("1,000 values, 10% wrong", up_to(1_000), 1_000, 0.1),
    ] {
        question.parallel = 4;
        for (durations, sigma) in [("Lognormal, sigma 0.7", 0.7), ("Even", 0.0)] {
            let [rounds, refilled] = times(&question, values, wrong_share, sigma);
            row(&[
                name,
                durations,
                &format!("{rounds:.1}"),
                &format!("{refilled:.1}"),
                &ratio(refilled / rounds),
            ]);
        }
    }
}
