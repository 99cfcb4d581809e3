//! The dimensions of a BERT model, from its `config.json`.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::{Error, Result};

#[derive(Deserialize)]
pub(crate) struct BertConfig {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub max_position_embeddings: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub vocab_size: usize,
    #[serde(default = "default_type_vocab_size")]
    pub type_vocab_size: usize,
    #[serde(default = "default_layer_norm_eps")]
    pub layer_norm_eps: f32,
}

fn default_type_vocab_size() -> usize {
    2
}

fn default_layer_norm_eps() -> f32 {
    1e-12
}

impl BertConfig {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).map_err(|error| Error::Read(path.into(), error))?;
        Self::parse(&bytes).map_err(|cause| Error::Invalid(path.into(), cause))
    }

    fn parse(bytes: &[u8]) -> std::result::Result<Self, String> {
        let json: serde_json::Value = serde_json::from_slice(bytes).map_err(|e| e.to_string())?;
        // Relatives of BERT share its tensor names, so they would load and give wrong vectors.
        let supported: [(&str, &[&str]); 3] = [
            ("model_type", &["bert"]),
            ("hidden_act", &["gelu", "gelu_new", "gelu_pytorch_tanh"]),
            ("position_embedding_type", &["absolute"]),
        ];
        for (key, known) in supported {
            if let Some(value) = json[key].as_str().filter(|value| !known.contains(value)) {
                return Err(format!("{key} is {value:?}, and only {:?} is supported", known[0]));
            }
        }
        let config = Self::deserialize(json).map_err(|e| e.to_string())?;
        let sizes = [config.hidden_size, config.intermediate_size, config.type_vocab_size];
        if sizes.contains(&0)
            || !config.hidden_size.is_multiple_of(config.num_attention_heads)
            || config.max_position_embeddings < 3
        {
            return Err("its sizes do not describe a model".into());
        }
        Ok(config)
    }
}
