name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # No test may be skipped here. They need Debian's packages, user namespaces for the sandboxes, and leave to mount a disk.
    container:
      image: rust:1-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  # Most of the slow tests look into /proc, or need Debian's test runners.
  other:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          cache: npm
      - run: npm ci --no-audit --no-fund
      - run: npm run test:quick
      - name: Run checks in the system's own shells
        run: npx vitest run test/system/shell.slow.test.ts
      - name: Roll back on a disk that folds case
        if: runner.os == 'macOS'
        run: npx vitest run test/recovery/lost-files.slow.test.ts -t 'folds case'
      - name: Install the kit, and run the loop in the sandbox
        if: runner.os == 'macOS'
        run: npx vitest run test/e2e/story.test.ts
