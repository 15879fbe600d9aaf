version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - modernize
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    modernize:
      disable: [stringsbuilder]
    staticcheck:
      # Left out: naming an embedded field often reads better, and messages for users are sentences.
      checks: [all, -QF1008, -ST1005]
  exclusions:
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
