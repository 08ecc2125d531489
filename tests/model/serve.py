"""Serves a GGUF file on loopback, prints the address, and stops when its input closes."""

import os
import sys
from pathlib import Path

import xllamacpp

params = xllamacpp.CommonParams()
params.model.path = sys.argv[1]
params.api_keys = [os.environ["MODEL_KEY"]]
params.ui = False
params.chat_template = Path(__file__).with_name("template.jinja").read_text(encoding="utf-8")
params.n_ctx = 2048
params.n_predict = 160
params.sampling.temp = 0
params.verbosity = 1
server = xllamacpp.Server(params)
print(server.listening_address, flush=True)
sys.stdin.read()
