//! BERT's forward pass. The tokens of all texts are stacked as rows, so nothing is padded.

use std::ops::Range;
use std::path::Path;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, Axis, AxisDescription, Slice, Zip, aview1};

use crate::config::BertConfig;
use crate::math::{gelu, softmax, unit};
use crate::weights::{Tensor, Weights};
use crate::{Error, Result};

/// Matrices are read in slabs of about this many values, which stay in the processor's cache.
const SLAB: usize = 1 << 17;

pub(crate) struct Bert {
    weights: Weights,
    heads: usize,
    eps: f32,
    words: Tensor,
    positions: Tensor,
    segment: Vec<f32>,
    norm: Affine,
    layers: Vec<Layer>,
}

struct Layer {
    query: Affine,
    key: Affine,
    value: Affine,
    attention_output: Affine,
    attention_norm: Affine,
    intermediate: Affine,
    output: Affine,
    output_norm: Affine,
}

struct Affine {
    weight: Tensor,
    bias: Tensor,
}

impl Bert {
    /// Checks every tensor's shape, so that the forward pass can rely on them.
    pub fn open(path: &Path, config: &BertConfig) -> Result<Self> {
        let weights = Weights::open(path)?;
        let (hidden, wide) = (config.hidden_size, config.intermediate_size);
        let affine = |name: &str, shape: &[usize]| -> Result<Affine> {
            Ok(Affine {
                weight: weights.find(&format!("{name}.weight"), shape)?,
                bias: weights.find(&format!("{name}.bias"), &shape[..1])?,
            })
        };
        let layer = |number| {
            let part = |name, shape| affine(&format!("encoder.layer.{number}.{name}"), shape);
            let (square, line) = (&[hidden, hidden][..], &[hidden][..]);
            let (up, down) = (&[wide, hidden][..], &[hidden, wide][..]);
            Ok(Layer {
                query: part("attention.self.query", square)?,
                key: part("attention.self.key", square)?,
                value: part("attention.self.value", square)?,
                attention_output: part("attention.output.dense", square)?,
                attention_norm: part("attention.output.LayerNorm", line)?,
                intermediate: part("intermediate.dense", up)?,
                output: part("output.dense", down)?,
                output_norm: part("output.LayerNorm", line)?,
            })
        };
        let table = |name, rows| {
            weights.find(&format!("embeddings.{name}_embeddings.weight"), &[rows, hidden])
        };
        Ok(Self {
            heads: config.num_attention_heads,
            eps: config.layer_norm_eps,
            words: table("word", config.vocab_size)?,
            positions: table("position", config.max_position_embeddings)?,
            segment: weights.first_row(&table("token_type", config.type_vocab_size)?)?,
            norm: affine("embeddings.LayerNorm", &[hidden])?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            weights,
        })
    }

    /// One mean-pooled unit vector for each list of token ids.
    pub fn embed(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let mut end = 0;
        let span = |ids: &Vec<u32>| {
            end += ids.len();
            end - ids.len()..end
        };
        let spans: Vec<_> = texts.iter().map(span).collect();
        let slab = &mut Vec::new();
        let mut x = self.normalize(self.look_up(texts, end)?, &self.norm)?;
        for layer in &self.layers {
            let query = self.linear(&x, &layer.query, slab)?;
            let key = self.linear(&x, &layer.key, slab)?;
            let value = self.linear(&x, &layer.value, slab)?;
            let context = self.attend(&query, &key, &value, &spans);
            x += &self.linear(&context, &layer.attention_output, slab)?;
            x = self.normalize(x, &layer.attention_norm)?;
            let wide = self.linear(&x, &layer.intermediate, slab)?.mapv_into(gelu);
            x += &self.linear(&wide, &layer.output, slab)?;
            x = self.normalize(x, &layer.output_norm)?;
        }
        let pool = |span: Range<usize>| {
            unit(x.slice_axis(Axis(0), span.into()).sum_axis(Axis(0)))
                .ok_or_else(|| self.invalid("it gives a vector that is zero or not finite"))
        };
        spans.into_iter().map(pool).collect()
    }

    fn look_up(&self, texts: &[Vec<u32>], tokens: usize) -> Result<Array2<f32>> {
        let width = self.words.columns;
        let mut x = Array2::zeros((tokens, width));
        let mut buffer = vec![0.0; width];
        let tokens = texts.iter().flat_map(|ids| ids.iter().enumerate());
        for (mut row, (position, &id)) in x.rows_mut().into_iter().zip(tokens) {
            for (table, index) in [(&self.words, id as usize), (&self.positions, position)] {
                if index >= table.rows {
                    return Err(self.invalid("it lacks a token that the tokenizer gives"));
                }
                self.weights.read(table, index, &mut buffer)?;
                row += &aview1(&buffer);
            }
        }
        Ok(x + aview1(&self.segment))
    }

    fn linear(&self, x: &Array2<f32>, by: &Affine, slab: &mut Vec<f32>) -> Result<Array2<f32>> {
        let Tensor { rows, columns, .. } = by.weight;
        let mut out = Array2::zeros((x.nrows(), rows)) + aview1(&self.weights.first_row(&by.bias)?);
        let step = (SLAB / columns).next_power_of_two().min(rows);
        slab.resize(slab.len().max(step * columns), 0.0);
        for first in (0..rows).step_by(step) {
            let count = step.min(rows - first);
            let values = &mut slab[..count * columns];
            self.weights.read(&by.weight, first, values)?;
            let weight =
                ArrayView2::from_shape((count, columns), values).map_err(|e| self.invalid(e))?;
            let mut out = out.slice_axis_mut(Axis(1), (first..first + count).into());
            general_mat_mul(1.0, x, &weight.t(), 1.0, &mut out);
        }
        Ok(out)
    }

    fn attend(
        &self,
        query: &Array2<f32>,
        key: &Array2<f32>,
        value: &Array2<f32>,
        spans: &[Range<usize>],
    ) -> Array2<f32> {
        let width = query.ncols() / self.heads;
        let scale = (width as f32).sqrt().recip();
        let mut out = Array2::zeros(query.raw_dim());
        for span in spans {
            let mut scores = Array2::zeros((span.len(), span.len()));
            for head in 0..self.heads {
                // The `s!` macro cannot be used where unsafe code is forbidden.
                let ranges = [span.clone(), head * width..(head + 1) * width].map(Slice::from);
                let block = |axis: AxisDescription| ranges[axis.axis.index()];
                let [query, key, value] = [query, key, value].map(|x| x.slice_each_axis(block));
                general_mat_mul(scale, &query, &key.t(), 0.0, &mut scores);
                for row in scores.rows_mut() {
                    softmax(row);
                }
                general_mat_mul(1.0, &scores, &value, 0.0, &mut out.slice_each_axis_mut(block));
            }
        }
        out
    }

    fn normalize(&self, mut x: Array2<f32>, by: &Affine) -> Result<Array2<f32>> {
        let gain = Array1::from(self.weights.first_row(&by.weight)?);
        let bias = Array1::from(self.weights.first_row(&by.bias)?);
        let width = x.ncols() as f32;
        for mut row in x.rows_mut() {
            row -= row.sum() / width;
            let scale = (row.dot(&row) / width + self.eps).sqrt().recip();
            Zip::from(row).and(&gain).and(&bias).for_each(|x, g, b| *x = *x * scale * g + b);
        }
        Ok(x)
    }

    fn invalid(&self, cause: impl std::fmt::Display) -> Error {
        Error::invalid(&self.weights.path, cause)
    }
}
