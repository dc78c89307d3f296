//! The transformer: DeBERTa-v3 or RoBERTa with its classifier, on one unpadded input.
//!
//! It is built from candle's operations, because the DeBERTa of candle-transformers projects all
//! 512 relative positions again for every input, and holds the whole table of words in memory.

use candle_core::{D, Device, Module, Result, Tensor, bail};
use candle_nn::{LayerNorm, Linear, ops::softmax_last_dim};

use super::weights::Weights;
use crate::judge::nli::card::{Card, Family};

pub struct Encoder {
    card: Card,
    weights: Weights,
    /// The name of the table of words.
    words: String,
    /// What RoBERTa adds to the word at each place.
    places: Option<Tensor>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    pooler: Linear,
    classifier: Linear,
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    /// DeBERTa's relative positions as this layer's queries and keys, by head.
    distances: Option<(Tensor, Tensor)>,
    mix: Linear,
    mix_norm: LayerNorm,
    expand: Linear,
    shrink: Linear,
    shrink_norm: LayerNorm,
}

/// The rows of the table of relative positions that one input needs.
struct Distances {
    first: usize,
    count: usize,
    /// For tokens `i` and `j` of `n`, the row is `first + rows[n - 1 + i - j]`.
    rows: Vec<usize>,
}

impl Encoder {
    pub fn load(card: Card, weights: Weights) -> Result<Self> {
        let pair = |name: &str| -> Result<(Tensor, Tensor)> {
            Ok((
                weights.tensor(&format!("{name}.weight"))?,
                weights.tensor(&format!("{name}.bias"))?,
            ))
        };
        let linear = |name: &str| pair(name).map(|(weight, bias)| Linear::new(weight, Some(bias)));
        let norm = |name: &str| {
            pair(name).map(|(weight, bias)| LayerNorm::new(weight, bias, card.shape.epsilon.into()))
        };
        let (root, suffix, pooler, classifier) = match card.family {
            Family::Deberta { .. } => ("deberta", "_proj", "pooler.dense", "classifier"),
            Family::Roberta { .. } => ("roberta", "", "classifier.dense", "classifier.out_proj"),
        };
        let (places, relative) = match card.family {
            Family::Deberta { buckets } => {
                let table = weights.tensor("deberta.encoder.rel_embeddings.weight")?;
                let table = table.narrow(0, 0, 2 * buckets)?;
                (None, Some(norm("deberta.encoder.LayerNorm")?.forward(&table)?))
            }
            Family::Roberta { first } => {
                let places = weights.tensor("roberta.embeddings.position_embeddings.weight")?;
                let segment =
                    weights.rows("roberta.embeddings.token_type_embeddings.weight", &[0])?;
                (
                    Some(places.narrow(0, first, card.longest_input())?.broadcast_add(&segment)?),
                    None,
                )
            }
        };
        let layer = |number: usize| -> Result<Layer> {
            let name = |part: &str| format!("{root}.encoder.layer.{number}.{part}");
            let projection = |of: &str| linear(&name(&format!("attention.self.{of}{suffix}")));
            let (heads, query, key) = (card.shape.heads, projection("query")?, projection("key")?);
            let project = |table: &Tensor| -> Result<(Tensor, Tensor)> {
                Ok((by_head(&query, table, heads)?, by_head(&key, table, heads)?))
            };
            Ok(Layer {
                heads,
                distances: relative.as_ref().map(project).transpose()?,
                query,
                key,
                value: projection("value")?,
                mix: linear(&name("attention.output.dense"))?,
                mix_norm: norm(&name("attention.output.LayerNorm"))?,
                expand: linear(&name("intermediate.dense"))?,
                shrink: linear(&name("output.dense"))?,
                shrink_norm: norm(&name("output.LayerNorm"))?,
            })
        };
        Ok(Self {
            words: format!("{root}.embeddings.word_embeddings.weight"),
            places,
            norm: norm(&format!("{root}.embeddings.LayerNorm"))?,
            layers: (0..card.shape.layers).map(layer).collect::<Result<_>>()?,
            pooler: linear(pooler)?,
            classifier: linear(classifier)?,
            card,
            weights,
        })
    }

