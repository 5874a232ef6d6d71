name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - name: Keep the current LTS for the tests that need it
        run: |
          mkdir -p .ci/tools
          ln -s "$(dirname "$(dirname "$(command -v node)")")" .ci/tools/node-26
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # Codex's sandbox needs user namespaces, which Ubuntu's AppArmor rules keep from ordinary users.
      - name: Let the sandbox start
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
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
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci --no-audit --no-fund
      - run: npm run test:quick
      - name: Run checks in the system's own shells
        run: npx vitest run test/system/shell.slow.test.ts
      - name: Install the kit, and run the loop in the sandbox
        if: runner.os == 'macOS'
        run: npx vitest run test/e2e/story.test.ts
