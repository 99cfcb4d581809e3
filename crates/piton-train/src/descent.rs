//! Gradient descent by AdaGrad, over one row of weights for each bucket of features.

use piton_core::triage::features::BUCKETS;
use piton_core::triage::model::STEP;

pub struct Descent<const OUTPUTS: usize> {
    pub weights: Vec<[f64; OUTPUTS]>,
    /// The sum of each weight's squared gradients so far.
    squares: Vec<[f64; OUTPUTS]>,
    learning_rate: f64,
}

impl<const OUTPUTS: usize> Descent<OUTPUTS> {
    pub fn new(learning_rate: f64) -> Self {
        Self {
            weights: vec![[0.0; OUTPUTS]; BUCKETS],
            squares: vec![[0.02; OUTPUTS]; BUCKETS],
            learning_rate,
        }
    }

    /// Moves a bucket's weights against their gradients.
    pub fn step(&mut self, bucket: u32, gradients: [f64; OUTPUTS]) {
        let row = bucket as usize;
        for (output, gradient) in gradients.into_iter().enumerate() {
            self.squares[row][output] += gradient * gradient;
            self.weights[row][output] -=
                self.learning_rate * gradient / self.squares[row][output].sqrt();
        }
    }
}

/// The weights as `piton-core` stores them.
pub fn to_bytes<const OUTPUTS: usize>(weights: &[[f64; OUTPUTS]]) -> Vec<u8> {
    weights.as_flattened().iter().map(|weight| (weight / STEP).round() as i8 as u8).collect()
}