    /// One for each label.
    pub fn logits(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        if tokens.is_empty() {
            bail!("its tokenizer finds no tokens");
        }
        let mut states = self.weights.rows(&self.words, tokens)?;
        if let Some(places) = &self.places {
            states = (states + places.narrow(0, 0, tokens.len())?)?;
        }
        states = self.norm.forward(&states)?;
        let distances = match self.card.family {
            Family::Deberta { buckets } => {
                Some(Distances::new(tokens.len(), buckets, self.card.shape.positions))
            }
            Family::Roberta { .. } => None,
        };
        for (number, layer) in (1..).zip(&self.layers) {
            // Only the first token of the last layer reaches the classifier.
            let wanted = if number == self.layers.len() { 1 } else { tokens.len() };
            states = layer.forward(&states, wanted, distances.as_ref())?;
        }
        let pooled = self.pooler.forward(&states)?;
        let pooled = match self.card.family {
            Family::Deberta { .. } => pooled.gelu_erf()?,
            Family::Roberta { .. } => pooled.tanh()?,
        };
        self.classifier.forward(&pooled)?.squeeze(0)?.to_vec1()
    }
}

impl Layer {
    /// The next states of the first `wanted` tokens.
    fn forward(&self, states: &Tensor, wanted: usize, far: Option<&Distances>) -> Result<Tensor> {
        let asking = states.narrow(0, 0, wanted)?;
        let queries = by_head(&self.query, &asking, self.heads)?;
        let keys = by_head(&self.key, states, self.heads)?;
        let mut scores = queries.matmul(&keys.t()?)?;
        let mut terms = 1;
        if let (Some((as_queries, as_keys)), Some(far)) = (&self.distances, far) {
            let needed = |table: &Tensor| table.narrow(1, far.first, far.count)?.t();
            let of_queries = queries.matmul(&needed(as_keys)?)?;
            scores = far.add(&scores, &of_queries, &keys.matmul(&needed(as_queries)?)?)?;
            terms = 3;
        }
        let scale = ((terms * keys.dim(D::Minus1)?) as f64).sqrt();
        let values = by_head(&self.value, states, self.heads)?;
        let heard = softmax_last_dim(&(scores / scale)?)?.matmul(&values)?;
        let heard = heard.transpose(0, 1)?.flatten_from(1)?;
        let mixed = self.mix_norm.forward(&(self.mix.forward(&heard)? + asking)?)?;
        let thought = self.shrink.forward(&self.expand.forward(&mixed)?.gelu_erf()?)?;
        self.shrink_norm.forward(&(thought + mixed)?)
    }
}

/// Projects the rows, and gives each head its share of the columns.
fn by_head(projection: &Linear, rows: &Tensor, heads: usize) -> Result<Tensor> {
    projection.forward(rows)?.reshape((rows.dim(0)?, heads, ()))?.transpose(0, 1)?.contiguous()
}

impl Distances {
    /// A distance has a row of its own up to half of `buckets`, and shares one on a logarithmic
    /// scale from there to `farthest`.
    fn new(tokens: usize, buckets: usize, farthest: usize) -> Self {
        let (middle, half) = (buckets as f32, (buckets / 2) as f32);
        let row = |at: usize| {
            let distance = at as f32 - (tokens - 1) as f32;
            let share = (distance.abs() / half).ln() / ((farthest - 1) as f32 / half).ln();
            let shared = ((share * (half - 1.0)).ceil() + half).copysign(distance);
            let bucket = if distance.abs() <= half { distance } else { shared };
            ((middle + bucket) as usize).min((2 * buckets).saturating_sub(1))
        };
        let all = || (0..2 * tokens - 1).map(row);
        let (first, last) = (all().min().unwrap_or(0), all().max().unwrap_or(0));
        Self { first, count: last - first + 1, rows: all().map(|row| row - first).collect() }
    }

    /// Adds to each pair's score what its query and its key make of the distance between them.
    fn add(&self, scores: &Tensor, of_queries: &Tensor, of_keys: &Tensor) -> Result<Tensor> {
        let (heads, wanted, tokens) = scores.dims3()?;
        let flat = |tensor: &Tensor| tensor.flatten_all()?.to_vec1::<f32>();
        let (mut sums, of_queries, of_keys) = (flat(scores)?, flat(of_queries)?, flat(of_keys)?);
        let lines = sums.chunks_exact_mut(tokens).zip(of_queries.chunks_exact(self.count));
        for (line, (sums, of_query)) in lines.enumerate() {
            let (head, query) = (line / wanted, line % wanted);
            let of_keys = of_keys[head * tokens * self.count..].chunks_exact(self.count);
            let rows = self.rows[query..query + tokens].iter().rev();
            for ((sum, of_key), &row) in sums.iter_mut().zip(of_keys).zip(rows) {
                *sum += of_query[row] + of_key[row];
            }
        }
        Tensor::from_vec(sums, (heads, wanted, tokens), &Device::Cpu)
    }
}
