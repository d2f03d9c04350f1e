# conda env create -f environment.yml && conda activate qpole && qpole lab
name: qpole
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      # The kit itself, for students and instructors, with the versions that were tested.
      - -c constraints.txt
      - -e .[teach]
