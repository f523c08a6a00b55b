name: weir

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The release of Debian that Weir's package was built on.
    container: debian:@release@
    env:
      # The URL of Weir's package, or its path in this repository. It stands here because a pull request from a fork
      # gets neither the repository's variables nor its secrets.
      WEIR_DEB: ci/weir.deb
    steps:
      - uses: actions/checkout@v4

      - name: Install Weir
        run: |
          export DEBIAN_FRONTEND=noninteractive
          package=$(mktemp -d)/weir.deb
          apt-get update
          case $WEIR_DEB in
            *://*)
              apt-get install --yes --no-install-recommends ca-certificates curl
              curl --fail --location --silent --show-error --output "$package" "$WEIR_DEB"
              ;;
            *)
              [ -f "$WEIR_DEB" ] || { echo "Commit Weir's package as $WEIR_DEB, or change WEIR_DEB in this workflow."; exit 1; }
              cp "$WEIR_DEB" "$package"
              ;;
          esac
          apt-get install --yes --no-install-recommends "$package"@packages@

      - name: Build
        run: cmake -S . -B build && cmake --build build

      - name: Test
        run: weir test suite.yaml --junit build/junit.xml

      - name: Keep the JUnit file
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: junit
          path: build/junit.xml
