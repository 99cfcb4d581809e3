//! Compares sentence embeddings.

/// Smoothing: the mean embedding is taken as if there were this many more rules with zero vectors.
/// Otherwise, with few rules, subtracting the mean would cancel each rule's own meaning.
const UNSEEN_RULES: f32 = 20.0;

/// An embedding as it is stored: a signed byte for each dimension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector(pub Vec<u8>);

impl Vector {
    /// Scales a value to a signed byte. No dimension of a sentence's unit vector comes near 0.5, so
    /// it fits.
    const SCALE: f32 = 255.0;

    /// Rounds a vector of unit length.
    pub fn new(embedding: &[f32]) -> Self {
        Self(embedding.iter().map(|value| (value * Self::SCALE).round() as i8 as u8).collect())
    }

    /// The cosine between this embedding and another one's bytes.
    pub fn cosine(&self, other: &[u8]) -> f32 {
        let products =
            self.0.iter().zip(other).map(|(&a, &b)| i32::from(a as i8) * i32::from(b as i8));
        products.sum::<i32>() as f32 / (Self::SCALE * Self::SCALE)
    }

    fn values(&self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|&byte| f32::from(byte as i8) / Self::SCALE)
    }
}

/// The cosine similarity of a query to each rule, after subtracting the rules' mean. Without that,
/// general advice on coding is close to every prompt.
pub fn similarities(query: &Vector, rules: &[Option<&Vector>]) -> Vec<Option<f64>> {
    let mut centre = vec![0.0; query.0.len()];
    let count = rules.iter().flatten().count() as f32 + UNSEEN_RULES;
    for rule in rules.iter().flatten() {
        for (sum, value) in centre.iter_mut().zip(rule.values()) {
            *sum += value / count;
        }
    }
    let asked: Vec<f32> = query.values().zip(&centre).map(|(value, mean)| value - mean).collect();
    let asked_squares: f32 = asked.iter().map(|value| value * value).sum();
    let cosine = |rule: &Vector| {
        let centred = rule.values().zip(&centre).map(|(value, mean)| value - mean);
        let (product, squares) = centred
            .zip(&asked)
            .fold((0.0, 0.0), |sums, (own, asked)| (sums.0 + own * asked, sums.1 + own * own));
        f64::from(product / (squares * asked_squares).sqrt().max(f32::EPSILON))
    };
    rules.iter().map(|rule| rule.map(cosine)).collect()
}
