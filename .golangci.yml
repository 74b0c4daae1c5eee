version: "2"
run:
  build-tags: [e2e, next]
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocognit, gocritic, intrange, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    gocognit:
      min-complexity: 45
    misspell:
      ignore-rules: [cancelled]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: var-naming
        - name: receiver-naming
        - name: error-return
        - name: indent-error-flow
        - name: unreachable-code
  exclusions:
    rules:
      # Closing what was only read cannot lose anything.
      - linters: [errcheck]
        source: 'defer .*\.Close\(\)'
    paths: [node_modules]
issues:
  max-same-issues: 0
  max-issues-per-linter: 0
