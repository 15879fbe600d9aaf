version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - lll
    - modernize
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    lll:
      line-length: 140
      tab-width: 1
    modernize:
      disable: [stringsbuilder]
    staticcheck:
      # Left out: naming an embedded field often reads better, and messages for users are sentences.
      checks: [all, -QF1008, -ST1005]
  exclusions:
    rules:
      # A row of a test table, or a YAML input, reads best on one line.
      - {path: _test\.go$, linters: [lll]}
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - slipway.dev/slipway
