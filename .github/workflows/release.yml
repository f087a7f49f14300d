name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # The archives and the wheels both take every file named LICENSE-*, so this one joins Motes' own licences in them.
  notices:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal
      - run: cargo install --locked --features cli --version 0.9.3 cargo-about
      - name: Gather the licences of the crates that Motes is built from
        run: >
          cargo about generate --locked --workspace --fail --config .github/notices/about.toml
          --output-file LICENSE-THIRD-PARTY .github/notices/about.hbs
      - uses: actions/upload-artifact@v4
        with:
          name: notices
          path: LICENSE-THIRD-PARTY

  build:
    needs: notices
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: windows-latest, name: windows-x86_64, suffix: .exe }
          - { os: macos-latest, name: macos-arm64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: notices
      - run: rustup toolchain install stable --profile minimal
      - run: cargo build --locked --release
      - name: Pack the program with its licences
        env:
          PROGRAM: motes${{ matrix.suffix }}
          ARCHIVE: motes-${{ github.ref_name }}-${{ matrix.name }}.tar.gz
        run: |
          mkdir dist
          cp "target/release/$PROGRAM" .
          "./$PROGRAM" scenes
          tar -czf "dist/$ARCHIVE" "$PROGRAM" README.md CHANGELOG.md LICENSE-*
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist --target-dir target/wheel
          manylinux: 2_28
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
