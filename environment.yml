# What Binder builds: enough to run every chapter and to check its outputs with nbval.
name: sslcore
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - anywidget
  - editables
  - faiss-cpu
  - hatchling
  - ipywidgets>=8
  - joblib
  - jupyterlab
  - lazy-loader
  - matplotlib-base
  - narwhals
  - nbval
  - numpy
  - pandas
  - pip
  - pyamg
  - scikit-learn
  - scipy
  - threadpoolctl
  - tqdm
  - pip:
      - -e .
