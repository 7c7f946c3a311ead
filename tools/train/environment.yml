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
  - matplotlib-base # this and the next are for evaluate.py --plots alone
  - scikit-learn
  - onnx # this and the next are for tools/bench alone
  - onnxruntime
  - ruff
  - mypy
