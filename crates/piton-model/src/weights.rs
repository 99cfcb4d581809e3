//! Reads tensors from a safetensors file on demand.
//!
//! Streaming each matrix through one reused buffer is faster than faulting the whole model into
//! fresh memory, and unlike a memory map it survives a file that shrinks.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use safetensors::Dtype;
use safetensors::tensor::Metadata;

use crate::{Error, Result};

const MAX_HEADER: u64 = 16 << 20;

pub(crate) struct Weights {
    pub path: PathBuf,
    file: Mutex<File>,
    index: Metadata,
    data_start: u64,
}

/// The place of a tensor whose shape has been checked.
pub(crate) struct Tensor {
    pub rows: usize,
    pub columns: usize,
    start: u64,
    dtype: Dtype,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let read_error = |error| Error::Read(path.into(), error);
        let mut file = File::open(path).map_err(read_error)?;
        let size = file.metadata().map_err(read_error)?.len();
        let mut prefix = [0; 8];
        if size >= 8 {
            file.read_exact(&mut prefix).map_err(read_error)?;
        }
        let length = u64::from_le_bytes(prefix);
        if length > MAX_HEADER || length + 8 > size {
            return Err(Error::invalid(path, "it is truncated, or not a safetensors file"));
        }
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header).map_err(read_error)?;
        let index: Metadata = serde_json::from_slice(&header)
            .map_err(|error| Error::invalid(path, format!("its header is damaged ({error})")))?;
        let data_start = length + 8;
        let expected = data_start.saturating_add(index.data_len() as u64);
        if size != expected {
            return Err(Error::invalid(path, format!("it has {size} bytes, not {expected}")));
        }
        Ok(Self { path: path.into(), file: Mutex::new(file), index, data_start })
    }

    /// Finds a vector or matrix under any of the names that BERT checkpoints give it.
    pub fn find(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let invalid = |cause: String| Error::Invalid(self.path.clone(), cause);
        let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let info = [name, &old]
            .into_iter()
            .find_map(|name| self.index.info(name).or(self.index.info(&format!("bert.{name}"))))
            .ok_or_else(|| invalid(format!("it has no tensor {name}")))?;
        if info.shape != shape {
            return Err(invalid(format!("{name} has shape {:?}, not {shape:?}", info.shape)));
        }
        if !matches!(info.dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            return Err(invalid(format!("{name} has the unsupported type {:?}", info.dtype)));
        }
        Ok(Tensor {
            rows: shape.iter().rev().skip(1).product(),
            columns: shape.last().copied().unwrap_or(1),
            start: self.data_start + info.data_offsets.0 as u64,
            dtype: info.dtype,
        })
    }

    /// Fills `out` with the tensor's values from `row` on.
    pub fn read(&self, tensor: &Tensor, row: usize, out: &mut [f32]) -> Result<()> {
        let width = tensor.dtype.bitsize() / 8;
        let start = tensor.start + (row * tensor.columns * width) as u64;
        let read_error = |error| Error::Read(self.path.clone(), error);
        if tensor.dtype == Dtype::F32 {
            self.read_at(start, bytemuck::cast_slice_mut(out)).map_err(read_error)?;
            if cfg!(target_endian = "big") {
                for x in out {
                    *x = f32::from_bits(x.to_bits().swap_bytes());
                }
            }
            return Ok(());
        }
        let mut halves = vec![0_u16; out.len()];
        self.read_at(start, bytemuck::cast_slice_mut(&mut halves)).map_err(read_error)?;
        let pairs = out.iter_mut().zip(halves.into_iter().map(u16::from_le));
        if tensor.dtype == Dtype::F16 {
            for (x, bits) in pairs {
                *x = from_f16(bits);
            }
        } else {
            for (x, bits) in pairs {
                *x = f32::from_bits(u32::from(bits) << 16);
            }
        }
        Ok(())
    }

    pub fn first_row(&self, tensor: &Tensor) -> Result<Vec<f32>> {
        let mut values = vec![0.0; tensor.columns];
        self.read(tensor, 0, &mut values)?;
        Ok(values)
    }

    fn read_at(&self, start: u64, out: &mut [u8]) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(out)
    }
}

fn from_f16(bits: u16) -> f32 {
    // Multiplying by 2^112 moves the exponent from one bias to the other, for subnormals too.
    const REBIAS: f32 = (1_u128 << 112) as f32;
    let bits = u32::from(bits);
    let value = f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * REBIAS;
    if bits & 0x7c00 == 0x7c00 { f32::NAN } else { value }
}

#[cfg(test)]
mod tests {
    use safetensors::tensor::TensorView;

    use super::*;

    #[test]
    fn reads_half_precision_rows_under_old_names() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("weights");
        for (dtype, bits) in
            [(Dtype::F16, [0, 0, 0xc100_u16, 0x0001]), (Dtype::BF16, [0, 0, 0xc020, 0x3380])]
        {
            let bytes = bits.map(u16::to_le_bytes).concat();
            let view = TensorView::new(dtype, vec![2, 2], &bytes).unwrap();
            safetensors::serialize_to_file([("bert.LayerNorm.gamma", view)], None, &path).unwrap();
            let weights = Weights::open(&path).unwrap();
            let mut row = [0.0; 2];
            weights.read(&weights.find("LayerNorm.weight", &[2, 2]).unwrap(), 1, &mut row).unwrap();
            assert_eq!(row, [-2.5, 1.0 / 16_777_216.0]);
        }
    }
}
