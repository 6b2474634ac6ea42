name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v4
      with:
        # One check installs from this clone with `cargo install --git`, which needs its history.
        fetch-depth: 0
        persist-credentials: false
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    # The static binary is tried in an empty chroot, which a user enters through a user namespace.
    - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
    - run: .ci/run
