//! The transformer, on unpadded inputs: DeBERTa-v3 or RoBERTa with its classifier, or BERT.
//!
//! It is built from candle's operations, because the DeBERTa of candle-transformers projects all
//! 512 relative positions again for every input, and holds the whole table of words in memory.

use std::ops::Range;

use candle_core::{D, Device, Error, Module, Result, Tensor, bail};
use candle_nn::{LayerNorm, Linear, ops::softmax_last_dim};
use tokenizers::{Tokenizer, TruncationParams, TruncationStrategy};

use super::card::{Card, Family};
use super::folder::{Folder, TOKENIZER, WEIGHTS};
use super::weights::Weights;

pub struct Transformer {
    /// It cuts the first text of an input to fit.
    pub tokenizer: Tokenizer,
    card: Card,
    weights: Weights,
    /// The name of the table of words.
    words: String,
    /// What is added to the word at each place.
    places: Option<Tensor>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    /// The two steps from the first token to the labels.
    classifier: Option<(Linear, Linear)>,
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

impl Transformer {
    /// It reads at most `longest` tokens, or as many as the model allows.
    pub fn load(folder: &Folder, longest: usize) -> Result<Self> {
        let card = folder.card.clone();
        let mut tokenizer = Tokenizer::from_file(folder.path.join(TOKENIZER))
            .map_err(|cause| Error::msg(format!("its {TOKENIZER} is unreadable: {cause}")))?;
        let (max_length, strategy) =
            (longest.min(card.longest_input()), TruncationStrategy::OnlyFirst);
        let cut = TruncationParams { max_length, strategy, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(cut)).map_err(Error::msg)?;
        // "[SEP]" in a source is text.
        tokenizer.set_encode_special_tokens(true);
        let weights = Weights::open(&folder.path.join(WEIGHTS))?;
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
        let (root, suffix, classifier) = match card.family {
            Family::Deberta { .. } => ("deberta.", "_proj", Some(["pooler.dense", "classifier"])),
            Family::Roberta { .. } => {
                ("roberta.", "", Some(["classifier.dense", "classifier.out_proj"]))
            }
            Family::Bert => ("", "", None),
        };
        let absolute = |first: usize| {
            let places = weights.tensor(&format!("{root}embeddings.position_embeddings.weight"))?;
            let segment =
                weights.rows(&format!("{root}embeddings.token_type_embeddings.weight"), &[0])?;
            places.narrow(0, first, card.longest_input())?.broadcast_add(&segment)
        };
        let (places, relative) = match card.family {
            Family::Deberta { buckets } => {
                let table = weights.tensor("deberta.encoder.rel_embeddings.weight")?;
                let table = table.narrow(0, 0, 2 * buckets)?;
                (None, Some(norm("deberta.encoder.LayerNorm")?.forward(&table)?))
            }
            Family::Roberta { first } => (Some(absolute(first)?), None),
            Family::Bert => (Some(absolute(0)?), None),
        };
        let layer = |number: usize| -> Result<Layer> {
            let name = |part: &str| format!("{root}encoder.layer.{number}.{part}");
            let projection = |of: &str| linear(&name(&format!("attention.self.{of}{suffix}")));
            let (heads, query, key) = (card.shape.heads, projection("query")?, projection("key")?);
            let project = |table: &Tensor| -> Result<(Tensor, Tensor)> {
                Ok((by_head(&query.forward(table)?, heads)?, by_head(&key.forward(table)?, heads)?))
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
            words: format!("{root}embeddings.word_embeddings.weight"),
            places,
            norm: norm(&format!("{root}embeddings.LayerNorm"))?,
            layers: (0..card.shape.layers).map(layer).collect::<Result<_>>()?,
            classifier: match classifier {
                Some([pool, label]) => Some((linear(pool)?, linear(label)?)),
                None => None,
            },
            tokenizer,
            card,
            weights,
        })
    }

    /// One for each label.
    pub fn logits(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let Some((pooler, classifier)) = &self.classifier else { bail!("it has no classifier") };
        let pooled = pooler.forward(&self.states(&[tokens], 1)?)?;
        let pooled = match self.card.family {
            Family::Deberta { .. } => pooled.gelu_erf()?,
            Family::Roberta { .. } | Family::Bert => pooled.tanh()?,
        };
        classifier.forward(&pooled)?.squeeze(0)?.to_vec1()
    }

