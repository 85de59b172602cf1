"""The training recipe, from a Hugging Face BERT to an int8 model folder."""
