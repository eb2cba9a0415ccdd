name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            command: bash .ci/run
          - os: windows-latest
            venv_python: .venv/Scripts/python
            command: python start.py test
          - os: macos-latest
            venv_python: .venv/bin/python
            command: python start.py test
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - if: matrix.os == 'ubuntu-latest'
        uses: actions/setup-node@v7
        with:
          node-version: "26"
      - name: Install, and fetch the pretrained models (.ci/run does this itself)
        if: matrix.venv_python
        shell: bash
        run: |
          python start.py test --version
          ${{ matrix.venv_python }} -m course_lib.language
      - run: ${{ matrix.command }}
