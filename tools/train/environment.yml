name: progsg
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu=2.13
  - numpy
  - scipy
  - safetensors
  - onnx # this and the next are for tools/bench alone
  - onnxruntime
  - ruff
  - mypy
