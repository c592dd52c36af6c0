//! Two models at once, each weighted by how well it explains the drops: Bayesian model averaging.

use super::Model;
use super::belief::Belief;
use crate::solver::inference::{Forecast, entropy, to_shares};

/// What a bit about the model is worth, where one about C is worth 1. `benches/noisy.rs` shows the effect.
const DISAGREEMENT: f64 = 1.0;

pub(super) struct Mixture {
    models: [Box<dyn Model>; 2],
    /// The chance that each is the right one.
    pub shares: [f64; 2],
    belief: Belief,
    log_evidence: f64,
}

impl Mixture {
    /// `log_weights` are added to the models' own log evidence.
    pub(super) fn new(models: [Box<dyn Model>; 2], log_weights: [f64; 2]) -> Self {
        let mut shares = [0, 1].map(|index| models[index].log_evidence() + log_weights[index]);
        let log_evidence = to_shares(&mut shares);
        let belief = Belief::mixed(&[0, 1].map(|index| (shares[index], models[index].belief())));
        Self { models, shares, belief, log_evidence }
    }

    fn mean(&self, of: impl Fn(&dyn Model) -> f64) -> f64 {
        self.models.iter().zip(self.shares).map(|(model, share)| share * of(&**model)).sum()
    }
}

impl Model for Mixture {
    fn belief(&self) -> &Belief {
        &self.belief
    }

    fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    fn forecast(&self, floor: u64) -> Forecast {
        let mut mean = Forecast { failure: 0.0, information: 0.0 };
        let mut own_bits = 0.0;
        for (model, share) in self.models.iter().zip(self.shares) {
            let forecast = model.forecast(floor);
            mean.failure += share * forecast.failure;
            mean.information += share * forecast.information;
            own_bits += share * entropy(forecast.failure);
        }
        // A drop on which the models disagree also tells which of them is right.
        mean.information += DISAGREEMENT * (entropy(mean.failure) - own_bits).max(0.0);
        mean
    }

    fn no_threshold(&self, testable: [u64; 2]) -> f64 {
        self.mean(|model| model.no_threshold(testable))
    }
}
