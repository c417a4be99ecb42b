name: The newest Claude Code

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
    inputs:
      version:
        description: A version of Claude Code, or a tag of npm's
        default: latest

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  RUSTUP_TOOLCHAIN: "1.95"
  FM_TEST_CLAUDE: ${{ inputs.version || 'latest' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - name: Let bubblewrap make the namespaces of Claude Code's sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
      - name: Record it, and show what changed
        if: ${{ !cancelled() }}
        run: cargo xtask record
      - name: Read the new recordings
        if: ${{ !cancelled() }}
        run: cargo test -p claude
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: recordings
          path: fixtures/claude
