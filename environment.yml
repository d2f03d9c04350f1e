# conda env create -f environment.yml && conda activate qpole && qpole lab
name: qpole
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - av>=14.0
  - charset-normalizer>=3.4
  - filelock>=3.13
  - gymnasium>=1.2
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - msgspec>=0.19
  - nbgrader>=0.9.5,<0.10
  - numba>=0.61
  - numpy>=2.0
  - pillow>=10.3
  - psutil>=6.0
  - tqdm>=4.66
  - pip
  - pip:
      # The kit itself, and the few small packages that it needs beyond those above.
      - -e .
