//! The expected number of throws as an exact fraction, by Dixon's p-adic lifting (1982).
//!
//! The equations are factored once modulo a prime. Each further base-p digit of the answer then
//! costs one substitution in machine words, and big numbers appear only at the end.

use num_bigint::BigUint;
use num_integer::Integer;

use crate::solver::pace::Pace;
use crate::solver::snakes::play::chain::Chain;
use crate::solver::snakes::turn::FIRST;

/// The most equally likely outcomes that a throw may have, so that residuals fit an `i128`.
pub(super) const MAX_OUTCOMES: u128 = 1 << 94;

/// The numerator and denominator in lowest terms, for a chain with no traps whose totals come up
/// in so many `ways`.
pub(super) async fn expected_throws(
    chain: &Chain,
    ways: &[u128],
    pace: &mut Pace,
) -> (BigUint, BigUint) {
    let Some(start) = chain.starts[0].checked_sub(FIRST) else { return (0u8.into(), 1u8.into()) };
    // For each state, counted from 0, the state after each total. The won game comes last.
    let size = chain.live.len();
    let index = |(to, ..): (usize, _, _)| to.checked_sub(FIRST).unwrap_or(size);
    let successors: Vec<Vec<_>> =
        chain.live.clone().map(|state| chain.turn.outcomes(state).map(index).collect()).collect();
    // The equations: outcomes * x[s] - sum of ways * x[next] = outcomes.
    let outcomes: u128 = ways.iter().sum();
    let mut prime = 1 << 31;
    let factors = loop {
        prime = prime_below(prime);
        // Only a prime that divides a pivot fails, and few can.
        if let Some(factors) = ModularFactors::new(&successors, ways, prime, pace).await {
            break factors;
        }
    };

    // Cramer's rule and Hadamard's inequality for M-matrices bound both parts of the fraction.
    let bound = BigUint::from(outcomes).pow(size as u32) * size;
    let enough = 2u8 * &bound * &bound;
    let mut answer = BigUint::ZERO;
    let mut modulus = BigUint::from(1u8);
    let mut residuals = vec![outcomes as i128; size];
    while modulus <= enough {
        let mut digits: Vec<u64> =
            residuals.iter().map(|residual| residual.rem_euclid(prime.into()) as u64).collect();
        factors.solve(&mut digits);
        answer += &modulus * digits[start];
        modulus *= prime;
        digits.push(0); // No throws are left once the game is won.
        for (state, residual) in residuals.iter_mut().enumerate() {
            let onward =
                successors[state].iter().zip(ways).map(|(&to, way)| way * u128::from(digits[to]));
            *residual +=
                onward.sum::<u128>() as i128 - (outcomes * u128::from(digits[state])) as i128;
            *residual /= i128::from(prime);
        }
        pace.spend(size * (size + 2 * ways.len())).await;
    }

    reconstruct(answer, modulus, &bound, pace).await
}

/// The one fraction, with both parts at most `bound`, that equals `residue` modulo `modulus`.
///
/// This is Wang's rational reconstruction: the extended Euclidean algorithm, stopped halfway. Its
/// cofactors alternate in sign and the fraction is positive, so their sizes are enough.
async fn reconstruct(
    residue: BigUint,
    modulus: BigUint,
    bound: &BigUint,
    pace: &mut Pace,
) -> (BigUint, BigUint) {
    let mut earlier_remainder = modulus;
    let mut remainder = residue;
    let mut earlier_cofactor = BigUint::ZERO;
    let mut cofactor = BigUint::from(1u8);
    while remainder > *bound {
        let (quotient, next_remainder) = earlier_remainder.div_rem(&remainder);
        let next_cofactor = earlier_cofactor + quotient * &cofactor;
        earlier_remainder = std::mem::replace(&mut remainder, next_remainder);
        earlier_cofactor = std::mem::replace(&mut cofactor, next_cofactor);
        pace.spend(bound.bits() as usize / 8).await;
    }
    (remainder, cofactor)
}

fn prime_below(limit: u64) -> u64 {
    let is_prime =
        |&n: &u64| n % 2 == 1 && (3..=n.isqrt()).step_by(2).all(|divisor| n % divisor != 0);
    (3..limit).rev().find(is_prime).expect("few of the hundred million primes are ever tried")
}

/// LU factors modulo a prime under 2^31, with each pivot's inverse on the diagonal.
struct ModularFactors {
    prime: u64,
    rows: Vec<Vec<u64>>,
}

impl ModularFactors {
    async fn new(
        successors: &[Vec<usize>],
        ways: &[u128],
        prime: u64,
        pace: &mut Pace,
    ) -> Option<Self> {
        let size = successors.len();
        let mut rows: Vec<Vec<u64>> = Vec::with_capacity(size);
        for (state, next) in successors.iter().enumerate() {
            let mut row = vec![0; size];
            for (&to, way) in next.iter().zip(ways) {
                let way = (way % u128::from(prime)) as u64;
                row[state] = (row[state] + way) % prime;
                if let Some(cell) = row.get_mut(to) {
                    *cell = (*cell + prime - way) % prime;
                }
            }
            for (column, pivot) in rows.iter().enumerate() {
                let factor = row[column] * pivot[column] % prime;
                row[column] = factor;
                if factor != 0 {
                    for (cell, above) in row.iter_mut().zip(pivot).skip(column + 1) {
                        *cell = (*cell + (prime - factor) * above) % prime;
                    }
                }
            }
            let euclid = (row[state] as i64).extended_gcd(&(prime as i64));
            if euclid.gcd != 1 {
                return None;
            }
            row[state] = euclid.x.rem_euclid(prime as i64) as u64;
            rows.push(row);
            pace.spend(2 * state * size).await;
        }
        Some(Self { prime, rows })
    }

    fn solve(&self, b: &mut [u64]) {
        let minus_dot = |row: &[u64], values: &[u64]| {
            let dot: u128 = row.iter().zip(values).map(|(a, b)| u128::from(a * b)).sum();
            self.prime - (dot % u128::from(self.prime)) as u64
        };
        for (i, row) in self.rows.iter().enumerate() {
            b[i] = (b[i] + minus_dot(&row[..i], b)) % self.prime;
        }
        for (i, row) in self.rows.iter().enumerate().rev() {
            b[i] = (b[i] + minus_dot(&row[i + 1..], &b[i + 1..])) * row[i] % self.prime;
        }
    }
}
