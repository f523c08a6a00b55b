name: weir

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    env:
      # Set this repository variable to the URL of Weir's .deb, or to its path in this repository.
      WEIR_DEB: ${{ vars.WEIR_DEB }}
    steps:
      - uses: actions/checkout@v4

      - name: Install Weir
        run: |
          : "${WEIR_DEB:?set the repository variable WEIR_DEB to the URL or path of the .deb}"
          export DEBIAN_FRONTEND=noninteractive
          package=$(mktemp -d)/weir.deb
          apt-get update
          case $WEIR_DEB in
            *://*)
              apt-get install --yes --no-install-recommends ca-certificates curl
              curl --fail --location --silent --show-error --output "$package" "$WEIR_DEB"
              ;;
            *) cp "$WEIR_DEB" "$package" ;;
          esac
          apt-get install --yes --no-install-recommends "$package"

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
