//! The element-wise steps of a transformer.

/// `x` times the cumulative normal distribution at `x`.
pub(crate) fn gelu(x: f32) -> f32 {
    // Abramowitz and Stegun 7.1.28: it needs no `exp`, so the compiler can vectorise it.
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let tail = 0.000_152_014_3 + z * (0.000_276_567_2 + z * 0.000_043_063_8);
    let p = 1.0 + z * (0.070_523_08 + z * (0.042_282_01 + z * (0.009_270_527 + z * tail)));
    let erf = 1.0 - 1.0 / p.powi(16);
    0.5 * (x + x.abs() * erf)
}

pub(crate) fn softmax(mut row: ndarray::ArrayViewMut1<f32>) {
    let top = row.fold(f32::NEG_INFINITY, |top, &x| top.max(x));
    row.mapv_inplace(|x| (x - top).exp());
    row /= row.sum();
}

/// Scales a vector to unit length. `None` if it is zero or not finite.
pub(crate) fn unit(vector: ndarray::Array1<f32>) -> Option<Vec<f32>> {
    let length = vector.dot(&vector).sqrt();
    if length.is_normal() { Some((vector / length).to_vec()) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_matches_its_definition() {
        let known = [(-1e9, 0.0), (-3.0, -0.004_049_7), (0.0, 0.0), (1.0, 0.841_344_7), (1e9, 1e9)];
        for (x, expected) in known {
            assert!((gelu(x) - expected).abs() < 3e-6, "{x}");
        }
    }
}
