"""Counts tokens with real tokenizers. It runs in an environment of its own: `pip install mistral-common[sentencepiece]
tokenizers`. It reads a JSON list of texts, and writes each tokenizer's counts.
"""

import json
import sys
from importlib.resources import files

from mistral_common.tokens.tokenizers.sentencepiece import SentencePieceTokenizer
from mistral_common.tokens.tokenizers.tekken import Tekkenizer
from tokenizers import Tokenizer

DATA = files("mistral_common") / "data"

if __name__ == "__main__":
    texts = json.load(sys.stdin)
    tekken = Tekkenizer.from_file(str(DATA / "tekken_240911.json"))
    older = SentencePieceTokenizer(str(DATA / "mistral_instruct_tokenizer_240323.model.v3"))
    small = Tokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct").compile()
    counts = {
        "Tekken": [len(tekken.encode(text, False, False)) for text in texts],
        "Mistral 7B": [len(older.encode(text, False, False)) for text in texts],
        "SmolLM2": [len(small.encode(text).ids) for text in texts],
    }
    json.dump(counts, sys.stdout)
