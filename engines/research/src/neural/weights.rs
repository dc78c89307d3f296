//! Reads tensors from a safetensors file one at a time, so that it is never whole in memory.

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use candle_core::{Context, DType, Device, Error, Result, Tensor, bail};
use serde::Deserialize;

const LONGEST_HEADER: u64 = 16 << 20;

pub struct Weights {
    file: File,
    length: u64,
    /// Where the header ends.
    start: u64,
    entries: HashMap<String, serde_json::Value>,
}

#[derive(Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

/// Where a tensor is in the file.
struct Place {
    dtype: DType,
    shape: Vec<usize>,
    offset: u64,
    bytes: usize,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let (length, mut size) = (file.metadata()?.len(), [0; 8]);
        file.read_exact_at(&mut size, 0)?;
        let size = u64::from_le_bytes(size);
        if size > LONGEST_HEADER.min(length) {
            bail!("its weights are not in the safetensors format");
        }
        let mut header = vec![0; usize::try_from(size)?];
        file.read_exact_at(&mut header, 8)?;
        let entries = serde_json::from_slice(&header).map_err(Error::msg)?;
        Ok(Self { file, length, start: 8 + size, entries })
    }

    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        let Place { dtype, shape, offset, bytes } = self.place(name)?;
        let mut data = vec![0; bytes];
        self.file.read_exact_at(&mut data, offset)?;
        Tensor::from_raw_buffer(&data, dtype, &shape, &Device::Cpu)?.to_dtype(DType::F32)
    }

    /// Some rows of a table. The table of words is half of a model, and a claim needs little of it.
    pub fn rows(&self, name: &str, rows: &[u32]) -> Result<Tensor> {
        let Place { dtype, shape, offset, .. } = self.place(name)?;
        let [count, width @ 1..=65_536] = shape[..] else {
            bail!("its tensor {name} is not a table")
        };
        let size = width * dtype.size_in_bytes();
        let mut data = vec![0; rows.len() * size];
        for (&row, data) in rows.iter().zip(data.chunks_exact_mut(size)) {
            if row as usize >= count {
                bail!("its tokenizer has more words than its weights");
            }
            self.file.read_exact_at(data, offset + u64::from(row) * size as u64)?;
        }
        Tensor::from_raw_buffer(&data, dtype, &[rows.len(), width], &Device::Cpu)?
            .to_dtype(DType::F32)
    }

    fn place(&self, name: &str) -> Result<Place> {
        let entry = self.entries.get(name).with_context(|| format!("it has no tensor {name}"))?;
        let Entry { dtype, shape, data_offsets: [from, to] } =
            Entry::deserialize(entry).map_err(Error::msg)?;
        let dtype = match dtype.as_str() {
            "F32" => DType::F32,
            "F16" => DType::F16,
            "BF16" => DType::BF16,
            other => bail!("its tensor {name} is of the type {other}"),
        };
        let bytes = shape.iter().fold(dtype.size_in_bytes(), |all, n| all.saturating_mul(*n));
        if to.checked_sub(from) != Some(bytes as u64) || to > self.length.saturating_sub(self.start)
        {
            bail!("its weights are cut short or damaged at the tensor {name}");
        }
        Ok(Place { dtype, shape, offset: self.start + from, bytes })
    }
}