    /// For each input, the mean of its tokens' last states. Short inputs are much quicker
    /// together, since the weights are then read once for all.
    pub fn means(&self, inputs: &[&[u32]]) -> Result<Vec<Vec<f32>>> {
        let states = self.states(inputs, inputs.iter().map(|tokens| tokens.len()).sum())?;
        let mean =
            |span: &Range<usize>| states.narrow(0, span.start, span.len())?.mean(0)?.to_vec1();
        spans(inputs).iter().map(mean).collect()
    }

    /// The last states of the first `wanted` tokens of the inputs, laid end to end. DeBERTa takes
    /// one input.
    fn states(&self, inputs: &[&[u32]], wanted: usize) -> Result<Tensor> {
        if inputs.iter().any(|tokens| tokens.is_empty()) {
            bail!("its tokenizer finds no tokens");
        }
        let (tokens, spans) = (inputs.concat(), spans(inputs));
        let mut states = self.weights.rows(&self.words, &tokens)?;
        if let Some(places) = &self.places {
            let own = spans.iter().map(|span| places.narrow(0, 0, span.len()));
            states = (states + Tensor::cat(&own.collect::<Result<Vec<_>>>()?, 0)?)?;
        }
        states = self.norm.forward(&states)?;
        let distances = match self.card.family {
            Family::Deberta { buckets } => {
                Some(Distances::new(tokens.len(), buckets, self.card.shape.positions))
            }
            Family::Roberta { .. } | Family::Bert => None,
        };
        for (number, layer) in (1..).zip(&self.layers) {
            let wanted = if number == self.layers.len() { wanted } else { tokens.len() };
            states = layer.forward(&states, &spans, wanted, distances.as_ref())?;
        }
        Ok(states)
    }
}

impl Layer {
    /// The next states of the first `wanted` tokens. A token attends only to its own span.
    fn forward(
        &self,
        states: &Tensor,
        spans: &[Range<usize>],
        wanted: usize,
        far: Option<&Distances>,
    ) -> Result<Tensor> {
        let asking = states.narrow(0, 0, wanted)?;
        let queries = self.query.forward(&asking)?;
        let (keys, values) = (self.key.forward(states)?, self.value.forward(states)?);
        let attend = |span: &Range<usize>| {
            let own = |all: &Tensor| {
                let rows = span.end.min(all.dim(0)?) - span.start;
                by_head(&all.narrow(0, span.start, rows)?, self.heads)
            };
            self.attend(&own(&queries)?, &own(&keys)?, &own(&values)?, far)
        };
        let attended = Tensor::cat(&spans.iter().map(attend).collect::<Result<Vec<_>>>()?, 0)?;
        let mixed = self.mix_norm.forward(&(self.mix.forward(&attended)? + asking)?)?;
        let fed = self.shrink.forward(&self.expand.forward(&mixed)?.gelu_erf()?)?;
        self.shrink_norm.forward(&(fed + mixed)?)
    }

    fn attend(
        &self,
        queries: &Tensor,
        keys: &Tensor,
        values: &Tensor,
        far: Option<&Distances>,
    ) -> Result<Tensor> {
        let mut scores = queries.matmul(&keys.t()?)?;
        let mut terms = 1;
        if let (Some((as_queries, as_keys)), Some(far)) = (&self.distances, far) {
            let needed = |table: &Tensor| table.narrow(1, far.first, far.count)?.t();
            let of_queries = queries.matmul(&needed(as_keys)?)?;
            scores = far.add(&scores, &of_queries, &keys.matmul(&needed(as_queries)?)?)?;
            terms = 3;
        }
        let scale = ((terms * keys.dim(D::Minus1)?) as f64).sqrt();
        softmax_last_dim(&(scores / scale)?)?.matmul(values)?.transpose(0, 1)?.flatten_from(1)
    }
}

/// Where each input lies when they are laid end to end.
fn spans(inputs: &[&[u32]]) -> Vec<Range<usize>> {
    let span = |end: &mut usize, tokens: &&[u32]| {
        *end += tokens.len();
        Some(*end - tokens.len()..*end)
    };
    inputs.iter().scan(0, span).collect()
}

/// Gives each head its share of the columns.
fn by_head(rows: &Tensor, heads: usize) -> Result<Tensor> {
    rows.reshape((rows.dim(0)?, heads, ()))?.transpose(0, 1)?.contiguous()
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
