version: "2"
run:
  build-tags: [e2e, next]
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # Which package may import which: the table in docs/architecture.md. Tests and testkit may import any.
    depguard:
      rules:
        # Every package that has no rule of its own below, so also a new one.
        base:
          list-mode: lax
          files:
            - "**/tape/*.go"
            - "**/filter/*.go"
            - "**/redact/*.go"
            - "**/internal/*/*.go"
            - "**/internal/vary/*/*.go"
            - "**/internal/replay/*/*.go"
            - "**/internal/report/junit/*.go"
            - "**/tape/tapetest/*.go"
            - "!**/internal/{agent,client,record,diff,drive,replay,check,report,lint,viewer,testkit}/*.go"
            - "!$test"
          deny: &ours
            - pkg: github.com/mcptape/mcptape/
              desc: see the table of packages in docs/architecture.md
          allow:
            - github.com/mcptape/mcptape/tape$
            - github.com/mcptape/mcptape/filter$
            - github.com/mcptape/mcptape/redact$
            - github.com/mcptape/mcptape/internal/rawjson$
            - github.com/mcptape/mcptape/internal/mcp$
            - github.com/mcptape/mcptape/internal/subst$
            - github.com/mcptape/mcptape/internal/fsutil$
            - github.com/mcptape/mcptape/internal/term$
            - github.com/mcptape/mcptape/internal/vary$
            - github.com/mcptape/mcptape/internal/vary/clock$
        client-and-record:
          list-mode: lax
          files: ["**/internal/{client,record}/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/mcptape/mcptape/internal/transport$
            - github.com/mcptape/mcptape/tape$
            - github.com/mcptape/mcptape/filter$
            - github.com/mcptape/mcptape/redact$
            - github.com/mcptape/mcptape/internal/rawjson$
            - github.com/mcptape/mcptape/internal/mcp$
            - github.com/mcptape/mcptape/internal/subst$
            - github.com/mcptape/mcptape/internal/fsutil$
            - github.com/mcptape/mcptape/internal/term$
            - github.com/mcptape/mcptape/internal/vary$
            - github.com/mcptape/mcptape/internal/vary/clock$
        diff:
          list-mode: lax
          files: ["**/internal/diff/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/mcptape/mcptape/internal/compare$
            - github.com/mcptape/mcptape/internal/input$
            - github.com/mcptape/mcptape/tape$
            - github.com/mcptape/mcptape/filter$
            - github.com/mcptape/mcptape/redact$
            - github.com/mcptape/mcptape/internal/rawjson$
            - github.com/mcptape/mcptape/internal/mcp$
            - github.com/mcptape/mcptape/internal/subst$
            - github.com/mcptape/mcptape/internal/fsutil$
            - github.com/mcptape/mcptape/internal/term$
            - github.com/mcptape/mcptape/internal/vary$
            - github.com/mcptape/mcptape/internal/vary/clock$
        drive:
          list-mode: lax
          files: ["**/internal/drive/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/mcptape/mcptape/internal/client$
            - github.com/mcptape/mcptape/internal/compare$
            - github.com/mcptape/mcptape/internal/input$
            - github.com/mcptape/mcptape/tape$
            - github.com/mcptape/mcptape/filter$
            - github.com/mcptape/mcptape/redact$
            - github.com/mcptape/mcptape/internal/rawjson$
            - github.com/mcptape/mcptape/internal/mcp$
            - github.com/mcptape/mcptape/internal/subst$
            - github.com/mcptape/mcptape/internal/fsutil$
            - github.com/mcptape/mcptape/internal/term$
            - github.com/mcptape/mcptape/internal/vary$
            - github.com/mcptape/mcptape/internal/vary/clock$
        replay:
          list-mode: lax
          files: ["**/internal/replay/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/mcptape/mcptape/internal/replay/standin$
            - github.com/mcptape/mcptape/internal/compare$
            - github.com/mcptape/mcptape/internal/input$
            - github.com/mcptape/mcptape/internal/transport$
            - github.com/mcptape/mcptape/tape$
            - github.com/mcptape/mcptape/filter$
            - github.com/mcptape/mcptape/redact$
            - github.com/mcptape/mcptape/internal/rawjson$
            - github.com/mcptape/mcptape/internal/mcp$
            - github.com/mcptape/mcptape/internal/subst$
            - github.com/mcptape/mcptape/internal/fsutil$
            - github.com/mcptape/mcptape/internal/term$
            - github.com/mcptape/mcptape/internal/vary$
            - github.com/mcptape/mcptape/internal/vary/clock$
        check:
          list-mode: lax
          files: ["**/internal/check/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/mcptape/mcptape/internal/drive$
            - github.com/mcptape/mcptape/internal/report/junit$
            - github.com/mcptape/mcptape/internal/lint$
            - github.com/mcptape/mcptape/internal/compare$
            - github.com/mcptape/mcptape/internal/input$
            - github.com/mcptape/mcptape/tape$
            - github.com/mcptape/mcptape/filter$
            - github.com/mcptape/mcptape/redact$
            - github.com/mcptape/mcptape/internal/rawjson$
            - github.com/mcptape/mcptape/internal/mcp$
            - github.com/mcptape/mcptape/internal/subst$
            - github.com/mcptape/mcptape/internal/fsutil$
            - github.com/mcptape/mcptape/internal/term$
            - github.com/mcptape/mcptape/internal/vary$
            - github.com/mcptape/mcptape/internal/vary/clock$
        agent:
          list-mode: lax
          files: ["**/internal/{agent,agent/join}/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/mcptape/mcptape/internal/agent/join$
            - github.com/mcptape/mcptape/internal/replay$
            - github.com/mcptape/mcptape/internal/record$
            - github.com/mcptape/mcptape/internal/report$
            - github.com/mcptape/mcptape/internal/report/junit$
            - github.com/mcptape/mcptape/internal/compare$
            - github.com/mcptape/mcptape/internal/input$
            - github.com/mcptape/mcptape/internal/transport$
            - github.com/mcptape/mcptape/tape$
            - github.com/mcptape/mcptape/filter$
            - github.com/mcptape/mcptape/redact$
            - github.com/mcptape/mcptape/internal/rawjson$
            - github.com/mcptape/mcptape/internal/mcp$
            - github.com/mcptape/mcptape/internal/subst$
            - github.com/mcptape/mcptape/internal/fsutil$
            - github.com/mcptape/mcptape/internal/term$
        report-and-lint:
          list-mode: lax
          files: ["**/internal/{report,report/share,lint}/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/mcptape/mcptape/internal/replay/standin$
            - github.com/mcptape/mcptape/internal/input$
            - github.com/mcptape/mcptape/tape$
            - github.com/mcptape/mcptape/filter$
            - github.com/mcptape/mcptape/redact$
            - github.com/mcptape/mcptape/internal/rawjson$
            - github.com/mcptape/mcptape/internal/mcp$
            - github.com/mcptape/mcptape/internal/subst$
            - github.com/mcptape/mcptape/internal/fsutil$
            - github.com/mcptape/mcptape/internal/term$
            - github.com/mcptape/mcptape/internal/vary$
            - github.com/mcptape/mcptape/internal/vary/clock$
        viewer:
          list-mode: lax
          files: ["**/internal/viewer/*.go", "!$test"]
          deny: *ours
          allow:
            - github.com/mcptape/mcptape/internal/report$
            - github.com/mcptape/mcptape/internal/diff$
            - github.com/mcptape/mcptape/internal/input$
            - github.com/mcptape/mcptape/internal/transport$
            - github.com/mcptape/mcptape/tape$
            - github.com/mcptape/mcptape/filter$
            - github.com/mcptape/mcptape/redact$
            - github.com/mcptape/mcptape/internal/rawjson$
            - github.com/mcptape/mcptape/internal/mcp$
            - github.com/mcptape/mcptape/internal/subst$
            - github.com/mcptape/mcptape/internal/fsutil$
            - github.com/mcptape/mcptape/internal/term$
            - github.com/mcptape/mcptape/internal/vary$
            - github.com/mcptape/mcptape/internal/vary/clock$
    gocognit:
      min-complexity: 45
    gocritic:
      enabled-checks: [initClause]
    lll:
      line-length: 140
      tab-width: 4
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
